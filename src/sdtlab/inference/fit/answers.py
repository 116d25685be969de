"""The tables and sentences that ``--means``, ``--contrast`` and ``--individuals`` add to a fit."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.fit import text
from sdtlab.inference.fit.contrasts import Contrast, has_term
from sdtlab.inference.fit.individuals import Individuals
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.keeping import kept
from sdtlab.inference.fit.model import Model
from sdtlab.inference.fit.questions import Questions, beside
from sdtlab.inference.fit.summaries import Summary, condition_words
from sdtlab.results import GroupResult, Table
from sdtlab.tables.labels import cell_text

_AVERAGED = "(all)"
_REHEARSAL_DRAWS = 8


class Asked(NamedTuple):
    """The options of that name."""

    means: Sequence[str] = ()
    contrast: Sequence[str] = ()
    measure: Sequence[str] = ()
    equivalence: Mapping[str, float] = {}
    individuals: bool = False

    @classmethod
    def of(cls, **options: Any) -> "Asked":
        """One text stands for a list of one."""
        given: dict[str, Any] = {
            name: [own] if isinstance(own, str) else own for name, own in options.items()
        }
        return cls(**{name: own for name, own in given.items() if own})

    def after(self, earlier: "Asked") -> "Asked":
        """Together with what a saved fit was asked before."""
        return Asked(
            list(dict.fromkeys([*earlier.means, *self.means])),
            list(dict.fromkeys([*earlier.contrast, *self.contrast])),
            self.measure or earlier.measure,
            {**earlier.equivalence, **self.equivalence},
            earlier.individuals or self.individuals,
        )


def rehearse(model: Model, asked: Asked, bayes: bool) -> None:
    """Ask the questions of arbitrary draws, so that a faulty one is refused before the fit takes its time."""
    if not any(asked):
        return
    design = model.design
    values = np.random.default_rng(0).uniform(0.1, 0.5, (_REHEARSAL_DRAWS, design.size + len(design.fixed)))
    values[:, design.size :] = [value.start for value in design.fixed]
    summary = Summary(design, values, model.quantities, Intervals(0.95, maximum=not bayes))
    added_to(GroupResult(), Questions(kept(model, summary), model.readout, asked.measure), asked)


def check_bounds(bounds: Mapping[str, float], contrasts: pd.DataFrame) -> None:
    """Refuse an equivalence bound that no contrast can use."""
    for name, bound in bounds.items():
        if name not in set(contrasts["parameter"]):
            raise InputError(
                f"--equivalence names {name!r}, but the contrasts are of "
                f"{', '.join(dict.fromkeys(contrasts['parameter']))}. Name one of those.",
                "equivalence",
            )
        if not 0 < bound < np.inf:
            raise InputError(f"The bound for {name} is {bound}. Give a positive number.", "equivalence")


def added_to(result: GroupResult, questions: Questions, asked: Asked) -> GroupResult:
    """One group's findings, led by the answers."""
    if not any(asked._replace(measure=())):
        raise InputError(
            "--measure chooses among the quantities of --means or --contrast. Add one.", "measure"
        )
    tables: dict[str, Table] = {}
    sentences: list[str] = []
    if asked.contrast or asked.equivalence:
        with _blaming("contrast"):
            tables["contrasts"], sentences = _contrasts(questions, asked)
    if asked.means:
        with _blaming("means"):
            tables["means"] = _means(questions, asked.means)
    if asked.individuals:
        with _blaming("individuals"):
            of_people, said = _individuals(questions, asked.contrast)
        tables |= of_people
        sentences += said
    rest = {name: table for name, table in result.tables.items() if name not in tables}
    summary = [*sentences, *(own for own in result.summary if own not in sentences)]
    return replace(result, summary=summary, tables=tables | rest)


def unsaid(result: GroupResult, questions: Questions, earlier: Asked) -> GroupResult:
    """One group's findings, without the sentences of earlier answers whose tables are to be replaced."""
    if not any(earlier) or not {"contrasts", "individuals"} & set(result.tables):
        return result
    said = added_to(GroupResult(), questions, earlier).summary
    return replace(result, summary=[own for own in result.summary if own not in said])


