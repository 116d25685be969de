"""Learning the prior from experiments, and scoring it on papers left out."""
