"""Picks the reviews most worth labelling, and gets them labelled."""
