"""The parameters of a lineup model: which exist, which conditions share them, and how they are reported."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from sdtlab.numerics.compiler import Floats

LEAST_OWN_VARIANCE = 0.01
RANGES = {
    "base_rate": (0.0, 1.0),
    "mu": (-5.0, 10.0),
    "sigma": (0.1, 6.0),
    "innocent_mu": (-5.0, 10.0),
    "innocent_sigma": (0.1, 6.0),
    "shared_sd": (0.0, 0.95),
    "a": (0.001, 20.0),
    "dP": (0.0, 1.0),
    "dA": (0.0, 1.0),
    "g": (0.0, 1.0),
}


@dataclass(frozen=True, kw_only=True)
class Structure:
    """The choices that define a model, apart from its data.

    ``free`` names which of sigma, innocent_mu and innocent_sigma are estimated; the others are a filler's.
    ``share`` names what all conditions have in common, and ``fix`` gives values, for every condition
    (``"mu"``) or for one (``"mu[long]"``). ``ranges`` replaces a parameter's usual bounds. All
    conditions follow ``rule``, unless ``rule_by_condition`` gives each its own.

    With ``separate_criteria``, each size in a condition of several has criteria of its own, and each
    condition has them only for the levels that it used. With ``levels_in_common`` they are for the levels
    that any condition used, so that the model has the cells of one that shares its criteria.
    """

    rule: str = "max"
    rule_by_condition: tuple[str, ...] = ()
    free: tuple[str, ...] = ()
    linear_criteria: bool = False
    share: tuple[str, ...] = ()
    fix: Mapping[str, float] = field(default_factory=dict)
    ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    merge_unused: bool = False
    rejection_confidence: bool = True
    separate_criteria: bool = False
    levels_in_common: bool = False


class Quantity(NamedTuple):
    """Something reported: a weighted sum of parameters, or the square root of one.

    ``kind`` is its name without the condition, and ``family`` the name under which it can be shared.
    ``size`` is given if it holds for lineups of that size alone.
    """

    name: str
    kind: str
    family: str
    weights: Mapping[int, float]
    root: bool = False
    size: int | None = None


def qualified(kind: str, label: str | None = None, size: int | None = None) -> str:
    """A name such as ``c1``, ``c1[long]``, ``c1[size 6]`` or ``c1[long, size 6]``."""
    parts = [] if label is None else [label]
    if size is not None:
        parts.append(f"size {size}")
    return f"{kind}[{', '.join(parts)}]" if parts else kind


class Parameters:
    """Hands out slots in θ while a model is being built, and notes what each condition reports."""

    def __init__(self, structure: Structure, labels: Sequence[str]) -> None:
        self.structure, self.labels = structure, labels
        self.bounds: dict[str, tuple[float, float]] = {}
        self.kinds: list[str] = []
        self.quantities: list[dict[str, Quantity]] = [{} for _ in labels]
        self.size: int | None = None

    def of_size(self, size: int | None) -> Self:
        """A view that adds to the same parameters, and names them for lineups of this size."""
        view = copy.copy(self)
        view.size = size
        return view

    def name(self, kind: str, condition: int, family: str | None = None) -> str:
        """A parameter's name, with its condition's label unless all conditions share it."""
        alone = len(self.labels) == 1 or (family or kind) in self.structure.share
        return qualified(kind, None if alone else self.labels[condition], self.size)

    def fixed(self, kind: str, condition: int) -> float | None:
        """The value that a parameter was given, if any."""
        fix = self.structure.fix
        names = self.name(kind, condition), qualified(kind, self.labels[condition]), kind
        return next((fix[name] for name in names if name in fix), None)

    def range(
        self, kind: str, condition: int, usual: tuple[float, float] | None = None
    ) -> tuple[float, float]:
        """A parameter's bounds, which are equal if it is fixed."""
        value = self.fixed(kind, condition)
        return self.structure.ranges.get(kind, usual or RANGES[kind]) if value is None else (value, value)

    def slot(self, kind: str, condition: int, bounds: tuple[float, float], family: str | None = None) -> int:
        """The place in θ of a parameter, which is added if new."""
        name = self.name(kind, condition, family)
        if name not in self.bounds:
            self.kinds.append(kind)
        low, high = self.bounds.get(name, bounds)
        self.bounds[name] = max(low, bounds[0]), min(high, bounds[1])
        return list(self.bounds).index(name)

    def report(
        self,
        kind: str,
        condition: int,
        weights: dict[int, float],
        family: str | None = None,
        root: bool = False,
    ) -> None:
        """Note a quantity that this condition reports."""
        quantity = Quantity(
            self.name(kind, condition, family), kind, family or kind, weights, root, self.size
        )
        self.quantities[condition][qualified(kind, size=self.size)] = quantity

    def plain(
        self, kind: str, condition: int, usual: tuple[float, float] | None = None, family: str | None = None
    ) -> int:
        """The slot of a parameter that is reported as it is."""
        slot = self.slot(kind, condition, self.range(kind, condition, usual), family)
        self.report(kind, condition, {slot: 1.0}, family)
        return slot


def weight_matrix(quantities: Sequence[Quantity], parameters: int) -> Floats:
    """A row of weights for each quantity."""
    weights = np.zeros((len(quantities), parameters))
    for row, quantity in zip(weights, quantities, strict=True):
        row[list(quantity.weights)] = list(quantity.weights.values())
    return weights
