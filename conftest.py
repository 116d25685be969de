"""What holds for the tests and for the examples in docstrings alike."""

import gc
import os

import pytest


@pytest.fixture(autouse=True)
def _examples_write_to_an_empty_folder(request):
    if isinstance(request.node, pytest.DoctestItem):
        request.getfixturevalue("monkeypatch").chdir(request.getfixturevalue("tmp_path"))
        if "(extra: netcdf)" in request.node.dtest.docstring:
            pytest.importorskip("xarray")


def pytest_collection_finish():
    gc.freeze()  # spares each collection of garbage a walk over every module and test


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skip((yield))


def _no_skip(report):
    if report.skipped and os.environ.get("SDTLAB_NO_SKIPS") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"SDTLAB_NO_SKIPS is set. {report.longrepr[2]}"
    return report
