"""A result written up in APA style."""

from sdtlab.writing.manuscript import apa

__all__ = ["apa"]
