"""The pages against the library calls that they stand for."""

import importlib

import pytest

pytest.importorskip("shiny", reason="needs the extra 'app'")

from sdtlab.app import fields, jobs
from sdtlab.app.form import worded
from sdtlab.options.declaration import declared

each_job = pytest.mark.parametrize("job", jobs.JOBS, ids=lambda job: job.name)


def library_call(job, call):
    return getattr(importlib.import_module(f"sdtlab.{job.family}"), call)


@each_job
def test_a_page_has_the_librarys_choices_and_starts_at_its_defaults(job):
    for call in job.calls:
        options = declared(library_call(job, call))
        offered = (*job.options, *job.questions)
        for field in (field for field in offered if field.when[:1] != ("call",) or call in field.when):
            (option,) = (options[name] for name in field.covers)
            if isinstance(field, fields.Choice) and option.choices:
                assert next(iter(field.choices)) == (option.default or "")
                assert set(option.choices) - {"all"} <= set(field.choices)
            elif isinstance(field, fields.Percent) and field.start and not isinstance(field, fields.Slider):
                assert field.start / 100 == option.default


@each_job
def test_a_page_has_every_option_that_a_message_of_the_reader_can_name(job):
    rarer = [field for section in job.sections.values() for field in section]
    offered = {option for field in (*job.mapping, *rarer, *jobs.FILE_FORMAT) for option in field.covers}
    assert set(declared(library_call(job, "read"))) - offered == {"options", "sheet", "by"}


def test_a_message_names_no_flag_that_the_page_lacks():
    labels = {"--method": "--method", "--level": "“Coverage”"}
    message = "--seed and --level clash in '--x'. Add --jobs 2. Or use --method ml."
    assert worded(message, labels) == "seed and “Coverage” clash in '--x'. Or use --method ml."
