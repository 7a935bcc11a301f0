"""Answers in the model's own names: its equations, its tables, and the steps from L0 up."""
