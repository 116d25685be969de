"""A power curve for ratings, in words."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.inference.planning.curve import INTERPOLATION, verdict
from sdtlab.inference.planning.information import Layout
from sdtlab.ratings.models.process import Population, Spreads, parameters_of
from sdtlab.ratings.planning.design import formulas, with_formulas
from sdtlab.ratings.planning.layout import even_layout, scaled
from sdtlab.ratings.planning.population import Pilot, Planned, rows_of
from sdtlab.results import Estimate
from sdtlab.results.wording import interval, number


class Stated(NamedTuple):
    """The population, and the SDs of people's effects and of items."""

    population: Population
    slopes: Spreads
    items: Spreads


class Curve(NamedTuple):
    """The power of one number of trials and one difference, which has limits if it is uncertain."""

    trials: int
    difference: Estimate
    table: pd.DataFrame
    needed: Estimate
    fitted: Sequence[int]  # the sizes at which each study was fitted in full


@dataclass(frozen=True)
class Plan:
    """What was simulated."""

    planned: Planned
    source: Stated | Pilot
    measure: str
    between: bool
    nested_items: bool
    fixed_roles: bool
    power: float
    level: float
    sets: int
    fitted_sets: int

    @property
    def unit(self) -> str:
        return "participants in each condition" if self.between else "participants"

    @property
    def conditions(self) -> list[str]:
        return self.source.conditions if isinstance(self.source, Pilot) else ["the first", "the second"]

    def layout(self, trials: int) -> Layout:
        """With this mean number of trials. A pilot gives the proportions, and its items if used alike."""
        even = even_layout(trials, self.between, self.nested_items, self.fixed_roles)
        if not isinstance(self.source, Pilot):
            return even
        pilot = self.source
        own = scaled(pilot.layout, trials)
        if (self.nested_items, self.fixed_roles) == (pilot.nested_items, own.fixed_roles):
            return own
        return even._replace(trials=own.trials)

    def _trials(self, mean: int) -> str:
        trials = self.layout(mean).trials
        each = "each" if self.between else "in each condition"
        if np.ptp(trials) == 0:
            return f"{mean:,} trials of each stimulus {each}"
        counts = [f"{signal:,} signal and {noise:,} noise trials" for noise, signal in trials]
        if counts[0] == counts[1]:
            return f"{counts[0]} {each}"
        return " and ".join(f"{own} in {name}" for own, name in zip(counts, self.conditions, strict=True))

    def _name(self, name: str) -> str:
        evidence = self.planned.evidence
        parameter = parameters_of(evidence).get(name)
        return (parameter.symbol or name) if parameter else evidence.reporting.words.get(name, name)

    def _listed(self, sds: Mapping[str, float]) -> str:
        parameters = parameters_of(self.planned.evidence)
        scales = {name: f" ({own.link} scale)" for name, own in parameters.items() if own.link != "identity"}
        return ", ".join(f"{sd:g} for {self._name(name)}{scales.get(name, '')}" for name, sd in sds.items())

    def summary(self, curves: Sequence[Curve]) -> Iterator[str]:
        for curve in curves:
            size = f"a difference of {number(curve.difference.estimate)}"
            if np.isfinite(curve.difference.lower):
                size = "the pilot's difference"
            goal = (
                f"a {100 * self.level:g}% interval that excludes 0, for {size} in {self._name(self.measure)},"
            )
            unit = f"{self.unit}, with {self._trials(curve.trials)},"
            yield verdict(curve.table, curve.needed, self.power, unit, goal)
        if isinstance(self.source, Pilot):
            yield from self._of_pilot(self.source, curves[0].difference)
        else:
            yield from self._of_parameters(self.source)
        if self.planned.truth.items.size:
            yield self._of_items()

    def _of_items(self) -> str:
        conditions = "rotate through the conditions"
        roles = "serve as signal and as noise in turn"
        lower = {
            "--nested-items": "belongs to one condition",
            "--fixed-roles": "is only signal or only noise",
        }
        if self.nested_items:
            conditions = "each belong to one condition"
            del lower["--nested-items"]
        if self.fixed_roles:
            roles = "are always signal or always noise"
            del lower["--fixed-roles"]
        said = f"The items {conditions}, and {roles}."
        if not lower:
            return f"{said} More people cannot make up for too few items."
        each = " and ".join(lower.values())
        return f"{said} If each {each}, power can be far lower: see {' and '.join(lower)}."

    def _of_pilot(self, pilot: Pilot, difference: Estimate) -> Iterator[str]:
        yield (
            f"Each study takes its own draw from the fit to the pilot's {pilot.people:,} people, so this is "
            "the chance of success over all that the pilot leaves open."
        )
        if np.isfinite(difference.lower):
            yield (
                f"For {pilot.conditions[1]} minus {pilot.conditions[0]}, the pilot's difference is about "
                f"{interval(difference, self.level)}. An interval on either side of 0 counts as a success. "
                "To plan for the smallest difference that would matter, give --difference."
            )

    def _of_parameters(self, stated: Stated) -> Iterator[str]:
        yield f"People differ with SDs of {self._listed(stated.population.sd)}."
        if not self.between:
            yield (
                f"They differ in the effect itself with an SD of {self._listed(stated.slopes)}. Power "
                "depends much on that, so set it with --condition-sd, or take it from a pilot."
            )
        if stated.items:
            yield f"Items differ with an SD of {self._listed(stated.items)}."

    def warnings(self) -> Iterator[str]:
        members = self.planned.truth.members
        row = rows_of(self.planned.evidence)[with_formulas(self.planned, self.measure)[0]]
        if (
            isinstance(self.source, Pilot)
            and not self.between
            and np.allclose(*members[:, :, row].swapaxes(0, 1))
        ):
            yield (
                "The pilot's formula gives everyone the same effect, so power is overstated if people "
                f"differ in it. Fit it with (1 + {self.source.factor} | participant)."
            )

    def assumptions(self) -> Iterator[str]:
        if isinstance(self.source, Pilot):
            yield (
                "New people respond as the fit to the pilot has it. If the pilot was chosen because its "
                "result was clear, power is lower than shown."
            )
            if self.source.others:
                yield f"Each condition is the pilot's average over {' and '.join(self.source.others)}."
        else:
            yield (
                "People follow the model at the stated parameters. If the true difference is smaller, or "
                "they differ more, more are needed."
            )
        meets = "one of two conditions" if self.between else "both conditions"
        yield f"Each person meets {meets}, and each has its own signal and noise trials."
        if not self.planned.truth.items.size:
            remedy = "see --item-sd and --nested-items"
            if isinstance(self.source, Pilot):
                remedy = "fit the pilot with (1 | item)"
            yield (
                "Items do not differ. If they do, and each belongs to one condition, power can be far "
                f"lower: {remedy}."
            )

    def methods(self, curves: Sequence[Curve]) -> str:
        planned = self.planned
        source = "Their parameters were drawn for each study from the fit to a pilot."
        if isinstance(self.source, Stated):
            typical = "; ".join(
                f"{self._name(name)} {' and '.join(f'{value:g}' for value in values)}"
                for name, values in self.source.population.typical.items()
                if name in self.source.population.sd
            )
            source = f"Before any stated difference, the typical person had {typical}."
        fit = " and ".join(
            f'"{own}"' for own in formulas(planned, self.measure, planned.truth.items.size > 0)
        )
        sentences = [
            f"Studies were drawn from the {planned.evidence.name} model with {planned.ratings} ratings. "
            f"{source} Power is the share in which sdtlab's default fit of {fit} gave a "
            f"{100 * self.level:g}% interval for the difference in {self._name(self.measure)} that excluded "
            "0."
        ]
        if fitted := sorted({size for curve in curves for size in curve.fitted}):
            some = "" if all(list(curve.fitted) == fitted for curve in curves) else " on some curves"
            sentences.append(
                f"With {', '.join(map(str, fitted))} {self.unit}{some}, {self.fitted_sets:,} studies were "
                "drawn as counts and each was fitted in full."
            )
        if any(len(curve.fitted) < len(curve.table) for curve in curves):
            sentences.append(
                f"At each {'other ' if fitted else ''}size the fit was approximated in {self.sets:,} "
                "studies, under its own terms and priors. Each person's estimates were taken as normal, "
                "with the error that the Fisher information of their trials gives."
            )
        return " ".join([*sentences, INTERPOLATION])
