"""Labelled reviews, and the examples that are made from them."""
