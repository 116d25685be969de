"""Formulas, and the design matrices that they make of a table."""
