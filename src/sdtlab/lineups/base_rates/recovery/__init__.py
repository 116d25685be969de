"""The estimators, tested on lineups simulated from known parameters."""
