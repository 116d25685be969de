"""The estimators, tested on resampled lineups whose guilt is known."""
