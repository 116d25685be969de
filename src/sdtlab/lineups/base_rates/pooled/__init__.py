"""Base rates of several departments, partly pooled."""
