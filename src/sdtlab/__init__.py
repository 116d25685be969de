"""Signal detection analysis of eyewitness lineups and confidence ratings."""

from typing import TYPE_CHECKING

from sdtlab import lineups, ratings
from sdtlab.errors import (
    AnalysisWarning,
    ConvergenceWarning,
    FitError,
    InputError,
    MissingExtraError,
    ReadingWarning,
    SdtlabError,
    SdtlabWarning,
)
from sdtlab.lazy import exports
from sdtlab.version import __version__

_HOMES = {
    "Result": "results",
    "load": "loading",
    "Fit": "inference.fit.result",
    "apa": "writing",
    "plot": "plots",
    "report": "reports",
}
__all__ = [
    "AnalysisWarning",
    "ConvergenceWarning",
    "Fit",
    "FitError",
    "InputError",
    "MissingExtraError",
    "ReadingWarning",
    "Result",
    "SdtlabError",
    "SdtlabWarning",
    "__version__",
    "apa",
    "lineups",
    "load",
    "plot",
    "ratings",
    "report",
]

if TYPE_CHECKING:
    from sdtlab.inference.fit.result import Fit
    from sdtlab.loading import load
    from sdtlab.plots import plot
    from sdtlab.reports import report
    from sdtlab.results import Result
    from sdtlab.writing import apa
else:
    __getattr__, __dir__ = exports(__name__, _HOMES)
