from benchmarks.suite import scope_variant

model = scope_variant(extra=["none"])
