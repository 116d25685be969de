"""How fair a lineup is to people who have only a description."""