@contextmanager
def _blaming(option: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.option = error.option or option
        raise


def _means(questions: Questions, phrases: Sequence[str]) -> Table:
    frame = pd.concat([questions.means([phrase], {}) for phrase in phrases], ignore_index=True)
    answers = frame[["parameter", "estimate", "lower", "upper"]]
    labels = frame.drop(columns=list(answers)).map(cell_text).replace("", _AVERAGED)
    return Table("Marginal means, with equal weights on the levels of other factors", labels.join(answers))


def _contrasts(questions: Questions, asked: Asked) -> tuple[Table, list[str]]:
    """With a bound and no contrast named, it applies to every factor's main effect."""
    if not (phrases := asked.contrast or [name for name, own in questions.levels.items() if own]):
        raise InputError(
            "--equivalence needs a difference to test. Add a formula, or for a covariate "
            "--contrast 'age(20, 60)'.",
            "equivalence",
        )
    frames = []
    sentences = []
    for phrase in phrases:
        contrast = Contrast(questions, phrase)
        frame = contrast.table(True, asked.equivalence)
        places = frame.iloc[:, : len(contrast.by)].set_axis(contrast.by, axis=1).map(cell_text)
        frame = frame.iloc[:, len(contrast.by) :]
        if contrast.by:
            where = [condition_words(own) for own in places.to_dict("records")]
            frame = frame.assign(contrast=frame["contrast"] + ", where " + where)
        averaged = [
            name
            for name, own in questions.levels.items()
            if len(own) and name not in (*contrast.by, *contrast.held)
        ]
        if questions.fitted.member in contrast.by:
            averaged = [name for name in averaged if name not in questions.fitted.between]
        sentences += text.on_contrasts(frame, averaged, questions)
        sentences += [
            f"The model has no {':'.join([*contrast.names, name])} term, so it cannot show that effect to "
            f"differ by {name}."
            for name in contrast.by
            if name in questions.levels and not has_term(questions.fitted, [*contrast.names, name])
        ]
        frames.append(frame)
    table = pd.concat(frames, ignore_index=True)
    check_bounds(asked.equivalence, table)
    return Table("Contrasts, each a later level less an earlier one unless weighted", table), sentences


def _individuals(questions: Questions, phrases: Sequence[str]) -> tuple[dict[str, Table], list[str]]:
    """People's means, and their effects: those asked for, or else of each predictor in which they differ."""
    people = Individuals(questions)
    fitted = questions.fitted
    within = [
        name
        for name in questions.levels
        if name not in fitted.between and has_term(fitted, [name], fitted.member)
    ]
    contrasts = {phrase: Contrast(questions, phrase) for phrase in phrases}
    effects = [
        phrase for phrase, own in contrasts.items() if not own.by and {*own.held} <= {*within}
    ] or within
    estimates, reliabilities = [], []
    for phrase in (None, *effects):
        labels, draws = people.own(phrase)
        table = questions.table(draws, Intervals(fitted.level), is_bounded=False)
        estimates.append(beside(labels.iloc[np.tile(np.arange(len(labels)), len(draws))], table))
        reliabilities.append(people.reliability_of(phrase, labels, draws))
    reliability = pd.concat(reliabilities, ignore_index=True)
    correlations = pd.concat(
        [
            people.correlations(None, None),
            *(people.correlations(name, None) for name in within if len(questions.levels[name])),
            *(people.correlations(None, phrase) for phrase in effects),
        ]
    ).drop_duplicates(["first", "second"], ignore_index=True)
    tables = {
        "reliability": Table("The reliability of each person's estimates", reliability),
        "correlations": Table(
            "Latent correlations across people", correlations, shown=not correlations.empty
        ),
        "individuals": Table(
            "Each person's means and effects", pd.concat(estimates, ignore_index=True), shown=False
        ),
    }
    return tables, text.on_individuals(people, reliability, correlations, bool(effects))
