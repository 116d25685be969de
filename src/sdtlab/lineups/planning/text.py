"""A power curve, in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.inference.planning.curve import INTERPOLATION, verdict
from sdtlab.lineups.measures.conditions import Condition, people_in
from sdtlab.lineups.measures.differences.factorial import Factorial
from sdtlab.lineups.measures.differences.text import SCALE_ASSUMPTION, term_words
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Estimate
from sdtlab.results.wording import number

_NAMES = {"pauc": "partial AUC", "dprime": "d′", "mu": "μ", "sigma": "σ"}


@dataclass(frozen=True)
class PowerStudy:
    """What was simulated. A base rate has no ``conditions``, and two conditions have no ``factors``."""

    settings: Mapping[str, Any]
    conditions: Sequence[Condition]
    method: str
    effect: float
    from_pilot: bool
    factors: Factorial | None
    population: Mapping[str, Floats]

    @property
    def unit(self) -> str:
        if not self.conditions:
            return "lineups"
        people = people_in(self.conditions)
        if people.are_paired:
            return "participants" if len(people.linked) == 1 else "participants in each group"
        return f"{'lineups' if self.conditions[0].people is None else 'participants'} in each condition"

    def _goal(self) -> str:
        level = self.settings["level"]
        if not self.conditions:
            return f"a {100 * level:g}% interval for the base rate no wider than {self.settings['width']:g}"
        measure = _NAMES[self.settings["measure"]]
        effect = f"a difference of {number(self.effect)} in {measure}"
        if not self.factors and self.from_pilot:
            effect += f" ({self.contrast})"
        if self.factors and len(self.factors.levels) == 1:
            effect = f"any difference in {measure} among the {len(self.conditions)} conditions"
        elif self.factors:
            effect = f"the {term_words(self.settings['term'], self.factors)} on {measure}"
        return f"p ≤ {1 - level:.3g} for {effect}"

    @property
    def contrast(self) -> str:
        """What the ``effect`` is, where it is one number."""
        if not self.factors:
            return f"{self.conditions[0].name} minus {self.conditions[1].name}"
        first, *others = (self.factors.levels[name] for name in self.factors.terms[self.settings["term"]])
        changes = "".join(f", at {later} less at {earlier}" for earlier, later in others)
        return f"{first[1]} minus {first[0]}{changes}, averaged over any other factors"

    def _has_no_effect(self) -> bool:
        values = self.population[self.settings["measure"]]
        weights = (
            self.factors.hypothesis(self.factors.terms[self.settings["term"]]) if self.factors else [1, -1]
        )
        return bool(np.abs(values @ np.transpose(weights)).max() < 1e-6 * np.abs(values).max())

    def summary(self, table: pd.DataFrame, needed: Estimate) -> Iterator[str]:
        yield verdict(table, needed, self.settings["power"], self.unit, self._goal())
        if not self.conditions:
            first = table.iloc[0]
            last = table.iloc[-1]
            yield (
                f"The median width is {first['median_width']:.2f} with {first['n']:,.0f} lineups and "
                f"{last['median_width']:.2f} with {last['n']:,.0f}."
            )
        elif self._has_no_effect():
            yield "These conditions have no such effect, so every study that finds one is a false positive."
        elif self.from_pilot:
            yield (
                "This takes the pilot's difference as the true one. A small pilot can be far off, so see its "
                "interval in `lineups compare`, and plan for the smallest difference that would matter."
            )

    def warnings(self, outcomes: Floats) -> Iterator[str]:
        if (failed := np.isnan(outcomes).mean(axis=1).max()) > 0.01:
            remedy = "Use larger sizes, fewer --bins or --variance equal."
            if self.settings["bootstrap"]:
                remedy = "They had too few false IDs or people, or an ROC that began beyond another's end."
            yield f"At one size {failed:.0%} of the analyses failed, and count against power. {remedy}"
        if self.settings["method"] == "classic":
            yield (
                "The classic interval allows only for sampling error, and on real experiments it misses the "
                "truth more often than it claims. Plan with --method calibrated."
            )

    def assumptions(self) -> Iterator[str]:
        if self.from_pilot:
            yield (
                "New witnesses respond as the pilot's did, in the same mix of lineups. If the pilot was "
                "chosen because its result was clear, power is lower than shown."
            )
        elif self.settings["rule"] is None:
            counted = (
                "1/n of the picks from a fair lineup" if self.settings["size"] else "those of one suspect"
            )
            yield (
                f"The stated rates are the true ones, and false IDs are {counted}. A designated innocent "
                "suspect gives a noisier rate than 1/n does, and needs more witnesses."
            )
        else:
            yield (
                "Witnesses follow the rule at the stated parameters. If the true difference is smaller, or "
                "memory is weaker, more are needed."
            )
        if self.factors and len(self.factors.terms[self.settings["term"]]) > 1:
            yield SCALE_ASSUMPTION
        if not any(condition.people is not None for condition in self.conditions):
            yield "Each witness sees one lineup. If people see several, more lineups are usually needed."
        if self.settings["method"] == "calibrated":
            yield (
                "The calibrated interval also allows for how witnesses differ between studies. More lineups "
                "cannot remove all of that, so a narrow interval may be out of reach at any size."
            )

    def methods(self) -> str:
        source = f"the {self.settings['rule']} rule" if self.settings["rule"] else "the stated rates"
        if self.from_pilot:
            source = f"the pilot's {self.unit.split()[0]}, with replacement"
        elif self.conditions:
            source += ", half with the culprit present"
        return (
            f"At each sample size, {self.settings['sets']:,} studies were drawn from {source}, and analysed "
            f"with {self.method}. Power is the share that gave {self._goal()}. {INTERPOLATION}"
        )
