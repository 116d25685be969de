"""The manual's examples run, page by page, in an empty folder."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import examples

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        if isinstance(example, list):
            outcome = run(*example)
            if 'pip install ".[' in outcome.err:
                pytest.skip(outcome.err.strip())
            assert outcome.code == 0, f"sdtlab {shlex.join(example)}\n{outcome.err}"
        else:
            exec(compile(example, str(page), "exec"), names)


def test_links_lead_somewhere():
    broken = [
        (page.name, target)
        for page in PAGES
        for target in re.findall(r"\]\((?!\w+:)([^)#\s]+)[^)]*\)", page.read_text(encoding="utf-8"))
        if not (page.parent / target).exists()
    ]
    assert not broken


@pytest.mark.skipif(
    not (shutil.which("Rscript") and shutil.which("sdtlab")), reason="needs R, and sdtlab on the PATH"
)
def test_the_r_example_gives_the_published_base_rate(tmp_path):
    page = (ROOT / "docs" / "other-tools.md").read_text(encoding="utf-8")
    (tmp_path / "example.R").write_text(
        re.search(r"^```r\n(.*?)^```", page, flags=re.MULTILINE | re.DOTALL)[1]
    )
    done = subprocess.run(["Rscript", "example.R"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.split()[-3:] == ["0.36", "0.266", "0.491"], done.stderr
