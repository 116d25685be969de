"""Conditions that the user states, by a rule's parameters or by their rates, as the counts to expect."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any

import numpy as np

from sdtlab.errors import InputError, flag, refuse_unused
from sdtlab.lineups.counts import ABSENT, FILLER, PRESENT, REJECT, SUSPECT, Counts, Stratum
from sdtlab.lineups.data import RESPONSES, TARGETS
from sdtlab.lineups.measures.conditions import Condition
from sdtlab.lineups.measures.differences.factorial import MOST_CELLS, Factorial
from sdtlab.lineups.measures.samples import Sample
from sdtlab.lineups.models.parameters import RANGES
from sdtlab.lineups.number_lists import numbers
from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.lineups.rules.probabilities import response_probabilities
from sdtlab.lineups.rules.records import MOST_LEVELS
from sdtlab.numerics.compiler import Floats

Numbers = float | Sequence[float] | None
_NOMINAL_LINEUPS = 500  # of each target: only the proportions are used
_SIGNALS = {"mu": 0.0, "sigma": 1.0, "innocent_mu": 0.0, "shared_sd": 0.0}  # and their defaults
_OF_A_RULE = (*_SIGNALS, "criteria", "second_criteria", "criteria_shift")
_BY_CONDITION = ("size", *_SIGNALS, "criteria_shift", "hit_rate", "false_id_rate")


@dataclass(frozen=True)
class StatedWitnesses:
    """The options as the user gave them: one value for every condition, or one for each."""

    design: str | None
    size: int | Sequence[int] | None
    mu: Numbers
    sigma: Numbers
    innocent_mu: Numbers
    shared_sd: Numbers
    criteria: Numbers
    second_criteria: Numbers
    criteria_shift: Numbers
    hit_rate: Numbers
    false_id_rate: Numbers

    @property
    def are_rates(self) -> bool:
        return self.hit_rate is not None or self.false_id_rate is not None

    def settings(self) -> dict[str, Any]:
        as_given = ("design", "size")
        return {n: v if v is None or n in as_given else numbers(n, v).tolist() for n, v in vars(self).items()}

    def conditions(self, rule: str | None) -> list[Condition]:
        """Two or more, with the counts that the rule expects or, without a rule, that the rates give."""
        groups = self._groups()
        counts = self.counts(rule, len(groups)) if rule else self._at_rates(len(groups))
        return [
            Condition(group, Sample(own, None), None, {}, None)
            for group, own in zip(groups, counts, strict=True)
        ]

    def _groups(self) -> list[dict[str, str]]:
        if self.design is None:
            number = max(2, *(np.size(getattr(self, name)) for name in _BY_CONDITION))
            labels = ["first", "second"] if number == 2 else [str(k + 1) for k in range(number)]
            levels = {"condition": labels}
        elif re.fullmatch(r"([2-9]|[1-9]\d)(\s*[x×]\s*([2-9]|[1-9]\d))+", self.design.strip().lower()):
            sizes = zip(ascii_lowercase, map(int, re.findall(r"\d+", self.design)), strict=False)
            levels = {name: [f"{name}{k + 1}" for k in range(size)] for name, size in sizes}
        else:
            message = (
                f"--design cannot be {self.design!r}. Give the levels of two or more factors, as in 2x3."
            )
            raise InputError(message, "design")
        if (number := math.prod(map(len, levels.values()))) > MOST_CELLS:
            raise InputError(f"{number:,} conditions are too many to plan. The most is {MOST_CELLS}.")
        return list(Factorial(levels).cells())

    def counts(self, rule: str, number: int) -> list[Counts]:
        """What the rule expects in each of this number of conditions."""
        if self.size is None or self.mu is None or self.criteria is None:
            example = f"--size 6 --mu {2 if number == 1 else '2,1.6'} --criteria 1.5,2,2.5"
            rates = "" if number == 1 else ", or rates, as in --hit-rate 0.6,0.5 --false-id-rate 0.1"
            raise InputError(f"Name a file of pilot data, or give parameters, as in {example}{rates}.")
        if not find_rule(rule).shares_variance:
            refuse_unused(f"to the {rule} rule", shared_sd=self.shared_sd)
        elif self.shared_sd is None:
            raise InputError(f"The {rule} rule needs --shared-sd, such as 0.5.", "shared_sd")
        each = {name: self._each(name, usual, number, *RANGES[name]) for name, usual in _SIGNALS.items()}
        if (each["shared_sd"] > each["sigma"] - 0.01).any():
            raise InputError("--shared-sd is a part of --sigma, so it must be smaller.", "shared_sd")
        sizes = self._each("size", 1, number).astype(int).tolist()
        return [
            self._expected(rule, sizes[k], criteria, {name: own[k] for name, own in each.items()})
            for k, criteria in enumerate(self._criteria(rule, number))
        ]

    def _each(self, name: str, default: float, conditions: int, *ends: float) -> Floats:
        given = getattr(self, name)
        values = numbers(name, default if given is None else given, *ends)
        if len(values) not in (1, conditions):
            wanted = (
                "one value"
                if conditions == 1
                else f"one value, or one for each of the {conditions} conditions"
            )
            raise InputError(f"{flag(name)} has {len(values)} values. Give {wanted}.", name)
        return np.resize(values, conditions)

    def _criteria(self, rule: str, number: int) -> Floats:
        ends = find_rule(rule).criterion_range
        other = self.second_criteria
        if number != 2:
            refuse_unused("unless there are two conditions (see --criteria-shift)", second_criteria=other)
        first = numbers("criteria", () if self.criteria is None else self.criteria, *ends)
        second = first if other is None else numbers("second_criteria", other, *ends)
        for name, values in ("criteria", first), ("second_criteria", second):
            if (
                not 1 <= len(values) <= MOST_LEVELS
                or len(values) != len(first)
                or (np.diff(values) <= 0).any()
            ):
                raise InputError(
                    f"{flag(name)} must rise, as in 1.5,2,2.5, with one for each level of confidence: at "
                    f"most {MOST_LEVELS}, and as many in both conditions.",
                    name,
                )
        criteria = np.resize([first, second], (number, len(first)))
        room = ends[0] - criteria.min(), ends[1] - criteria.max()
        return criteria + self._each("criteria_shift", 0, number, *room)[:, None]

    def _expected(self, rule: str, size: int, criteria: Floats, values: Mapping[str, float]) -> Counts:
        cells = np.zeros((len(TARGETS), len(RESPONSES), len(criteria) + 1))
        for target, mean, sd in (
            (PRESENT, values["mu"], values["sigma"]),
            (ABSENT, values["innocent_mu"], 1.0),
        ):
            table = cells[target]
            table[SUSPECT, :-1], table[FILLER, :-1], table[REJECT, -1] = response_probabilities(
                rule, size, criteria, mu=mean, sigma=sd, shared_sd=values["shared_sd"]
            )
        designated = size == 1 or self.innocent_mu is not None
        if not designated:
            cells[ABSENT, FILLER] += cells[ABSENT, SUSPECT]
            cells[ABSENT, SUSPECT] = 0
        return _counts(Stratum(size, designated), cells)

    def _at_rates(self, number: int) -> list[Counts]:
        """With a size, false IDs are 1/n of the picks. Without one, they are counted as a showup's are."""
        refuse_unused("when the rates are stated", **{name: getattr(self, name) for name in _OF_A_RULE})
        rates = []
        for name in "hit_rate", "false_id_rate":
            rates.append(self._each(name, 0, number))
            if not ((rates[-1] > 0) & (rates[-1] < 1)).all():
                raise InputError(
                    f"{flag(name)} must be given as shares between 0 and 1, as in --hit-rate 0.6,0.5 "
                    "--false-id-rate 0.1,0.08.",
                    name,
                )
        counts = []
        for hit, false_id, size in zip(
            *rates, self._each("size", 1, number).astype(int).tolist(), strict=True
        ):
            if false_id * size >= 1:
                raise InputError(
                    f"With --size {size}, false IDs are 1/{size} of the picks, so their rate cannot be "
                    f"{false_id:g}. For a designated innocent suspect, leave --size out.",
                    "size",
                )
            cells = np.zeros((len(TARGETS), len(RESPONSES), 2))
            cells[PRESENT, [SUSPECT, REJECT], 0] = hit, 1 - hit
            cells[ABSENT, [SUSPECT if size == 1 else FILLER, REJECT], 0] = (
                false_id * size,
                1 - false_id * size,
            )
            counts.append(_counts(Stratum(size, size == 1), cells))
        return counts


def _counts(stratum: Stratum, chances: Floats) -> Counts:
    labels = tuple(str(level) for level in range(1, chances.shape[-1]))
    positions = np.zeros((1, len(TARGETS), stratum.size + 1))
    return Counts((stratum,), labels, _NOMINAL_LINEUPS * chances[None], positions)
