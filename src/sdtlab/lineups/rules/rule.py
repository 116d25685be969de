"""The definition of a decision rule."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from sdtlab.inference.parameters import Parameter
from sdtlab.lineups.rules.cells import cells_of
from sdtlab.lineups.rules.differences import with_derivatives
from sdtlab.lineups.rules.kernel import kernel_of
from sdtlab.numerics.compiler import Entry, Floats, Integers


@dataclass(frozen=True, eq=False, kw_only=True)
class Rule:
    """How witnesses turn memory signals into a response: exactly, and as a process that can be simulated.

    Attributes
    ----------
    name, description
        What ``rule=`` takes, and a clause that begins with "witnesses".
    chances
        ``chances(criterion, first_criterion, members, mu, sigma, *own)`` returns S and A: the chances that
        the suspect, and that anyone, is picked with a confidence above the criterion. The suspect's signal
        is N(mu, sigma²) and each filler's is N(0, 1). It takes single numbers and is compiled by numba.
    decide
        ``decide(signals, first_criterion, rng, *own)`` takes signals by witness and member, in the order
        shown. It returns the member whom each witness would pick, and the value that the criteria grade.
    parameters
        The rule's own, which both functions take last.
    tails
        In place of ``chances``, a quicker function that gives S and A at all the criteria of a lineup of
        two or more, with their derivatives. ``rivals`` tabulates what it integrates against, for m fillers.
    threshold_cells
        In place of all those, the cells of a rule that has no memory signals and ignores confidence.
    """

    name: str
    description: str
    decide: Callable[..., tuple[Integers, Floats]] | None
    chances: Callable[..., tuple[float, float]] | None = None
    parameters: Sequence[Parameter] = ()
    criterion_range: tuple[float, float] = (-8.0, 12.0)
    grades_signal: bool = False  # the decision variable is a memory signal itself
    tails: Callable[..., None] | None = None
    rivals: Callable[[int], dict[str, Any]] | None = None
    threshold_cells: Entry | None = None
    shares_variance: bool = False
    uses_positions: bool = False

    @property
    def uses_confidence(self) -> bool:
        """Whether the rule has criteria that grade its picks."""
        return self.decide is not None

    @property
    def usual(self) -> dict[str, float]:
        """The typical value of each of its own parameters."""
        return {parameter.name: parameter.usual for parameter in self.parameters}

    @cached_property
    def fingerprint(self) -> list[float]:
        """A few of its chances, by which a saved fit knows a rule from outside the package again."""
        own = np.linspace(0.6, 0.3, len(self.parameters)).tolist()
        return (
            [float(p) for c in (0.8, 1.9) for p in self.chances(c, 0.8, 6, 1.4, 1.2, *own)]
            if self.chances
            else []
        )

    @cached_property
    def any_tails(self) -> Callable[..., None]:
        """Its own ``tails``, or else those that its ``chances`` give."""
        return self.tails or with_derivatives(self.chances, len(self.parameters))

    @property
    def cells(self) -> Entry:
        """The cells of a ``CountModel``."""
        return self.threshold_cells or cells_of(self.any_tails)

    @property
    def kernel(self) -> Entry:
        """The kernel of a ``Family``."""
        return kernel_of(self.any_tails)
