"""The interpreter's stated limits. docs/limits.md explains each."""

PROGRAM_BYTES = 5_000_000
NESTING = 1_000  # of expressions and statements; each link of an else-if chain counts
FRAMES = 100_000  # of Python, of which a call in the program takes one or a few
CHOICES = 5_000  # on one path
PATHS = 10_000_000  # of one Infer
ALL_PATHS = 50_000_000
STEPS = 10_000_000  # between one path and the next; a step is a call, or a few elements of a new array
ALL_STEPS = 500_000_000
LENGTH = 5_000_000  # of an array or a string
KEPT = 50_000_000  # parts of the distinct arrays and objects that are outcomes or cached arguments
ROWS = 1_000_000  # of a distribution that is shown
OUTPUTS = 100_000
TERMS = 50_000  # of all the formulas of a run, past which `run` gives only decimals
