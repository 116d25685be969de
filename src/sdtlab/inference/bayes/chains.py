"""Several Markov chains on one target, advanced side by side."""

import math
import time
from collections import Counter
from functools import partial

import numpy as np

from sdtlab import progress
from sdtlab.inference.bayes import nuts
from sdtlab.inference.bayes.density import log_density
from sdtlab.inference.bayes.precondition import expand_at_mean, whiten_by_draws
from sdtlab.inference.bayes.target import Target
from sdtlab.inference.parallel import share_out
from sdtlab.numerics.compiler import Floats

_SECONDS_A_TURN = 0.25  # of all the chains, so that Ctrl-C is prompt; the draws do not depend on it
_FEWEST_TO_LEARN_FROM = 200  # draws of each chain
_MOST_NUMBERS_TO_LEARN_FROM = 2_000_000
_MOST_NUMBERS_IN_A_PATH = 6_000_000  # positions, each with a momentum and a gradient: 144 MB
_NUMBERS_AT_ONCE = 1_000_000  # of the draws that are held before they are thinned


class _Run:
    """One chain on its way through a fixed number of draws."""

    def __init__(
        self,
        target: Target,
        start: Floats,
        tuning: Floats,
        draws: Floats,
        rng: np.random.Generator,
        depth: int,
    ) -> None:
        self.kernel = target.likelihood.kernel
        self.cells = target.likelihood.private_cells()
        self.model = target.model()
        self.start = start
        self.tuning = tuning
        self.draws = draws
        self.rng = rng
        self.depth = depth
        self.records = np.empty((len(draws), nuts.RECORD_WIDTH))
        self.done = 0
        self.uniforms = np.empty(0)

    def take_turn(self, budget: int) -> None:
        """Make about so many steps. A path is large, so a chain holds one only during its turn."""
        if self.done == 0:
            self.rng.standard_normal(out=self.draws)
            self.uniforms = self.rng.random((len(self.draws), self.depth, nuts.UNIFORMS))
        path = nuts.make_path(len(self.start), self.depth)
        path.position[0] = self.draws[self.done - 1] if self.done else self.start
        path.log_density[0] = log_density(
            self.kernel, self.cells, self.model, path.position[0], path.gradient[0]
        )
        rest = [array[self.done :] for array in (self.draws, self.uniforms, self.records)]
        self.done += nuts.advance(
            log_density, self.kernel, self.cells, self.model, path, self.tuning, *rest, budget
        )


