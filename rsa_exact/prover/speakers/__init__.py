"""Proofs that keep each speaker term whole, and so can be redone by hand in the words of the model."""
