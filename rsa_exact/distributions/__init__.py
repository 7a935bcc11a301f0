"""Exact numbers with their labels and assumptions: `Table` and `Distribution`."""
