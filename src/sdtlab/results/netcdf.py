"""Posterior draws as ArviZ reads them."""

import io
from pathlib import Path
from typing import Any

import numpy as np

from sdtlab.errors import InputError, import_extra
from sdtlab.files import PathLike, write_bytes
from sdtlab.results.inputs import protected
from sdtlab.results.records import GroupResult, ResultData
from sdtlab.results.wording import one_line

SUFFIX = ".nc"


def is_netcdf(path: PathLike) -> bool:
    """Whether a file name asks for the draws."""
    return Path(path).suffix.lower() == SUFFIX


def check_installed() -> None:
    """Name the extra that writing needs, if it is missing."""
    for module in ("xarray", "h5netcdf", "h5py"):
        import_extra(module, "netcdf")


def to_arviz(result: ResultData) -> Any:
    """A DataTree with the node ``posterior``; or, for several groups, a node for each that holds one."""
    groups = [group for group in result.results if group.draws]
    if not groups:
        raise InputError(
            "This result has no posterior draws. Only a sampled fit has them, and --json leaves them out "
            "where --save keeps them. Export a table as .csv instead.",
            "export",
        )
    nodes = {
        f"{_name(group.label) if len(result.results) > 1 else ''}/posterior": _posterior(result, group)
        for group in groups
    }
    return import_extra("xarray", "netcdf").DataTree.from_dict(nodes)


def write(result: ResultData, path: PathLike) -> None:
    """Write the draws as a netCDF file."""
    check_installed()
    tree = to_arviz(result)
    contents = io.BytesIO()  # HDF5 crashes the process if a write to the disk fails
    tree.to_netcdf(contents, engine="h5netcdf")
    write_bytes(path, contents.getbuffer(), protected(result))


def _name(text: str) -> str:
    """In netCDF a slash would open a subgroup, so a division slash stands in."""
    return one_line(text).replace("/", "\u2215")


def _posterior(result: ResultData, group: GroupResult) -> Any:
    chains, length = next(iter(group.draws.values())).shape[:2]
    variables, coordinates = {}, {"chain": np.arange(chains), "draw": np.arange(length)}
    for name, draws in group.draws.items():
        further = [f"{_name(name)}_dim_{axis}" for axis in range(draws.ndim - 2)]
        prefix = name.partition("_")[0]
        if len(further) == 1 and len(labels := _labels(group, prefix)) == draws.shape[2]:
            further, coordinates[prefix] = [prefix], np.array(labels, dtype=object)
        meaning = {"long_name": result.meanings[name]} if name in result.meanings else {}
        variables[_name(name)] = (["chain", "draw", *further], draws, meaning)
    numbers = {name: value for name, value in group.diagnostics.items() if type(value) in (int, float)}
    attributes = {"inference_library": "sdtlab", "inference_library_version": result.version, **numbers}
    return import_extra("xarray", "netcdf").Dataset(variables, coordinates, attributes)


def _labels(group: GroupResult, dimension: str) -> list[str]:
    """Draws named ``condition_x`` run over the conditions, and others with a third axis over the members."""
    if dimension != "condition":
        return list(group.participants)
    return (
        group.tables["conditions"].frame["condition"].unique().tolist()
        if "conditions" in group.tables
        else []
    )
