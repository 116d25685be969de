"""What the compiled kernels are told about each kind of lineup, and what a rule hands back."""

from typing import Any, NamedTuple

import numba
import numpy as np

from sdtlab.numerics.compiler import Floats
from sdtlab.numerics.quadrature import CURVE_FIELDS

MOST_LEVELS, LARGEST_SIZE = 101, 100
MOST_EDGES = MOST_CELLS = 2 * MOST_LEVELS + 4
MOST_OWN = 4  # parameters of a rule's own
NO_SLOT = -1
GUILTY, INNOCENT = 0, 1

# A lineup's edges are -∞, its criteria in rising order, and +∞. With S and A the chances that the suspect,
# or anyone, is picked above an edge, a cell's probability is
#     of_suspect·(S[low] - S[high]) + of_anyone·(A[low] - A[high]).
# A slot is a parameter's place in θ, or NO_SLOT for its default. Pairs of slots are (guilty, innocent).
LINEUP = np.dtype(
    [
        ("members", "i8"),
        ("rule", "i8"),  # which of a model's rules, if its conditions follow several
        ("is_plain_showup", "i8"),  # one member, under a rule that leaves showups to ``showup_tails``
        ("guilty_share", "f8"),  # 1 or 0; unused when there is a base rate
        ("base_rate_slot", "i8"),
        ("mu_slot", "i8", 2),
        ("sigma_slot", "i8", 2),
        ("unshared_variance_slot", "i8", 2),  # σ² less the shared variance, which keeps σ above the shared SD
        ("shared_variance_slot", "i8"),
        ("threshold_slot", "i8", 4),  # the two-high-threshold model's dP, dA, b and g
        ("own_count", "i8"),
        ("own_slot", "i8", MOST_OWN),
        ("own_link", "i8", MOST_OWN),  # where they are rows of eta, as is log_c1
        ("log_c1", "i8"),
        ("criteria", "i8"),
        ("origin", "f8"),  # from which the criteria are measured
        ("first_pick_edge", "i8"),  # c1; any criteria below it grade a showup's rejections
        ("criteria_slot", "i8"),  # the lowest criterion, followed by the gaps; or else b
        ("spacing_slot", "i8"),  # a, when criteria are a·gamma + b
        ("first_cell", "i8"),
        ("cell_count", "i8"),
        ("low", "u2", MOST_CELLS + 2),
        ("high", "u2", MOST_CELLS + 2),
        ("of_suspect", "f8", MOST_CELLS),
        ("of_anyone", "f8", MOST_CELLS),
        ("gamma", "f8", MOST_EDGES),
        ("positions", "f8", LARGEST_SIZE),
        *CURVE_FIELDS,  # the distribution that the suspect must beat
    ],
    align=True,
)
Lineup = Any  # a LINEUP record

LINEUPS = numba.from_dtype(LINEUP)[::1]

# S or A at one edge, and its derivatives: by μ, σ, the shared variance, that criterion, c1 besides, and each
# of the rule's own parameters.
_TAIL_FIELDS = ("value", "d_mu", "d_sigma", "d_shared", "d_criterion", "d_first")
TAIL = np.dtype([*((name, "f8") for name in _TAIL_FIELDS), ("d_own", "f8", MOST_OWN)])
Tails = Any  # an array of TAIL records

# Rows of scratch space. The nodes take three, and the tails one for a guilty suspect and one for an innocent.
NODES, EDGES, OWN, SUSPECT_TAILS, ANYONE_TAILS, WORK_ROWS = 0, 3, 4, 5, 7, 9
WORK_SHAPE = (WORK_ROWS, TAIL.itemsize // 8 * MOST_EDGES)


class Suspect(NamedTuple):
    """The suspect's signal. One who is ``fair`` is just like a filler, with nothing to estimate.

    With it come the witness's c1, and the rule's ``own`` parameters.
    """

    mu: float
    sigma: float
    shared_variance: float
    fair: bool
    first_criterion: float
    own: Floats
