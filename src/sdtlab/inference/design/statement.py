"""The model that was fitted, stated in full: its terms, its priors, and what deserves a second look."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from sdtlab.inference.design.design import Design
from sdtlab.inference.design.parts import Part
from sdtlab.inference.design.predictors import OPEN, values_by_level
from sdtlab.inference.parameters import Value
from sdtlab.inference.priors import undo_link
from sdtlab.numerics.compiler import Floats
from sdtlab.results import Table

_FEW_CODES = 6
_CONFLICT = 3.3  # a z that a true prior gives once in a thousand times
_LEAST_VARIANCE_EXPLAINED = 0.05
_DRAWS_FOR_CONFLICTS = 1000


def in_words(names: Sequence[str]) -> str:
    """Names as a sentence lists them."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _name(part: Part) -> str:
    return part.parameter.family or part.parameter.name


def _terms(part: Part) -> str:
    terms = part.coding.terms
    return " + ".join(["1" if terms.intercept else "0", *map(part.coding.cases.name, terms.terms)])


def _written(part: Part) -> str:
    if not part.grouping:
        return _terms(part)
    independent = "" if part.correlated or not part.coding.terms.terms else ", independent slopes"
    return f"({_terms(part)} | {part.grouping.name}{independent})"


def whole_formulas(design: Design) -> dict[str, list[Part]]:
    """The parts of each parameter that anything moves. Of a family, the first stands for all."""
    parts: dict[str, list[Part]] = {}
    for part in design.parts:
        own = parts.setdefault(_name(part), [])
        if not own or own[0].row == part.row:
            own.append(part)
    return {name: own for name, own in parts.items() if len(own) > 1 or own[0].coding.terms.terms}


def model_table(design: Design) -> dict[str, Table]:
    """Each parameter's whole formula and what sdtlab added to it, if the user wrote any."""
    if not (design.options.formulas or design.options.rivals):
        return {}
    rows = [
        {
            "parameter": name,
            "formula": " + ".join(map(_written, parts)),
            "added": "all" if all(part.implied for part in parts) else _added(parts),
        }
        for name, parts in whole_formulas(design).items()
    ]
    return {"model": Table("The whole model, with the terms that were added", pd.DataFrame(rows))}


def _added(parts: Sequence[Part]) -> str:
    return " + ".join(_written(part) for part in parts if part.implied) or "none"


def added_terms(design: Design, subject: str = "The model") -> list[str]:
    """Sentences on the terms that the formulas imply."""
    followers: dict[str, dict[str, None]] = {}
    groupings: dict[str, dict[str, None]] = {}
    for part in design.parts:
        if part.implied and not part.grouping and (variables := part.coding.terms.variables):
            predictors = in_words([design.cases.predictors[variable].name for variable in variables])
            followers.setdefault(predictors, {})[_name(part)] = None
        elif part.implied and part.by:
            groupings.setdefault(part.by.removeprefix("|"), {})[_name(part)] = None
    sentences = [
        f"{subject} also lets {in_words(list(names))} differ by {predictors}, so that a change in one "
        "parameter does not pass for a change in another."
        for predictors, names in followers.items()
    ]
    sentences += [
        f"{subject} includes each {own}'s effect on {in_words(list(names))}."
        for own, names in groupings.items()
    ]
    if design.stimuli and design.signal_only:
        absent = " or ".join(design.signal_only)
        sentences.append(f"{design.stimuli.noise.capitalize()} have no {absent}, and serve for every value.")
    if design.stimuli:
        sentences += [
            f"{design.stimuli.noise.capitalize()} were given the {name} of their own {in_words(sources)}."
            for name, sources in design.filled_in.items()
        ]
    return sentences


def methods(design: Design) -> str:
    """The terms and the correlations, for a methods paragraph."""
    sentences = []
    if (design.options.formulas or design.options.rivals) and (formulas := whole_formulas(design)):
        stated = "; ".join(f"{name} ~ {' + '.join(map(_written, parts))}" for name, parts in formulas.items())
        sentences.append(f"In notation like that of lme4, the model was {stated}.")
        for link in ("log", "logit"):
            if names := [name for name, parts in formulas.items() if parts[0].parameter.link == link]:
                sentences.append(f"Effects on {in_words(names)} were on the {link} scale.")
    if member := design.cases.member:
        sets = [{_name(effect.part): None for effect in own} for own in design.correlated_sets]
        joint = next((list(names) for names in sets if len(names) > 1), [])
        how = f"with {in_words(joint)} correlated" if joint else "independently"
        sentences.append(f"The parameters varied normally by {member.name}, {how}.")
    return " ".join(sentences)


