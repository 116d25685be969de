"""The Results of ``ratings fit`` and ``lineups fit``."""

import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, cast

import pandas as pd
from scipy import special

from sdtlab.errors import InputError
from sdtlab.inference.fit.phrases import read_phrase
from sdtlab.results.checks import UNRESOLVED_P
from sdtlab.results.conditions import factors, ranking, sorted_by
from sdtlab.writing import effects
from sdtlab.writing import notation as apa
from sdtlab.writing.descriptions import sample
from sdtlab.writing.draft import Draft
from sdtlab.writing.notation import Row

if TYPE_CHECKING:  # the models are slow to import
    from sdtlab.inference.fit.result import Fit

_MOST_CELLS = 48
_MOST_SAID = 4
_OF_THE_SCALE = ("a", "b")  # they place the thresholds, which c and c1 describe better
_COMPANIONS = ("auc", "criterion")
_FURTHER_TABLES = {
    "rules": "Fit of Each Decision Rule",
    "reliability": "Reliability of the Participants' Estimates",
    "correlations": "Latent Correlations Across Participants",
}


def write(draft: Draft) -> None:
    """Each group in turn, since they were fitted apart."""
    for fit in draft.result.split():
        _Group(draft, cast("Fit", fit)).write()


class _Group:
    def __init__(self, draft: Draft, fit: "Fit") -> None:
        self.draft = draft
        self.fit = fit
        self._start = len(draft.paragraphs)
        self.group = fit.only
        assert self.group.fitted
        self.tables = {name: own.frame for name, own in self.group.tables.items() if len(own.frame)}
        self.levels = {own.column: own.levels for own in self.group.fitted.predictors}
        self.quantities = [name for name in self.group.fitted.reported if name not in _OF_THE_SCALE]
        self.within = f" ({draft.where(self.group.group)})" if self.group.group else ""

    def write(self) -> None:
        draft = self.draft
        estimates = "posterior medians" if draft.is_bayesian else "maximum-likelihood estimates"
        kind = "credible intervals (CrIs)" if draft.is_bayesian else "confidence intervals (CIs)"
        opening = [
            f"{self._model()} was fitted to {sample(self.group)}{self.within}.",
            *self._goodness(),
            "" if draft.paragraphs else f"Values are {estimates} with {100 * draft.level:g}% {kind}.",
            self._estimates(),
        ]
        if "terms" in self.tables:
            tests = "Bayes Factors" if draft.is_bayesian else "Likelihood-Ratio Tests"
            table = effects.terms_table(draft, self.tables["terms"], tests, self.within)
            opening.append(f"{table} shows the test of each effect.")
        draft.say(*opening)
        if "terms" in self.tables:
            companions = [name for name in _COMPANIONS if name in self.quantities]
            sizes = effects.Sizes(self.levels, self._means, self._differences, self._predictors, companions)
            effects.on_terms(draft, self.tables["terms"], sizes)
        draft.say(*self._hypotheses())
        sentences = [*self._contrasts(), *self._further_tables()]
        (draft.go_on if all(own.startswith("Table") for own in sentences) else draft.say)(*sentences)

    def _model(self) -> str:
        assert self.group.fitted
        words = ["hierarchical"] if self.group.fitted.groupings else []
        words += ["Bayesian"] if self.draft.is_bayesian else []
        if rule := self.group.fit.get("rule"):
            rules = (
                f"a rule for each condition ({self.draft.name(rule)})" if "; " in rule else f"the {rule} rule"
            )
            return f"A {' '.join([*words, 'lineup'])} model with {rules}"
        return f"A {' '.join([*words, 'signal'])} detection model"

    def _goodness(self) -> Iterator[str]:
        fit = {name: own for name, own in self.group.fit.items() if own is not None}
        if math.isnan(p := fit.get("p", math.nan)):
            return
        is_poor = self.draft.is_significant(p)
        people = len(self.group.participants) if "people_misfit" in fit else 0
        if "df" in fit:
            subject = "Summed over separate fits to each participant, the data" if people > 1 else "The data"
            verdict = "departed" if is_poor else "did not depart"
            yield f"{subject} {verdict} significantly from the model, {_test_of_fit(fit)}."
            return
        stated = apa.stated(apa.P, apa.p_value(p or UNRESOLVED_P, is_bound=not p))
        verdict = "rejected" if is_poor else "did not reject"
        yield f"A posterior predictive check {verdict} the model, {stated}."
        if people > 1:
            misfits = f"{fit['people_misfit'] or 'none'} of the {people:,} participants"
            yield f"Checked one by one at the .05 level, {misfits} departed from it."

    def _estimates(self) -> str:
        """The table of every condition, or with no factors the estimates themselves."""
        assert self.group.fitted
        draft = self.draft
        shown = [name for name, levels in self.levels.items() if levels]
        while math.prod(len(self.levels[name]) for name in shown) > _MOST_CELLS:
            shown.remove(max(shown, key=lambda name: len(self.levels[name])))
        means = self._own(self.fit.means(shown, parameter=self.quantities))
        note = "Estimates are for the typical participant." if self.group.fitted.groupings else ""
        if opening := effects.held(draft, shown, self.levels):
            note = f"{note} Values are {opening.removesuffix(', ')}.".strip()
        if shown:
            ranks = [ranking(draft.result, name) for name in shown]
            rows = sorted_by(means, dict(zip(list(means)[: len(shown)], ranks, strict=True)))
            table = draft.by_condition(f"Estimates in Each Condition{self.within}", rows, note)
            return f"{table} shows the estimates in each condition."
        table = draft.table(f"Estimates of the Model{self.within}", means, note)
        if not (clause := draft.measures({row["parameter"]: row for row in means.to_dict("records")})):
            return f"The counts did not determine the estimates ({table})."
        whose = "for the typical participant, " if self.group.fitted.groupings else ""
        return apa.capital(f"{opening}{whose or 'in this model, '}{clause} ({table}).")

    def _own(self, answer: pd.DataFrame) -> pd.DataFrame:
        """Without the columns that name the group."""
        return answer.iloc[:, len(self.group.group) :]

    def _predictors(self, term: str) -> list[str]:
        return [own.name for own in read_phrase(term, self.levels.__contains__)[0]]

    def _means(self, factor: str, name: str) -> Mapping[str, Row]:
        return self._by_level(partial(self.fit.means, [factor], parameter=name), is_split=True)

    def _differences(self, factor: str, name: str, by: str | None) -> Mapping[str, Row]:
        return self._by_level(partial(self.fit.contrasts, [factor], by=by, parameter=name), by is not None)

    def _by_level(self, ask: partial[pd.DataFrame], is_split: bool) -> Mapping[str, Row]:
        try:
            answer = self._own(ask()).dropna(subset="estimate")
        except InputError:  # the model holds it at zero, or has no such quantity
            return {}
        levels = answer.iloc[:, 0] if is_split else [""] * len(answer)
        return dict(zip(levels, answer.to_dict("records"), strict=True))

    def _hypotheses(self) -> Iterator[str]:
        """The tests that ``--test`` asks for, or that a joint fit makes unasked."""
        for row in self.tables["tests"].to_dict("records") if "tests" in self.tables else ():
            constraint = _constraint(self.draft, row["hypothesis"])
            if "log_bayes_factor" in row:
                logs = [row.get(f"log_bayes_factor{end}", math.nan) for end in ("", "_narrow", "_wide")]
                odds = [math.exp(min(-own, 700)) for own in logs if not math.isnan(own)]
                subject = f"the full model (relative to one that held {constraint})"
                yield effects.evidence(subject, odds) if odds else ""
            elif math.isnan(row["p"]):
                yield f"Holding {constraint} could not be tested."
            else:
                verdict = (
                    "significantly worsened"
                    if self.draft.is_significant(row["p"])
                    else "did not significantly worsen"
                )
                if row.get("p_is_bound") and not self.draft.is_significant(row["p"]):
                    verdict = "worsened"  # by more than in any of the few resamples
                test = apa.ratio_test(row | {"statistic": row["g2_difference"]})
                if self.group.diagnostics.get("participants_resampled") or "p_is_bound" in row:
                    test = f"Δ{apa.G2}{test.removeprefix('χ²')} by resampling"
                yield f"Holding {constraint} {verdict} the fit, {test}."

    def _contrasts(self) -> Iterator[str]:
        """Those that were asked for, in sentences and a table; or else each predictor's, in a table."""
        draft = self.draft
        if self.fit.settings.get("means") and "means" in self.tables:
            note = "Means have equal weights on the levels of the other factors."
            table = draft.by_condition(f"Marginal Means{self.within}", self.tables["means"], note)
            yield f"{table} shows the marginal means."
        is_asked = self.fit.settings.get("contrast") or self.fit.settings.get("equivalence")
        frame = self.tables["contrasts"] if is_asked else self._each_predictors()
        if frame.empty:
            return
        said = frame[frame["parameter"] == frame["parameter"].iloc[0]].dropna(subset="estimate")
        if (is_asked or "terms" not in self.tables) and len(said) <= _MOST_SAID:
            so_far = " ".join(draft.paragraphs[self._start :])
            rows = said.to_dict("records")
            if not all(draft.estimate(row, row["parameter"]) in so_far for row in rows):  # with their terms
                yield from (_contrast(draft, row) for row in rows)
        yield from (draft.name(own) for own in self.group.summary if own.startswith("The model has no "))
        if "bound" in frame:
            yield from (_equivalence(draft, row) for row in frame.dropna(subset="bound").to_dict("records"))
        first = ["kind", "contrast", "parameter"]
        frame = frame[[*first, *(name for name in frame if name not in first)]]
        if len(self.levels) == 1 and frame["kind"].nunique() == 1:
            frame = frame.drop(columns="kind")
        if "p_holm" in frame and frame["p_holm"].equals(frame["p"]):
            frame = frame.drop(columns="p_holm")
        note = effects.CONTRASTS if len(self.levels) > 1 else effects.UNADJUSTED
        yield f"{draft.table(f'Contrasts{self.within}', frame, note)} shows the contrasts."

    def _each_predictors(self) -> pd.DataFrame:
        frames = [pd.DataFrame()]
        for factor in self.levels:
            try:
                frame = self._own(self.fit.contrasts([factor], test=True))
            except InputError:  # the model holds it at zero
                continue
            frames.append(frame[frame["parameter"].isin(self.quantities)])
        return pd.concat(frames)

    def _further_tables(self) -> Iterator[str]:
        for name, title in _FURTHER_TABLES.items():
            if name in self.tables:
                table = self.draft.table(f"{title}{self.within}", self.tables[name])
                yield f"{table} shows the {title.lower()}."


