"""The result of a fit, which can be asked for predictions, marginal means and contrasts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.family import Readout
from sdtlab.inference.fit import answers
from sdtlab.inference.fit.contrasts import Contrast
from sdtlab.inference.fit.individuals import Individuals
from sdtlab.inference.fit.questions import Questions
from sdtlab.results import GroupResult, Result
from sdtlab.results.records import labelled

Names = str | Sequence[str] | None


class Fit(Result):
    """What ``ratings.fit`` and ``lineups.fit`` return, and what ``sdtlab.load`` makes of them again.

    Every answer has an interval at the fit's level. With ``by``, each group answers in turn.
    """

    readout: Callable[[Mapping[str, Any]], Readout]  # from its saved settings; each kind of fit gives its own

    def predict(
        self,
        rows: pd.DataFrame | Mapping[str, Any] | None = None,
        *,
        parameter: Names = None,
        responses: bool = False,
    ) -> pd.DataFrame:
        """The parameters in each of some rows, or the probability of each response.

        Parameters
        ----------
        rows
            A value of every predictor, under the names in the formulas. Rows that also name a participant or
            an item are predicted for that one, and other rows for the typical person.
        parameter
            Which quantities to give, in place of the usual ones.
        responses
            Give the probability of each response.

        Examples
        --------
        >>> from sdtlab import ratings
        >>> data = ratings.simulate(mu=[1, 2], conditions=["short", "long"], trials=20_000)
        >>> fit = ratings.fit(data, "mu ~ condition", method="ml")
        >>> fit.predict({"condition": ["long"]}, parameter="mu").round(1)
           row condition parameter  estimate  lower  upper
        0    0      long        mu       2.0    2.0    2.0
        """
        if responses and parameter:
            raise InputError("parameter= does not apply to responses. Leave out one of them.")
        if not isinstance(rows, pd.DataFrame):
            rows = _frame({} if rows is None else rows)
        return self._of_each_group(parameter, lambda questions: questions.predict(rows, responses))

    def means(
        self, factors: Names = None, *, at: Mapping[str, Any] | None = None, parameter: Names = None
    ) -> pd.DataFrame:
        """Marginal means at each level of some factors, for the typical person.

        Each quantity is averaged, on its own scale and with equal weights, over the levels of the other
        factors. Covariates are at their means.

        Parameters
        ----------
        factors
            One predictor or several. With none, the means are over all the conditions, and with
            ``"participant"`` they are each person's own.
        at
            Values of covariates, or the levels of a factor to keep, such as ``{"age": [20, 60]}``.
        parameter
            Which quantities to give, in place of the usual ones.
        """
        return self._of_each_group(parameter, lambda questions: questions.means(_names(factors), at or {}))

    def contrasts(
        self,
        factor: str | Sequence[str],
        *,
        by: Names = None,
        at: Mapping[str, Any] | None = None,
        parameter: Names = None,
        weights: Mapping[Any, float] | None = None,
        test: bool = False,
        equivalence: float | Mapping[str, float] | None = None,
    ) -> pd.DataFrame:
        """Differences between marginal means: each later level of a factor less each earlier one.

        The intervals are not adjusted for the number of contrasts.

        Parameters
        ----------
        factor
            The predictor whose levels are compared. A covariate gives its slope, ``"age:time"`` an
            interaction, and ``"trend(dose)"`` the linear and quadratic trends.
        by
            Other predictors, at each of whose levels the simple effects are given. ``"participant"`` gives
            each person's own effect.
        at, parameter
            As in ``means``.
        weights
            A contrast of your own, such as ``{"control": -1, "low": 0.5, "high": 0.5}``.
        test
            Add each contrast's p-value or its probability of being positive, and its kind.
        equivalence
            The least difference that would matter, such as ``{"mu": 0.2}``. Adds a test that it is less.

        Examples
        --------
        >>> from sdtlab import ratings
        >>> data = ratings.simulate(mu=[1, 2, 2], conditions=["a", "b", "c"], trials=20_000, seed=3)
        >>> fit = ratings.fit(data, "mu ~ condition", method="ml")
        >>> fit.contrasts("condition(a=-1, b=1/2, c=1/2)", parameter="mu").round(1)
                               contrast parameter  estimate  lower  upper
        0  condition: 0.5 b + 0.5 c − a        mu       1.0    1.0    1.0
        """
        phrase = factor if isinstance(factor, str) else ":".join(f"`{name}`" for name in factor)
        if equivalence is not None and not isinstance(equivalence, Mapping):
            if len(_names(parameter)) != 1:
                raise InputError("A bound is on one scale, so name its quantity: equivalence={'mu': 0.2}.")
            equivalence = {_names(parameter)[0]: equivalence}

        def ask(questions: Questions) -> pd.DataFrame:
            table = Contrast(questions, phrase, _names(by), at, weights).table(test, equivalence)
            answers.check_bounds(equivalence or {}, table)
            return table

        return self._of_each_group(parameter, ask)

    def reliability(self, contrast: str | None = None, *, parameter: Names = None) -> pd.DataFrame:
        """The share of the variance between people's estimates that is true, and not noise.

        It is that of each person's mean or, given a ``contrast`` such as ``"time"``, of their own effect.
        """
        table = self._of_each_group(parameter, lambda own: Individuals(own).reliability(contrast))
        if table.empty:
            raise InputError(
                "The model gives this no SD of its own across people, so it has no reliability. For a factor "
                'with many levels, fit "mu ~ task + (0 + task | participant)", and the same for b.'
            )
        return table

    def correlations(
        self, factor: str | None = None, *, contrast: str | None = None, parameter: Names = None
    ) -> pd.DataFrame:
        """Correlations of people's true values, which the noise in their trials does not attenuate.

        They are between the parameters, and with each score in the formulas that is one number for a person.

        Parameters
        ----------
        factor
            Correlate each parameter between the levels of this factor, such as ``"task"``.
        contrast
            Correlate people's own effects too, such as that of ``"time"``.
        parameter
            Which quantities to correlate, in place of the model's parameters.
        """
        table = self._of_each_group(parameter, lambda own: Individuals(own).correlations(factor, contrast))
        if table.empty and len(_names(parameter)) == 1 and not (factor or contrast):
            raise InputError(
                f"There is nothing to correlate {_names(parameter)[0]} with. Name two quantities, or add a "
                "factor or a contrast."
            )
        if table.empty:
            raise InputError(
                "The model fixes these correlations, so the fit says nothing of them. Leave out "
                '--independent. For tasks, fit "mu ~ task + (0 + task | participant)"; for a score, "mu ~ '
                'score".'
            )
        return table

    def answering(self, asked: answers.Asked) -> Self:
        """The same fit, with the tables and sentences that ``--means`` and ``--contrast`` ask for."""
        if not any(asked):
            return self
        self._fitted_groups()
        earlier = answers.Asked.of(**{name: self.settings.get(name) for name in asked._fields})
        asked = asked.after(earlier)

        def answered(group: GroupResult) -> GroupResult:
            group = answers.unsaid(group, self._questions(group, earlier.measure), earlier)
            return answers.added_to(group, self._questions(group, asked.measure), asked)

        results = [answered(own) if own.fitted else own for own in self.results]
        stated = {name: own for name, own in asked._asdict().items() if own}
        return replace(self, results=results, settings={**self.settings, **stated})

    def _of_each_group(self, parameter: Names, ask: Callable[[Questions], pd.DataFrame]) -> pd.DataFrame:
        tables = [
            labelled(ask(self._questions(own, _names(parameter))), own.group) for own in self._fitted_groups()
        ]
        return pd.concat(tables, ignore_index=True)

    def _questions(self, group: GroupResult, wanted: Sequence[str]) -> Questions:
        assert group.fitted
        return Questions(group.fitted, self.readout(group.fitted.readout), wanted, group.estimates)

    def _fitted_groups(self) -> list[GroupResult]:
        if not (groups := [own for own in self.results if own.fitted]):
            raise InputError(
                "This result holds no fitted model. The fit failed, or it was saved by sdtlab 0.1.0 or "
                "printed as JSON. Fit it again, and keep it with save()."
            )
        return groups


def _names(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())


def _frame(columns: Any) -> pd.DataFrame:
    """Rows from lists of one length, beside any single values."""
    if not isinstance(columns, Mapping):
        raise InputError("The rows must be a DataFrame, or a dict of columns.")
    lists = {name: list(own) if pd.api.types.is_list_like(own) else own for name, own in columns.items()}
    lengths = {len(own) for own in lists.values() if isinstance(own, list)}
    if len(lengths) > 1:
        raise InputError("The columns of the rows differ in length. Give each as many values, or just one.")
    return pd.DataFrame(lists, index=range(lengths.pop() if lengths else 1))
