"""The cells of a joint model whose conditions follow different rules."""

import functools
from collections.abc import Callable
from typing import Any

from sdtlab.lineups.rules.catalogue import find_rule
from sdtlab.lineups.rules.cells import LINEUP_CELLS, lineup_cells
from sdtlab.lineups.rules.records import Lineup, Suspect, Tails
from sdtlab.numerics.compiler import Entry, Floats, compiled
from sdtlab.numerics.quadrature import Nodes


@functools.cache
def mixed_cells(*names: str) -> Entry:
    """Each LINEUP record's ``rule`` is the place of its own among these names."""
    tails = find_rule(names[-1]).any_tails
    for place in reversed(range(len(names) - 1)):
        tails = _either(place, find_rule(names[place]).any_tails, tails)

    def cells(theta: Floats, lineups: Any, work: Floats, p: Floats, jacobian: Floats) -> None:
        lineup_cells(tails, theta, lineups, work, p, jacobian)

    cells.__qualname__ = ".".join(["mixed_cells", *names])  # machine code from the cache is linked by name
    entry = Entry(cells, LINEUP_CELLS)
    entry.recipe = mixed_cells, names
    return entry


def _either(place: int, own: Callable[..., None], others: Callable[..., None]) -> Callable[..., None]:
    def tails(
        lineup: Lineup, who: Suspect, criteria: Floats, suspect: Tails, anyone: Tails, nodes: Nodes
    ) -> None:
        if lineup.rule == place:
            own(lineup, who, criteria, suspect, anyone, nodes)
        else:
            others(lineup, who, criteria, suspect, anyone, nodes)

    tails.__qualname__ = (
        f"either{place}.{own.__module__}.{own.__name__}.{others.__module__}.{others.__qualname__}"
    )
    return compiled(tails)
