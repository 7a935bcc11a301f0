"""The search for proofs and counterexamples. It proposes lemmas; only the checker can accept one."""
