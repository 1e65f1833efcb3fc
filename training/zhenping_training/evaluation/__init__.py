"""Verdicts measured against labels."""
