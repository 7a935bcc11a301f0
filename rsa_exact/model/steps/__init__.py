"""The worked derivation of a query: each level's equation, table and normaliser."""
