"""The work of derive, plot, prove, check and explore, from a MODEL to a result that can show itself."""
