"""`prove` and `check`: the search, then the checker, then the explanation."""
