"""Where the library plugs in. `intrinsics`, `resources` and `entry` each export `NAMES`, a table of these."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence

from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error

from . import types as h
from .context import Context
from .markings import Markings
from .values import Value

# Each a type, or a constant integer.
TemplateArguments = tuple[h.Type | int, ...]


@slotted
class Call:
    """A call of an intrinsic or of an object's method. Its arguments have been evaluated, in order."""

    name: str
    args: list[Value]
    span: Span
    template_arguments: TemplateArguments = ()
    wanted: bool = True  # something uses the result

    def mismatch(self) -> CompileError:
        shown = ", ".join([arg.type.name for arg in self.args])
        return error(self.span, f"there is no {self.name}({shown})", "no-matching-function")


@slotted
class Intrinsic:
    """A function that HLSL provides. `check` picks its overload, and converts the arguments."""

    check: Callable[[Context, Call], Value]
    places: Container[int] = ()  # the positions of the arguments that it may write to


@slotted
class TypeTemplate:
    """Such as `Texture2D`. Written without brackets, it is given no arguments.

    `make` must give the same object for the same arguments. `interned` helps with that.
    """

    make: Callable[[Context, TemplateArguments, Span], h.Type]
    takes_order: bool = False  # after `<row_major T>` it is also given 1, and after `<column_major T>` 0


class ObjectType(h.Type):
    """A type that HLSL provides, which has methods or a subscript.

    A *resource*, such as a texture or a buffer, is never copied. A value of one is a path to a global
    variable, through any indices, and that variable's type need not be `ir`. Any other object, such as a ray
    query, is held in an IR variable of the type `ir`.
    """

    def __init__(self, name: str, ir: t.Type, is_resource: bool) -> None:
        super().__init__(name, ir)
        self.is_resource = is_resource
        self.has_data &= not is_resource
        self.slots = int(is_resource)
        # Whether a function can take the resource as an IR parameter of the type `ir`. If not, or where
        # the path has another type or a run-time index, the function is instantiated for the global.
        self.passes_as_parameter = False

    def call(self, cx: Context, this: Value, call: Call) -> Value:
        raise self.no_method(call)

    def no_method(self, call: Call) -> CompileError:
        return error(call.span, f"{self} has no method '{call.name}'", "unknown-member")

    def places(self, method: str, count: int) -> Container[int]:
        """Which of its `count` arguments a method may write to."""
        return ()

    def subscript(self, cx: Context, this: Value, index: Value, span: Span) -> Value:
        raise error(span, f"{self} cannot be indexed", "type-mismatch")

    def member(self, cx: Context, this: Value, name: str, span: Span) -> Value:
        raise error(span, f"{self} has no member '{name}'", "unknown-member")

    def stands_for(self) -> h.Type | None:
        """The type whose members and methods it has, as `ConstantBuffer<T>` has those of `T`."""
        return None

    def converts_to(self, target: h.Type) -> bool:
        return target is self.stands_for()

    def convert(self, cx: Context, this: Value, target: h.Type) -> Value:
        """For a target that `converts_to` allows."""
        raise NotImplementedError

    def made_from(self, cx: Context, value: Value) -> Value | None:
        """What a cast or a constructor makes of a value of another type, if it can."""
        return None


class Accessor(Value):
    """A place that the IR cannot assign to, such as a texel or a bit field. Its `ir` reads it.

    `parts` say which place it is: first a place or a handle, then any values. The checker may save them in
    temporaries, so `read` and `write` must use those that they are given. A subclass sets its own attributes
    before it calls this constructor, which calls `read`.
    """

    __slots__ = ("by_reference", "parts")

    def __init__(self, type_: h.Type, parts: list[n.Expr], span: Span, readonly: str = "") -> None:
        super().__init__(type_, self.read(parts, span), readonly)
        self.parts = parts
        self.by_reference = False  # as an argument, it is itself what the parameter's name stands for

    def read(self, parts: list[n.Expr], span: Span) -> n.Expr:
        raise NotImplementedError

    def write(self, cx: Context, value: n.Expr, span: Span) -> None:
        """Stores a value of `type.ir` at `self.parts`."""
        raise NotImplementedError

    def as_stored(self, value: n.Expr) -> n.Expr:
        """What an assignment of this value gives."""
        return value

    def rebuilt(self, parts: list[n.Expr]) -> Accessor:
        """The same kind of place, with other parts."""
        raise NotImplementedError

    def member(self, cx: Context, field: h.Field, span: Span) -> Value | None:
        """None: a store to the field reads the whole, changes it and writes it back."""
        return None

    def element(self, cx: Context, index: n.Expr, span: Span) -> Value | None:
        """The same, for a subscript."""
        return None

    def lanes(self, result: h.Type, chosen: Sequence[int], span: Span) -> Value | None:
        """The same, for a swizzle."""
        return None

    def operands(self) -> list[n.Expr]:
        return self.parts

    def with_operands(self, operands: list[n.Expr]) -> Value:
        return self if operands == self.parts else self.rebuilt(operands)


@slotted
class Declared:
    """A global that the engine supplies, a `cbuffer`, or a member of one, as `resources` is given it."""

    name: str
    type: h.Type
    span: Span
    markings: Markings
    has_initializer: bool = False


def interned(template: object, arguments: TemplateArguments, make: Callable[[], h.Type]) -> h.Type:
    """The one instance of a library's template. It is kept on its first type, and goes with that."""
    types = [argument for argument in arguments if isinstance(argument, h.Type)]
    table, key = (types[0] if types else h.VOID).interned, (template, arguments)
    if key not in table:
        made = table[key] = make()
        made.template, made.arguments = template, arguments
    found: h.Type = table[key]
    return found
