"""What a claim says about a model. The prover and the checker both start from here."""
