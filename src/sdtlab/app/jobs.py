"""The four jobs that the app offers, and the fields of each.

Importing an analysis loads the compiler, so defaults are restated here. The tests hold them to the library's.
"""

from dataclasses import dataclass
from typing import Any

from sdtlab.app.fields import (
    Bound,
    Choice,
    Choices,
    Count,
    Lines,
    Menus,
    Number,
    Percent,
    SavedResult,
    Scale,
    Slider,
    Switch,
    Text,
)
from sdtlab.app.menus import (
    Column,
    Contrast,
    Designation,
    Filter,
    Levels,
    NumberOrColumn,
    Predictors,
    Responses,
    RowTest,
    SeveralColumns,
    Term,
    as_choices,
)
from sdtlab.lineups import keywords as lineup_keywords
from sdtlab.options.declaration import Option
from sdtlab.ratings import keywords as rating_keywords


@dataclass(frozen=True)
class Job:
    """One page. ``calls`` names library calls of the family, and ``sources`` the ways to give data.

    ``mapping`` holds the usual fields for reading a file, and ``sections`` the rest under their titles.
    """

    name: str
    title: str
    purpose: str
    family: str
    calls: dict[str, str]
    sources: dict[str, str]
    examples: tuple[str, ...]
    mapping: tuple[Text, ...]
    sections: dict[str, tuple[Text, ...]]
    options: tuple[Text, ...]
    questions: tuple[Text, ...] = ()  # the options of a fit that has predictors
    needs: str = ""  # "guilt" or "confidence", if a file without it is of no use
    live: bool = False  # quick enough to follow the form, with no Run button


def _menu(hint: Any, **labels: str) -> dict[str, str]:
    """The choices of an option's type, each under its own name unless it has a label."""
    return {choice: labels.get(choice, choice.capitalize()) for choice in Option.of("", hint).choices}


_DEFAULT = {"": "The default"}
_METHODS = {"bayes": "Bayesian", "ml": "Maximum likelihood"}
_META_D = {"meta-d": "Meta-d′", "meta-d-absolute": "Meta-d′, with meta-c equal to c"}
_MODELS = _menu(rating_keywords.Model, **_META_D)
_FILE_OR_EXAMPLE = {"file": "Upload a file", "example": "Use an example"}
_COUNT = Column("count", "Count", hint="If a row stands for several responses.")
_PARTICIPANT = Column("participant", "Participant")
_CONFIDENCE = Column("confidence", "Confidence")
_SCALE = Scale("scale", "Ends of the confidence scale")
_BINS = Text("bins", "Bins of a numbered scale", hint="Their upper edges, such as 60,80.")
_LEVEL = Percent("level", "Coverage of the intervals", 95, required=True, limits=(50, 99.99))
_ORDER = "Number them from 1, the least sure. Words with the same number are grouped."

RESPONSE_NAMES = {"suspect": "Suspect", "filler": "Filler", "reject": "Rejection"}
_LINEUP = (
    NumberOrColumn("size", "Lineup size"),
    _CONFIDENCE,
    Levels("levels", "Order of the words", ("confidence",), hint=_ORDER),
    _SCALE,
    _BINS,
    _COUNT,
)
_PRESENT = RowTest("present", "The culprit was present when")
_DESIGNATED = Designation("designated", "Was an innocent suspect designated?")
_CASE = Column("case", "Case number", hint="If some suspects had several witnesses. It links them.")
_FIELD_RECORDS = (Responses("response", "Response", RESPONSE_NAMES), *_LINEUP, _CASE)
_EXPERIMENT = (
    Responses("response", "Response", RESPONSE_NAMES | {"innocent": "Innocent suspect"}),
    _PRESENT,
    _DESIGNATED,
    *_LINEUP,
    _PARTICIPANT,
)
_RATINGS = (
    Text("task", "Forced choice", hint="Such as 2afc or 4afc. Leave it blank for old and new."),
    RowTest("signal", "The item was old, or the signal present, when"),
    Column("rating", "Rating", hint="One scale from surely new to surely old. Or use the next three."),
    RowTest("yes", "The answer was “old” when"),
    RowTest("correct", "The answer was correct when"),
    _CONFIDENCE,
    Levels(
        "levels",
        "Order of the words",
        ("rating", "confidence"),
        hint=f"{_ORDER} In a rating, 1 is surely new.",
    ),
    _SCALE,
    _BINS,
    _PARTICIPANT,
    Column("item", "Item"),
    _COUNT,
)
NEW_COLUMNS = (
    Lines("stack", "Columns that each hold one item", hint="Such as rating=FIRST..LAST."),
    Lines("split", "Split a compound code", hint="Such as cell={delay}_{target}."),
    Lines("define", "Rules for new columns", hint="One to a line: size=6 if arm=large"),
)
_COUNT_COLUMNS = (
    Text("count_columns", "Columns of counts", hint="Such as FIRST..LAST."),
    Text("words", "Words of the scale, typed", hint="From least to most sure: guess|maybe|sure"),
)
_ROWS = (
    Filter("keep", "Keep only rows in which"),
    Filter("drop", "Leave out rows in which"),
    Lines("missing", "Codes that mean missing", hint="One to a line."),
)
_TESTS = (
    RowTest("reject", "Nobody was picked when", hint="For a response that takes several columns."),
    RowTest("suspect", "The suspect was picked when"),
    RowTest("filler", "A filler was picked when", hint="If not chosen, any other pick is a filler."),
    RowTest("innocent", "A designated innocent suspect was picked when"),
)
_RARER = (Column("position", "The suspect's position"), Column("response_time", "Response time"))


