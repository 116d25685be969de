"""The predictive check: the study repeated from draws of the parameters, beside what was observed."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sdtlab.inference.design.cases import Cases
from sdtlab.inference.design.predictors import OPEN, number_rows
from sdtlab.inference.family import Family
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.likelihood import Likelihood
from sdtlab.inference.resampling import draw_counts
from sdtlab.numerics.compiler import Floats, Integers

_MOST_REPLICATES = 400
_FEWEST_REPLICATES = 60
_CELLS_AT_ONCE = 100_000
_CELLS_IN_ALL = 2_000_000
_MOST_VALUES = 8  # a covariate with more is checked by quarters


class Replicated(NamedTuple):
    """Counts by group and by the family's cell. ``expected`` and ``replicated`` are by draw first."""

    observed: Floats
    expected: Floats
    replicated: Floats
    maximum: bool  # whether the first draw is the estimate

    @property
    def fitted(self) -> Floats:
        """The counts that the fit expects."""
        return self.expected[0] if self.maximum else self.expected.mean(axis=0)

    @property
    def g2(self) -> float:
        return float(deviance(self.observed, self.fitted).sum())

    @property
    def excess(self) -> Floats:
        """By draw, how much more each replicated count adds to G² than the observed one does."""
        return deviance(self.replicated, self.expected) - deviance(self.observed, self.expected)


class Check(NamedTuple):
    """Counts by member, and by ``Cases.patterns`` summed over members; and how often replicates fit worse.

    A member's G² is over their counts in each condition and each stretch of a covariate, since misfit can
    cancel between those. ``g2`` is the sum of the members' G², and ``p`` is its test.
    """

    by_member: Replicated
    by_pattern: Replicated
    p_by_member: Floats
    g2: float
    p: float

    @property
    def misfits(self) -> int:
        """How many members the check rejects at 5%."""
        return int((self.p_by_member < 0.05).sum())

    @property
    def p_of_sums(self) -> float:
        """The test of the counts that are summed over members."""
        return float((self.by_pattern.excess.sum(axis=(1, 2)) >= 0).mean())


def deviance(observed: Floats, expected: Floats) -> Floats:
    """Each cell's term of G²."""
    return 2 * observed * np.log(np.maximum(observed, 1e-300) / np.maximum(expected, 1e-100))


def far_too_many(misfits: int, members: int) -> bool:
    """Whether more members fail a test at 5% than chance could explain."""
    return misfits > 0.05 * members + 2 * (0.05 * 0.95 * members) ** 0.5


def verdict(misfits: int, members: int, is_posterior: bool) -> tuple[str, bool]:
    """A sentence on how many members a test of fit rejects, and whether that counts against the model."""
    test = "A posterior predictive check" if is_posterior else "A bootstrap test of G²"
    if members == 1:
        return f"{test} {'rejects' if misfits else 'does not reject'} the model at the 5% level.", bool(
            misfits
        )
    sentence = f"{test} rejects the model at the 5% level for {misfits} of {members} people."
    return sentence, far_too_many(misfits, members)


def _summing(group: Integers, groups: int) -> sparse.csr_array:
    """The matrix that sums a last axis into its groups."""
    return sparse.csr_array((np.ones(len(group)), (np.arange(len(group)), group)), shape=(len(group), groups))


def _stretches(cases: Cases) -> Integers:
    """Each unit's place among the combinations of the covariates' values, or of their quarters."""
    codes = []
    for column in cases.predictors.values():
        if column.continuous and column.numbers is not None:
            values = column.numbers[column.codes]
            applies = column.codes != OPEN
            many = len(column.labels) > _MOST_VALUES
            edges = np.quantile(values[applies], [0.25, 0.5, 0.75]) if many else np.sort(column.numbers)
            codes.append(np.where(applies, np.searchsorted(edges, values), OPEN))
    return number_rows(codes, cases.units.stop)[1]


def check(family: Family, likelihood: Likelihood, summary: Summary, seed: list[int]) -> Check:
    """Repeat each unit's tables, with as many trials as they had."""
    cases = summary.design.cases
    rng = np.random.default_rng(seed)
    whole = family.completed(likelihood)
    cells, cell = whole.cells, family.cell_of(whole)
    width = int(family.outcomes.sum())
    members = len(cases.member.labels) if cases.member else 1
    member = cases.member.codes[cells.unit] if cases.member else np.zeros_like(cell)
    patterns, pattern_of_unit = cases.patterns
    pattern = pattern_of_unit[cells.unit]
    sums = [
        _summing(member * width + cell, members * width),
        _summing(pattern * width + cell, len(patterns) * width),
    ]
    first, group = number_rows([member, pattern, _stretches(cases)[cells.unit], cell], len(cell))
    by_group = _summing(group, len(first))
    run = np.cumsum(cells.outcome == 0) - 1
    totals = np.bincount(run, cells.trials)  # fractional where trials count for less than one
    trials = np.rint(totals)

    def chances(draws: Integers) -> Floats:
        """By draw, table and outcome."""
        p = np.zeros((len(draws), len(trials), family.outcomes.max()))
        with np.errstate(over="ignore", invalid="ignore"):
            eta = summary.design.eta(summary.values[draws], np.arange(cases.units.stop))
            p[:, run, cells.outcome] = whole.probabilities(eta)
            return p / p.sum(axis=-1, keepdims=True)

    at_first_draw = chances(np.array([0]))
    replicates = int(np.clip(_CELLS_IN_ALL // len(cell), _FEWEST_REPLICATES, _MOST_REPLICATES))
    chosen = np.linspace(0, len(summary.values) - 1, replicates).astype(int)
    by_draw = [np.empty((2, replicates, summing.shape[1])) for summing in sums]
    worse = np.empty((replicates, members))
    by_member = _summing(member[first], members)
    observed = cells.trials @ by_group
    fitted = np.zeros(len(first))
    for some in np.array_split(
        range(replicates), min(replicates * len(cell) // _CELLS_AT_ONCE + 1, replicates)
    ):
        p = chances(chosen[some])
        if summary.maximum:
            # With two or three people, Laplace's t draws have tails so heavy that a few overflow.
            p[~np.isfinite(p).all(axis=(1, 2))] = at_first_draw
        drawn = draw_counts(trials, p, 1, rng)[0] / np.maximum(trials, 1)[:, None]
        expected, replicated = ((shares * totals[:, None])[:, run, cells.outcome] for shares in (p, drawn))
        for summed, summing in zip(by_draw, sums, strict=True):
            summed[:, some] = expected @ summing, replicated @ summing
        grouped = Replicated(observed, expected @ by_group, replicated @ by_group, False)
        fitted += (some == 0 if summary.maximum else np.full(len(some), 1 / replicates)) @ grouped.expected
        worse[some] = grouped.excess @ by_member
    of_members, of_patterns = (
        Replicated((cells.trials @ summing).reshape(-1, width), own[0], own[1], summary.maximum)
        for own, summing in zip((own.reshape(2, replicates, -1, width) for own in by_draw), sums, strict=True)
    )
    g2 = float(deviance(observed, fitted).sum())
    return Check(
        of_members, of_patterns, (worse >= 0).mean(axis=0), g2, float((worse.sum(axis=1) >= 0).mean())
    )
