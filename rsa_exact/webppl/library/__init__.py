"""Every name that a program can use without declaring it."""

from rsa_exact.webppl.library import javascript, lists, lodash, probability, showing
from rsa_exact.webppl.machine import Value

NAMES: dict[str, Value] = {
    **javascript.NAMES,
    **lists.NAMES,
    **probability.NAMES,
    **showing.NAMES,
    "_": lodash.LODASH,
}

# For the compiler's analysis. A function that can return a Choice must be in one of the first two.
DRAWING = probability.DRAWING
CALLING = lists.CALLING | probability.CALLING  # draws only if its argument at this place does
MUTATING = {"push", "pop", "shift", "unshift", "splice", "reverse", "sort", "fill"} | lodash.MUTATING
