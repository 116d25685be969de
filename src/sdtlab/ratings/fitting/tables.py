"""The tables behind a rating fit's checks and figures."""

import numpy as np
import pandas as pd

from sdtlab.inference.design.cases import Cases
from sdtlab.inference.design.predictors import formula_column
from sdtlab.inference.fit.predictive import Check, deviance
from sdtlab.inference.fit.summaries import Summary, condition_words
from sdtlab.inference.priors import apply_link
from sdtlab.numerics.compiler import Floats
from sdtlab.ratings.counts import cumulative_rates, keyed
from sdtlab.ratings.models.building import RatingModel
from sdtlab.ratings.models.roc import ModelRoc
from sdtlab.ratings.reading.tasks import stimuli_of

_ROC_THRESHOLDS = np.linspace(4, -4, 41)  # in SDs of the noise
_ROC_DRAWS = 1000
_NEW_PEOPLE = 200


def by_stimulus(counts: Floats) -> Floats:
    """Counts with their last axis split into stimulus and rating."""
    return counts.reshape(*counts.shape[:-1], 2, -1)


def _condition_labels(cases: Cases) -> list[str]:
    return [", ".join(cases.label(condition).values()) for condition in cases.conditions] or [""]


def counts(model: RatingModel, check: Check, level: float) -> pd.DataFrame:
    """Each person's observed and expected counts, with the interval in which replicated counts fell."""
    member, own = model.design.cases.member, check.by_member
    frame = keyed(
        participant=member.labels if member else [""],
        stimulus=stimuli_of(model.data.task),
        rating=model.data.labels,
    )
    lower, upper = np.quantile(own.replicated, [(1 - level) / 2, (1 + level) / 2], axis=0)
    return frame.assign(
        observed=own.observed.ravel(), expected=own.fitted.ravel(), lower=lower.ravel(), upper=upper.ravel()
    )


def design(model: RatingModel) -> pd.DataFrame:
    """At each level of each factor: a person's mean trials of each stimulus, and the items of all people."""
    cases = model.design.cases
    rows = model.data.rows
    groupings = {"person": cases.member, "item": model.item_blocks[0].grouping if model.item_blocks else None}
    trials = rows[["signal", "count"]].assign(
        **{name: own.codes[cases.unit_of_row] if own else -1 for name, own in groupings.items()}
    )
    has_both_roles = trials[trials["count"] > 0].groupby("item")["signal"].nunique() > 1
    records = []
    for variable, codes in cases.factors.items():
        header = str(formula_column(model.design.data, variable.column).name)
        for code, level in enumerate(cases.predictors[variable].labels):
            own = trials[(codes[cases.unit_of_row] == code) & (trials["count"] > 0)]
            for signal, stimulus in enumerate(stimuli_of(model.data.task)):
                cell = own[own["signal"] == signal]
                items = cell["item"].unique() if model.item_blocks else []
                mean = cell["count"].sum() / max(own["person"].nunique(), 1)
                records.append((header, level, stimulus, mean, len(items), int(has_both_roles[items].sum())))
    columns = ["factor", "level", "stimulus", "trials", "items", "items_in_both_roles"]
    return pd.DataFrame(records, columns=columns).drop_duplicates(columns[:3], ignore_index=True)


def conditions(model: RatingModel, check: Check) -> pd.DataFrame:
    """For each condition and stimulus, a test of the counts summed over people, and their worst rating."""
    cases = model.design.cases
    observed = by_stimulus(check.by_pattern.observed)
    expected = by_stimulus(check.by_pattern.fitted)
    p = (by_stimulus(check.by_pattern.excess).sum(axis=-1) >= 0).mean(axis=0)
    rows = []
    for pattern, stimulus in zip(*np.nonzero(observed.sum(axis=-1)), strict=True):
        seen, due = observed[pattern, stimulus], expected[pattern, stimulus]
        worst = len(seen) - 1 - np.abs(seen - due)[::-1].round(6).argmax()
        rows.append(
            {
                "condition": condition_words(cases.label(cases.patterns[0][pattern])),
                "stimulus": stimuli_of(model.data.task)[stimulus],
                "g2": deviance(seen, due).sum(),
                "p": p[pattern, stimulus],
                "worst_rating": model.data.labels[worst],
                "observed_share": seen[worst] / seen.sum(),
                "expected_share": due[worst] / seen.sum(),
            }
        )
    frame = pd.DataFrame(rows)
    return frame if cases.conditions else frame.drop(columns="condition")


