"""Conditions as the cells of a crossed design, and the weights that give its terms and marginal means."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from sdtlab.numerics.compiler import Floats

Term = tuple[str, ...]
MOST_CELLS = 64


@dataclass(frozen=True)
class Factorial:
    """Each factor's levels. The cells are in their order, with the last factor changing fastest."""

    levels: Mapping[str, Sequence[str]]

    @classmethod
    def of(cls, cells: Sequence[Mapping[str, str]]) -> Self:
        """From the labels of sorted conditions. A column with one value is no factor."""
        levels = {column: list(dict.fromkeys(cell[column] for cell in cells)) for column in cells[0]}
        return cls({column: own for column, own in levels.items() if len(own) > 1})

    def cells(self, factors: Sequence[str] | None = None) -> Iterator[dict[str, str]]:
        """Every combination of the levels of these factors, or of all."""
        names = list(self.levels if factors is None else factors)
        combinations = itertools.product(*(self.levels[name] for name in names))
        return (dict(zip(names, labels, strict=True)) for labels in combinations)

    @property
    def terms(self) -> dict[str, Term]:
        """The main effects and then the interactions, by their names in R."""
        orders = range(1, len(self.levels) + 1)
        return {":".join(term): term for k in orders for term in itertools.combinations(self.levels, k)}

    def mean(self, at: Mapping[str, str]) -> Floats:
        """The cells' weights in the mean at these levels, which counts the other factors' levels equally."""
        inside = np.array([at.items() <= cell.items() for cell in self.cells()])
        return inside / inside.sum()

    def hypothesis(self, term: Term) -> Floats:
        """A row of weights for each degree of freedom: differences of marginal means, so type III.

        >>> Factorial({"a": "12", "b": "12"}).hypothesis(("a",)).tolist()
        [[-0.5, -0.5, 0.5, 0.5]]
        """
        parts = [
            np.diff(np.eye(len(own)), axis=0) if name in term else np.full((1, len(own)), 1 / len(own))
            for name, own in self.levels.items()
        ]
        return reduce(np.kron, parts)
