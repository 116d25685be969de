"""The Bayesian estimator, whose prior is learned from experiments."""
