"""Showing numbers to people: formulas, documents in several formats, and figures."""
