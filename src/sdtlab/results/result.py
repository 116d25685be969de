"""The one result type: plain data, with the ways to print, save and export it."""

from typing import Any

from sdtlab.files import PathLike
from sdtlab.results import display, exporting, netcdf, saving
from sdtlab.results.records import ResultData


class Result(ResultData):
    """The outcome of one analysis, with all that is needed to show and to repeat it.

    Two results are equal when they hold the same findings from the same data and settings. Timings,
    the number of cores and where the inputs lay do not count.
    """

    def to_dict(self, *, draws: bool = True) -> dict[str, Any]:
        """The result as plain JSON values, which is what ``save`` writes."""
        return saving.encode(self, draws=draws)

    def save(self, path: PathLike) -> None:
        """Write the result as JSON, for ``sdtlab.load``."""
        saving.save(self, path)

    def export(self, path: PathLike, table: str | None = None) -> None:
        """Write a table as .csv, .xlsx, .docx, .md or .tex; by default the estimates.

        With no table named, a workbook gets every table, and a Word document those that are printed.
        A name that ends in .nc gets the posterior draws instead, as netCDF for ``arviz.from_netcdf``.
        """
        exporting.export(self, path, table)

    def to_arviz(self) -> Any:
        """The draws, the sampler's statistics, the data and their log-likelihood (extra: netcdf).

        ArviZ 1 takes this ``xarray.DataTree`` as it is, and earlier versions through ``from_datatree``.

        Examples
        --------
        >>> import numpy as np
        >>> from sdtlab.results import GroupResult
        >>> draws = {"participant_mu": np.zeros((4, 100, 2))}
        >>> group = GroupResult(participants={"Ann": {}, "Bo": {}}, draws=draws)
        >>> Result("ratings fit", "A fit", [group]).to_arviz().posterior["participant_mu"].dims
        ('chain', 'draw', 'participant')
        """
        return netcdf.to_arviz(self)

    def details(self) -> str:
        """Every sentence, table and check as text, where printing the result gives only its first screen."""
        return display.as_text(self, details=True)

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)
