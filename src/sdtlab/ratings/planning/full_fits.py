"""Studies that are drawn as counts and given the whole default fit, where no approximation to it holds."""

from dataclasses import dataclass

import numpy as np

from sdtlab import progress
from sdtlab.errors import FitError, UninformativeError
from sdtlab.inference.bayes.sampling import sample
from sdtlab.inference.planning.information import Layout, Truth
from sdtlab.numerics.compiler import Floats, Integers
from sdtlab.ratings.planning.design import model_of_study
from sdtlab.ratings.planning.population import Planned


@dataclass(frozen=True)
class FittedStudies:
    """In the ``truth``, conditions that share no people, or no items, have normals of their own."""

    planned: Planned
    truth: Truth
    measure: str
    layout: Layout
    between: bool
    nested_items: bool

    def simulate(self, people: int, studies: int, rng: np.random.Generator) -> Floats:
        """Each study's posterior chance of a difference above 0, which is one half if the fit failed."""
        return np.array([self._study(people, rng) for _ in range(studies)])

    def _study(self, people: int, rng: np.random.Generator) -> float:
        try:
            model = model_of_study(self.planned, self.measure, self.rows(people, rng))
            with progress.watch(None):
                posterior = sample(model.target(), seed=int(rng.integers(2**32)))
        except (FitError, UninformativeError):
            return 0.5
        first, second = model.quantities(posterior.pooled, model.design.cases.condition_cases)[self.measure]
        return float(np.mean(second > first))

    def rows(self, people: int, rng: np.random.Generator) -> dict[str, Integers]:
        """One study's counts, with so many people in each condition."""
        draw = rng.integers(len(self.truth.eta))
        typical, members, items = (own[draw] for own in self.truth)
        runs = self.layout.trials if items.size else np.ones((2, 2), int)  # with items, a unit is one trial
        person, condition, signal, trial = np.nonzero(
            np.tile(np.arange(runs.max()) < runs[..., None], (people, 1, 1, 1))
        )
        item = self._items(person, condition, signal, trial)
        eta = typical[condition]
        for loadings, level in (members, person), (items, item):
            normals = rng.standard_normal((level.max() + 1, loadings.shape[-1]))
            eta = eta + np.einsum("cpn,ln->lcp", loadings, normals)[level, condition]

        specification, ratings = self.planned.specification, self.planned.ratings
        unit, rating = np.indices((len(eta), ratings)).reshape(2, -1)
        family = specification.family(ratings, specification.parameters(ratings))
        likelihood = family.likelihood(unit, signal[unit] * ratings + rating, np.ones(len(unit)))
        chances = likelihood.probabilities(eta.T[..., None]).reshape(-1, ratings)
        trials = (self.layout.trials // runs)[condition, signal]
        counts = rng.multinomial(trials, chances / chances.sum(axis=1, keepdims=True)).ravel()
        by_unit = {
            "participant": person + self.between * people * condition,
            "condition": condition,
            "signal": signal,
        }
        if items.size:
            by_unit["item"] = item
        columns = {name: own[unit] for name, own in by_unit.items()} | {"rating": rating, "count": counts}
        return {name: own[counts > 0] for name, own in columns.items()}

    def _items(self, person: Integers, condition: Integers, signal: Integers, trial: Integers) -> Integers:
        """Cells that share a pool of items take successive runs of it, which shift with each person."""
        trials, items, fixed_roles = self.layout
        pool = np.add.outer([0, 2 * self.nested_items], [0, int(fixed_roles)])
        rated_together = (pool + np.array([[0], [4 * self.between]])).ravel()
        earlier = np.tril(rated_together[:, None] == rated_together, -1) @ trials.ravel()
        place = earlier.reshape(2, 2)[condition, signal] + trial + person * trials.min()
        numbered = pool[condition, signal] * items.max() + place % items[condition, signal]
        return np.unique(numbered, return_inverse=True)[1]
