"""What a body needs in order to be checked again with more of it constant.

DXC inlines every call and unrolls loops before it asks whether a texel offset is constant, or which resource
a variable holds. So shaders pass such things through arguments, locals and counters. We do neither as a rule,
since the output would be unreadable. But where a body is refused for want of a constant, it is checked again:

- each local that starts as a constant and is never assigned is *folded* into its uses;
- each `[unroll]` loop that held such a refusal is unrolled (`unrolling`);
- and if that is not enough, each caller gets an instance for its constant arguments (`functions.calls`).
"""

from dataclasses import field
from typing import Final

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span

from ..syntax.tree import LoopStatement
from . import types as h
from .values import Value

# The reasons of the refusals that a constant might lift.
WANTS_CONSTANT: Final = frozenset({"not-constant", "unresolved-resource"})
FOLDED: Final = "$folded "  # starts the `readonly` of a folded local


class Reassigned(Exception):
    """A folded local turns out to be assigned, so the body starts again. Its argument is the `readonly`."""


@slotted
class Folding:
    """It lasts over all the attempts at one body."""

    active: bool = False  # it is not in the first
    assigned: set[str] = field(default_factory=set)  # by `label`
    unrolled: set[LoopStatement] = field(default_factory=set)

    def folds(self, declared: Span | LoopStatement, value: Value) -> bool:
        return self.active and can_fold(value) and label(declared) not in self.assigned


def label(declared: Span | LoopStatement) -> str:
    """Of a local, or of the counter of an unrolled loop, whose own step is no assignment."""
    return f"{FOLDED}{id(declared)}"


def can_fold(value: Value) -> bool:
    """A struct is left alone, since a method may change it without an assignment that we see."""
    return isinstance(value.ir, n.Constant) and isinstance(h.innermost(value.type), h.Numeric | h.Enum)
