"""From draws of a design's values to what is reported: estimates, conditions, contrasts and members."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from sdtlab.inference.design.coefficients import Coefficients
from sdtlab.inference.design.design import Design
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.contrasts import MAIN, SIMPLE
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.parallel import share_out
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.results import Estimate, Table

_NUMBERS_AT_ONCE = 300_000


@dataclass(frozen=True)
class Summary:
    """Draws of a design's values, one a row.

    ``quantities`` turns such draws and some cases into named arrays of case by draw. ``probes`` are values
    for ``Intervals.determined``, and a regular fit has none.
    """

    design: Design
    values: Floats
    quantities: Callable[[Floats, Integers | int], Quantities]
    intervals: Intervals
    probes: Floats | None = None

    @property
    def level(self) -> float:
        return self.intervals.level

    @property
    def maximum(self) -> bool:
        return self.intervals.maximum

    def summarise(self, draws: Floats) -> list[Estimate]:
        """An estimate for each row of draws."""
        return self.intervals.summarise(draws)

    def named(self, draws: Mapping[str, Floats]) -> dict[str, Estimate]:
        """An estimate for each name's draws."""
        return dict(zip(draws, self.summarise(np.vstack(list(draws.values()))), strict=True)) if draws else {}

    def at(self, cases: Integers | int) -> Quantities:
        """The quantities in some cases, less whatever the counts do not determine."""
        quantities = self.quantities(self.values, cases)
        if self.probes is None:
            return quantities
        probed = self.quantities(self.probes, cases)
        shares = [own.name for own in self.design.parameters if own.link == "logit"]
        return {
            name: self.intervals.determined(draws, probed[name], name in shares)
            for name, draws in quantities.items()
        }

    def typical(self) -> Quantities:
        """The typical member in the reference case."""
        return {name: draws[0] for name, draws in self.at(self.design.cases.reference).items()}

    def coefficients(self) -> Quantities:
        """Coefficients, SDs and correlations; that is, every free group parameter but the intercepts."""
        coefficients = Coefficients(self.design)
        draws = coefficients.draws(self.values)
        if self.probes is None:
            return draws
        probed = coefficients.draws(self.probes)
        return {
            name: self.intervals.determined(own[None], probed[name][None], False)[0]
            for name, own in draws.items()
        }

    def weighted(self, weights: Floats) -> Floats:
        """Draws of weighted sums of the values, a row each, less whatever the counts do not determine."""
        draws = weights @ self.values.T
        return (
            draws if self.probes is None else self.intervals.determined(draws, weights @ self.probes.T, False)
        )

    def members(
        self, keep: tuple[str, ...] = (), jobs: int = 1
    ) -> tuple[dict[str, dict[str, Estimate]], Quantities]:
        """Each member's estimates, and draw by member of the quantities to ``keep``, in single precision."""
        cases = self.design.cases
        labels = cases.member.labels if cases.member else []
        found: dict[str, dict[str, Estimate]] = {label: {} for label in labels}
        kept = {name: np.empty((len(self.values), len(labels)), np.float32) for name in keep if labels}
        at_once = _NUMBERS_AT_ONCE // (len(self.values) * len(self.design.parameters)) + 1

        def fill_from(first: int) -> None:
            some = slice(first, first + at_once)
            for name, draws in self.at(cases.member_cases[some]).items():
                for label, estimate in zip(labels[some], self.summarise(draws), strict=True):
                    found[label][name] = estimate
                if name in kept:
                    kept[name][:, some] = draws.T

        share_out(fill_from, range(0, len(labels), at_once), jobs, "Summarising each person")
        return found, kept  # type: ignore[return-value]

    def tables(self, names: tuple[str, ...]) -> dict[str, Table]:
        """The named quantities in each condition, their contrasts, and the effects of other groupings."""
        cases, tables = self.design.cases, {}
        if cases.conditions:
            labels = [cases.label(condition) for condition in cases.conditions]
            quantities = self.at(cases.condition_cases)
            found = {name: quantities[name] for name in names if name in quantities}
            rows = [
                {"condition": condition_words(label), "parameter": name, **limits(estimate)}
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
            if others := condition_words(
                {other: level for other, level in labels[first].items() if other != factor}
            ):
                contrast += f", where {others}"
            kind = SIMPLE if others else MAIN
            differences = {name: draws[second] - draws[first] for name, draws in found.items()}
            for name, estimate in self.named({n: d for n, d in differences.items() if d.any()}).items():
                above = (
                    {}
                    if self.maximum
                    else {"probability_positive": self.intervals.above_zero(differences[name])}
                )
                rows.append(
                    {"contrast": contrast, "parameter": name, **limits(estimate), **above, "kind": kind}
                )
        rows.sort(key=lambda row: list(found).index(str(row["parameter"])))
        return pd.DataFrame(
            rows, columns=None if rows else ["contrast", "parameter", "estimate", "lower", "upper"]
        )

    def _other_effects(self) -> list[dict[str, object]]:
        rows = []
        for coefficient, draws in Coefficients(self.design).other_effects(self.values):
            grouping = coefficient.part.grouping
            name = coefficient.name.removeprefix("sd_").removesuffix(coefficient.part.by)
            rows += [
                {"grouping": grouping.name, "level": label, "parameter": name, **limits(estimate)}  # type: ignore[union-attr]
                for label, estimate in zip(grouping.labels, self.summarise(draws), strict=True)  # type: ignore[union-attr]
            ]
        return rows


def condition_words(label: Mapping[str, str]) -> str:
    """A condition's levels, as a table shows them."""
    return ", ".join(f"{factor} = {level}" for factor, level in label.items())


def limits(estimate: Estimate) -> dict[str, float]:
    """An estimate as three columns of a table."""
    return {"estimate": estimate.estimate, "lower": estimate.lower, "upper": estimate.upper}
