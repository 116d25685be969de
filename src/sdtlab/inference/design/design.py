"""From parameters, formulas and priors to a posterior, and from its values back to the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from sdtlab.errors import InputError
from sdtlab.inference.design.cases import Cases
from sdtlab.inference.design.coding import DesignColumn
from sdtlab.inference.design.formulas import Variable
from sdtlab.inference.design.implied import ImpliedTerms, Stimuli, TermOptions
from sdtlab.inference.design.parts import Part, PartMaker
from sdtlab.inference.design.predictors import Column, same_partition
from sdtlab.inference.parameters import Parameter, PriorBook, Value
from sdtlab.inference.priors import Prior, fixed, half_normal, normal
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.numerics.covariance import covariance_factor
from sdtlab.tables.dataset import Dataset

_LKJ_SHAPE = 2.0
_WIDEST_BLOCK = 12  # a block's cost grows with the cube of its width
_MOST_GROUP_PARAMETERS = 1500


class Term(NamedTuple):
    """A covariate, over all the cases, whose coefficient adds to a parameter."""

    name: str
    parameter: int
    covariate: Floats


@dataclass(frozen=True, eq=False)
class Effect:
    """A sampled column. ``name`` is its coefficient's value or, in a random term, its SD's.

    It adds to its own parameter, and by ``shares`` to any criterion that is measured from that one.
    """

    name: str
    part: Part
    column: DesignColumn
    shares: dict[int, float]

    @property
    def terms(self) -> list[Term]:
        """What it adds to each parameter, its own first."""
        return [Term(self.name, row, share * self.column.values) for row, share in self.shares.items()]


@dataclass
class Block:
    """Random effects of one grouping, with the names of their SDs and partial correlations by place.

    A block of local parameters has one SD and no correlations.
    """

    grouping: Column
    is_local: bool
    effects: list[Effect] = field(default_factory=list)
    covariance_names: dict[tuple[int, int], str] = field(default_factory=dict)
    start: int = 0  # where its effects begin among the values

    def first_level(self, place: int) -> int:
        """Where one effect's levels begin among the values."""
        return self.start + place * len(self.grouping.labels)


