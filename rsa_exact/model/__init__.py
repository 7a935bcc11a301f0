"""RSA models: their parts, the recursion over them, and its worked derivation."""
