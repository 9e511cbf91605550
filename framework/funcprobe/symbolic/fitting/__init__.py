"""Fitting the class of a formula, with certificates where its structure allows them."""
