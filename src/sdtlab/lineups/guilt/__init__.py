"""The probability of guilt after an identification, at a stated base rate."""
