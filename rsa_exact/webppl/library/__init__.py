"""Every name that a program can use without declaring it."""

from collections.abc import Container

from rsa_exact.webppl.library import files, javascript, lists, lodash, probability, showing
from rsa_exact.webppl.library.natives import Namespace, refused
from rsa_exact.webppl.machine import Value

NAMES: dict[str, Value] = {
    **files.NAMES,
    **javascript.NAMES,
    **lists.NAMES,
    **probability.NAMES,
    **showing.NAMES,
    "_": Namespace("_", lodash.FUNCTIONS),
}

# For the compiler's analysis. A function that can return a Choice must be in one of the first two.
DRAWING = probability.DRAWING
CALLING = lists.CALLING | probability.CALLING  # draws only if its argument at this place does
MUTATING = {"push", "pop", "shift", "unshift", "splice", "reverse", "sort", "fill"} | lodash.MUTATING
WRITING = files.WRITING
SHOWING = {"display", "print", "viz", "console"}

# What each of these calls by name in WebPPL, where a program's first vars share a scope with them.
_HELPERS = {
    **{name: ["sample", name[0].upper() + name[1:]] for name in probability.FAMILY_DRAWS},
    **{name: ["reduce"] for name in ("sum", "product", "all", "any")},
    **{name: ["map", "zip"] for name in ("minWith", "maxWith")},
    "flip": ["sample", "Bernoulli"],
    "uniformDraw": ["sample", "RandomInteger"],
    "condition": ["factor"],
    "marginalize": ["sample", "Infer"],
    "expectation": ["reduce", "idF"],
    "listMean": ["sum"],
    "listVar": ["listMean"],
    "listStdev": ["listVar"],
    "normalize": ["sum", "map"],
    "mapObject": ["map"],
    "zip": ["map2"],
    "remove": ["filter"],
    "span": ["snoc"],
    "groupBy": ["span", "cons"],
    "sort": ["everyOther", "lt", "idF"],
    "sortOn": ["everyOther", "lt"],
    "mem": ["apply"],
}


def lookup(name: str, replaced: Container[str]) -> Value:
    """The library's value of this name, unless it rests on a function that the program has replaced."""
    helpers = list(_HELPERS.get(name, ()))
    for helper in helpers:
        if helper in replaced:
            cause = f"in WebPPL, {name} would use the program's var {helper} in place of the library's"
            return refused(cause, f"give that var another name than {helper}")
        helpers += _HELPERS.get(helper, ())
    return NAMES.get(name)
