"""What every analysis returns."""

from sdtlab.results.loading import load
from sdtlab.results.records import DEFAULT_SEED, Estimate, GroupResult, Source, Table
from sdtlab.results.result import Result

__all__ = ["DEFAULT_SEED", "Estimate", "GroupResult", "Result", "Source", "Table", "load"]
