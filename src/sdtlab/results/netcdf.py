"""A sampled fit as ArviZ reads it: the draws, the sampler's statistics, the data and their log-likelihood."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sdtlab.errors import AnalysisWarning, InputError, import_extra
from sdtlab.files import PathLike, write_bytes
from sdtlab.results.inputs import protected
from sdtlab.results.records import GroupResult, ResultData
from sdtlab.results.trace import MOST_EXPORTED, Pointwise, stride_within
from sdtlab.results.wording import one_line

SUFFIX = ".nc"
_SAMPLE = ["chain", "draw"]
_STATISTIC_TYPES = {"diverging": bool, "n_steps": np.int64}
_OF_JOINT_POSTERIOR = ("lp", "energy", "n_steps", "diverging")  # these add up over independent groups
_LEAST_RANGE = 1e-4


def is_netcdf(path: PathLike) -> bool:
    """Whether a file name asks for the draws."""
    return Path(path).suffix.lower() == SUFFIX


def check_installed() -> None:
    """Name the extra that writing needs, if it is missing."""
    for module in ("xarray", "h5netcdf", "h5py"):
        import_extra(module, "netcdf")


def to_arviz(result: ResultData) -> Any:
    """A DataTree of ArviZ's groups. With ``by`` they span all groups of rows, and each has a node as well."""
    groups = [group for group in result.results if group.draws]
    if not groups:
        raise InputError(
            "This result has no posterior draws. Only a sampled fit has them, and --json leaves them out "
            "where --save keeps them. Export a table as .csv instead.",
            "export",
        )
    stride = _stride(groups)
    if len(result.results) == 1:
        nodes = _sampled(result, groups[0])
        orders = [np.arange(_shape(groups[0])[1])]
    else:
        orders = _staggered(groups, stride or 1)
        own = {_name(group.label): _sampled(result, group) for group in groups}
        nodes = _joined(own, orders)
        nodes |= {f"{label}/{name}": node for label, named in own.items() for name, node in named.items()}
    if stride:
        nodes |= _trials(groups, orders, stride)
    for omission in omissions(result):
        warnings.warn(omission, AnalysisWarning, stacklevel=3)
    for node in nodes.values():
        node.attrs |= {"inference_library": "sdtlab", "inference_library_version": result.version}
    return import_extra("xarray", "netcdf").DataTree.from_dict(nodes)


def write(result: ResultData, path: PathLike) -> None:
    """Write the same as a netCDF file."""
    check_installed()
    tree = to_arviz(result)
    contents = io.BytesIO()  # HDF5 crashes the process if a write to the disk fails
    tree.to_netcdf(contents, engine="h5netcdf")
    write_bytes(path, contents.getbuffer(), protected(result))


def omissions(result: ResultData) -> list[str]:
    """Warnings of what the export of a sampled fit lacks."""
    groups = [group for group in result.results if group.draws]
    if not groups or _stride(groups):
        return []
    if not all(group.trace for group in groups):
        reason = "this result was saved without them. Run the fit again."
    elif any(group.trace and group.trace.too_large_to_save for group in groups):
        reason = "they were too large to save. Export from the fit itself."
    else:
        reason = "the fit has too many trials or parameters for ArviZ to hold them in memory."
    return [f"The export has no log_likelihood or observed_data, because {reason}"]


def _name(text: str) -> str:
    """In netCDF a slash would open a subgroup, so a division slash stands in."""
    return one_line(text).replace("/", "\u2215")


def _dataset(variables: Mapping[str, Any], coordinates: Mapping[str, Any]) -> Any:
    return import_extra("xarray", "netcdf").Dataset(variables, coordinates)


def _shape(group: GroupResult) -> tuple[int, int]:
    """The number of chains, and their length."""
    return next(iter(group.draws.values())).shape[:2]


def _sampled(result: ResultData, group: GroupResult) -> dict[str, Any]:
    """One group's ``posterior`` and, if they were kept, its ``sample_stats``."""
    coordinates = dict(zip(_SAMPLE, map(np.arange, _shape(group)), strict=True))
    nodes = {"posterior": _posterior(result, group, coordinates)}
    if group.trace:
        statistics = {
            name: (_SAMPLE, values.astype(_STATISTIC_TYPES.get(name, float)))
            for name, values in group.trace.statistics.items()
        }
        nodes["sample_stats"] = _dataset(statistics, coordinates)
    return nodes


def _posterior(result: ResultData, group: GroupResult, coordinates: Mapping[str, np.ndarray]) -> Any:
    variables = {}
    labelled = dict(coordinates)
    for name, draws in group.draws.items():
        further = [f"{_name(name)}_dim_{axis}" for axis in range(draws.ndim - 2)]
        prefix = name.partition("_")[0]
        if len(further) == 1 and len(labels := _labels(group, prefix)) == draws.shape[2]:
            further = [prefix]
            labelled[prefix] = np.array(labels, dtype=object)
        meaning = {"long_name": result.meanings[name]} if name in result.meanings else {}
        variables[_name(name)] = ([*_SAMPLE, *further], draws, meaning)
    numbers = {name: value for name, value in group.diagnostics.items() if type(value) in (int, float)}
    return _dataset(variables, labelled).assign_attrs(numbers)


