"""The trials and items of each condition and stimulus, as a fit records them and as a plan takes them."""

import numpy as np
import pandas as pd

from sdtlab.errors import InputError
from sdtlab.inference.planning.information import Layout


def even_layout(trials: int, between: bool, nested_items: bool, fixed_roles: bool) -> Layout:
    """Everybody rates each item once."""
    cells = (1 if between or nested_items else 2) * (1 if fixed_roles else 2)
    return Layout(np.full((2, 2), trials), np.full((2, 2), cells * trials), fixed_roles)


def pilot_layout(design: pd.DataFrame, factor: str, levels: list[str]) -> Layout:
    """From a fit's table ``design``."""
    rows = design[design["factor"] == factor].set_index("level").loc[levels]
    trials = rows["trials"].to_numpy().reshape(2, 2)
    if not trials.all():
        raise InputError(
            f"The pilot's levels of {factor} share their noise trials, and power is for conditions that each "
            "have their own. Choose another factor with --by, or state the parameters.",
            "pilot",
        )
    # A few items that change their role, as by a slip, do not make a counterbalanced design.
    has_fixed_roles = bool(rows["items"].sum() > 2 * rows["items_in_both_roles"].sum())
    items = rows["items"].to_numpy().reshape(2, 2)
    return Layout(np.maximum(trials.round().astype(int), 1), np.maximum(items, 1), has_fixed_roles)


def scaled(layout: Layout, trials: int) -> Layout:
    """The same proportions, with a mean of so many trials in a cell."""
    if trials == round(layout.trials.mean()):
        return layout
    counts, items = (
        np.maximum(np.rint(own * trials / layout.trials.mean()), 1).astype(int) for own in layout[:2]
    )
    return Layout(counts, items, layout.fixed_roles)