class Design:
    """A model's parameters as sums of fixed and random effects.

    ``member`` names the column, such as ``participant``, by whose members the parameters vary. With
    ``flat_priors``, as in maximum likelihood, the coding of the fixed effects cannot matter, and they are
    written as they are reported.
    """

    def __init__(
        self,
        data: Dataset,
        parameters: Sequence[Parameter],
        options: TermOptions,
        priors: PriorBook,
        member: str | None,
        stimuli: Stimuli | None = None,
        *,
        flat_priors: bool = False,
    ) -> None:
        self.parameters = tuple(parameters)
        self.options = options
        self.stimuli = stimuli
        self._priors = priors
        self.stated_priors = set(priors.stated)
        self._values: dict[str, Value] = {}
        members = Variable(member.casefold()) if member else None
        # A parameter that a hypothesis fixes keeps its formula, so that the others still follow it.
        free = [own for own in parameters if priors.is_free(own) or own.name in options.null]
        implied = ImpliedTerms(data, free, options, members, stimuli)
        formulas = [implied.formula(own, bool(member) and priors.varies(own)) for own in parameters]
        self.data = implied.data
        self.filled_in = implied.filled_in
        self.cases = Cases(self.data, formulas, members, implied.open_rows)
        self.signal_only = [c.name for v, c in self.cases.predictors.items() if v.column in implied.open_rows]
        maker = PartMaker(self.cases, priors, stimuli, "; ".join(options.formulas or options.rivals))
        parts = [
            part
            for row, formula in enumerate(formulas)
            for part in maker.parts(row, parameters[row], formula)
        ]
        if flat_priors:
            parts = [replace(part, in_r_coding=part.in_r_coding or not part.grouping) for part in parts]
        self.parts = [replace(part, from_origin=self._has_origin(part, parts)) for part in parts]
        effects = [self._effect(part, column) for part in self.parts for column in part.sampled]
        self.fixed_effects = [effect for effect in effects if not effect.part.grouping]
        self.blocks: list[Block] = []
        self.lkj_shapes: dict[str, float] = {}  # by the name of the prior
        self.correlated_sets = self._correlated_sets([effect for effect in effects if effect.part.grouping])
        for correlated in self.correlated_sets:
            self._add_to_a_block(correlated)
        priors.refuse_unknown()
        self._number_values()

    def _has_origin(self, part: Part, parts: Sequence[Part]) -> bool:
        """Whether the part's priors are for its distance from its origin, as for c = b − μ/2."""
        origin = part.parameter.origin
        if not origin or self.options.independent or part.in_r_coding or part.by:
            return False
        return any(
            other.parameter.name == origin.parameter
            and other.grouping is part.grouping
            and (other.of_members or self._priors.is_free(other.parameter))
            for other in parts
        )

    def _effect(self, part: Part, column: DesignColumn) -> Effect:
        name, prior_name = part.sampled_names(column)
        parameter, scale = part.parameter, 1 / column.step
        is_intercept = not column.effect
        if part.grouping:
            sd_prior = (parameter.item_sd if part.by else None) or parameter.member_sd
            is_slope = not (is_intercept or part.by_level)
            usual = sd_prior if sd_prior and not is_slope else half_normal(parameter.slope_sd * scale)
            self._add(name, self._priors.choose(prior_name, usual, 0), prior_name, scale, 0.4 * scale)
        elif is_intercept:
            typical = self._priors.typical(parameter)
            prior = typical if part.in_r_coding else self._priors.choose(prior_name, typical)
            start = parameter.prior.first if parameter.start is None else parameter.start
            self._add(name, prior, prior_name, 1.0, start, parameter.is_local)
        else:
            self._add(name, self._coefficient_prior(part, column, prior_name), prior_name, scale, 0.0)
        shares = {part.row: 1.0}
        for other in self.parts:
            origin = other.parameter.origin
            measured_from_it = origin and other.from_origin and origin.parameter == parameter.name
            if origin and measured_from_it and other.grouping is part.grouping and other.spans(column.values):
                shares[other.row] = origin.share
        return Effect(name, part, column, shares)

    def _coefficient_prior(self, part: Part, column: DesignColumn, name: str) -> Prior:
        prior = self._priors.choose(name, normal(0, part.parameter.effect_sd / column.step))
        steps = sum(other.effect == column.effect for other in part.sampled)
        if not part.in_r_coding and steps > 1 and prior not in (fixed(0), normal(0, prior.second)):
            raise InputError(
                f"The prior of {name} is for the step between any two of its levels, so it must be 0 or a "
                f"normal about 0. For one level, state the prior of {part.name(part.reported[-1])}.",
                "prior",
            )
        return prior

    def _add(
        self, name: str, prior: Prior, prior_name: str, scale: float, start: float, is_local: bool = False
    ) -> None:
        self._values[name] = self._priors.value(name, prior, prior_name, scale, start, is_local)

    def _correlated_sets(self, effects: Sequence[Effect]) -> list[list[Effect]]:
        """A random term's effects are correlated, and members' intercepts join those of every parameter."""
        sets: list[list[Effect]] = []
        for part in dict.fromkeys(effect.part for effect in effects):
            own = [effect for effect in effects if effect.part is part]
            sets += [own] if part.correlated else [[effect] for effect in own]
        joining = [own for own in sets if self._joins(own)]
        joint: list[Effect] = []
        for own in sorted(joining, key=len):
            if len(joint) + len(own) <= _WIDEST_BLOCK:
                joint += own
                sets.remove(own)
        sets.sort(key=lambda own: bool(own[0].column.effect))
        return [sorted(joint, key=effects.index), *sets] if joint else sets

    def _joins(self, effects: list[Effect]) -> bool:
        part = effects[0].part
        has_intercept = () in part.coding.effects if part.correlated else not effects[0].column.effect
        return (
            has_intercept and part.of_members and part.parameter.correlated and not self.options.independent
        )

    def _add_to_a_block(self, effects: list[Effect]) -> None:
        """Partial correlations with these priors make the LKJ prior (Lewandowski et al. 2009).

        The first term's own correlations may have an LKJ prior of their own, which leaves the rest as it is.
        """
        leader = effects[0].part
        block = self._block_for(leader, len(effects))
        first = len(block.effects)
        block.effects += effects
        for place, effect in enumerate(effects):
            block.covariance_names[first + place, first + place] = effect.name
            for earlier, other in enumerate(effects[:place]):
                name = f"cor({other.name.removeprefix('sd_')}, {effect.name.removeprefix('sd_')})"
                prior_name, shape, size = "correlations", _LKJ_SHAPE, len(effects)
                if effect.part is leader and (own_shape := leader.parameter.slope_lkj):
                    prior_name, shape, size = f"cor_{leader.parameter.name}", own_shape, len(leader.sampled)
                self.lkj_shapes[prior_name] = shape
                shape += (size - 2 - earlier) / 2
                self._add(name, Prior("beta", shape, shape, -1, 1), prior_name, 1.0, 0.0)
                block.covariance_names[first + place, first + earlier] = name

    def _block_for(self, part: Part, width: int) -> Block:
        grouping, is_local = part.grouping, part.parameter.is_local
        assert grouping
        for block in reversed(self.blocks):
            has_room = len(block.effects) + width <= _WIDEST_BLOCK
            if has_room and block.is_local == is_local and same_partition(block.grouping, grouping):
                return block
        self.blocks.append(Block(grouping, is_local))
        return self.blocks[-1]

    def _number_values(self) -> None:
        """The free group parameters come first, then the blocks of random effects, then fixed numbers."""
        self.free = [value for value in self._values.values() if value.prior.family != "fixed"]
        self.fixed = [value for value in self._values.values() if value.prior.family == "fixed"]
        if not self.free:
            raise InputError(
                "Every parameter is fixed, so there is nothing to fit. Free at least one.", "prior"
            )
        if len(self.free) > _MOST_GROUP_PARAMETERS:
            raise InputError(
                f"The model has {len(self.free):,} coefficients, SDs and correlations, and the most is "
                f"{_MOST_GROUP_PARAMETERS:,}. Use fewer terms.",
                "formula",
            )
        self.size = len(self.free)
        for block in self.blocks:
            block.start = self.size
            self.size = block.first_level(len(block.effects))
        self.index = {value.name: i for i, value in enumerate(self.free)}
        self.index |= {value.name: self.size + i for i, value in enumerate(self.fixed)}

    def fixed_terms(self) -> list[Term]:
        """Every fixed effect's own term, and then those that add a share of one to a criterion."""
        terms = [effect.terms for effect in self.fixed_effects]
        return [own[0] for own in terms] + [term for own in terms for term in own[1:]]

    def random_terms(self) -> list[tuple[Term, Column, int]]:
        """Each random term with its grouping, and where its levels begin among the values."""
        return [
            (term, block.grouping, block.first_level(place))
            for block in self.blocks
            for place, effect in enumerate(block.effects)
            for term in effect.terms
        ]

    def covariance_index(self, block: Block) -> Integers:
        index = np.full((len(block.effects),) * 2, -1, dtype=np.int64)
        for place, name in block.covariance_names.items():
            index[place] = self.index[name]
        return index

    def eta(self, values: Floats, cases: Integers | int) -> Floats:
        """Parameter by case by draw, from draw by value, for cases of one kind.

        Units carry all their random effects, members those that are their own, and other cases none.
        """
        cases = np.atleast_1d(cases)
        eta = np.zeros((len(self.parameters), len(cases), len(values)))
        for effect in self.fixed_effects:
            addition = np.outer(effect.column.values[cases], values[:, self.index[effect.name]])
            for row, share in effect.shares.items():
                eta[row] += share * addition
        for block in self.blocks:
            level = self.cases.levels(block.grouping, cases)
            for place, effect in enumerate(block.effects if level[0] >= 0 else []):
                addition = effect.column.values[cases, None] * values[:, block.first_level(place) + level].T
                for row, share in effect.shares.items():
                    eta[row] += share * addition
        return eta

    def factor(self, block: Block, values: Floats) -> Floats:
        """The Cholesky factor of the covariance of a block's effects, by draw along the last axis."""
        width = len(block.effects)
        factor = np.zeros((width, width, len(values)))
        covariance_factor(values.T, self.covariance_index(block), width, factor)
        return factor

    def loadings(self, block: Block, values: Floats, cases: Integers | int) -> Floats:
        """How far a new level's independent standard normals move eta: parameter, case, normal and draw."""
        cases = np.atleast_1d(cases)
        weights = np.zeros((len(self.parameters), len(cases), len(block.effects)))
        for place, effect in enumerate(block.effects):
            for row, share in effect.shares.items():
                weights[row, :, place] = share * effect.column.values[cases]
        return np.tensordot(weights, self.factor(block, values), 1)
