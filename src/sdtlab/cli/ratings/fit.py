"""``sdtlab ratings fit``."""

from sdtlab.cli.options import INTEGER, PAIRS, SWITCH, TEXT, Command, Options

MODEL_OPTIONS: Options = {
    "thresholds": (TEXT, "flexible, linear (the model of Selker et al.) or free."),
    "model": (
        TEXT,
        "unequal-variance, equal-variance, dual-process or mixture. Default: the first, or the second "
        "where no stimulus is named as the signal.",
    ),
    "method": (TEXT, "bayes or ml."),
    "independent": (
        SWITCH,
        "Make the parameters independent, across people and in the priors, as Selker et al. do.",
    ),
    "no_items": (SWITCH, "Add no item effects, even if a formula tests a property of the items."),
    "prior": (PAIRS, 'A prior or a fixed value, as in "mu=normal(1, 2)" or sigma=1.25. Repeatable.'),
    "prior_set": (
        TEXT,
        "default (wide), narrow (which compare uses unless told otherwise) or preprint (the paper's).",
    ),
    "chains": (INTEGER, "Number of Markov chains. Default: 4."),
    "draws": (INTEGER, "Draws from each chain. Default: 1,000, and more if they have not converged."),
}

COMMAND = Command(
    "Fit a signal detection model to one observer or, hierarchically, to a group.",
    {
        **MODEL_OPTIONS,
        "bootstrap": (INTEGER, "With --method ml, resamples for each observer's AUC and thresholds."),
    },
)
