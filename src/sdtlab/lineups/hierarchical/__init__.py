"""Hierarchical Bayesian lineup fits, and the likelihood that pooled base rates share with them."""
