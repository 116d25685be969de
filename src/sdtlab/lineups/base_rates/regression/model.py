"""The model of police records whose base rate differs by department, by predictors, or by both.

The typical witnesses have the calibrated estimator's priors. Departments and predictors move the base rate
and those witnesses' parameters. The model's errors are common to all the records, so that dividing them
cannot average the errors away.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.polynomial.polynomial import polyfit

from sdtlab.inference.design.design import Design
from sdtlab.inference.design.implied import TermOptions
from sdtlab.inference.design.predictors import Column
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.summaries import Summary
from sdtlab.inference.likelihood import Likelihood
from sdtlab.inference.parameters import Link, Parameter, PriorBook, Role
from sdtlab.inference.priors import Prior, apply_link, fixed, half_normal, normal
from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS
from sdtlab.lineups.base_rates.calibrated.kernel import BASE_RATE, MU
from sdtlab.lineups.base_rates.identifiability import why_unidentified
from sdtlab.lineups.base_rates.prior import LEARNED
from sdtlab.lineups.base_rates.records import BatchEstimates, Records, by_size
from sdtlab.lineups.base_rates.regression.kernel import RIDGE_DEGREE, calibrated_family
from sdtlab.lineups.base_rates.regression.readout import BaseRateReadout
from sdtlab.lineups.bins import Bins
from sdtlab.lineups.counts import REJECT, UNKNOWN, cell_of_each_row
from sdtlab.lineups.data import LineupData
from sdtlab.lineups.models.family import coded_responses
from sdtlab.lineups.unrated import completed, is_partly_rated, rated_share, reweighted
from sdtlab.numerics.compiler import Floats, Integers

BASE_RATE_SD = half_normal(1)  # in log odds: an SD of 1 puts 95% of departments from 12% to 88%
_LARGEST_ERROR = 0.5  # SD of a rare cell's log probability
_UNRATED_SHARE_SD = 0.2  # of the share of the unrated picks that belongs in one bin
_MOST_UNITS_APART = 32  # in how they lost confidences; more would each be too small to show it
_AT_ONCE = 50_000
_RIDGE_DRAWS = 2000
HOLDING_SUSPECTS = 1000
_ROLES: dict[str, Role] = {"mu": "nuisance", "c1": "nuisance"}
# The links, in the order of the prior.
_NAMED: dict[str, Link] = {"mu": "identity", "innocent_mu": "identity", "sigma": "log", "c1": "identity"}


class RegressionModel(Model):
    """``audit`` is of all the records taken as one, and ``pool`` names any column of departments."""

    readout: BaseRateReadout
    reported = ("base_rate", "ppg", "mu", "c1")

    def __init__(
        self, data: LineupData, bins: Bins, audit: Audit, pool: str | None, formulas: Sequence[str]
    ) -> None:
        self.lineups = data
        self.bins = bins
        self.audit = audit
        self.pool = pool
        self.is_held = not formulas
        self.prior = audit.calibrated.prior
        self.built = audit.calibrated.built
        terms = TermOptions(tuple(formulas), independent=True, no_items=True)
        design = Design(data, self._parameters(), terms, PriorBook({}), pool)
        records = audit.records
        readout = BaseRateReadout(
            list(records.counts.labels),
            records.sizes.tolist(),
            records.lineups.tolist(),
            self._ridge().tolist(),
        )
        family = calibrated_family(
            audit.calibrated.model,
            design.parameters,
            self._affine(readout),
            self.prior,
            np.array(readout.ridge),
        )
        super().__init__(family, readout, design, cell_of_each_row(data, bins))

    @property
    def departments(self) -> Column:
        """Their labels and each unit's code, if there is a ``pool``."""
        return cast(Column, self.design.cases.member)

    def observed(self) -> pd.DataFrame:
        rows = self.lineups.rows
        observed = coded_responses(rows, self.bins).assign(size=rows["size"])
        if member := self.design.cases.member:
            codes = member.codes[self.design.cases.unit_of_row]
            observed["department"] = pd.Categorical.from_codes(codes, member.labels)
        return observed

    def group_quantities(self, summary: Summary) -> Quantities:
        """The coefficients, with those of the base rate first."""
        coefficients = summary.coefficients()
        return {name: own for name, own in coefficients.items() if "base_rate" in name} | coefficients

    def quantities(self, values: Floats, cases: Integers | int) -> Quantities:
        """The parameters alone, since PPG takes far longer."""
        return self.readout.parameters(self.design.eta(values, cases))

    def _parameters(self) -> list[Parameter]:
        """The typical witnesses, the departures from them, the base rate, and each cell's error.

        Departments are expected to differ about as much as the laboratory's conditions do. Memory and the
        criterion follow the base rate's formula, or a weapon that only weakens memory would seem to lower it.
        """
        typical = [
            Parameter(f"typical{k}", Prior("flat"), member_sd=None, family="typical", start=0)
            for k in range(len(self.prior.mean))
        ]
        typical.append(self._typical_rate())
        sds = [float(f"{sd:.2g}") for sd in np.sqrt(np.diag(np.linalg.inv(self.prior.precisions[LEARNED])))]
        departures = [
            Parameter(
                name,
                fixed(0),
                link,
                member_sd=half_normal(sd),
                effect_sd=sd,
                slope_sd=sd,
                role=_ROLES.get(name, "none"),
                shift=True,
            )
            for (name, link), sd in zip(_NAMED.items(), sds, strict=False)
        ]
        gaps = sds[len(_NAMED) : -len(self.audit.records.counts.labels)]
        departures += [
            Parameter(f"gap{k}", fixed(0), "log", member_sd=half_normal(max(gaps)), family="gap", shift=True)
            for k in range(len(gaps))
        ]
        base_rate = Parameter(
            "base_rate",
            fixed(0),
            "logit",
            member_sd=BASE_RATE_SD,
            effect_sd=1,
            role="sensitivity",
            shift=True,
        )
        errors = [
            Parameter(f"error{k}", normal(0, 1), member_sd=None, family="error")
            for k in range(len(self.built.cells))
        ]
        return [*typical, *departures, base_rate, *errors]

    def _typical_rate(self) -> Parameter:
        """The overall rate's posterior is set after sampling, so this prior need only guide the sampler.

        One more innocent suspect thins the rates near 1, where steps diverge. The rate and many departments'
        effects can move only slowly together, so it ``is_held`` near the audit's, unless a formula may
        set it far from the overall rate.
        """
        rate = self.audit.main.estimates["base_rate"].estimate
        guilty, innocent = self.audit.options.shapes
        held = HOLDING_SUSPECTS if self.is_held else 0
        beta = Prior("beta", guilty + held * rate, innocent + 1 + held * (1 - rate), 0, 1, "logit")
        start = float(apply_link("logit", np.asarray(rate)))
        return Parameter("typical_rate", beta, "logit", member_sd=None, family="typical_rate", start=start)

    def _ridge(self) -> Floats:
        """How the witnesses' parameters go with the base rate in all the records, as polynomials.

        More guilty suspects trade against weaker memory, along a curve. Measuring from it only changes
        variables, and lets the sampler take long steps.
        """
        (draws,) = self.audit.calibrated.posterior.draws(_RIDGE_DRAWS)
        return polyfit(draws[:, BASE_RATE], draws[:, MU:], RIDGE_DEGREE).T

    def _affine(self, readout: BaseRateReadout) -> Floats:
        """A cell's error has the SD that its log share would have in a sample of MOST_LINEUPS."""
        counts = self.built.counts
        affine = np.pad(readout.affine, (0, len(counts)))
        sds = np.maximum(MOST_LINEUPS * counts / counts.sum(), _LARGEST_ERROR**-2) ** -0.5
        affine[-len(counts) :, -len(counts) :] = np.diag(sds)
        return affine

    @cached_property
    def known(self) -> Floats:
        """Each unit's ``Counts.cells`` as they were read, but with each suspect counting once."""
        shape = self.audit.counts.cells.shape
        cases = self.design.cases
        places = cases.unit_of_row * np.prod(shape) + self.cell_of_row
        tallies = np.bincount(places, self.audit.weighted.rows["count"], cases.units.stop * np.prod(shape))
        return tallies.astype(float).reshape(-1, *shape)

    @cached_property
    def weights(self) -> Floats:
        """How much of the records each unit is."""
        return self.known.sum(axis=(1, 2, 3, 4))

    @cached_property
    def hidden(self) -> Floats:
        """Each unit's cells with guilt hidden, in the sizes and bins of all the records."""
        return self.with_guilt_hidden(self.known)

    def with_guilt_hidden(self, tables: Floats) -> Floats:
        """The same for any tables like ``known``."""
        whole = self.audit.counts
        return np.array([by_size(replace(whole, cells=own), whole).hide_guilt().cells for own in tables])

    @cached_property
    def corrected(self) -> Floats:
        """Each unit's cells as the likelihood takes them.

        Picks without a confidence belong where the records of their department, or else of their unit,
        place them. Each is then given the rated share of all the records, which is the one that the model's
        cells expect.
        """
        cells = self.hidden / self.audit.design_effect
        if not is_partly_rated(self.audit.records.counts.cells[:, UNKNOWN, :REJECT]).any():
            return cells
        cases = self.design.cases
        units = np.arange(cases.units.stop)
        stratum = cases.member.codes if cases.member else units * (len(units) <= _MOST_UNITS_APART)
        strata = summed(cells, stratum)
        posterior = self.audit.calibrated.posteriors(strata, self.audit.innocent_mu)
        cells = completed(reweighted(cells, posterior.mixes[stratum, None, None]))
        lost = cells[..., :-1] * (1 - rated_share(self.audit.records.counts.cells)[..., None])
        cells += np.concatenate([-lost, lost.sum(axis=-1, keepdims=True)], axis=-1)
        return cells * _worth(strata)[stratum, None, None, None, None]

    @cached_property
    def likelihood(self) -> Likelihood:
        """Every cell of each size that a unit has, since the errors are scaled over them all."""
        tables = self.built.gather(self.corrected)
        unit, cell = np.nonzero(self.built.model.totals(tables))
        return self.family.likelihood(unit, cell, tables[unit, cell])

    def records_by(self, codes: Integers) -> list[Records]:
        """The records of the units that have each code."""
        return [self.audit.records.with_cells(own) for own in summed(self.hidden, codes)]

    def alone(self, codes: Integers) -> BatchEstimates:
        """The calibrated estimates from each of those alone, or NaN where they can give none."""
        audit = self.audit
        cells = summed(self.hidden, codes) / audit.design_effect
        estimates = audit.calibrated.estimate(cells, audit.options.level, audit.innocent_mu)
        possible = np.array([np.nan if why_unidentified(own) else 1 for own in self.records_by(codes)])
        return BatchEstimates(*((values.T * possible).T for values in estimates))

    def base_rates(self, summary: Summary, codes: Integers, power: int = 1) -> Floats:
        """By code and draw, the mean of the base rate, or its power, over the units with that code."""
        guilty = np.zeros((codes.max() + 1, len(summary.values)))
        for units in chunks(len(codes), len(summary.values)):
            rates = summary.at(units)["base_rate"]
            np.add.at(guilty, codes[units], rates**power * self.weights[units, None])
        return guilty / summed(self.weights, codes)[:, None]


def summed(by_unit: Floats, codes: Integers) -> Floats:
    """Sums along the first axis, over the units that have each code."""
    sums = np.zeros((codes.max() + 1, *by_unit.shape[1:]))
    np.add.at(sums, codes, by_unit)
    return sums


def chunks(units: int, draws: int) -> list[Integers]:
    """The units, a few at a time."""
    return np.array_split(np.arange(units), min(units * draws // _AT_ONCE + 1, units))


def _worth(strata: Floats) -> Floats:
    """What a lineup counts for in each stratum, which is less where more confidences were lost than usual.

    The doubt about where those picks belong adds to the variance of a bin's share, which is at most 1/4n.
    """
    picks = strata[:, :, UNKNOWN, :REJECT].sum(axis=1)
    shares = rated_share(picks)
    excess = np.maximum(np.median(shares, axis=0) - shares, 0)
    added = 4 * picks[..., :-1].sum(axis=-1) * (_UNRATED_SHARE_SD * excess) ** 2
    return 1 / (1 + added.max(axis=1))
