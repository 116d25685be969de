"""How the answer moves under each choice that another analyst could defend."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.lineups.base_rates.audit import Audit
from sdtlab.lineups.base_rates.bias import Bias, suspect_share
from sdtlab.lineups.base_rates.calibrated.estimator import Calibrated
from sdtlab.lineups.base_rates.identifiability import why_unidentified
from sdtlab.lineups.base_rates.intervals import MethodEstimates, classic_estimates
from sdtlab.lineups.base_rates.records import ANY_SUSPECT
from sdtlab.lineups.base_rates.suppositions import Supposition
from sdtlab.lineups.bins import Bins, equal_bins, paper_bins, surest_and_rest
from sdtlab.lineups.counts import FILLER, REJECT, UNKNOWN
from sdtlab.lineups.unrated import is_partly_rated
from sdtlab.numerics.compiler import Floats

PLAUSIBLE_BIASES = (-0.25, 0.0, 0.25, 0.5, 1.0)
REPORTED, BIAS, BINS, UNRATED, MISFILED = "as reported", "bias", "bins", "missing confidence", "filler picks"
UNLINKED = "case numbers"
_FURTHER_BIAS = 0.25  # so that the table always goes beyond what was stated
_MISFILED_SHARES = (0.25, 0.5)
_MOST_MOVED = 0.9  # of the rejections, since some witnesses surely picked nobody
_MECHANISMS = {"lost by chance": [1, 0, 0], "the weaker picks": [0, 1, 0], "the weakest picks": [0, 0, 1]}
_DRAWS = 600
_COLUMNS = [
    *("base_rate", "lower", "upper"),
    *("ppg", "ppg_lower", "ppg_upper"),
    *("surest_ppg", "surest_lower", "surest_upper"),
]


class Sensitivity(NamedTuple):
    """The answer under every choice; and under each bias, beside the shares of picks that measure it."""

    choices: pd.DataFrame
    biases: pd.DataFrame


class _Answer(NamedTuple):
    """``numbers`` are in the order of the table's columns."""

    numbers: list[float]
    c1: float


def sensitivity(audit: Audit) -> Sensitivity:
    """Each row changes one choice, and keeps the others as they were reported."""
    stated = Supposition(audit.innocent_mu)
    reported = _of_method(audit.main, audit.surest)
    further = max(audit.innocent_mu + _FURTHER_BIAS, PLAUSIBLE_BIASES[-1])
    by_bias = {
        mu: reported if mu == audit.innocent_mu else _answer(audit, Supposition(mu))
        for mu in sorted({*PLAUSIBLE_BIASES, audit.innocent_mu, further})
    }
    rows = [(REPORTED, "", reported)]
    rows += [
        (BIAS, f"{mu:+.2f} SD" if mu else "none", own) for mu, own in by_bias.items() if own is not reported
    ]
    rows += [(BINS, name, _answer(other, stated)) for name, other in _in_other_bins(audit)]
    rows += [(choice, name, _answer(audit, own)) for choice, name, own in _of_recording(audit, stated)]
    if audit.linked:
        unlinked = audit.options.calibrated(audit.effective)
        rows.append((UNLINKED, "agreement not used", _of_calibrated(unlinked, audit, stated)))
    choices = pd.DataFrame(
        [(choice, name, *own.numbers) for choice, name, own in rows], columns=["choice", "setting", *_COLUMNS]
    )
    return Sensitivity(choices, _bias_table(by_bias, audit.records.commonest_size))


def _bias_table(by_bias: dict[float, _Answer], size: int) -> pd.DataFrame:
    biases = np.array(list(by_bias))
    shares = {
        "innocent_mu": biases,
        "mock_share": suspect_share(biases, size),
        "absent_share": suspect_share(biases, size, [own.c1 for own in by_bias.values()]),
    }
    numbers = np.transpose([own.numbers for own in by_bias.values()])
    return pd.DataFrame(shares | dict(zip(_COLUMNS, numbers, strict=True)))


def _in_other_bins(audit: Audit) -> Iterator[tuple[str, Audit]]:
    """Those that divide the picks in a new way, and can give an estimate."""
    data = audit.data
    others: dict[str, Bins] = {"surest and the rest": surest_and_rest(audit.bins, data)}
    if not data.ends_are_open:
        others["Cohen et al.'s three"] = paper_bins(data)
    others |= {"three equal parts": equal_bins(3), "five equal parts": equal_bins(5)}
    options = replace(audit.options, bias=Bias("bias", audit.innocent_mu))
    seen = [audit.records.counts.cells]
    for name, bins in others.items():
        other = Audit.of(data, bins, options)
        cells = other.records.counts.cells
        if not why_unidentified(other.records) and not any(_are_alike(cells, own) for own in seen):
            seen.append(cells)
            yield name, other


def _are_alike(cells: Floats, others: Floats) -> bool:
    """Whether the picks are divided alike. Confidence in rejections is not used."""
    return cells.shape == others.shape and np.allclose(cells[:, :, :REJECT], others[:, :, :REJECT])


def _of_recording(audit: Audit, stated: Supposition) -> Iterator[tuple[str, str, Supposition]]:
    cells = audit.records.counts.cells[:, UNKNOWN]
    if is_partly_rated(cells[:, :REJECT]).any():
        for name, mix in _MECHANISMS.items():
            yield UNRATED, name, stated._replace(mix=np.array(mix, dtype=float))
    fillers, rejections = cells[:, [FILLER, REJECT]].sum(axis=(0, 2))
    for share in _MISFILED_SHARES:
        if 0 < fillers * share / (1 - share) <= _MOST_MOVED * rejections:
            yield MISFILED, f"{share:.0%} filed as rejections", stated._replace(misfiled=share)


def _answer(audit: Audit, supposed: Supposition) -> _Answer:
    options = audit.options
    if options.method == "calibrated":
        return _of_calibrated(audit.calibrated, audit, supposed)
    records = audit.effective.with_cells(supposed.corrected(audit.effective.counts.cells))
    versions = options.classic(records, supposed.innocent_mu).versions(supposed.mix)
    return _of_method(
        classic_estimates(versions, options.level, options.bootstrap, **options.run), audit.surest
    )


def _of_calibrated(estimator: Calibrated, audit: Audit, supposed: Supposition) -> _Answer:
    own = estimator.supposing(supposed, audit.options.level, _DRAWS)
    ppg = np.array([own.ppg[0], own.ppg_lower[0], own.ppg_upper[0]])
    rate = [own.base_rate[0], own.lower[0], own.upper[0]]
    return _Answer([*rate, *ppg[:, ANY_SUSPECT], *ppg[:, audit.surest]], own.c1[0])


def _of_method(own: MethodEstimates, surest: int) -> _Answer:
    rate = own.estimates["base_rate"]
    numbers = [rate.estimate, rate.lower, rate.upper, *own.ppg[0, :, ANY_SUSPECT], *own.ppg[0, :, surest]]
    return _Answer(numbers, own.estimates["c1"].estimate)
