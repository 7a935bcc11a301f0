"""The RSA recursion as indexed equations, in the model's own names, and their interpreters."""
