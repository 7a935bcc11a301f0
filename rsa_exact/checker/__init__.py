"""The checker of certificates: the trusted part. It imports nothing from the search, and never uses Arb."""