def _labels(group: GroupResult, dimension: str) -> list[str]:
    """Draws named ``condition_x`` run over the conditions, and so on; others over the participants."""
    if table := group.tables.get(f"{dimension}s"):
        return table.frame[dimension].unique().tolist() if dimension in table.frame else []
    return list(group.participants)


def _staggered(groups: Sequence[GroupResult], stride: int) -> list[np.ndarray]:
    """For each group, the draws that it gives to the joint posterior, in order.

    The groups were sampled with one seed, so draws of the same number are correlated, and differences
    between groups would seem too sure. Each group's chains therefore start at another place and wrap round.
    """
    kept = min(_shape(group)[1] for group in groups) // stride
    shift = stride * max(kept // len(groups), 1)
    return [np.roll(np.arange(kept * stride), -place * shift) for place in range(len(groups))]


def _joined(own: Mapping[str, Mapping[str, Any]], orders: Sequence[np.ndarray]) -> dict[str, Any]:
    """The estimates that every group has, along the dimension ``group``, and their joint statistics."""

    def stacked(node: str, name: str) -> np.ndarray:
        parts = zip(own.values(), orders, strict=True)
        return np.stack([nodes[node][name].to_numpy()[:, order] for nodes, order in parts], axis=-1)

    first = next(iter(own.values()))
    coordinates = {"chain": first["posterior"]["chain"], "draw": np.arange(len(orders[0]))}
    estimates = {
        name: ([*_SAMPLE, "group"], stacked("posterior", name), draws.attrs)
        for name, draws in first["posterior"].items()
        if draws.ndim == 2 and all(name in nodes["posterior"] for nodes in own.values())
    }
    joint = {"posterior": _dataset(estimates, coordinates | {"group": np.array(list(own), dtype=object)})}
    if all("sample_stats" in nodes for nodes in own.values()):
        statistics = {
            name: (_SAMPLE, stacked("sample_stats", name).sum(axis=-1).astype(values.dtype))
            for name, values in first["sample_stats"].items()
            if name in _OF_JOINT_POSTERIOR
        }
        joint["sample_stats"] = _dataset(statistics, coordinates)
    return joint


def _pointwise(groups: Sequence[GroupResult]) -> list[Pointwise]:
    return [group.trace.pointwise for group in groups if group.trace and group.trace.pointwise]


def _stride(groups: Sequence[GroupResult]) -> int | None:
    """How far apart the draws of the log-likelihood lie, or None if there can be none."""
    parts = _pointwise(groups)
    if len(parts) < len(groups):
        return None
    trials = sum(len(part.cell_of_trial) for part in parts)
    stride = stride_within(MOST_EXPORTED, trials, *min(map(_shape, groups)))
    return stride and max(stride, *(part.stride for part in parts))


def _trials(groups: Sequence[GroupResult], orders: Sequence[np.ndarray], stride: int) -> dict[str, Any]:
    """The nodes that run over the trials, in the order in which they were read."""
    parts = _pointwise(groups)
    frames = [part.cells.iloc[part.cell_of_trial] for part in parts]
    if groups[0].group:
        frames = [frame.assign(group=_name(group.label)) for frame, group in zip(frames, groups, strict=True)]
    observed = pd.concat(frames, join="inner", ignore_index=True)
    rows = [
        np.zeros(len(own.cell_of_trial)) if own.row_of_trial is None else own.row_of_trial for own in parts
    ]
    as_read = np.argsort(np.concatenate(rows), kind="stable")
    observed = observed.iloc[as_read]
    coordinates = {
        "chain": np.arange(_shape(groups[0])[0]),
        "draw": np.arange(0, len(orders[0]), stride),
        "trial": np.arange(len(observed)),
    }
    log_likelihood = np.empty([len(labels) for labels in coordinates.values()], np.float32)
    shares = np.split(log_likelihood, np.cumsum([len(frame) for frame in frames])[:-1], axis=-1)
    for part, order, share in zip(parts, orders, shares, strict=True):
        for by_cell, out in zip(part.evaluate(stride // part.stride), share, strict=True):
            out[:] = _never_constant(by_cell[order[::stride] // stride])[:, part.cell_of_trial]
    for chain in log_likelihood if len(parts) > 1 else ():
        chain[:] = chain[:, as_read]
    response, *others = observed
    columns = {name: ("trial", np.asarray(values)) for name, values in observed.items()}
    by_trial = {"trial": coordinates["trial"]}
    # Like trials repeat a value within each draw, so whole draws compress well.
    encoding = {"zlib": True, "complevel": 1, "shuffle": False, "chunksizes": (1, 1, len(observed))}
    return {
        "log_likelihood": _dataset(
            {response: (list(coordinates), log_likelihood, {}, encoding)}, coordinates
        ),
        "observed_data": _dataset({response: columns[response]}, by_trial),
        "constant_data": _dataset({name: columns[name] for name in others}, by_trial),
    }


def _never_constant(by_cell: np.ndarray) -> np.ndarray:
    """ArviZ's LOO stops at a trial that no free parameter moves, so it gets a slight ramp about its value."""
    ramp = np.linspace(-_LEAST_RANGE, _LEAST_RANGE, len(by_cell), dtype=np.float32)
    by_cell[:, np.ptp(by_cell, axis=0) < _LEAST_RANGE] += ramp[:, None]
    return by_cell
