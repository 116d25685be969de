"""Conditions compared with each other or with chance."""
