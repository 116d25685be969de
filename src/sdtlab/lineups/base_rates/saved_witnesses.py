"""What an audit learned of its witnesses, kept in its result so that a case can rest on it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.lineups.base_rates.records import Cuts, Records
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Result, Table

_MOMENTS = "witness_parameters"
_DESIGN = "witness_design"


@dataclass(frozen=True, eq=False)
class SavedWitnesses:
    """The posterior moments of the parameters of ``EmpiricalPrior.for_bins``, and the records' design."""

    mean: Floats
    covariance: Floats
    labels: tuple[str, ...]
    cuts: Cuts
    size: int
    lineups: int
    bias: float

    @staticmethod
    def tables(records: Records, draws: Floats, bias: float) -> dict[str, Table]:
        """From posterior draws of every parameter but the base rate."""
        covariances = {f"covariance_{k + 1}": column for k, column in enumerate(np.cov(draws.T))}
        design = {
            "confidence": records.counts.labels,
            "from_share": np.nan if records.cuts is None else [0.0, *records.cuts],
            "size": records.commonest_size,
            "bias": bias,
        }
        moments = pd.DataFrame({"mean": draws.mean(axis=0), **covariances})
        return {
            _MOMENTS: Table("The posterior of the witnesses' parameters", moments, shown=False),
            _DESIGN: Table(
                "The levels of confidence and the usual lineup", pd.DataFrame(design), shown=False
            ),
        }

    @classmethod
    def of(cls, result: Result, name: str) -> Self:
        """What the saved result of this name holds."""
        remedy = "Make one with: sdtlab lineups base-rate RECORDS --save audit.json"
        if result.analysis != "lineups base-rate":
            raise InputError(f"{name} holds a result of {result.analysis}, not an audit. {remedy}", "audit")
        if len(result.results) != 1 or not {_MOMENTS, _DESIGN} <= set(result.only.tables):
            raise InputError(
                f"{name} does not describe one set of witnesses. A case needs an audit by this version's "
                f"calibrated method, without groups or pooling. {remedy}",
                "audit",
            )
        try:
            return cls._from_tables(result)
        except (LookupError, ValueError, TypeError) as error:
            raise InputError(
                f"The audit in {name} is incomplete or has been altered. {remedy}", "audit"
            ) from error

    @classmethod
    def _from_tables(cls, result: Result) -> Self:
        design = result.table(_DESIGN)
        parameters = 2 * len(design) + 3
        moments = np.asarray_chkfinite(result.table(_MOMENTS), dtype=float).reshape(
            parameters, parameters + 1
        )
        np.linalg.cholesky(moments[:, 1:])  # which refuses what is no covariance
        shares = design["from_share"].astype(float)
        return cls(
            mean=moments[:, 0],
            covariance=moments[:, 1:],
            labels=tuple(map(str, design["confidence"])),
            cuts=None if shares.isna().any() else tuple(shares[1:]),
            size=int(design["size"][0]),
            lineups=round(sum(sum(own.values()) for own in result.only.totals.values())),
            bias=float(design["bias"][0]),
        )
