import pytest

from sdtlab.errors import InputError

pytest.importorskip("shiny", reason="needs the extra 'app'")

from sdtlab.app.fields import NextStep
from sdtlab.app.menus import Predictors
from sdtlab.app.requests import Reading

PICKS = {"size": 6, "present": "there=yes", "reject": "pick=none", "suspect": "pick=S"}


@pytest.mark.parametrize(
    ("family", "typed", "options", "field"),
    [
        ("lineups", "pick,sure\nS,1\nnone,2\n", {}, "reject"),
        ("lineups", "response\nsuspect\nreject\n", {}, "size"),
        ("lineups", "response,confidence\nsuspect,certain\nfiller,guess\n", {"size": 6}, "words"),
        ("lineups", "response\nsuspect\nreject\n", {"size": 6, "designated": "yes"}, "present"),
        ("lineups", "there,pick\nyes,S\nyes,none\nno,S\nno,F\n", PICKS, "designated"),
        ("ratings", "old,rating\n1,2\n0,1\n", {}, "signal"),
        ("ratings", "stimulus,score\nold,2\nnew,1\n", {}, "rating"),
    ],
)
def test_what_a_file_leaves_open_is_asked_at_its_field(family, typed, options, field):
    with pytest.raises(NextStep) as question:
        Reading(family, typed=typed, options=options).read()
    assert question.value.option == field


def test_a_mistake_is_not_turned_into_a_question():
    with pytest.raises(InputError, match="has no column 'stimulus'") as error:
        Reading("lineups", typed="response\nsuspect\n", options={"size": 6, "by": "stimulus"}).read()
    assert not isinstance(error.value, NextStep)


@pytest.mark.parametrize(
    ("values", "are_dates"),
    [
        (["2023-03-31", "2024-01-02"], True),
        (["3 Mar 2023", "14 Jan 2024"], True),
        (["March 3, 2023", "January 14, 2024"], True),
        (["03/04/2023", "05/06/2024"], True),
        (["1.2.300", "4.5.600"], False),
        (["March", "May"], False),
    ],
)
def test_years_are_offered_for_every_column_of_dates(values, are_dates):
    offered = Predictors("base_rate", "Predictors").offered({"held": dict.fromkeys(values, 1)})
    assert ("year(held)" in offered) == are_dates
