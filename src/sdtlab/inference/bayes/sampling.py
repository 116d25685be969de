"""Sampling a posterior until the draws can be trusted."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sdtlab.errors import FitError
from sdtlab.inference.bayes import limits, nuts
from sdtlab.inference.bayes.chains import Chains, thinned
from sdtlab.inference.bayes.density import evaluate_each, log_density
from sdtlab.inference.bayes.diagnostics import rhat_and_ess
from sdtlab.inference.bayes.limits import DEFAULT_CHAINS, DEFAULT_DRAWS
from sdtlab.inference.bayes.precondition import whiten_at_mode
from sdtlab.inference.bayes.target import Target
from sdtlab.numerics.compiler import Floats
from sdtlab.results.checks import LEAST_ESS, MOST_RHAT

_HOPELESS_RHAT = 1.1
_NEAR_RHAT = 1.03  # draws that come so near are worth adding to
_FEWEST_BY_ARCS = 750  # shorter chains could not show whether paths of set length had done well
_ACCEPTANCES = (0.8, 0.95, 0.99, 0.998)  # each is tried when the one before gave a divergence
_MOST_DOUBLINGS = 3
_EASY_STEP, _USUAL_SIZE = 0.45, 1000
# For a methods paragraph.
SAMPLING = (
    "The posterior was sampled by Hamiltonian Monte Carlo (Hoffman & Gelman, 2014) and checked by R-hat and "
    "effective sample size (Vehtari et al., 2021). Estimates are posterior medians with equal-tailed "
    "intervals."
)


@dataclass(frozen=True)
class Posterior:
    """Draws, as chain by draw by entry: positions in the sampler's coordinates, and the model's values.

    ``statistics`` describe the transition to each draw, by chain and draw, under ArviZ's names.
    """

    target: Target
    positions: Floats
    values: Floats
    diagnostics: dict[str, Any]
    warnings: tuple[str, ...]
    statistics: dict[str, Floats] = field(default_factory=dict)

    @property
    def pooled(self) -> Floats:
        """The values, by draw of all the chains in turn."""
        return self.values.reshape(-1, self.values.shape[-1])

    def by_chain(self, draws: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Quantities of the ``pooled`` draws, with their first axis split into chains again."""
        return {name: own.reshape(*self.values.shape[:2], *own.shape[1:]) for name, own in draws.items()}


def sample(
    target: Target,
    *,
    chains: int | None = None,
    draws: int | None = None,
    seed: int | list[int],
    jobs: int = 1,
) -> Posterior:
    """Draw from a posterior. Chains that plainly disagree raise ``FitError``, whatever the ``draws``."""
    posterior = run_chains(target, chains=chains, draws=draws, seed=seed, jobs=jobs)
    rhat = posterior.diagnostics["max_rhat"]
    if rhat <= _HOPELESS_RHAT:
        return posterior
    remedy = (
        "Raise --draws, or leave it out so that the sampler runs as long as it needs."
        if draws
        else "The sampler has already run longer, so use a simpler model or firmer priors."
    )
    raise FitError(
        f"The chains have not converged (R-hat is {rhat:.3f}, and above {_HOPELESS_RHAT} they disagree), so "
        f"there is no estimate to report. {remedy}",
        "draws" if draws else None,
    )


def run_chains(
    target: Target,
    *,
    chains: int | None = None,
    draws: int | None = None,
    seed: int | list[int],
    jobs: int = 1,
) -> Posterior:
    """The draws, converged or not. Anything that reports an estimate calls ``sample`` instead.

    After a divergence the sampler starts again with shorter steps. Unless ``draws`` is stated, it also
    runs longer until R-hat and ESS are good. What still falls short is in the warnings.
    """
    limits.check_sizes([target], chains, draws)
    chains = chains or DEFAULT_CHAINS
    thinning = 1 if draws else limits.thinning(target, chains, DEFAULT_DRAWS)
    for function in (target.likelihood.kernel, log_density, evaluate_each, nuts.advance):
        function.load()
    started = time.perf_counter()
    runner = Chains(whiten_at_mode(target), chains, seed, jobs)
    first = _warm_up(runner)
    runner.by_arcs &= (draws or DEFAULT_DRAWS) >= _FEWEST_BY_ARCS
    for next_try, acceptance in enumerate(_ACCEPTANCES[first + 1 :], 2):
        posterior = _draw_enough(runner, draws, thinning, started, last_try=False)
        if not posterior.diagnostics["divergences"]:
            return posterior
        runner.start_again_at_mean(posterior.positions)
        del posterior  # or two sets of draws would be held at once
        runner.step *= 0.6
        runner.manner = f" with shorter steps (try {next_try})"
        runner.by_arcs = False
        runner.run(150, acceptance)
    return _draw_enough(runner, draws, thinning, started, last_try=True)


