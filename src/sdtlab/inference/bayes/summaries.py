"""From draws of a hierarchy's values to what is reported: estimates, conditions, contrasts and members."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from sdtlab.inference.bayes.effects import covariance_factor
from sdtlab.inference.bayes.hierarchy import Hierarchy
from sdtlab.inference.parallel import share_out
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.results import Estimate, Table

Quantities = dict[str, Floats]
_NUMBERS_AT_ONCE = 300_000
_FEW_CODES = 6


@dataclass(frozen=True)
class Summary:
    """Draws of a hierarchy's values, one a row. With ``maximum``, the first row is the estimate.

    ``quantities`` turns eta, parameter by case by draw, into named arrays of case by draw.
    """

    hierarchy: Hierarchy
    values: Floats
    quantities: Callable[[Floats], Quantities]
    level: float
    maximum: bool = False

    def summarise(self, draws: Floats) -> list[Estimate]:
        """An estimate for each row of draws."""
        ordered = np.sort(draws[:, self.maximum :], axis=1)
        last = ordered.shape[1] - 1
        below, share = np.divmod(np.array([0.5, (1 - self.level) / 2, (1 + self.level) / 2]) * last, 1)
        low, high = ordered[:, below.astype(int)], ordered[:, np.minimum(below.astype(int) + 1, last)]
        columns = [*(low + share * (high - low)).T]
        if self.maximum:
            columns[0] = draws[:, 0]
        else:
            columns += [ordered.mean(axis=1), ordered.std(axis=1, ddof=1)]
        # What was fixed or held still has no spread in the draws, which must not pass for certainty.
        return [
            Estimate(*row[: 1 if row[1] == row[2] else None]) for row in np.column_stack(columns).tolist()
        ]

    def named(self, draws: Mapping[str, Floats]) -> dict[str, Estimate]:
        """An estimate for each name's draws."""
        return dict(zip(draws, self.summarise(np.vstack(list(draws.values()))), strict=True)) if draws else {}

    def above_zero(self, draws: Floats) -> float:
        """The probability that a quantity is positive."""
        return float(np.mean(draws > 0))

    def at(self, cases: Integers | int) -> Quantities:
        return self.quantities(self.hierarchy.eta(self.values, cases))

    def typical(self) -> Quantities:
        """The typical member in the reference case."""
        return {name: draws[0] for name, draws in self.at(self.hierarchy.cases.reference).items()}

    def coefficients(self) -> Quantities:
        """Coefficients, SDs and correlations; that is, every free group parameter but the intercepts."""
        hierarchy, columns = self.hierarchy, self.values.T
        found = {
            value.name: columns[hierarchy.index[value.name]] for value in hierarchy.free if value.meaning
        }
        for block in hierarchy.blocks:
            if pairs := [(a, b) for a, b in block.spread if a != b]:
                width = len(block.terms)
                factor = np.zeros((width, width, len(self.values)))
                covariance_factor(columns, hierarchy.spread_index(block), width, factor)
                factor /= np.linalg.norm(factor, axis=1, keepdims=True)
                found |= {block.spread[a, b]: (factor[a] * factor[b]).sum(axis=0) for a, b in pairs}
        return dict(
            sorted(found.items(), key=lambda item: (item[0].startswith("cor_"), item[0].startswith("sd_")))
        )

    def members(
        self, keep: tuple[str, ...] = (), jobs: int = 1
    ) -> tuple[dict[str, dict[str, Estimate]], Quantities]:
        """Each member's estimates, and draw by member of the quantities to ``keep``, in single precision."""
        cases = self.hierarchy.cases
        labels = cases.member.labels if cases.member else []
        found: dict[str, dict[str, Estimate]] = {label: {} for label in labels}
        kept = {name: np.empty((len(self.values), len(labels)), np.float32) for name in keep if labels}
        at_once = _NUMBERS_AT_ONCE // (len(self.values) * len(self.hierarchy.parameters)) + 1

        def fill_from(first: int) -> None:
            some = slice(first, first + at_once)
            for name, draws in self.at(cases.member_cases[some]).items():
                for label, estimate in zip(labels[some], self.summarise(draws), strict=True):
                    found[label][name] = estimate
                if name in kept:
                    kept[name][:, some] = draws.T

        share_out(fill_from, range(0, len(labels), at_once), jobs)
        return found, kept  # type: ignore[return-value]

    def tables(self, names: tuple[str, ...]) -> dict[str, Table]:
        """The named quantities in each condition, their contrasts, and the effects of other groupings."""
        cases, tables = self.hierarchy.cases, {}
        if cases.conditions:
            labels = [cases.label(condition) for condition in cases.conditions]
            found = {name: draws for name, draws in self.at(cases.condition_cases).items() if name in names}
            rows = [
                {"condition": _words(label), "name": name, **_limits(estimate)}
                for name, draws in found.items()
                for label, estimate in zip(labels, self.summarise(draws), strict=True)
            ]
            tables["conditions"] = Table("Estimates in each condition", pd.DataFrame(rows))
            tables["contrasts"] = Table("Differences between conditions", self._contrasts(labels, found))
        if effects := self._other_effects():
            tables["effects"] = Table(
                "Effects of items and other groupings", pd.DataFrame(effects), shown=False
            )
        return tables

    def _contrasts(self, labels: list[dict[str, str]], found: Quantities) -> pd.DataFrame:
        """Every pair of conditions that differ in one factor, for each quantity that the formulas move."""
        rows = []
        for first, second in combinations(range(len(labels)), 2):
            changed = [factor for factor in labels[first] if labels[first][factor] != labels[second][factor]]
            if len(changed) != 1:
                continue
            (factor,) = changed
            contrast = f"{factor}: {labels[second][factor]} − {labels[first][factor]}"
            if others := _words({other: level for other, level in labels[first].items() if other != factor}):
                contrast += f", where {others}"
            differences = {name: draws[second] - draws[first] for name, draws in found.items()}
            for name, estimate in self.named({n: d for n, d in differences.items() if d.any()}).items():
                above = {} if self.maximum else {"probability above 0": self.above_zero(differences[name])}
                rows.append({"contrast": contrast, "name": name, **_limits(estimate), **above})
        return pd.DataFrame(
            rows, columns=None if rows else ["contrast", "name", "estimate", "lower", "upper"]
        )

    def _other_effects(self) -> list[dict[str, object]]:
        return [
            {
                "grouping": grouping.name,
                "level": label,
                "name": term.name.rpartition("|")[0],
                **_limits(estimate),
            }
            for term, grouping, start in self.hierarchy.random()
            if grouping is not self.hierarchy.cases.member
            for label, estimate in zip(
                grouping.labels,
                self.summarise(self.values[:, start : start + len(grouping.labels)].T),
                strict=True,
            )
        ]


