"""The parts of the formulas: each parameter's fixed terms and each of its random terms, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from sdtlab.inference.design.cases import Cases
from sdtlab.inference.design.coding import Coding, DesignColumn, independent_columns
from sdtlab.inference.design.formulas import Formula, RandomTerm, Term, Terms, formula_error
from sdtlab.inference.design.implied import MOST_SLOPES, Stimuli
from sdtlab.inference.design.predictors import Column
from sdtlab.inference.parameters import Parameter, PriorBook
from sdtlab.numerics.compiler import Floats

_MOST_FIXED = 200
_MOST_IMPLIED_CORRELATED = 6


@dataclass(frozen=True, eq=False)
class Part:
    """Terms of the parameter in one ``row`` of eta. They are fixed unless they have a ``grouping``.

    The model is written in the ``sampled`` columns, and its coefficients are given in the ``reported`` ones.
    These are the same if the part is ``in_r_coding``, as it is when the user states a prior for one of them,
    or asks for a random effect ``by_level``. A part ``from_origin`` is measured from its parameter's origin.
    """

    parameter: Parameter
    row: int
    coding: Coding
    implied: bool
    grouping: Column | None = None
    correlated: bool = True
    in_r_coding: bool = False
    from_origin: bool = False

    @cached_property
    def reported(self) -> list[DesignColumn]:
        return self.coding.reported()

    @cached_property
    def sampled(self) -> list[DesignColumn]:
        return self.reported if self.in_r_coding else self.coding.balanced()

    @property
    def by_level(self) -> bool:
        """Whether it is a random effect for each level of a factor, as in ``(0 + task | participant)``.

        Its priors are then on those effects. On a mean and a difference they would favour levels that agree.
        """
        coding = self.coding
        only_term = not coding.terms.intercept and len(coding.terms.terms) == 1
        return bool(self.grouping) and only_term and coding.dummy_coded[0] == set(coding.terms.terms[0])

    @property
    def of_members(self) -> bool:
        return self.grouping is not None and self.grouping is self.coding.cases.member

    @property
    def by(self) -> str:
        """What ends the names of its SDs."""
        return "" if self.grouping is None or self.of_members else f"|{self.grouping.name}"

    def name(self, column: DesignColumn, base: str = "") -> str:
        """A reported coefficient, or for a random term its SD; ``base`` replaces the parameter's name."""
        base = base or self.parameter.name
        linear = self.parameter.on_linear_scale(base)
        if self.grouping is None:
            return f"{base}:{column.label}" if column.effect else linear
        return f"sd_{linear}:{column.label}{self.by}" if column.effect else f"sd_{linear}{self.by}"

    def sampled_names(self, column: DesignColumn) -> tuple[str, str]:
        """The name of a sampled column's value, and that of its prior."""
        parameter = self.parameter
        base = parameter.origin.name if parameter.origin and self.from_origin else parameter.name
        step = column if self.in_r_coding else column._replace(label=self.coding.cases.name(column.effect))
        prior_name = self.name(step, parameter.family or base)
        shares_an_sd = self.grouping is not None and not self.correlated
        name = prior_name if shares_an_sd else self.name(column, base)
        if self.in_r_coding or column.effect or len(self.sampled) == 1:
            return name, prior_name
        # The balanced intercept is the mean of the conditions, and not the reference case.
        return f"{name} (mean)", f"{prior_name} (mean)"

    def spans(self, values: Floats) -> bool:
        """Whether its columns can make this one."""
        columns = [*(column.values for column in self.sampled), values]
        return not independent_columns(np.array(columns)[:, self.coding.cases.units])[-1]


