"""Derivations, proofs and pages for people."""