def _warm_up(runner: Chains) -> int:
    """Refine the preconditioner and tune the step; return which acceptance rate was used.

    A short step shows a posterior far from normal, which gets a longer warm-up, more care, and the no-U-turn
    rule throughout. So does any posterior whose first draws prove poor.
    """
    runner.precondition(runner.run(40, _ACCEPTANCES[0])[0][:, 8:])
    draws, records = runner.run(40, _ACCEPTANCES[0])
    # Even a nearly normal posterior needs steps that shrink with the fourth root of its size.
    shrinkage = min(1, (_USUAL_SIZE / runner.target.size) ** 0.25)
    if runner.step > _EASY_STEP * shrinkage and not records[..., nuts.DIVERGED].any():
        runner.by_arcs = True
        return 0
    runner.start_again_at_mean(draws)
    draws, records = runner.run(150, _ACCEPTANCES[0])
    runner.precondition(draws)
    careful = int(records[:, 20:, nuts.DIVERGED].any())
    runner.run(80, _ACCEPTANCES[careful])
    return careful


def _draw_enough(
    runner: Chains, draws: int | None, thinning: int, started: float, last_try: bool
) -> Posterior:
    """Make the stated draws, or else double the chains until they are good, thinned to fit in memory."""
    target = runner.target
    positions, records = runner.run_thinned((draws or DEFAULT_DRAWS) // thinning, thinning, not last_try)
    for doublings_left in range(0 if draws else _MOST_DOUBLINGS, -1, -1):
        values = target.values(positions, runner.jobs, "Evaluating the draws")
        seconds = time.perf_counter() - started
        rhat, ess = rhat_and_ess(values[..., : target.size], runner.jobs)
        divergences = int(records[..., nuts.DIVERGED].sum())
        good = rhat.max() < MOST_RHAT and ess.min() > LEAST_ESS
        is_promising = good or (not draws and rhat.max() < _NEAR_RHAT)
        if runner.by_arcs and (divergences or not is_promising):
            del positions, values
            runner.by_arcs = False
            return _draw_enough(runner, draws, thinning, started, last_try)
        if good or not doublings_left or (divergences and not last_try):
            break
        values = np.empty(0)  # makes room for the longer chains
        if 2 * positions.shape[1] > limits.most_draws([target], len(positions)):
            positions, records = thinned(positions, records, 2)
            thinning *= 2
        runner.by_arcs &= doublings_left == _MOST_DOUBLINGS
        positions, records = (
            np.concatenate(pair, axis=1)
            for pair in zip(
                (positions, records),
                runner.run_thinned(positions.shape[1], thinning, not last_try),
                strict=True,
            )
        )
    diagnostics = {
        "min_ess": float(ess.min()),
        "max_rhat": float(rhat.max()),
        "divergences": divergences,
        "sampling_seconds": seconds,
        "chains": len(positions),
        "draws": positions.shape[1],
        "warm_up": runner.warm_up,
        "steps_per_draw": float(records[..., nuts.STEPS].mean()),
    }
    if thinning > 1:
        diagnostics["thinning"] = thinning
    statistics = {
        "lp": records[..., nuts.LOG_DENSITY],
        "energy": records[..., nuts.ENERGY],
        "acceptance_rate": records[..., nuts.ACCEPTANCE],
        "step_size": np.full(records.shape[:2], runner.step),
        "n_steps": records[..., nuts.STEPS],
        "diverging": records[..., nuts.DIVERGED],
    }
    return Posterior(target, positions, values, diagnostics, _warnings(diagnostics), statistics)


def _warnings(diagnostics: dict[str, Any]) -> tuple[str, ...]:
    warnings = []
    if not (diagnostics["max_rhat"] < MOST_RHAT and diagnostics["min_ess"] > LEAST_ESS):
        warnings.append(
            f"The sampler has not converged: R-hat is {diagnostics['max_rhat']:.3f} (it should be under "
            f"{MOST_RHAT}) and the least effective sample size is {diagnostics['min_ess']:.0f} (it should be "
            f"over {LEAST_ESS}). Do not rely on these numbers. Raise --draws, or use a simpler model."
        )
    if diagnostics["divergences"]:
        warnings.append(
            f"{diagnostics['divergences']} draws diverged even with the shortest steps, so the intervals may "
            "be wrong. Use firmer priors or fewer random effects."
        )
    return tuple(warnings)
