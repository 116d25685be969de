"""The calibrated estimator, given each suspect's witnesses together."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from sdtlab.inference.priors import apply_link, undo_link
from sdtlab.inference.rates import ratio
from sdtlab.lineups.base_rates.calibrated.estimator import MOST_LINEUPS, Calibrated
from sdtlab.lineups.base_rates.calibrated.kernel import BASE_RATE
from sdtlab.lineups.base_rates.calibrated.laplace import (
    LaplacePosterior,
    joint_masses,
    root_of_inverse,
)
from sdtlab.lineups.base_rates.linked.accounts import (
    CERTAIN,
    JOINED,
    SDS,
    WEIGHTS,
    accounts,
    typical_log_odds,
)
from sdtlab.lineups.base_rates.linked.cases import Cases
from sdtlab.lineups.base_rates.linked.likelihood import GUILTY_RHO, LINKAGE, CaseLikelihood
from sdtlab.lineups.base_rates.linked.search import Parts, find_modes
from sdtlab.lineups.base_rates.linked.two_suspects import FEWEST_WITNESSES, log_bayes_factor
from sdtlab.lineups.base_rates.missing_confidence import Recording
from sdtlab.lineups.base_rates.records import as_cells
from sdtlab.lineups.base_rates.suppositions import Supposition
from sdtlab.lineups.bayes_rule import probability_of_guilt
from sdtlab.lineups.counts import REJECT, UNKNOWN
from sdtlab.lineups.dependence.learned import MOST_CORRELATION, Dependence
from sdtlab.lineups.rules.records import GUILTY, INNOCENT
from sdtlab.lineups.unrated import rated_share, reweighted
from sdtlab.numerics.compiler import Floats, Integers

_LEAST_LOG_ODDS = np.array([-6.0, -6.0, -CERTAIN])  # of both correlations and the linkage
_MOST_LOG_ODDS = np.append(apply_link("logit", np.full(2, MOST_CORRELATION)), 2 * CERTAIN)
_NEGLIGIBLE_ACCOUNT = 0.002
_DOUBTFUL = 0.25  # the probability of joined suspects at which the case numbers are doubted
_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Linked(Calibrated):
    """``records`` count each suspect once. So many ``cases`` as ``design_effect`` tell as much as one."""

    cases: Cases = field(kw_only=True)
    dependence: Dependence = field(kw_only=True)
    design_effect: float = field(default=1.0, kw_only=True)

    @cached_property
    def posterior(self) -> LaplacePosterior:
        """That of the records themselves."""
        return self._whole_posterior.without_last(-GUILTY_RHO)

    def posterior_if(self, supposed: Supposition) -> LaplacePosterior:
        """The same under a supposition."""
        if supposed.mix is None and supposed == Supposition(self.innocent_mu):
            return self.posterior
        plausible = np.flatnonzero(self.account_shares > _NEGLIGIBLE_ACCOUNT)
        return self._integrate(supposed, plausible, self._whole[1])[0].without_last(-GUILTY_RHO)

    @cached_property
    def account_shares(self) -> Floats:
        """The posterior probability of each account of the witnesses' agreement."""
        return self._whole_posterior.shares.reshape(len(WEIGHTS), -1).sum(axis=1)

    @property
    def seems_joined(self) -> bool:
        """Whether the witnesses agree so little that the numbers may well join unrelated suspects."""
        return bool(self.account_shares[JOINED] > _DOUBTFUL)

    @cached_property
    def seems_two_suspects(self) -> bool:
        """Whether each number may well hold two suspects, if that is as likely beforehand as joined ones."""
        if self.cases.witnesses.max() < FEWEST_WITNESSES:
            return False
        cases = self.cases._replace(suspects=self.cases.suspects / self.design_effect)
        cells = _cells(cases.suspects, cases.patterns)[None]
        recording = Recording.of(cells).coarse()
        (theta,) = self.integrated(cells, self.innocent_mu, recording, misfit=True).draws(_DRAWS)
        normals = np.random.default_rng(0).standard_normal((_DRAWS, len(SDS)))
        log_odds = np.append(typical_log_odds(self.dependence), CERTAIN) + SDS * normals
        theta = np.hstack([theta, np.minimum(log_odds, _MOST_LOG_ODDS)])
        bins = len(self.records.counts.labels)
        id_or_other = np.repeat(np.eye(2), [bins, bins + 1], axis=0)[None]
        likelihood = replace(self._likelihood, sizes=np.array([self.records.commonest_size]))
        suspects = (likelihood.shared(theta, guilt, id_or_other) for guilt in (GUILTY, INNOCENT))
        evidence = log_bayes_factor(cases, theta[:, BASE_RATE], *suspects)
        prior, doubtful = apply_link("logit", np.array([WEIGHTS[JOINED], _DOUBTFUL]))
        return bool(prior + evidence > doubtful)

    @property
    def numbers_are_doubted(self) -> bool:
        """For either reason."""
        return self.seems_joined or self.seems_two_suspects

    def correlations(self) -> Floats:
        """By guilt and draw."""
        return undo_link("logit", self._whole_posterior.draws(_DRAWS)[0, :, GUILTY_RHO:LINKAGE].T)

    @property
    def agreement_z(self) -> float:
        """How many prior SDs the higher correlation lies above the laboratory's."""
        log_odds = np.median(apply_link("logit", self.correlations()), axis=1)
        return float(np.max((log_odds - typical_log_odds(self.dependence)) / SDS[:LINKAGE]))

    def ppg(self, responses: Floats, level: float) -> Floats:
        """The median and limits of PPG after each row of suspect IDs, filler picks and rejections.

        Those are at any confidence, in lineups of the commonest size.
        """
        bins = len(self.records.counts.labels)
        patterns = np.zeros((len(responses), len(self.records.sizes), 2 * bins + 3))
        commonest = self.records.sizes.tolist().index(self.records.commonest_size)
        patterns[:, commonest, [-2, -1, -3]] = responses
        whole = np.hstack([np.eye(2 * bins + 1), np.repeat(np.eye(3, 2), [bins, bins, 1], axis=0)])
        recorded = np.tile(whole, (len(self.records.sizes), 1, 1))
        likelihood = CaseLikelihood(self.records.sizes, patterns, np.ones(len(patterns)))
        (theta,) = self._whole_posterior.draws(_DRAWS)
        guilty, innocent = (
            likelihood.shared(theta, guilt, recorded).log_probability(patterns.reshape(len(patterns), -1))
            for guilt in (GUILTY, INNOCENT)
        )
        ppg = probability_of_guilt(theta[:, :1], np.exp(np.clip(guilty - innocent, -100, 100)), 1)
        return np.quantile(ppg, [0.5, (1 - level) / 2, (1 + level) / 2], axis=0)

    @property
    def _whole_posterior(self) -> LaplacePosterior:
        return self._whole[0]

    @cached_property
    def _whole(self) -> tuple[LaplacePosterior, Floats]:
        return self._integrate(Supposition(self.innocent_mu), np.arange(len(WEIGHTS)))

    @cached_property
    def _likelihood(self) -> CaseLikelihood:
        suspects = self.cases.suspects / self.design_effect
        weights = suspects / (1 + suspects.sum() / MOST_LINEUPS)
        return CaseLikelihood(self.records.sizes, self.cases.patterns, weights)

    def _integrate(
        self, supposed: Supposition, kept: Integers, moves: Floats | None = None
    ) -> tuple[LaplacePosterior, Floats]:
        """Laplace's method at each base rate, from the modes that the responses give one by one.

        Each ``kept`` account has its own copy of the versions of the records. The ``deviance`` stays that of
        the responses one by one, since it says how like the laboratory's the witnesses are. With the
        posterior come the ``moves`` of the modes, by account, version and component, which give a like
        search its start.
        """
        cells = self.records.counts.cells
        recording = Recording.of(cells[None], supposed.mix).coarse()
        rough = self.integrated(supposed.corrected(cells)[None], supposed.innocent_mu, recording, misfit=True)
        shape = len(kept), len(recording.prior), len(rough.prior.weights)
        place, version, component = np.indices(shape).reshape(3, -1)
        account = kept[place]
        means, precisions = accounts(rough.prior, self.dependence)
        precisions = precisions[account, component]
        of_versions = np.outer(WEIGHTS[kept], recording.prior)
        log_weights = np.log(of_versions[place, version] * rough.prior.weights[component])
        log_weights += np.linalg.slogdet(precisions[:, 1:, 1:])[1] / 2
        from_mean = np.pad(rough.modes[0] - rough.prior.mean[0], [(0, 0), (0, 0), (0, -GUILTY_RHO)])
        starts = np.tile(from_mean, (len(kept), 1, 1)) + means[account, None]
        recorded = np.array([_recorded(cells[:, UNKNOWN], mix, supposed.misfiled) for mix in recording.mixes])
        lower = np.append(rough.lower, _LEAST_LOG_ODDS)
        upper = np.append(rough.upper, _MOST_LOG_ODDS)
        modes, converged = find_modes(
            lambda theta, part: self._likelihood.evaluate(theta, recorded[version[part]]),
            starts if moves is None else starts + moves[account, version, component],
            Parts(means[account], precisions, log_weights),
            (lower, upper),
        )
        posterior = replace(
            rough,
            lower=lower,
            upper=upper,
            recording=Recording(np.tile(recording.mixes, (len(kept), 1, 1)), of_versions.ravel()),
            modes=modes.theta[None],
            deviance=np.tile(rough.deviance, (1, len(kept), 1)),
            roots=lambda: root_of_inverse(modes.precision)[None],
            joint=joint_masses(modes.log_density - 0.5 * np.linalg.slogdet(modes.precision)[1])[None],
            converged=np.array([converged]),
        )
        moved = (modes.theta - starts).reshape(*shape, *starts.shape[1:])
        return posterior.with_prior(self.shapes, self._change_by_averaging(supposed)), moved

    def _change_by_averaging(self, supposed: Supposition) -> Floats | float:
        """The log ratio, by slice of base rates, of the usual posterior to that of the model with misfit.

        Suspects with one witness give the usual posterior, which the other suspects then update.
        """
        alone = self.cases.witnesses == 1
        if not alone.any():
            return 0.0
        cells = _cells(self.cases.suspects[alone] / self.design_effect, self.cases.patterns[alone])
        cells = supposed.corrected(cells)[None]
        recording = Recording.of(cells, supposed.mix).coarse()
        with_misfit, without = (
            self.integrated(cells, supposed.innocent_mu, recording, misfit=misfit).masses[0] + 1e-12
            for misfit in (True, False)
        )
        return np.log1p(without / with_misfit)


