"""The pages against the library calls that they stand for."""

import importlib
import inspect

import pytest

pytest.importorskip("shiny", reason="needs the extra 'app'")

from sdtlab.app import fields, jobs
from sdtlab.app.form import worded

each_job = pytest.mark.parametrize("job", jobs.JOBS, ids=lambda job: job.name)


def parameters(job, call):
    return inspect.signature(getattr(importlib.import_module(f"sdtlab.{job.family}"), call)).parameters


@each_job
def test_a_page_starts_at_the_librarys_defaults(job):
    for call in job.calls:
        for field in (field for field in job.options if field.when[:1] != ("call",) or call in field.when):
            default = parameters(job, call)[field.name].default
            if isinstance(field, fields.Choice):
                assert next(iter(field.choices)) in ("", default)
            elif isinstance(field, fields.Percent) and field.start and field.name != "base_rate":
                assert field.start / 100 == default


@each_job
def test_a_page_has_every_option_that_a_message_of_the_reader_can_name(job):
    rarer = [field for section in job.sections.values() for field in section]
    offered = {option for field in (*job.mapping, *rarer, *jobs.FILE_FORMAT) for option in field.covers}
    assert set(parameters(job, "read")) - offered == {"source", "options", "sheet", "by"}


def test_a_message_names_no_flag_that_the_page_lacks():
    labels = {"--method": "--method", "--level": "“Coverage”"}
    message = "--seed and --level clash in '--x'. Add --jobs 2. Or use --method ml."
    assert worded(message, labels) == "seed and “Coverage” clash in '--x'. Or use --method ml."