def priors_in_force(design: Design) -> dict[str, str]:
    """The prior of every free group parameter, and every SD that is fixed."""
    sds = [own for own in design.fixed if own.name.startswith("sd_") and not own.name.startswith("sd_z_")]
    sharing: dict[str, list[Value]] = {}
    for own in design.free + sds:
        sharing.setdefault(own.prior_name.removeprefix(f"{own.prior.link}_"), []).append(own)
    priors = {name: _shared_prior(values) for name, values in sharing.items()}
    return priors | {name: f"LKJ({shape:g})" for name, shape in design.lkj_shapes.items()}


def _shared_prior(values: list[Value]) -> str:
    """The prior of values that go by one name. A long scale's first few shapes have one of their own."""
    counts = Counter(str(value.prior) for value in values)
    *first, last = counts
    if not first:
        return last
    return ", ".join([*(f"{prior} for the first {counts[prior]}" for prior in first), f"{last} for the rest"])


def priors_table(design: Design) -> dict[str, Table]:
    """The priors, which the methods paragraph cites."""
    frame = pd.DataFrame(priors_in_force(design).items(), columns=["parameter", "prior"])
    return {"priors": Table("Priors", frame, shown=False)}


def priors_sentence(design: Design, unlisted: tuple[str, ...] = (), *, in_table: bool = False) -> str:
    """The priors, for a methods paragraph, but for those whose names begin as one of ``unlisted``."""
    priors = {name: prior for name, prior in priors_in_force(design).items() if not name.startswith(unlisted)}
    notes = {
        f"{origin.name} is {part.parameter.name} − {origin.share:g}·{origin.parameter}": None
        for part in design.parts
        if (origin := part.parameter.origin) and part.from_origin
    }
    if any(name.endswith("(mean)") for name in priors):
        notes["a factor's prior is for the difference between any two levels"] = None
    where = f", where {in_words(list(notes))}" if notes else ""
    if in_table:
        return f'The priors are in the table "priors"{where}.'
    return f"Priors were {', '.join(f'{name} ~ {prior}' for name, prior in priors.items())}{where}."


def prior_conflicts(design: Design, values: Floats) -> list[str]:
    """Warn of each prior that the data contradict, from draw by value.

    On the scale where the prior is N(0, 1), the posterior mean has variance 1 less the posterior's. An SD
    near zero contradicts nothing.
    """
    values = values[:: len(values) // _DRAWS_FOR_CONFLICTS + 1]
    conflicts = {}
    # A slider's round numbers are favourites, which stretches a few gaps and moves no estimate of interest.
    local = {effect.name for effect in design.fixed_effects if effect.part.parameter.is_local}
    for value in design.free:
        if value.prior.family == "flat" or value.prior_name in design.lkj_shapes or value.name in local:
            continue
        own = undo_link(value.prior.link, values[:, design.index[value.name]])
        scores = special.ndtri(np.clip(value.prior.cdf(own), 1e-15, 1 - 1e-15))
        z = scores.mean() / np.sqrt(max(1 - scores.var(), _LEAST_VARIANCE_EXPLAINED))
        if z > _CONFLICT or (z < -_CONFLICT and not value.name.startswith("sd_")):
            conflicts[value.prior_name.removeprefix(f"{value.prior.link}_")] = value.prior, z
    return [
        f"The data contradict the prior {name} ~ {prior}: they call for a {'higher' if z > 0 else 'lower'} "
        f'value, and the prior holds the estimate back. State a wider one, with --prior "{name}=...".'
        for name, (prior, z) in conflicts.items()
    ]


def reference_case(design: Design) -> str:
    """Where the typical member's estimates hold, in words; nothing if there are no predictors."""
    cases = design.cases
    return ", ".join(dict.fromkeys(map(cases.reference_words, cases.predictors)))


def formula_warnings(design: Design) -> list[str]:
    """Where a formula probably does not say what its writer meant, or its groups are coded differently."""
    cases = design.cases
    warnings = [
        f"{column.name} holds numbers, so it was fitted as a straight line. If they are codes for "
        f"conditions, write factor({column.name})."
        for variable, column in cases.predictors.items()
        if column.continuous and len(column.labels) <= _FEW_CODES and not variable.transform
    ]
    for name, (fixed, *random) in whole_formulas(design).items():
        stated = [part for part in random if part.of_members and not part.implied]
        sloped = {variable.column for part in stated for variable in part.coding.terms.variables}
        for variable in fixed.coding.terms.variables if stated and cases.member else []:
            column, member = cases.predictors[variable], cases.member
            if variable.column not in sloped and values_by_level(column.codes, member.codes).max() > 1:  # type: ignore[union-attr]
                warnings.append(
                    f"{column.name} changes within each {member.name}, but the formula makes its effect on "  # type: ignore[union-attr]
                    f"{name} the same for all. If they differ, its interval is too narrow: write "
                    f"(1 + {column.name} | {member.name})."  # type: ignore[union-attr]
                )
    whole = [variable.column for variable, codes in cases.factors.items() if (codes != OPEN).all()]
    return warnings + design.data.check_groups(list(dict.fromkeys(whole)))