def _test_of_fit(fit: Row) -> str:
    """A p that is not the χ² tail of its statistic says so, or a reader who checks it would find an error."""
    p = apa.stated(apa.P, apa.p_value(fit["p"]))
    df = apa.degrees(fit["df"])
    for name, symbol in ("g2", apa.G2), ("chi2", "χ²"):
        if name in fit and math.isclose(fit["p"], special.chdtrc(fit["df"], fit[name]), rel_tol=1e-6):
            return f"{symbol}({df}) = {apa.number(fit[name])}, {p}"
    return f"{apa.G2}({df}) = {apa.number(fit['g2'])}, parametric bootstrap {p}"


def _constraint(draft: Draft, hypothesis: str) -> str:
    """ "same mu; sigma = 1" as "μ equal across conditions and σ at 1"."""
    parts = []
    for part in hypothesis.split("; "):
        name, _, value = part.partition(" = ")
        if part.startswith("same "):
            names = ["the criteria" if own == "criteria" else apa.symbol(own) for own in part[5:].split(", ")]
            parts.append(f"{apa.listed(names)} equal across conditions")
        else:
            parts.append(f"{apa.symbol(name)} at {value}" if value else draft.name(part))
    return apa.listed(parts)


def _named(draft: Draft, row: Row) -> str:
    """A contrast under its own kind, so that a simple effect is called one."""
    contrast, _, where = draft.name(row["contrast"]).partition(", where ")
    factor, _, levels = contrast.partition(": ")
    kind = row["kind"]
    named = f"of {factor} ({levels})" if kind.endswith("effect") else f"({contrast})"
    if kind == "main effect" and len(factors(draft.result)) == 1:
        kind = "effect"
    subject = f"the {kind} {named} on {apa.symbol(row['parameter'])}"
    return f"{subject} where {where}" if where else subject


def _contrast(draft: Draft, row: Row) -> str:
    test = f", {apa.stated(apa.P, apa.p_value(row['p']))}" if not math.isnan(row.get("p", math.nan)) else ""
    return apa.capital(f"{_named(draft, row)} was {draft.estimate(row, row['parameter'])}{test}.")


def _equivalence(draft: Draft, row: Row) -> str:
    within = f"{_named(draft, row)} lay within ±{row['bound']:g}"
    if "probability_within" in row:
        return f"The posterior probability that {within} was {apa.p_value(row['probability_within'])}."
    verdict = "showed" if draft.is_significant(row["p_equivalence"]) else "did not show"
    p = apa.stated(apa.P, apa.p_value(row["p_equivalence"]))
    return f"Two one-sided tests {verdict} that {within}, {p}."