def _cells(suspects: Floats, patterns: Floats) -> Floats:
    """The ``Counts.cells`` of all the witnesses of so many suspects with each pattern."""
    tables = np.tensordot(suspects, patterns, 1)
    cells = as_cells(tables[:, :-2])
    cells[:, UNKNOWN, :REJECT, -1] = tables[:, -2:]
    return cells


def _recorded(cells: Floats, mix: Floats, misfiled: float) -> Floats:
    """By size and true response, the chance of each recorded one, if confidences were lost as in ``mix``."""
    picks = cells[:, :REJECT]
    made = reweighted(picks, mix[:REJECT])[..., :-1]
    share = rated_share(picks)[..., None]
    is_rated = np.where(made > 0, share * ratio(picks[..., :-1], made), share).reshape(len(cells), -1)
    bins = picks.shape[-1] - 1
    recorded = np.zeros((len(cells), 2 * bins + 1, 2 * bins + 3))
    pick = np.arange(2 * bins)
    recorded[:, pick, pick] = is_rated
    recorded[:, pick, 2 * bins + 1 + pick // bins] = 1 - is_rated
    recorded[:, bins:-1] *= 1 - misfiled
    recorded[:, bins:-1, 2 * bins] = misfiled
    recorded[:, -1, 2 * bins] = 1
    return recorded
