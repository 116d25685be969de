from sdtlab.cli.options import COLUMNS, INTEGER, PAIRS, SWITCH, TEXT, TEXTS, Command, Kind

COMMAND = Command(
    "Fit a decision rule to lineups whose guilt is known, test its parameters, or rank the rules.",
    {
        "method": (TEXT, "ml, or bayes: hierarchical when people saw several lineups, and takes formulas."),
        "formula": (TEXTS, 'With bayes, a model for mu, sigma, c1 or a, as in "mu ~ condition". Repeatable.'),
        "independent": (SWITCH, "With bayes, leave people's parameters uncorrelated."),
        "no_items": (
            SWITCH,
            "With bayes, add no item effects, even if a formula tests a property of the items.",
        ),
        "prior": (
            PAIRS,
            'With bayes, a prior or a value, as in "mu=normal(1, 2)" or sigma=1.25. Repeatable.',
        ),
        "rule": (
            Kind(list[str], "TEXT", ",".join),
            "max, correlated, ensemble, best-rest, integration, sequential or 2ht. "
            "Several, or all, are ranked.",
        ),
        "variance": (TEXT, "The culprit's against the fillers': equal or unequal (default, if estimable)."),
        "innocent_distribution": (
            TEXT,
            "A designated innocent suspect is like a filler, shifted in mean, or free in mean and SD. "
            "Default: filler, unless clearly not.",
        ),
        "criteria": (TEXT, "free (default), or linear: two parameters for any number of levels."),
        "by": (COLUMNS, "One result for each value of this column, or a joint fit's conditions. Repeatable."),
        "joint": (SWITCH, "Fit the --by groups together, and test whether each parameter differs."),
        "share": (TEXTS, "A parameter common to all conditions, such as sigma or criteria. Repeatable."),
        "fix": (PAIRS, "Set a parameter, as sigma=1.25, or for one condition as mu[short]=1. Repeatable."),
        "test": (TEXTS, "Test that conditions share mu (or mu,sigma), or a value, as sigma=1. Repeatable."),
        "bootstrap": (INTEGER, "Resamples for percentile intervals, in place of profile intervals."),
        "resample": (TEXT, "participants (default when anybody saw several lineups), lineups, or model."),
    },
)