def points(model: RatingModel, check: Check) -> pd.DataFrame:
    """The ROC's points in each condition, pooled over people, as observed and as the model expects them.

    Conditions that share their noise trials each get all of them.
    """
    cases = model.design.cases
    belongs = [
        [own.items() <= whole.items() for own in cases.patterns[0]] for whole in cases.conditions or [{}]
    ]
    both = by_stimulus(np.array([check.by_pattern.observed, check.by_pattern.fitted]))
    rates = cumulative_rates(np.einsum("cp,kpsr->kscr", belongs, both))
    names = ("false_alarm_rate", "hit_rate", "expected_false_alarm_rate", "expected_hit_rate")
    frame = keyed(condition=_condition_labels(cases), lowest_yes=model.data.labels[1:])
    return frame.assign(**dict(zip(names, rates.reshape(len(names), -1), strict=True)))


def type_2_points(model: RatingModel, check: Check) -> pd.DataFrame:
    """By condition, the shares of wrong and of right answers that reach each confidence."""
    both = by_stimulus(np.array([check.by_pattern.observed, check.by_pattern.fitted]))
    said_noise, said_signal = np.split(both, 2, axis=-1)
    by_accuracy = said_noise[..., ::-1, ::-1] + said_signal  # wrong and then right, from least to most sure
    rates = cumulative_rates(by_accuracy).transpose(0, 2, 1, 3)
    names = ("wrong", "right", "expected_wrong", "expected_right")
    frame = keyed(condition=_condition_labels(model.design.cases), level=range(2, model.ratings // 2 + 1))
    return frame.assign(**dict(zip(names, rates.reshape(len(names), -1), strict=True)))


def roc(model: RatingModel, summary: Summary) -> pd.DataFrame:
    """The typical ROC over all items, with its band, in each condition if there are any."""
    cases = model.design.cases
    stride = max(len(summary.values) // _ROC_DRAWS, 1)
    places = cases.condition_cases.tolist() if cases.conditions else [cases.reference]
    frames = []
    for case, label in zip(places, _condition_labels(cases), strict=True):
        parameters = {name: draws[:, ::stride] for name, draws in summary.at(case).items()}
        curve = ModelRoc(model.readout.model, parameters, model.items(summary.values[::stride], case))
        false_alarms, hits = curve.rates(_ROC_THRESHOLDS[:, None] * curve.noise_sd)
        band = np.array([(e.estimate, e.lower, e.upper) for e in summary.summarise(hits)])
        columns = dict(zip(("hit_rate", "lower", "upper"), band.T, strict=True))
        frames.append(
            pd.DataFrame({"condition": label, "false_alarm_rate": np.median(false_alarms, axis=1), **columns})
        )
    return pd.concat(frames, ignore_index=True)


def new_people(model: RatingModel, summary: Summary, seed: list[int]) -> pd.DataFrame:
    """People as the prior and the posterior expect them (Selker et al. 2019, Figs. 13 and 14).

    Each row is one new person in the reference case, under one draw of the group's parameters.
    """
    rng = np.random.default_rng(seed)
    posterior = summary.values[np.linspace(0, len(summary.values) - 1, _NEW_PEOPLE).astype(int)]
    prior = posterior.copy()
    with np.errstate(divide="ignore"):  # a vague prior gives exactly 0 or 1 at times
        for value in model.design.free:
            drawn = apply_link(value.prior.link, value.prior.draw(rng, _NEW_PEOPLE))
            prior[:, model.design.index[value.name]] = np.nan_to_num(drawn, posinf=300, neginf=-300)
    frames = [
        pd.DataFrame({"given": given, **_new_people(model, values, rng)})
        for given, values in (("prior", prior), ("posterior", posterior))
    ]
    return pd.concat(frames, ignore_index=True)


def _new_people(model: RatingModel, values: Floats, rng: np.random.Generator) -> dict[str, Floats]:
    design = model.design
    reference = design.cases.reference
    eta = design.eta(values, reference)
    for block in design.blocks:
        if block.grouping is design.cases.member:
            normals = rng.standard_normal((len(block.effects), len(values)))
            eta += (design.loadings(block, values, reference) * normals).sum(axis=2)
    parameters = model.readout.parameters(eta)[0]
    parameters["auc"] = ModelRoc(model.readout.model, parameters, model.items(values, reference)).area()
    return {name: own[0] for name, own in parameters.items()}