class PartMaker:
    """Codes formulas over the cases. ``blame`` is the formula named when an implied term is at fault."""

    def __init__(self, cases: Cases, priors: PriorBook, stimuli: Stimuli | None, blame: str) -> None:
        self._cases = cases
        self._priors = priors
        self._blame = blame
        every = np.arange(cases.units.stop)
        self._noise = stimuli.noise if stimuli else ""
        self._units = {
            "both": every,
            "signal": np.unique(cases.unit_of_row[stimuli.signal]) if stimuli else every,
            "noise": np.unique(cases.unit_of_row[~stimuli.signal]) if stimuli else every,
        }

    def parts(self, row: int, parameter: Parameter, formula: Formula) -> list[Part]:
        """The fixed part, and then each random one."""
        implied = not formula.text
        coding = self._estimable(parameter, formula, formula.fixed, implied, _MOST_FIXED)
        parts = [Part(parameter, row, coding, implied)]
        parts += [self._random(row, parameter, formula, term) for term in formula.random]
        self._refuse_repeats(formula, parts[1:])
        return [replace(part, in_r_coding=self._has_stated_prior(part) or part.by_level) for part in parts]

    def _random(self, row: int, parameter: Parameter, formula: Formula, term: RandomTerm) -> Part:
        cases, text = self._cases, formula.text or self._blame
        grouping = cases.groupings[term.grouping]
        if len(grouping.labels) < 2:
            raise formula_error(text, f"{grouping.name} has only one value here. Remove that term.")
        factors = [v for v in term.terms.variables if cases.predictors[v].numbers is None]
        if term.double_bar and factors:
            raise formula_error(
                text,
                f"|| does not make the slopes of a factor, such as {cases.name(tuple(factors[:1]))}, "
                "independent in lme4. Write | instead.",
            )
        coding = self._estimable(parameter, formula, term.terms, term.implied, MOST_SLOPES)
        wide = term.implied and coding.width > _MOST_IMPLIED_CORRELATED
        grouping = cases.member if cases.member and cases.is_member(grouping) else grouping
        return Part(parameter, row, coding, term.implied, grouping, term.correlated and not wide)

    def _estimable(
        self, parameter: Parameter, formula: Formula, terms: Terms, implied: bool, most: int
    ) -> Coding:
        """The terms' coding, less any implied interaction that the data cannot estimate."""
        text = formula.text or self._blame
        units = self._units[parameter.informed_by if implied or parameter.informed_by == "signal" else "both"]
        while True:
            coding = Coding(self._cases, terms, text, most)
            effect = coding.inestimable(units) if terms.terms else None
            if effect is None:
                return coding
            if not implied or len(effect) == 1:
                raise formula_error(text, self._why_inestimable(parameter, coding, effect))
            terms = Terms.of(own for own in coding.effects if not set(effect) <= set(own))

    def _why_inestimable(self, parameter: Parameter, coding: Coding, effect: Term) -> str:
        name = self._cases.name(effect)
        if coding.inestimable(self._units["both"]) == effect:
            cause = (
                f"a combination of its levels is missing{self._empty_cell(effect)}"
                if len(effect) > 1
                else "it is collinear with other terms"
            )
            return (
                f"{name} cannot be estimated, because {cause}. Remove it, or join its factors in one column."
            )
        if parameter.informed_by == "signal":
            return (
                f"a condition of {name} has only {self._noise}, which say nothing of {parameter.name}. "
                "Remove that term, or give them the label of the condition that they are compared with."
            )
        return (
            f"a level of {name} has no {self._noise}, so its bias cannot be told from its sensitivity. If "
            f'the levels share theirs, add --formula "{parameter.name} ~ 1".'
        )

    def _empty_cell(self, effect: Term) -> str:
        """The first combination of the term's factors that has no trials, in brackets."""
        columns = [self._cases.predictors[variable] for variable in effect if variable in self._cases.factors]
        seen = set(zip(*(column.codes.tolist() for column in columns), strict=True))
        for cell in product(*(range(len(column.labels)) for column in columns)) if columns else ():
            if cell not in seen:
                levels = (f"{own.name} = {own.labels[code]}" for own, code in zip(columns, cell, strict=True))
                return f" ({', '.join(levels)})"
        return ""

    def _refuse_repeats(self, formula: Formula, random: Sequence[Part]) -> None:
        seen = set()
        for part in random:
            for effect in part.coding.effects:
                if (named := (part.by, frozenset(effect))) in seen:
                    grouping = part.grouping.name  # type: ignore[union-attr]
                    what = f"the effect of {self._cases.name(effect)}" if effect else "an intercept"
                    raise formula_error(formula.text, f"it gives {grouping} {what} twice. Keep one.")
                seen.add(named)

    def _has_stated_prior(self, part: Part) -> bool:
        parameter = part.parameter
        names = [part.name(column, parameter.family) for column in part.reported]
        if part.grouping is None:
            names.append(parameter.family or parameter.name)
        if self._priors.is_free(parameter) or part.grouping is not None:
            self._priors.known |= dict.fromkeys(names)
        return any(name in self._priors.stated for name in names)
