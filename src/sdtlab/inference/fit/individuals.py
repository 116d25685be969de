"""How people differ: the reliability of their estimates, and the correlations of their true values."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.family import Quantities
from sdtlab.inference.fit.contrasts import Contrast
from sdtlab.inference.fit.intervals import Intervals
from sdtlab.inference.fit.prediction import Prediction, numbers_of
from sdtlab.inference.fit.questions import Questions
from sdtlab.numerics.compiler import Floats
from sdtlab.tables.labels import cell_text

MEAN = "mean"
_STEP = 1e-4
# By how much a reported correlation could change, if all that the model fixes at 0 were really 1.
_MOST_UNMODELLED = 0.25
_FEWEST_PEOPLE = 5


class _Variable(NamedTuple):
    """A person's true value, as ``weights`` by draw on their random effects and then on their scores.

    ``unlinked`` is, by score, the SD of the part of it that the model does not let follow that score.
    """

    name: str
    quantity: str
    weights: Floats
    unlinked: Floats


class Individuals:
    """Everything is within the groups that any factors between people form."""

    def __init__(self, questions: Questions) -> None:
        self.questions = questions
        self.fitted = fitted = questions.fitted
        if fitted.maximum or len(fitted.groupings.get(fitted.member, ())) < _FEWEST_PEOPLE:
            raise InputError(
                f"Individual differences need a Bayesian fit of {_FEWEST_PEOPLE} or more people with several "
                "trials each. Check --participant, and use --method bayes.",
                "method",
            )
        self._terms = [term for term in fitted.terms if term.factor.size]
        self._scores = [
            own for name in fitted.between if (own := questions.covariate(name)) and not own.levels
        ]
        self.scores = [f"log({own.column})" if own.is_logged else own.column for own in self._scores]
        self.factors = [name for name in fitted.between if questions.levels[name]]
        self._intervals = Intervals(fitted.level)

    def reliability(self, phrase: str | None) -> pd.DataFrame:
        """The correlation across people of two posterior draws (Bignardi, Kievit and Bürkner 2025)."""
        return self.reliability_of(phrase, *self.own(phrase))

    def reliability_of(
        self, phrase: str | None, labels: pd.DataFrame, draws: dict[str, Floats]
    ) -> pd.DataFrame:
        """The same, from what ``own`` has already given for the phrase."""
        measures = list(dict.fromkeys(labels["contrast"]))
        pooled = {own.name for own in self._of_contrast(phrase, list(draws)) if self._is_pooled(own.weights)}
        rows = []
        for name, own in draws.items():
            by_measure = own.reshape(-1, len(measures), own.shape[1]).swapaxes(0, 1)
            other = np.random.default_rng(0).permutation(own.shape[1])
            for measure, values in zip(measures, map(self._centred, by_measure), strict=True):
                length = np.linalg.norm(values, axis=0)
                if length.min() > 1e-6 and f"{name}, {measure}" not in pooled:
                    standard = values / length
                    agreement = (standard * standard[:, other]).sum(axis=0)[other != np.arange(len(other))]
                    rows.append((measure, name, *np.clip(self._limits(agreement), 0, 1)))
        return pd.DataFrame(rows, columns=["contrast", "parameter", "estimate", "lower", "upper"])

    def own(self, phrase: str | None) -> tuple[pd.DataFrame, Quantities]:
        """Draws of each person's contrasts or, with no phrase, of their mean over the conditions."""
        member = self.fitted.member
        if phrase is not None:
            return Contrast(self.questions, phrase, [member]).draws()[:2]
        labels, means, _ = self.questions.margins([member], {})
        return labels.assign(contrast=MEAN), means

    def correlations(self, factor: str | None, phrase: str | None) -> pd.DataFrame:
        """Those that the model estimates, of people's means or each level's, any contrast, and the scores."""
        questions = self.questions
        names = [own.name for own in questions.read(factor)[0]] if factor else []
        self._refuse_between(names)
        grid, each = questions.grid(names, {})
        levels = grid.iloc[::each][names].to_dict("records") or [{}]
        labels = [", ".join(f"{name} = {cell_text(own)}" for name, own in row.items()) for row in levels]
        variables = self._variables(grid, np.repeat(np.eye(len(labels)), each, axis=1) / each, labels)
        variables += self._of_contrast(phrase)
        rows = [
            (first.name, second.name, *self._limits(draws))
            for first, second in combinations([*variables, *self._score_variables()], 2)
            if first.quantity and (not names or second.quantity in (first.quantity, ""))
            if (draws := self._correlation(first, second)) is not None
        ]
        table = pd.DataFrame(rows, columns=["first", "second", "estimate", "lower", "upper"])
        return table if questions.wanted or table.empty else _with_c_for_b(table)

    def _of_contrast(self, phrase: str | None, quantities: Sequence[str] = ()) -> list[_Variable]:
        if phrase is None:
            return []
        contrast = Contrast(self.questions, phrase)
        self._refuse_between([*contrast.names, *contrast.held])
        if contrast.by:
            raise InputError(f"Individual differences take a contrast without a bar, which {phrase!r} has.")
        grid, each = self.questions.grid(contrast.names, contrast.held)
        return self._variables(
            grid, np.repeat(contrast.weights, each, axis=1) / each, contrast.labels, quantities
        )

    @cached_property
    def _shares_an_sd(self) -> np.ndarray:
        """Whether each random effect is one of a factor's slopes that the model gives one SD."""
        variances = self._covariance.diagonal()[0, : len(self._terms)]
        owners = [
            (tuple(term.shares), variance) for term, variance in zip(self._terms, variances, strict=True)
        ]
        return np.pad([owners.count(own) > 1 for own in owners], (0, len(self._scores)))

    def _is_pooled(self, weights: Floats) -> bool:
        """Whether much of this value's variance is that of a whole factor, and so not its own."""
        pooled = np.median(self._sd(weights * self._shares_an_sd[:, None]))
        return bool(pooled**2 > _MOST_UNMODELLED * np.median(self._sd(weights)) ** 2)

    def _refuse_between(self, names: Sequence[str]) -> None:
        for name in names:
            if name in self.fitted.between or name == self.fitted.member:
                raise InputError(
                    f"{name} does not change within a person, so nobody has two values to correlate. A score "
                    "in the formula is correlated without being named here."
                )

    def _limits(self, draws: Floats) -> tuple[float, float, float]:
        (own,) = self._intervals.summarise(draws[None])
        return own.estimate, own.lower, own.upper

    @cached_property
    def _groups(self) -> np.ndarray:
        factors = [self.fitted.between[name] for name in self.factors]
        people = len(self.fitted.groupings[self.fitted.member])
        return np.unique([[""] * people, *factors], axis=1, return_inverse=True)[1].ravel()

    def _centred(self, by_person: Floats) -> Floats:
        return by_person - pd.DataFrame(by_person).groupby(self._groups).transform("mean").to_numpy()

    @cached_property
    def _covariance(self) -> Floats:
        """Of the random effects and then the scores, by draw along the last axis."""
        terms, scores = len(self._terms), len(self._scores)
        draws = self._terms[0].factor.shape[1]
        factor = np.zeros((terms, terms, draws))
        for place, term in enumerate(self._terms):
            if any(self.fitted.predictors[own].column in self.fitted.between for own in term.predictors):
                raise InputError(
                    "People's effects have a slope on what does not change within them. Remove it."
                )
            factor[place, place + 1 - len(term.factor) : place + 1] = term.factor
        covariance = np.zeros((terms + scores, terms + scores, draws))
        covariance[:terms, :terms] = np.einsum("ikd,jkd->ijd", factor, factor)
        if scores:  # their own covariance is uncertain too, and has an inverse Wishart posterior
            values = [numbers_of(pd.Series(self.fitted.between[own.column]), own) for own in self._scores]
            root = np.linalg.qr(self._centred(np.transpose(values))).R
            df = max(len(self._groups) - self._groups.max() - 1, scores)
            normals = np.random.default_rng(0).standard_normal((draws, df, scores))
            inverse = np.linalg.inv(normals.swapaxes(1, 2) @ normals)
            covariance[terms:, terms:] = (root.T @ inverse @ root).transpose(1, 2, 0)
        return covariance

    def _eta(self, grid: pd.DataFrame) -> Floats:
        return Prediction(self.fitted, self.questions.readout, grid).population()[0]

    def _variables(
        self, grid: pd.DataFrame, weights: Floats, labels: Sequence[str], quantities: Sequence[str] = ()
    ) -> list[_Variable]:
        """Each quantity under each row of ``weights`` on the grid. It is taken as linear in eta."""
        fitted = self.fitted
        prediction = Prediction(fitted, self.questions.readout, grid)
        eta = prediction.population()[0]
        # How each random effect and each score moves each parameter, by row of the weights and by draw.
        moves = np.zeros((len(weights), len(eta), len(self._covariance), eta.shape[2]))
        for place, term in enumerate(self._terms):
            column = weights @ prediction.column(term, slice(0, len(grid)))
            for name, share in term.shares.items():
                moves[:, fitted.parameters.index(name), place] = share * column[:, None]
        for place, score in enumerate(self._scores, len(self._terms)):
            higher = score.mean + score.sd
            raised = self._eta(grid.assign(**{score.column: np.exp(higher) if score.is_logged else higher}))
            change = np.einsum("wr,prd->wpd", weights, raised - eta)
            moves[:, :, place] = np.where(np.abs(change) < 1e-9, 0, change) / score.sd
        is_unlinked = np.all(moves[:, :, len(self._terms) :] == 0, axis=-1).astype(float)
        variables = []
        for quantity, gradient in self._gradients(eta.mean(axis=1), quantities).items():
            for label, own, unlinked in zip(labels, moves * gradient[:, None], is_unlinked, strict=True):
                sds = np.array([np.median(self._sd(part)) for part in own])
                name = f"{quantity}, {label}" if label else quantity
                variables.append(_Variable(name, quantity, own.sum(axis=0), sds @ unlinked))
        return variables

    def _gradients(self, eta: Floats, quantities: Sequence[str]) -> Quantities:
        """Of each quantity, by parameter and draw. By default these are the parameters and c."""
        steps = _STEP * np.eye(len(eta))[..., None]
        higher, lower = (self.questions.readout.quantities(eta[:, None] + own) for own in (steps, -steps))
        names = list(self.questions.chosen(higher))
        if not (quantities or self.questions.wanted):
            names = [name for name in names if name in (*self.fitted.parameters, "criterion")]
        return {name: (higher[name] - lower[name]) / (2 * _STEP) for name in names}

    def _score_variables(self) -> list[_Variable]:
        size, _, draws = self._covariance.shape
        unit = np.broadcast_to(np.eye(size)[..., None], (size, size, draws))[len(self._terms) :]
        return [
            _Variable(name, "", own, np.zeros(len(unit))) for name, own in zip(self.scores, unit, strict=True)
        ]

    def _sd(self, weights: Floats) -> Floats:
        return np.sqrt(np.maximum(np.einsum("id,ijd,jd->d", weights, self._covariance, weights), 0))

    def _correlation(self, first: _Variable, second: _Variable) -> Floats | None:
        """Its draws; or None if the model, and not the data, would decide it."""
        covariance, terms = self._covariance, len(self._terms)
        sds = self._sd(first.weights), self._sd(second.weights)
        if min(own.min() for own in sds) < 1e-9:
            return None
        is_alike = first.quantity == second.quantity
        if is_alike and self._is_pooled(first.weights - second.weights):
            return None
        sizes = [np.abs(own.weights) * np.sqrt(covariance.diagonal().T) for own in (first, second)]
        is_fixed = ~covariance[:terms, :terms].any(axis=-1)
        unmodelled = np.einsum("id,ij,jd->d", sizes[0][:terms], is_fixed, sizes[1][:terms])
        if not second.quantity:
            unmodelled = first.unlinked @ sizes[1][terms:]
        if np.median(unmodelled / (sds[0] * sds[1])) > _MOST_UNMODELLED:
            return None
        draws = np.einsum("id,ijd,jd->d", first.weights, covariance, second.weights) / (sds[0] * sds[1])
        return draws if np.abs(draws).min() < 1 - 1e-6 else None


def _with_c_for_b(table: pd.DataFrame) -> pd.DataFrame:
    """b rises with μ where there is no bias at all, so it stands only where c's correlation is not known."""
    pairs = table[["first", "second"]].replace(r"^b(?=,|$)", "criterion", regex=True).apply(frozenset, axis=1)
    is_b = table["first"].str.match("b(,|$)") | table["second"].str.match("b(,|$)")
    is_known = pairs.isin(set(pairs[~is_b])) | (pairs.map(len) == 1)
    return table[~(is_b & is_known)].reset_index(drop=True)
