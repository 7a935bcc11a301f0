"""Verdicts and their reasons, put into words. The prover gives them as data."""
