"""Power against sample size, and where it reaches what is wanted."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from sdtlab.inference.rates import wilson, z_score
from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.normal import critical_z
from sdtlab.results import Estimate


class Studies(Protocol):
    """One kind of simulated study. It must pickle, to reach a cluster."""

    @property
    def method(self) -> str:
        """How each study is analysed, in words."""

    def effect(self) -> float:
        """The true difference. Raises InputError if such studies cannot be analysed."""

    def studies_at_once(self, size: int) -> int:
        """How many make a task of well under a second."""

    def simulate(self, size: int, studies: int, rng: np.random.Generator) -> Floats:
        """One number for each study, which is NaN if its analysis failed."""

    def successes(self, size: int, outcomes: Floats) -> np.ndarray:
        """Which of those numbers count towards power."""


def power_table(studies: Studies, sizes: Sequence[int], outcomes: Floats, level: float) -> pd.DataFrame:
    """The share of successes at each size, with an interval for the error of simulation."""
    wins = np.array([studies.successes(size, row).sum() for size, row in zip(sizes, outcomes, strict=True)])
    lower, upper = wilson(wins, np.array(outcomes.shape[1]), critical_z(level))
    return pd.DataFrame({"n": sizes, "power": wins / outcomes.shape[1], "lower": lower, "upper": upper})


def size_needed(table: pd.DataFrame, wanted: float, sets: int) -> Estimate:
    """Where the curve and its limits reach the wanted power for good; NaN beyond the sizes tried."""
    return Estimate(*(_crossing(table, column, wanted, sets) for column in ("power", "upper", "lower")))


def _crossing(table: pd.DataFrame, column: str, wanted: float, sets: int) -> float:
    """Interpolated as z(power) against √n, on which a power curve is nearly straight."""
    power = table[column].to_numpy()
    roots = np.sqrt(table["n"].to_numpy())
    short = np.flatnonzero(power < wanted)
    if not len(short) or short[-1] == len(power) - 1:
        return np.nan
    pair = slice(short[-1], short[-1] + 2)
    z = z_score(np.clip(power[pair], 0.5 / sets, 1 - 0.5 / sets))
    return float(np.ceil(np.interp(z_score(wanted), z, roots[pair]) ** 2 - 1e-9))