def meanings(hierarchy: Hierarchy) -> dict[str, str]:
    """Plain words for the names in ``Summary.coefficients``."""
    return {value.name: value.meaning for value in hierarchy.free if value.meaning}


def priors_in_force(hierarchy: Hierarchy) -> dict[str, str]:
    """The prior of every free group parameter, and every SD that is fixed."""
    spreads = [
        value for value in hierarchy.fixed if value.name.startswith("sd_") and "z_" not in value.name[:5]
    ]
    return {
        value.name.removeprefix(f"{value.prior.link}_"): "LKJ(2)"
        if value.name.startswith("cor_")
        else str(value.prior)
        for value in hierarchy.free + spreads
    }


def reference_case(hierarchy: Hierarchy) -> str:
    """Where the typical member's estimates hold, in words; nothing if there are no predictors."""
    return ", ".join(
        f"{column.name} = "
        + (f"{round(column.centre, 9) + 0:.4g} (its mean)" if column.continuous else column.labels[0])
        for column in hierarchy.cases.predictors.values()
    )


def formula_warnings(hierarchy: Hierarchy) -> list[str]:
    """Where a formula probably does not say what its writer meant."""
    cases, found = hierarchy.cases, []
    for variable, column in cases.predictors.items():
        few = column.numbers is not None and column.continuous and len(column.labels) <= _FEW_CODES
        if few and not variable.transform:
            found.append(
                f"{column.name} holds numbers, so it was fitted as a straight line. If they are codes for "
                f"conditions, write factor({column.name})."
            )
    for formula in hierarchy.formulas.values():
        sloped = {token for term in formula.random for token in term.expression}
        found += [
            f"{column.name} changes within each {cases.member.name}, but its effect on {formula.parameter} "
            f"is the same for all. If they differ, its interval is too narrow: add (1 + {column.name} | "
            f"{cases.member.name})."
            for variable, column in cases.predictors.items()
            if cases.member
            and variable in set(formula.common) - sloped
            and cases.of_members(column.codes)[0] < 0
        ]
    return found


def _words(label: Mapping[str, str]) -> str:
    return ", ".join(f"{factor} = {level}" for factor, level in label.items())


def _limits(estimate: Estimate) -> dict[str, float]:
    return {"estimate": estimate.estimate, "lower": estimate.lower, "upper": estimate.upper}
