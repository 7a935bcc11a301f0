"""The stated limits. docs/limits.md explains each."""

from rsa_exact.support.errors import LimitError

CELLS = 10_000_000  # worlds x latent values x utterances
DEPTH = 1_000
DIGITS = 10_000  # of a decimal
NUMBER_DIGITS = 2_000_000  # of a fraction that is taken out in Python
PRINTED_DIGITS = 10_000  # of a fraction that is printed, unless --max-digits raises it
COMPARED_PLACES = 3_000  # to which two unequal labels, keywords or floats may agree in a model's function
TYPED_DIGITS = 4_000  # of a number that is read, or of an exponent
FORMULA_TERMS = 300_000  # of the closed forms that are printed together
SYMPY_TERMS = 1_000_000  # of one sympy expression, written out without shared terms
SHOWN_TERMS = 500  # of one that str() writes out
SWEEP_POINTS = 1_000_000
SHOWN_CELLS = 1_000_000  # points x rows of a sweep in text, Markdown or LaTeX
SWEEP_CELLS = 50_000_000  # points x rows
EXPORTED_CELLS = 2_000_000  # of one table in exported code, or its rows
PAGE_CELLS = 250_000  # of one table that a page computes
PAGE_FORMULA = 200_000  # characters of MathML, past which a page leaves a formula out
FITTED_PARAMETERS = 100
FITTED_ITEMS = 2_000  # settings of the keywords in one table of data
QUERY_CHARACTERS = 100_000
QUERY_NESTING = 50
CLAIM_COMPARISONS = 20_000
CLAIM_CASES = 10_000  # combinations of the ends that belong to the ranges
FILE_BYTES = 100_000_000


def require(size: int, limit: int, what: str, hint: str) -> None:
    if size > limit:
        shown = f"{size:,}" if size < 10**18 else "over 10^18"
        raise LimitError(f"{what}: {shown} is past the limit of {limit:,}", hint)
