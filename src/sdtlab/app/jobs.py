"""The four jobs that the app offers, and the fields of each."""

from dataclasses import dataclass

from sdtlab.app.fields import Choice, Column, Lines, Number, NumberOrColumn, RowTest, Scale, Share, Text


@dataclass(frozen=True)
class Job:
    """One page. ``calls`` names library calls of the family, and ``sources`` the ways to give data."""

    name: str
    title: str
    purpose: str
    family: str
    calls: dict[str, str]
    sources: dict[str, str]
    example: str
    mapping: tuple[Text, ...]
    options: tuple[Text, ...]
    live: bool = False  # quick enough to follow the form, with no Run button


_FILE_OR_EXAMPLE = {"file": "Upload a file", "example": "Use an example"}
_COUNT = Column("count", "Count", hint="If a row stands for several responses.")
_PARTICIPANT = Column("participant", "Participant")
_CONFIDENCE = Column("confidence", "Confidence")
_SCALE = Scale("scale", "Ends of the confidence scale")
_LEVEL = Number("level", "Coverage of the intervals", 0.95, 0.01, required=True)

_FIELD_RECORDS = (
    RowTest("reject", "Nobody was picked when"),
    RowTest("suspect", "The suspect was picked when", hint="Any other pick is a filler."),
    NumberOrColumn("size", "Lineup size"),
    _CONFIDENCE,
    _SCALE,
    _COUNT,
)
_EXPERIMENT = (
    RowTest("present", "The culprit was present when"),
    *_FIELD_RECORDS,
    RowTest("innocent", "A designated innocent suspect was picked when"),
    Column("position", "The suspect's position"),
    _PARTICIPANT,
)
_RATINGS = (
    RowTest("signal", "The item was old, or the signal present, when"),
    Column("rating", "Rating", hint="One scale from surely new to surely old. Or use the next three."),
    RowTest("yes", "The answer was “old” when"),
    RowTest("correct", "The answer was correct when"),
    _CONFIDENCE,
    _SCALE,
    _PARTICIPANT,
    _COUNT,
)
SELECTION = (
    RowTest("keep", "Keep only rows in which"),
    RowTest("drop", "Leave out rows in which"),
    Lines("missing", "Codes that mean missing", hint="One to a line."),
    Text("words", "Words of the confidence scale", hint="From least to most sure: guess|maybe|sure"),
)
NEW_COLUMNS = (
    Lines("stack", "Columns that each hold one item", hint="Such as rating=FIRST..LAST."),
    Lines("split", "Split a compound code", hint="Such as cell={delay}_{target}."),
    Lines("define", "Rules for new columns", hint="One to a line: size=6 if arm=large"),
)
MORE_FOR_LINEUPS = (
    Text("bins", "Confidence bins", hint="Their upper edges, such as 60,80."),
    RowTest("filler", "A filler was picked when"),
    Text("designated", "An innocent suspect was designated", hint="yes, no, or a test such as arm=biased."),
    Text("count_columns", "Columns of counts", hint="Such as FIRST..LAST."),
)
MORE_FOR_RATINGS = (
    RowTest("no", "The answer was “new” when", hint="Tick (blank) for a go/no-go task."),
    Column("item", "Item"),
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

SEVEN_COUNTS = {
    (response, confidence): Number(f"{response}_{confidence}", confidence.capitalize(), required=True)
    for response in ("suspect", "filler")
    for confidence in ("low", "medium", "high")
} | {("reject", ""): Number("rejections", "At any confidence", required=True)}
TYPED_SIZE = Number("typed_size", "People in each lineup", required=True)

_RULES = ("max", "correlated", "ensemble", "best-rest", "integration", "sequential", "2ht")
_VARIANCE = {"": "The rule's default", "equal": "Equal", "unequal": "Unequal"}
_TYPED, _FIT = ("source", "rates"), ("call", "fit")

JOBS = (
    Job(
        "audit",
        "Audit a base rate",
        "From a record of lineups, estimate how often the suspect was the culprit, and how far an "
        "identification can be trusted at each level of confidence.",
        "lineups",
        {"base_rate": ""},
        {**_FILE_OR_EXAMPLE, "counts": "Type the seven counts"},
        "police",
        (*_FIELD_RECORDS, RowTest("present", "The culprit was present when", hint="Experiments only.")),
        (
            Choice("method", "Estimator", {"calibrated": "Calibrated", "classic": "Classic (Cohen et al.)"}),
            Number(
                "mock_share",
                "Share of mock witnesses who pick the suspect",
                step=0.01,
                hint="From 0 to 1. Leave it empty to assume fair lineups.",
            ),
            Column("by", "One result for each"),
            _LEVEL,
        ),
    ),
    Job(
        "weigh",
        "Weigh an identification",
        "See how many identified suspects are guilty, and how that depends on how many were guilty "
        "before the lineup was shown.",
        "lineups",
        {"ppg": ""},
        {"rates": "Type two rates", **_FILE_OR_EXAMPLE},
        "lab",
        _EXPERIMENT,
        (
            Number(
                "hit_rate", "Share of guilty suspects identified", None, 0.01, when=_TYPED, hint="0 to 1."
            ),
            Number("false_id_rate", "Share of innocent suspects identified", None, 0.01, when=_TYPED),
            Share("base_rate", "Base rate", hint="The share of lineups whose suspect is guilty."),
            Number("threshold", "Probability of guilt wanted", 0.95, 0.01, required=True),
        ),
        live=True,
    ),
    Job(
        "lineups",
        "Compare or fit lineups",
        "From an experiment in which guilt is known, compare procedures or fit a model of the decision.",
        "lineups",
        {"compare": "Compare conditions", "fit": "Fit a model", "describe": "Describe each condition"},
        _FILE_OR_EXAMPLE,
        "lab",
        _EXPERIMENT,
        (
            Column("by", "Conditions"),
            Choice("rule", "Decision rule", dict(zip(_RULES, _RULES, strict=True)), when=_FIT),
            Choice("variance", "Variance of memory for the culprit", _VARIANCE, when=_FIT),
            Number("bootstrap", "Bootstrap resamples", step=1000, hint="Leave it empty for the default."),
            _LEVEL,
        ),
    ),
    Job(
        "ratings",
        "Fit ratings",
        "From confidence ratings of old and new items, estimate sensitivity, bias and the ROC, for the "
        "group and for each person.",
        "ratings",
        {"fit": ""},
        _FILE_OR_EXAMPLE,
        "memory",
        _RATINGS,
        (
            Choice(
                "thresholds",
                "Thresholds",
                {"flexible": "Flexible", "linear": "Linear (Selker et al.)", "free": "Free"},
            ),
            Choice("method", "Method", {"bayes": "Bayesian", "ml": "Maximum likelihood"}),
            Lines("formula", "Formulas", hint="Optional, one to a line: mu ~ condition + (1 | participant)"),
            Column("by", "One result for each"),
            _LEVEL,
        ),
    ),
)
