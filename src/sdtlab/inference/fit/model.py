"""A family, a design and some data: what either method fits."""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
import pandas as pd

from sdtlab.inference.bayes.shifts import with_shifts
from sdtlab.inference.bayes.target import Target, target_of
from sdtlab.inference.design.design import Block, Design
from sdtlab.inference.family import Family, Quantities, Readout
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.likelihood import Likelihood
from sdtlab.inference.ml.optima import Wording
from sdtlab.numerics.compiler import Floats, Integers


class Model(ABC):
    """``cell_of_row`` places each row of the design's data among the outcomes of the family's tables."""

    wording = Wording()

    def __init__(self, family: Family, readout: Readout, design: Design, cell_of_row: Integers) -> None:
        self.family = family
        self.readout = readout
        self.design = design
        self.cell_of_row = cell_of_row
        self.data = design.data

    @property
    @abstractmethod
    def reported(self) -> tuple[str, ...]:
        """The quantities to give for each person and condition, the most telling first."""

    @abstractmethod
    def observed(self) -> pd.DataFrame:
        """Each row of the data for the export to ArviZ, with the response in the first column."""

    @abstractmethod
    def group_quantities(self, summary: Summary) -> Quantities:
        """Draws of all that is reported of the group, in the order shown."""

    @property
    def fits_totals(self) -> bool:
        """Whether there are free parameters to match how often each outcome occurs, over all the tables."""
        return False

    def tested_effect_sd(self, row: int) -> float:
        """The SD of the prior that a Bayes factor gives an effect on the parameter in this row."""
        return self.design.parameters[row].effect_sd

    def by_condition(self, summary: Summary) -> tuple[str, ...]:
        """The quantities in the tables of conditions and contrasts."""
        return self.reported

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.family.likelihood(
            self.design.cases.unit_of_row, self.cell_of_row, self.data.rows["count"]
        )

    def target(self) -> Target:
        """The posterior."""
        target = target_of(self.design, self.likelihood)
        return with_shifts(target, self.family.shifting) if self.family.shifting else target

    @property
    def members(self) -> int:
        """How many people have parameters of their own."""
        return len(self.design.cases.member.labels) if self.design.cases.member else 0

    @cached_property
    def item_blocks(self) -> list[Block]:
        """The random effects that change from trial to trial."""
        cases = self.design.cases
        others = [block for block in self.design.blocks if block.grouping is not cases.member]
        return [block for block in others if cases.changes_within_conditions(block.grouping)]

    def items(self, values: Floats, cases: Integers | int) -> Floats | None:
        """How a new item moves eta, as ``Readout.quantities`` takes it."""
        loadings = [self.design.loadings(block, values, cases) for block in self.item_blocks]
        return np.concatenate(loadings, axis=2) if loadings else None

    def quantities(self, values: Floats, cases: Integers | int) -> Quantities:
        """All that is reported of some cases, from draw by value."""
        return self.readout.quantities(self.design.eta(values, cases), self.items(values, cases))
