"""The options that analyses of both lineups and ratings have."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from sdtlab.errors import InputError
from sdtlab.options.declaration import Fraction, Mark, Only, Range
from sdtlab.options.kinds import COLUMNS, Kind

ALL_CORES = -1
MOST_JOBS = 1024


class _Cores:
    def check(self, option: str, value: int) -> None:
        if not (1 <= value <= MOST_JOBS or value == ALL_CORES):
            raise InputError(
                f"--jobs is {value}, but it must be from 1 to {MOST_JOBS:,}, or -1 for every core.", option
            )


class _Address:
    def check(self, option: str, value: str) -> None:
        if not value.strip():
            raise InputError(
                "--scheduler is blank. Give a Dask scheduler's address, or leave it out.", option
            )


Texts = str | Sequence[str] | None
Numbers = float | Sequence[float]
WITH_BAYES = Only("method", "bayes")

By = Annotated[Texts, "Give one result for each value of this column.", COLUMNS]
Level = Annotated[float, "Coverage of the intervals.", Fraction(0.95)]
Seed = Annotated[int, "Seed of the random numbers. The same seed gives the same result.", Range(0)]
Jobs = Annotated[int, "How many cores to use; -1 takes all. The result does not depend on it.", _Cores()]
Scheduler = Annotated[
    str | None, "Run on this Dask cluster (extra: cluster).", Kind(str, "ADDRESS"), _Address()
]
Formula = Annotated[
    Texts, 'A model for one parameter, as in "mu ~ condition + (1 | participant)".', Mark.LISTED
]
Means = Annotated[Texts, 'Marginal means of a predictor, or of several, as in "age:time".', Mark.LISTED]
Contrast = Annotated[
    Texts,
    'A main effect or slope ("time"), simple effects ("time | age"), an interaction ("age:time"), a trend '
    '("trend(dose)") or weights ("dose(none=-1, low=1/2, high=1/2)").',
    Mark.LISTED,
]
Measure = Annotated[
    Texts, "A quantity for the means and contrasts, such as auc; by default all.", Mark.LISTED
]
Equivalence = Annotated[
    Mapping[str, float] | None, "Test that a contrast is smaller than a bound, as in --equivalence mu=0.2."
]
Individuals = Annotated[bool, "Add each person's own effects, their reliability and latent correlations."]
Independent = Annotated[bool, "Leave people's parameters uncorrelated."]
NoItems = Annotated[bool, "Add no item effects, even if a formula tests a property of the items."]
Prior = Annotated[
    Mapping[str, str | float] | None,
    'A prior or a fixed value, as in --prior "mu=normal(1, 2)" or --prior sigma=1.25.',
]
Chains = Annotated[int | None, "Number of Markov chains; by default 4."]
Draws = Annotated[int | None, "Draws from each chain; by default 1,000, and more if they have not converged."]
Parameters = Annotated[
    Mapping[str, Numbers] | None, "The true value of any parameter by its name, as for a model of your own."
]
