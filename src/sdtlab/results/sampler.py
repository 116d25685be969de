"""The sampler's settings and diagnostics, for the methods paragraph of any analysis that samples."""

from collections.abc import Sequence

from sdtlab.results.records import GroupResult


def sampler_sentences(groups: Sequence[GroupResult], seed: int | None) -> str:
    """How long the chains ran and how well they mixed, at worst over the groups. Nothing, if none ran."""
    runs = [group.diagnostics for group in groups if "warm_up" in group.diagnostics]
    if not runs:
        return ""

    def span(name: str) -> str:
        values = sorted(run.get(name, 1) for run in runs)
        return " to ".join(dict.fromkeys([f"{values[0]:,}", f"{values[-1]:,}"]))

    chains = "One chain" if span("chains") == "1" else f"Each of {span('chains')} chains"
    thinned = "" if span("thinning") == "1" else f" (one in every {span('thinning')})"
    divergences = sum(run["divergences"] for run in runs)
    return (
        f"{chains} kept {span('draws')} draws{thinned} after {span('warm_up')} iterations of warm-up, with "
        f"seed {seed}. The largest R-hat was {max(run['max_rhat'] for run in runs):.3f}, the smallest "
        f"effective sample size (ESS) was {min(run['min_ess'] for run in runs):,.0f}, and "
        f"{divergences or 'no'} transition{'' if divergences == 1 else 's'} diverged."
    )
