"""Floats as decimal text, and values that need none."""

import math
import struct
from functools import lru_cache

from luv_build.compiler.ir.nodes import Value
from luv_build.compiler.ir.values import flatten

# By width in bits. The first format suits every number that fewer digits do, and the last suits all.
_STYLES = {
    16: (struct.Struct("<e").pack, ("%.3g", "%.4g"), "%.5g"),
    32: (struct.Struct("<f").pack, ("%.6g", "%.7g", "%.8g"), "%.9g"),
    64: (struct.Struct("<d").pack, ("%.15g", "%.16g"), "%.17g"),
}


@lru_cache(maxsize=4096)
def shortest(number: float, bits: int, suffix: str = "") -> str:
    """The shortest literal that reads back as the same number, which is finite and not zero."""
    pack, formats, longest = _STYLES[bits]
    packed = pack(number)
    for spec in formats:
        text = spec % number
        if pack(float(text)) == packed:
            break
    else:
        text = longest % number
    return (text if "." in text and "e" not in text else repr(float(text))) + suffix


def is_cleared(value: Value) -> bool:
    """Whether every bit of it is zero, which rules out -0.0."""
    return all(not number and math.copysign(1, number) > 0 for number in flatten(value))
