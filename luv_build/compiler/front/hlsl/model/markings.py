"""The modifiers, attributes and annotations of a declaration."""

from collections.abc import Mapping
from typing import Final

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error

from ..syntax.tree import BY_PRAGMA, PackOffset, Register, Semantic


@slotted
class Attribute:
    """With its arguments checked. `lookup.attributes` lists those that exist."""

    name: str  # in lower case, as in "vk::binding"
    args: tuple[n.Expr | str, ...]
    span: Span

    def integer(self, position: int) -> int:
        """An argument that must be a constant, and not negative."""
        arg = self.args[position]
        if not (isinstance(arg, n.Constant) and arg.type.width == 1 and arg.type.scalar.is_integer):
            raise error(self.span, f"'{self.name}' needs a constant integer", "not-constant")
        if not 0 <= arg.value < 1 << 32:
            raise error(arg.span, f"'{self.name}' cannot take {arg.value}", "invalid-attribute")
        return int(arg.value)

    def text(self, position: int) -> str:
        arg = self.args[position]
        if not isinstance(arg, str):
            raise error(arg.span, f"'{self.name}' needs a string", "invalid-attribute")
        return arg


@slotted
class Markings:
    modifiers: Mapping[str, Span]  # such as `static`, `nointerpolation` and `globallycoherent`
    attributes: Mapping[str, Attribute]
    semantic: Semantic | None = None
    registers: tuple[Register, ...] = ()
    packoffset: PackOffset | None = None
    # In HLSL's sense, from a modifier, a typedef, the pragma or the option. The IR's sense is the opposite.
    row_major: bool = False


UNMARKED: Final = Markings({}, {})


def stated_order(modifiers: Mapping[str, Span]) -> str:
    """`row_major` or `column_major`, by a word or by the pragma; or nothing."""
    order = ""
    for word in modifiers:
        if word.endswith("_major"):
            order = word.removeprefix(BY_PRAGMA)
    return order


def without_pragma(modifiers: Mapping[str, Span]) -> Mapping[str, Span]:
    return {word: span for word, span in modifiers.items() if not word.startswith(BY_PRAGMA)}
