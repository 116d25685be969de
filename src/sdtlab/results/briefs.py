"""What leads each analysis's result: its answer, its main tables and its picture.

A brief names only what a result holds, so it serves those that earlier versions saved too.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.results.records import Estimate, GroupResult, ResultData

ANSWER = "answer"  # a table of this name words the estimates, and is shown in their place
ESTIMATES = "estimates"
_ILLUSTRATED_BIAS = 0.5  # in SDs above the fillers
_BIAS_COLUMNS = {"bias": "innocent_mu", "mock_share": "mock_share", "absent_share": "absent_share"}


@dataclass(frozen=True)
class Main:
    """A main table, perhaps with only some of its columns, and the rows that pass a pandas query.

    A column that is ``titled`` moves into the title if all its rows agree. One that the result keeps from
    being printed leads only if it ``is_needed``.
    """

    name: str
    columns: str = ""
    rows: str = ""
    titled: Sequence[str] = ()
    is_needed: bool = False
    only_with: str = ""  # a column without which the table does not lead in this form


# The tables that lead whenever these options ask for them.
ASKED_FOR = {
    "contrast": Main("contrasts", titled=("kind", "contrast")),
    "means": Main("means"),
    "individuals": Main("reliability"),
}


@dataclass(frozen=True)
class Brief:
    """The answer is the summary's first ``sentences``.

    ``estimates`` names the main ones, the foremost first, and ``beside`` adds to them when groups are
    compared. Of the ``tables``, the first that the result has is shown, and then any others that fit. The
    picture is the first of the ``figures`` that applies, or else the interaction plot of a formula or a
    factorial design, or else the main one.
    """

    sentences: int = 2
    estimates: str = ""
    tables: Sequence[Main] = (Main(ESTIMATES),)
    figures: Sequence[str] = ()
    beside: Callable[[ResultData, GroupResult], Mapping[str, Estimate]] = lambda result, group: {}
    overview_answers: bool = True  # or else it only qualifies the groups' answers
    for_court: bool = False  # shares are percentages, and the terms of art are explained
    error_rates: str = ""  # the table that says how often the method is wrong
    simulated: str = ""  # what was simulated, if the analysis itself simulates
    notes: Mapping[str, str] = field(default_factory=dict)  # how to read a table, by its name
    headings: Mapping[str, str] = field(default_factory=dict)


def contrasting_bias(biases: pd.DataFrame, settings: Mapping[str, Any]) -> pd.Series | None:
    """The row of a fair lineup or of a suspect who stands out, whichever is further from what was stated."""
    stated = 0.0
    for option, column in _BIAS_COLUMNS.items():
        if settings.get(option) is not None and column in biases:
            stated = float(np.interp(settings[option], biases[column], biases["innocent_mu"]))
    rows = biases[biases["innocent_mu"] == (0 if stated >= _ILLUSTRATED_BIAS / 2 else _ILLUSTRATED_BIAS)]
    return rows.iloc[0] if len(rows) else None


def other_bias(result: ResultData, group: GroupResult) -> pd.Series | None:
    """The same row of an audit's result, if it has a table of biases."""
    return contrasting_bias(group.tables["bias"].frame, result.settings) if "bias" in group.tables else None


def _with_other_bias(result: ResultData, group: GroupResult) -> dict[str, Estimate]:
    if (row := other_bias(result, group)) is None:
        return {}
    name = "biased_base_rate" if row["innocent_mu"] else "base_rate_if_fair"
    return {name: Estimate(row["base_rate"], row["lower"], row["upper"])}


_FOR_COURT = {
    "ppg": "probability of guilt",
    "classic_ppg": "by the classic method",
    "true_ppg": "true share guilty",
    "surest_ppg": "the same, if surest",
    "alone_base_rate": "from its records alone",
    "alone_ppg": "from its records alone",
    "probability_above_rest": "chance that it is above the rest",
    "data": "tested on",
    "cases": "tests",
    "error": "average miss in the base rate",
    "coverage": "intervals that held the truth",
    "width": "their average width",
    "ppg_error": "average miss in the probability of guilt",
}
_HOW_TESTED = (
    "In an experiment it is known who is guilty, so that can be hidden and the method's answer compared with "
    "the truth. Points are percentage points. Mixtures pool the witnesses of several papers, as police "
    "records pool many kinds of witness. Biased conditions were taken to be fair, unless their row says "
    "that the suspect's share of picks was known. "
    "Nobody can measure the error on police records themselves."
)
_PAIRS = "first second measure difference lower upper p p_holm p_is_bound"
_PLANNED = "The power comes from simulated studies."

