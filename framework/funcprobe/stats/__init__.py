"""Probability bounds, each written once."""