def _sections(*rarer: Text) -> dict[str, tuple[Text, ...]]:
    return {"Rows to leave out": _ROWS, "More ways to read the file": (*rarer, *_COUNT_COLUMNS, *NEW_COLUMNS)}


_FOR_FIELD_RECORDS = {"Responses by tests": _TESTS, **_sections(_PRESENT, _DESIGNATED, _PARTICIPANT, *_RARER)}
_FOR_EXPERIMENTS = {"Responses by tests": _TESTS, **_sections(*_RARER, _CASE)}
_FOR_RATINGS = _sections(
    Column("target", "In a forced choice, the target's position"),
    Column("chosen", "The position that was chosen"),
    RowTest("no", "The answer was “new” when", hint="Tick (blank) for a go/no-go task."),
    Text("signal_counts", "Columns of counts for old items", hint="Such as FIRST..LAST."),
    Text("noise_counts", "Columns of counts for new items"),
)
FILE_FORMAT = (
    Text("encoding", "Text encoding", hint="Only if a message asks for it."),
    Text("delimiter", "Column separator"),
    Text("decimal", "Decimal mark"),
    Number("header_row", "Row of the column names", hint="0 if there is none."),
    Text("dates", "Order of dates", hint="dmy or mdy."),
)

COVER = (
    Text("title", "Title"),
    Text("author", "Prepared by"),
    Text("date", "Date"),
    Text("case_reference", "Case reference"),
)

SEVEN_COUNTS = {
    (response, confidence): Count(f"{response}_{confidence}", confidence.capitalize())
    for response in ("suspect", "filler")
    for confidence in ("low", "medium", "high")
} | {("reject", ""): Count("rejections", "At any confidence")}
TYPED_SIZE = Number("size", "People in each lineup", required=True)

_RULES = as_choices(_menu(lineup_keywords.RuleName))
_APART = SeveralColumns("by", "One result for each")
_CALIBRATED = ("method", "calibrated")
_TYPED = ("source", "rates")
_FIT = ("call", "fit")
_UTILITY = ("call", "utility")
_ONE_CASE = ("call", "case")
_PPG = ("call", "ppg")
_WITNESS_RESPONSES = {
    "": "(none)",
    "suspect:high": "Suspect, high confidence",
    "suspect:medium": "Suspect, medium confidence",
    "suspect:low": "Suspect, low confidence",
    "suspect": "Suspect, confidence unknown",
    "filler:high": "Filler, high confidence",
    "filler:medium": "Filler, medium confidence",
    "filler:low": "Filler, low confidence",
    "filler": "Filler, confidence unknown",
    "reject": "Nobody",
}


def _typed_formulas(example: str, when: tuple[str, ...] = ()) -> Lines:
    return Lines("formula", "Typed formulas", hint=f"Optional, one to a line, such as {example}.", when=when)


def _questions(**quantities: str) -> tuple[Text, ...]:
    return (
        Term(
            "means",
            "Means of",
            item="Predictor",
            hint="They must be in a formula. Two give each combination.",
            when=_FIT,
        ),
        Contrast("contrast", "Contrasts of", item="Predictor", hint="Two give their interaction.", when=_FIT),
        Bound(
            "equivalence",
            "The least contrast that matters",
            quantities,
            hint="Give a size to test that the contrasts are smaller.",
            when=_FIT,
        ),
        Switch("individuals", "How people differ", hint="For a Bayesian fit.", when=_FIT),
    )


