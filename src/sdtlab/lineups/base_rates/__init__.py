"""The base rate of guilty suspects: its estimators, their prior, and the studies that test them."""