BRIEFS = {
    "lineups base-rate": Brief(
        estimates="base_rate ppg",
        tables=(
            Main("departments"),
            Main("predictors", "predictor value lineups base_rate lower upper ppg ppg_lower ppg_upper"),
            Main("ppg", rows="response == 'suspect' or confidence == 'any'"),
        ),
        figures=("departments", "predictors", "groups", "hundred"),
        beside=_with_other_bias,
        for_court=True,
        error_rates="accuracy",
        notes={"accuracy": _HOW_TESTED},
        headings=_FOR_COURT,
    ),
    "lineups case": Brief(
        tables=(Main(ANSWER), Main("bias_in_words")), for_court=True, error_rates="error_rates"
    ),
    "lineups ppg": Brief(
        estimates="ppg base_rate_needed hit_rate false_id_rate",
        tables=(Main("confidence"), Main("base_rates")),
        for_court=True,
        headings=_FOR_COURT,
    ),
    "lineups describe": Brief(
        sentences=3,
        estimates="hit_rate false_id_rate dprime choosing_rate_absent pauc pauc_limit full_auc ppg "
        "suspect_rate filler_rate reject_rate",
        tables=(Main(ESTIMATES), Main("suspect_share")),
    ),
    "lineups compare": Brief(
        tables=(
            Main("differences", _PAIRS, "measure in ('pauc', 'suspect_rate')", only_with="p_holm"),
            Main("terms", rows="parameter in ('pauc', 'dprime', 'suspect_rate', 'choosing_rate', 'cac')"),
            Main(
                "differences",
                _PAIRS,
                "measure in ('pauc', 'dprime', 'full_auc', 'suspect_rate', 'choosing_rate')",
            ),
        ),
    ),
    "lineups utility": Brief(
        tables=(
            Main("differences", rows="measure == 'all_ids'", titled=("measure",), is_needed=True),
            Main("utilities"),
            Main("cost_ratios"),
        )
    ),
    "lineups fairness": Brief(
        estimates="suspect_share effective_size functional_size", tables=(Main("members"),)
    ),
    "lineups fit": Brief(
        estimates="mu sigma innocent_mu innocent_sigma shared_sd dP dA b g c1 sd_mu mu_difference",
        tables=(Main("rules"), Main("terms"), Main(ESTIMATES), Main("tests")),
        figures=("rules",),
    ),
    "lineups power": Brief(tables=(Main("power"),), simulated=_PLANNED),
    "lineups validate": Brief(
        sentences=3, estimates="error coverage ppg_error classic_error bias", tables=(Main("validation"),)
    ),
    "lineups recover": Brief(
        sentences=3, tables=(Main("base_rate"), Main("recovery")), simulated="All the lineups are simulated."
    ),
    "lineups calibrate": Brief(
        estimates="mu sigma innocent_mu",
        tables=(
            Main("accuracy", "data method cases error coverage coverage_95 ppg_error"),
            Main(ESTIMATES),
        ),
    ),
    "ratings describe": Brief(
        estimates="auc dprime m_ratio criterion accuracy hit_rate false_alarm_rate d_a meta_dprime auc2",
        overview_answers=False,
    ),
    "ratings fit": Brief(
        estimates="m_ratio meta_dprime auc d_a criterion mu dprime sigma recollection attention unbiased_pc",
        tables=(Main("terms"), Main(ESTIMATES), ASKED_FOR["contrast"]),
    ),
    "ratings compare": Brief(sentences=3, tables=(Main("models"), Main("loo"))),
    "ratings power": Brief(tables=(Main("needed"), Main("power")), simulated=_PLANNED),
    "ratings recover": Brief(
        sentences=3,
        tables=(Main("accuracy"), Main("group_accuracy")),
        simulated="The ratings that test the fit are simulated.",
    ),
}


def brief_of(result: ResultData) -> Brief:
    """That of the result's analysis. One without its own leads with all its estimates."""
    return BRIEFS.get(result.analysis, Brief())