class Chains:
    """The chains' current target, positions and step. Each has its own random stream."""

    def __init__(self, target: Target, count: int, seed: int | list[int], jobs: int) -> None:
        self.target = target
        self.jobs = jobs
        self.step = 0.7
        self.warm_up = 0  # the draws so far that tuned each chain
        self.by_arcs = False  # whether paths have a set length
        self.manner = ""  # tells whoever is watching why the chains have started again
        self._steps_a_turn = 50  # until a turn has been timed
        self._rounds: Counter[str] = Counter()  # so that progress does not seem to run backwards
        self.streams = np.random.default_rng(seed).spawn(count)
        self._start(np.array([rng.standard_normal(target.size) for rng in self.streams]))

    def _start(self, positions: Floats) -> None:
        target, self.positions = self.target, positions
        # A start far out in the tails would cost the warm-up dearly.
        at_mode = target.evaluate(np.zeros((1, target.size))).log_density
        for _ in range(10):
            lost = ~(at_mode - target.evaluate(self.positions).log_density < 2 * target.size + 10)
            if not lost.any():
                break
            self.positions[lost] /= 2

    def run(self, length: int, acceptance: float | None = None) -> tuple[Floats, Floats]:
        """Positions and records of ``length`` more draws, tuning the step to any acceptance rate."""
        self.warm_up += length if acceptance else 0
        return self._run(length, acceptance, 0, length)

    def run_thinned(self, kept: int, thinning: int, may_give_up: bool) -> tuple[np.ndarray, Floats]:
        """Make ``thinning`` draws for each that is kept, in single precision.

        A record counts the divergences of them all. Where one dooms the draws, the chains ``may_give_up``
        once they have made enough to learn from.
        """
        positions = np.empty((len(self.streams), kept, self.target.size), np.float32)
        records = np.empty((len(self.streams), kept, nuts.RECORD_WIDTH))
        at_once = math.ceil(_NUMBERS_AT_ONCE / (thinning * positions[:, 0].size))
        for first in range(0, kept, at_once):
            made = self._run(min(at_once, kept - first) * thinning, None, first * thinning, kept * thinning)
            some = slice(first, first + at_once)
            positions[:, some], records[:, some] = thinned(*made, thinning)
            is_doomed = may_give_up and records[:, : some.stop, nuts.DIVERGED].any()
            if is_doomed and some.stop >= _FEWEST_TO_LEARN_FROM:
                return positions[:, : some.stop], records[:, : some.stop]
        return positions, records

    def _run(self, length: int, acceptance: float | None, before: int, total: int) -> tuple[Floats, Floats]:
        chains = len(self.streams)
        draws = np.empty((chains, length, self.target.size))
        tuning = nuts.make_tuning(self.step, acceptance or 0, length if acceptance else 0, self.by_arcs)
        room = int(math.log2(_MOST_NUMBERS_IN_A_PATH / self.target.size))
        depth = 2 if self.by_arcs else min(nuts.MAX_DEPTH, room)  # how often a path may double
        runs = [
            _Run(self.target, start, tuning.copy(), own, rng, depth)
            for start, own, rng in zip(self.positions, draws, self.streams, strict=True)
        ]
        label = ("Warming up" if acceptance else "Sampling") + self.manner
        self._rounds[label] += before == 0
        label += f", round {self._rounds[label]}" if self._rounds[label] > 1 else ""
        while unfinished := [run for run in runs if run.done < length]:
            started = time.perf_counter()
            share_out(partial(_Run.take_turn, budget=self._steps_a_turn), unfinished, self.jobs)
            if all(run.done < length for run in runs):  # so the turn was a whole one
                pace = self._steps_a_turn / (time.perf_counter() - started)
                self._steps_a_turn = math.ceil(_SECONDS_A_TURN * pace)
            progress.advance(label, sum(before + run.done for run in runs), chains * total)
        self.positions = draws[:, -1].copy()
        self.step = float(np.exp(np.mean([np.log(run.tuning[nuts.STEP]) for run in runs])))
        return draws, np.array([run.records for run in runs])

    def precondition(self, draws: Floats) -> None:
        """Fit the preconditioner to these draws."""
        self.target, self.positions = whiten_by_draws(self.target, self._some(draws), self.positions)

    def start_again_at_mean(self, draws: Floats) -> None:
        """Fit the whole preconditioner to these draws, and start the chains afresh under it."""
        rows = self._some(draws)
        whitened, rows = whiten_by_draws(self.target, rows, rows)
        self.target = expand_at_mean(whitened, rows) if whitened.size > whitened.groups else whitened
        self._start(np.array([rng.standard_normal(whitened.size) for rng in self.streams]))

    def _some(self, draws: Floats) -> Floats:
        rows = draws.reshape(-1, self.target.size)
        return rows[:: min(rows.size // _MOST_NUMBERS_TO_LEARN_FROM + 1, len(rows) // 500 + 1)].astype(float)


def thinned(positions: Floats, records: Floats, thinning: int) -> tuple[Floats, Floats]:
    """Copies of every so many draws. No divergence is lost: each is counted at the kept draw before it."""
    kept = records[:, ::thinning].copy()
    starts = np.arange(0, records.shape[1], thinning)
    kept[..., nuts.DIVERGED] = np.add.reduceat(records[..., nuts.DIVERGED], starts, axis=1)
    return positions[:, ::thinning].copy(), kept
