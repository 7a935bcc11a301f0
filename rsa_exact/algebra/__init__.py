"""Exact numbers: a graph of shared subterms, its arithmetic, and the evaluators that read it."""
