"""A design's coefficients, SDs and correlations, in R's coding and under the names that a result shows."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from sdtlab.inference.design.coding import DesignColumn
from sdtlab.inference.design.design import Block, Design, Effect
from sdtlab.inference.design.parts import Part
from sdtlab.numerics.compiler import Floats

_ROUNDING = 1e-9


class Coefficient(NamedTuple):
    """A reported column, whose coefficient is a weighted sum of sampled effects."""

    part: Part
    column: DesignColumn
    weights: dict[Effect, float]

    @property
    def name(self) -> str:
        return self.part.name(self.column, self.part.parameter.family)

    @property
    def subject(self) -> str:
        """What it measures, in words."""
        parameter, column, coding = self.part.parameter, self.column, self.part.coding
        of = parameter.on_linear_scale(parameter.family or parameter.name)
        of = of if parameter.link == "identity" else of.replace("_", " ", 1)
        if not column.effect:
            return of
        if coding.dummy_coded[0] == set(column.effect) and not coding.terms.intercept:
            return f"value of {of} in {column.label}"
        if coding.dummy_coded == [set(column.effect)]:
            return f"difference in {of} of {column.label} from the last cell"
        held = coding.held(column.effect)
        kind = "interaction" if len(column.effect) > 1 and not coding.is_nested(column.effect) else "effect"
        return f"{kind} of {column.label} on {of}" + (f" where {held}" if held else "")


class Coefficients:
    """What is reported of a design's group parameters, apart from the intercepts."""

    def __init__(self, design: Design) -> None:
        self._design = design
        self._free = {value.name for value in design.free}

    @cached_property
    def fixed(self) -> list[Coefficient]:
        """The fixed effects that are estimated, of the parameters that can take a formula."""
        parts = [part for part in self._design.parts if not part.grouping and not part.parameter.family]
        coefficients = [own for part in parts for own in self._express([part], self._design.fixed_effects)]
        return [own for own in coefficients if own.column.effect and self._is_estimated(own)]

    @cached_property
    def random(self) -> list[Coefficient]:
        """The random effects. Of a family, which shares one SD, the first stands for all."""
        design = self._design
        effects = [effect for block in design.blocks for effect in block.effects]
        together: dict[tuple[str, str], list[Part]] = {}
        first_of_family = {own.family: own.name for own in reversed(design.parameters) if own.family}
        for part in design.parts:
            if part.grouping and first_of_family.get(part.parameter.family) in (None, part.parameter.name):
                together.setdefault((part.parameter.name, part.by), []).append(part)
        return [own for parts in together.values() for own in self._express(parts, effects)]

    def balanced(self, part: Part) -> list[Coefficient]:
        """A fixed part's main effects and interactions, each averaged over the other predictors."""
        return self._express(
            [part], self._design.fixed_effects, [(part, own) for own in part.coding.balanced()]
        )

    def _express(
        self,
        parts: Sequence[Part],
        effects: Sequence[Effect],
        columns: Sequence[tuple[Part, DesignColumn]] = (),
    ) -> list[Coefficient]:
        """One parameter's reported or given columns for one grouping, from the effects that add to it."""
        row, units = parts[0].row, self._design.cases.units
        sources = [effect for effect in effects if row in effect.shares and effect.part.by == parts[0].by]
        columns = columns or [(part, column) for part in parts for column in part.reported]
        reported = np.array([column.values[units] / column.step for _, column in columns])
        sampled = np.array([own.shares[row] * own.column.values[units] / own.column.step for own in sources])
        weights = np.linalg.lstsq(reported.T, sampled.T)[0]
        return [
            Coefficient(
                part,
                column,
                {
                    effect: weight * effect.column.step / column.step
                    for effect, weight in zip(sources, own, strict=True)
                    if abs(weight) > _ROUNDING
                },
            )
            for (part, column), own in zip(columns, weights, strict=True)
        ]

    def _is_estimated(self, coefficient: Coefficient) -> bool:
        return any(effect.name in self._free for effect in coefficient.weights)

    @cached_property
    def _pairs(self) -> dict[str, tuple[int, int]]:
        """The places in ``random`` of each two effects whose correlation is estimated."""
        pairs = {}
        for effects in self._design.correlated_sets:
            sampled = {(effect.part, effect.column.effect) for effect in effects}
            parts = {effect.part for effect in effects if effect.part.correlated}
            places = [
                place
                for place, own in enumerate(self.random)
                if own.part in parts or (not own.column.effect and (own.part, ()) in sampled)
            ]
            for first, second in combinations(places, 2):
                pairs[_correlation_name(self.random[first], self.random[second])] = first, second
        return pairs

    def draws(self, values: Floats) -> dict[str, Floats]:
        """From draw by value: the fixed effects, then the SDs, then the correlations."""
        index = self._design.index
        draws = {
            own.name: values[:, [index[effect.name] for effect in own.weights]] @ list(own.weights.values())
            for own in self.fixed
        }
        factors = [self._factor(block, values) for block in self._design.blocks]

        def covariance(first: int, second: int) -> Floats:
            return np.sum([(own[first] * own[second]).sum(axis=0) for own in factors if len(own)], axis=0)

        sds = [np.sqrt(covariance(place, place)) for place in range(len(self.random))]
        draws |= {own.name: sd for own, sd in zip(self.random, sds, strict=True) if self._is_estimated(own)}
        return draws | {name: covariance(a, b) / (sds[a] * sds[b]) for name, (a, b) in self._pairs.items()}

    def _factor(self, block: Block, values: Floats) -> Floats:
        """The block's part of a factor of the reported effects' covariance; empty if it has no part."""
        weights = np.array([[own.weights.get(effect, 0) for effect in block.effects] for own in self.random])
        return np.tensordot(weights, self._design.factor(block, values), 1) if weights.any() else np.empty(0)

    def resting_on(self, values: Collection[str]) -> list[str]:
        """The SDs and correlations that may depend on any of these sampled SDs and correlations."""
        sds = [own.name for own in self.random if any(effect.name in values for effect in own.weights)]
        return [*dict.fromkeys(sds), *self._pairs] if values else []

    def other_effects(self, values: Floats) -> Iterator[tuple[Coefficient, Floats]]:
        """For each grouping but the members, each reported effect by level and draw."""
        levels = {
            effect: slice(block.first_level(place), block.first_level(place + 1))
            for block in self._design.blocks
            for place, effect in enumerate(block.effects)
        }
        for own in self.random:
            if not own.part.of_members:
                yield (
                    own,
                    np.sum([w * values[:, levels[effect]].T for effect, w in own.weights.items()], axis=0),
                )

    def meanings(self) -> dict[str, str]:
        """Plain words for the names in ``draws``."""
        meanings = {own.name: own.subject for own in self.fixed}
        meanings |= {
            own.name: f"SD of {_the(own)} across {_across(own)}{self._where(own)}" for own in self.random
        }
        for name, places in self._pairs.items():
            first, second = (self.random[place] for place in places)
            meanings[name] = f"correlation of {_the(first)} and {_the(second)} across {_across(first)}"
        return meanings

    def _where(self, coefficient: Coefficient) -> str:
        """Where a random intercept's SD holds, if slopes make it differ from place to place."""
        part, cases = coefficient.part, self._design.cases
        alike = [own for own in self._design.parts if own.row == part.row and own.grouping is part.grouping]
        places = [cases.reference_words(variable) for variable in part.coding.terms.variables]
        places += [
            f"{cases.predictors[variable].name} = 0"
            for own in alike
            for variable in own.coding.terms.variables
            if own is not part and cases.predictors[variable].numbers is not None
        ]
        return f", where {' and '.join(places)}" if places and not coefficient.column.effect else ""


def _the(coefficient: Coefficient) -> str:
    return f"the {coefficient.subject}" if coefficient.column.effect else coefficient.subject


def _across(coefficient: Coefficient) -> str:
    name = coefficient.part.grouping.name  # type: ignore[union-attr]
    return "people" if name == "participant" else name


def _correlation_name(first: Coefficient, second: Coefficient) -> str:
    if first.part is second.part:
        return f"cor_{first.part.parameter.name}({first.column.label}, {second.column.label}){first.part.by}"
    return f"cor({first.name.removeprefix('sd_')}, {second.name.removeprefix('sd_')})"
