"""How many draws of a posterior may be asked for, and how many are kept in memory."""

import math

from sdtlab.errors import InputError, check_count, check_room
from sdtlab.inference.bayes.target import Target

MOST_CHAINS = 64
FEWEST_DRAWS, MOST_DRAWS = 20, 100_000  # of each chain
_FEWEST_IN_ALL = 100  # fewer leave no tail for an interval's limits, or for Pareto smoothing
_MOST_NUMBERS = 45_000_000  # each is held twice, as a position and as a value: 720 MB
_DERIVED_PER_PARAMETER = 10  # what the summaries make of each row of eta, such as thresholds and contrasts
_FEWEST_THINNED = 1000  # over all chains; with fewer, some of many effects would fail R-hat by chance


def most_draws(target: Target, chains: int) -> int:
    """The draws of each chain that the memory holds."""
    return _MOST_NUMBERS // (chains * (target.size + _DERIVED_PER_PARAMETER * target.parameters))


def check_stated(target: Target, chains: int, draws: int) -> None:
    """Refuse a number of draws that is too small to judge, or too large to hold."""
    check_count("draws", draws, FEWEST_DRAWS, MOST_DRAWS)
    if chains * draws < _FEWEST_IN_ALL:
        raise InputError(
            f"--draws is {draws}, which makes {chains * draws} over all chains, and at least "
            f"{_FEWEST_IN_ALL} are needed. Raise it, or leave it out.",
            "draws",
        )
    check_room("draws", draws, most_draws(target, chains), _job(target, chains))


def thinning(target: Target, chains: int, draws: int) -> int:
    """The least n for which every nth of so many draws fits in memory."""
    room = most_draws(target, chains)
    if room < min(draws, max(_FEWEST_THINNED // chains, FEWEST_DRAWS)):
        raise InputError(
            f"With {_job(target, chains)} the memory holds too few draws. Remove a random term, or fit parts "
            "of the data with --by.",
            "formula",
        )
    return math.ceil(draws / room)


def _job(target: Target, chains: int) -> str:
    return f"{target.size:,} parameters and {chains} {'chain' if chains == 1 else 'chains'}"
