"""Claims in several parameters, under hypotheses, or with connectives."""