JOBS = (
    Job(
        "audit",
        "Audit a base rate",
        "From a record of lineups, estimate how often the suspect was the culprit, and how far an "
        "identification can be trusted at each level of confidence.",
        "lineups",
        {"base_rate": ""},
        {**_FILE_OR_EXAMPLE, "counts": "Type the seven counts"},
        ("police", "departments"),
        _FIELD_RECORDS,
        _FOR_FIELD_RECORDS,
        (
            Choice("method", "Estimator", _menu(lineup_keywords.Method, classic="Classic (Cohen et al.)")),
            Percent(
                "mock_share",
                "Mock witnesses who pick the suspect",
                limits=(1, 99),
                hint="Leave it empty to assume fair lineups.",
            ),
            Column(
                "pool",
                "Departments",
                hint="Each gets its own base rate, and a small one borrows from the rest.",
                when=_CALIBRATED,
            ),
            Predictors("base_rate", "The base rate depends on", crossed=False, when=_CALIBRATED),
            _typed_formulas("base_rate ~ scale(year)", when=_CALIBRATED),
            _APART,
            _LEVEL,
        ),
        needs="confidence",
    ),
    Job(
        "weigh",
        "Weigh an identification",
        "See what the witnesses of one case show about its suspect, or how many identified suspects are "
        "guilty over many cases.",
        "lineups",
        {"case": "The witnesses of one case", "ppg": "Identifications in general"},
        {"rates": "No experiment of my own", **_FILE_OR_EXAMPLE},
        ("lab", "repeated"),
        _EXPERIMENT,
        _FOR_EXPERIMENTS,
        (
            Menus(
                "witness",
                "Whom each witness picked",
                _WITNESS_RESPONSES,
                "Witness",
                12,
                required=True,
                hint="Low confidence is under 65%, and high is over 85%. Include every witness.",
                when=_ONE_CASE,
            ),
            Number("size", "People in the lineup", required=True, when=_ONE_CASE, also=_TYPED),
            SavedResult(
                "audit",
                "Rest it on an audit of police records",
                hint="Run the audit first, and download its “Saved result”.",
                when=_ONE_CASE,
                also=_TYPED,
            ),
            Percent(
                "mock_share",
                "Mock witnesses who pick the suspect",
                limits=(1, 99),
                hint="Leave it empty to assume a fair lineup.",
                when=_ONE_CASE,
            ),
            Percent(
                "prior_probability",
                "Probability of guilt from the other evidence",
                limits=(0.0001, 99.9999),
                hint="Leave it empty to assume none.",
                when=_ONE_CASE,
            ),
            Percent("hit_rate", "Guilty suspects who are identified", required=True, when=_PPG, also=_TYPED),
            Percent(
                "false_id_rate", "Innocent suspects who are identified", required=True, when=_PPG, also=_TYPED
            ),
            Slider(
                "base_rate",
                "Base rate",
                50,
                limits=(1, 99),
                hint="Lineups whose suspect is guilty.",
                when=_PPG,
            ),
            Percent(
                "threshold",
                "Probability of guilt wanted",
                95,
                required=True,
                limits=(1, 99.9999),
                when=_PPG,
            ),
        ),
        needs="guilt",
        live=True,
    ),
    Job(
        "lineups",
        "Compare or fit lineups",
        "From an experiment in which guilt is known, compare procedures or fit a model of the decision.",
        "lineups",
        {
            "compare": "Compare conditions",
            "fit": "Fit a model",
            "describe": "Describe each condition",
            "utility": "Weigh costs and benefits",
        },
        _FILE_OR_EXAMPLE,
        ("lab", "repeated"),
        _EXPERIMENT,
        _FOR_EXPERIMENTS,
        (
            SeveralColumns("by", "Conditions"),
            Choices("rule", "Decision rules", _RULES, when=_FIT, hint="Tick several to rank them."),
            Choice(
                "variance",
                "Variance of memory for the culprit",
                _DEFAULT | _menu(lineup_keywords.Variance),
                when=_FIT,
            ),
            Choice("method", "Method", dict(reversed(_METHODS.items())), when=_FIT),
            Predictors(
                "mu", "Memory depends on", hint="In place of conditions that are fitted apart.", when=_FIT
            ),
            _typed_formulas("c1 ~ 1", when=_FIT),
            Percent(
                "base_rate",
                "Suspects who are guilty",
                50,
                required=True,
                limits=(1, 99),
                when=_UTILITY,
            ),
            Number(
                "cost_ratio",
                "Missed culprits that are as bad as one false ID",
                step="any",
                when=_UTILITY,
                hint="A value judgement. Leave it empty for 10.",
            ),
            Number("bootstrap", "Bootstrap resamples", step=1000, hint="Leave it empty for the default."),
            _LEVEL,
        ),
        _questions(mu="μ", sigma="σ", c1="The criterion"),
        needs="guilt",
    ),
    Job(
        "ratings",
        "Fit ratings",
        "From confidence ratings of old and new items, estimate sensitivity, bias and the ROC, for the "
        "group and for each person.",
        "ratings",
        {"fit": ""},
        _FILE_OR_EXAMPLE,
        ("memory", "observer", "metacognition"),
        _RATINGS,
        _FOR_RATINGS,
        (
            Choice("model", "Model", _DEFAULT | _MODELS),
            Choice(
                "thresholds", "Thresholds", _menu(rating_keywords.Thresholds, linear="Linear (Selker et al.)")
            ),
            Choice("method", "Method", _METHODS),
            Predictors(
                "mu",
                "Sensitivity depends on",
                hint="Bias may then differ too, and people get their own slopes.",
                when=("model", "", *(model for model in _MODELS if model not in _META_D)),
            ),
            Predictors("m_ratio", "The M-ratio depends on", when=("model", *_META_D)),
            Predictors(
                "dprime",
                "d′ depends on",
                hint="Needed if another column sets the difficulty. Choose those above too.",
                when=("model", *_META_D),
            ),
            _typed_formulas("sigma ~ 1"),
            _APART,
            _LEVEL,
        ),
        _questions(mu="μ", auc="AUC", d_a="d_a", criterion="The criterion", m_ratio="The M-ratio"),
    ),
)
