"""How many draws of a posterior may be asked for, and how many are kept in memory."""

import math
from collections.abc import Iterable, Sequence

from sdtlab.errors import InputError, check_count, check_room
from sdtlab.inference.bayes.target import Target

DEFAULT_CHAINS, DEFAULT_DRAWS = 4, 1000
MOST_CHAINS = 64
FEWEST_DRAWS, MOST_DRAWS = 20, 100_000  # of each chain
_FEWEST_IN_ALL = 100  # fewer leave no tail for an interval's limits, or for Pareto smoothing
_MOST_NUMBERS = 45_000_000  # each is held twice, as a position and as a value: 540 MB
_DERIVED_PER_PARAMETER = 10  # what the summaries make of each row of eta, such as thresholds and contrasts
_FEWEST_THINNED = 1000  # over all chains; with fewer, some of many effects would fail R-hat by chance


def most_draws(targets: Sequence[Target], chains: int) -> int:
    """The draws of each chain that the memory holds, for all these posteriors at once."""
    width = sum(target.size + _DERIVED_PER_PARAMETER * target.parameters for target in targets)
    return _MOST_NUMBERS // (chains * width)


def check_sizes(targets: Iterable[Target], chains: int | None, draws: int | None) -> None:
    """Refuse chains or draws that are too few to judge, or too many to hold for all the ``targets``.

    An analysis of several groups calls this before it samples the first. However many there
    are, they may have as many draws as they would by default.
    """
    if chains is None and draws is None:
        return
    chains = DEFAULT_CHAINS if chains is None else chains
    check_count("chains", chains, 1, MOST_CHAINS)
    if draws is not None:
        check_count("draws", draws, FEWEST_DRAWS, MOST_DRAWS)
        if chains * draws < _FEWEST_IN_ALL:
            raise InputError(
                f"--draws is {draws}, which makes {chains * draws} over all chains, and at least "
                f"{_FEWEST_IN_ALL} are needed. Raise it, or leave it out.",
                "draws",
            )
    targets = list(targets)
    if not targets:
        return
    together = max(most_draws(targets, 1), DEFAULT_CHAINS * DEFAULT_DRAWS)
    if draws is not None:
        alone = min(most_draws([target], chains) for target in targets)
        check_room("draws", draws, min(alone, together // chains), _job(targets, chains))
    elif len(targets) > 1:
        check_room("chains", chains, together // DEFAULT_DRAWS, f"{len(targets):,} fits")


def thinning(target: Target, chains: int, draws: int) -> int:
    """The least n for which every nth of so many draws fits in memory."""
    room = most_draws([target], chains)
    if room < min(draws, max(_FEWEST_THINNED // chains, FEWEST_DRAWS)):
        raise InputError(
            f"With {_job([target], chains)} the memory holds too few draws. Remove a random term, or fit "
            "parts of the data with --by.",
            "formula",
        )
    return math.ceil(draws / room)


def _job(targets: Sequence[Target], chains: int) -> str:
    parameters = f"{sum(target.size for target in targets):,} parameters"
    if len(targets) > 1:
        parameters += f" in {len(targets):,} fits"
    return f"{parameters} and {chains} {'chain' if chains == 1 else 'chains'}"
