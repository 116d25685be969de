"""Many sets of lineups whose guilt is known, estimated with guilt hidden, and scored."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.errors import check_room, refuse_unused
from sdtlab.inference.parallel import chunk_sizes, run_tasks
from sdtlab.inference.rates import ratio
from sdtlab.lineups.base_rates.calibrated.estimator import Calibrated
from sdtlab.lineups.base_rates.classic import Classic
from sdtlab.lineups.base_rates.records import ANY_SUSPECT, Estimates, by_response
from sdtlab.lineups.counts import REJECT, UNKNOWN
from sdtlab.lineups.data import TARGETS
from sdtlab.numerics.compiler import Floats

BASE_RATES = (0.2, 0.35, 0.5, 0.65, 0.8)  # those of Cohen et al. (2020)
MOST_SETS = 100_000
MOST_LINEUPS = 10**9
_MOST_IN_ALL = 500_000
Estimator = Calibrated | Classic


class Drawn(NamedTuple):
    """Counts by set, guilt (guilty first), size, response and bin; and the true values behind each set."""

    cells: Floats
    truth: Mapping[str, Floats]


Draw = Callable[[Any, int, np.random.Generator], Drawn]


@dataclass(frozen=True, eq=False)
class Sets:
    """What was true of each set, and what each method made of it. Sets run along the first axis.

    ``responses`` is indexed by set, guilt and response. A set that identifies no base rate has NaN estimates.
    """

    truth: Mapping[str, Floats]
    responses: Floats
    found: Mapping[str, Estimates]

    @property
    def main(self) -> Estimates:
        """The chosen method's estimates."""
        return next(iter(self.found.values()))

    @property
    def actual_ppg(self) -> Floats:
        """The share of guilty suspects in each set, by response."""
        return ratio(self.responses[:, 0], self.responses.sum(axis=1))

    @property
    def unidentified(self) -> int:
        """How many sets have no estimate."""
        return int(np.isnan(self.main.base_rate).sum())

    def scores(self) -> pd.DataFrame:
        """A row for each set. A column's mean is a bias, a mean absolute error or a coverage."""
        truth, actual = self.truth["base_rate"], self.actual_ppg[:, ANY_SUSPECT]
        columns: dict[str, Floats] = {}
        for number, (method, e) in enumerate(self.found.items()):
            misses = {"": e.base_rate - truth, "PPG ": e.ppg[:, ANY_SUSPECT] - actual}
            for name, miss in misses.items():
                prefix = f"{method} {name}" if number else name
                columns |= {f"{prefix}bias": miss, f"{prefix}error": np.abs(miss)}
        lower, upper = self.main.lower, self.main.upper
        if not np.isnan(lower).all():
            covered = np.where(np.isnan(lower), np.nan, (lower <= truth) & (truth <= upper))
            columns |= {"coverage": covered, "width": upper - lower}
        return pd.DataFrame(columns)

    def ppg_columns(self, labels: Sequence[str]) -> dict[str, Floats]:
        """Each set's actual and estimated PPG, after any suspect ID and at each confidence."""
        places = {"": ANY_SUSPECT} | {f", {label}": k for k, label in enumerate(labels)}
        kinds = {"actual": self.actual_ppg, "estimated": self.main.ppg}
        return {f"{kind} PPG{end}": ppg[:, k] for end, k in places.items() for kind, ppg in kinds.items()}


def run_sets(
    draw: Draw,
    cases: Sequence[Any],
    sets: int,
    estimators: Mapping[str, Estimator],
    level: float | None,
    label: str,
    **run: Any,
) -> Sets:
    """Estimate ``sets`` sets from ``draw(case, number, rng)`` for each case, in that order.

    Only the first estimator finds intervals, and only if there is a ``level``.
    """
    check_room("sets", sets, _MOST_IN_ALL // len(cases), f"{len(cases):,} base rates or sample sizes")
    # The split is the same for every method, so that one seed gives all of them the same sets.
    tasks = [(draw, case, n, estimators, level) for case in cases for n in chunk_sizes(sets, 500)]
    parts = run_tasks(_run_chunk, tasks, label=label, **run)
    truth = {name: np.concatenate([part.truth[name] for part in parts]) for name in parts[0].truth}
    found = {
        method: Estimates(*map(np.concatenate, zip(*(part.found[method] for part in parts), strict=True)))
        for method in estimators
    }
    return Sets(truth, np.concatenate([part.responses for part in parts]), found)


def _run_chunk(
    task: tuple[Draw, Any, int, Mapping[str, Estimator], float | None], rng: np.random.Generator
) -> Sets:
    draw, case, sets, estimators, level = task
    cells, truth = draw(case, sets, rng)
    hidden = np.zeros((sets, cells.shape[2], len(TARGETS), *cells.shape[3:]))
    hidden[:, :, UNKNOWN] = cells[:, 0] + cells[:, 1]
    found = {}
    for number, (method, estimator) in enumerate(estimators.items()):
        picks = hidden[:, estimator.records.sizes > 1, UNKNOWN, :REJECT, :-1]
        usable = np.where(picks.any(axis=(1, 2)).sum(axis=1) >= 2, 1, np.nan)
        estimates = estimator.estimate(hidden, None if number else level)
        found[method] = Estimates(*((values.T * usable).T for values in estimates))
    return Sets(truth, by_response(cells.sum(axis=2)), found)


def scores_coverage(coverage: bool | None, method: str, objective: str | None) -> bool:
    """Calibrated intervals come free, but classic ones take twenty more fits a set, so they are asked for."""
    if objective == "cohen2020":
        refuse_unused("to the cohen2020 objective, which gives no intervals", coverage=coverage or None)
    return method == "calibrated" if coverage is None else bool(coverage)
