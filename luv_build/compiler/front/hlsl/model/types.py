"""HLSL's types. Each exists once, so compare them with `is`.

Each has `ir`, the IR's type for its data:

    half, min16float, 1.0    the 32-bit scalar, unless the options ask for 16-bit types
    float1, float1x1         the scalar
    float1xN, floatNx1       a vector of N
    floatRxC                 a matrix of R columns with C lanes each. So the IR's columns are HLSL's rows,
                             `m[i]` means the same in both, and `mul(a, b)` is the IR's `b * a`
    intRxC, boolRxC          an array of R vectors
    an enum                  its underlying scalar
    a struct                 a struct of the fields that hold data. A base comes first, as one field, and
                             bit fields share words. With no such field it is `void`
    an object                see `seams.ObjectType`

A resource is no data. Each one within a type takes a *slot*, which exists only at compile time.
"""

from __future__ import annotations

from functools import cache
from typing import Any, Final, Literal

from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span

from .markings import Markings
from .scopes import Scope

Form = Literal["scalar", "vector", "matrix"]


class Type:
    def __init__(self, name: str, ir: t.Type) -> None:
        self.name = name
        self.ir = ir
        self.has_data = ir is not t.VOID  # and it is no resource
        self.slots = 0  # how many resources it holds. An array of resources counts as one
        self.is_resource = False  # a resource, or an array of them
        self.relaxed = False  # of minimum precision, or an array of such
        self.depth = 0  # of the structs and arrays within one another that it is
        # Where it is an instance of a template: which, and with what types and numbers.
        self.template: object = None
        self.arguments: tuple[Type | int, ...] = ()
        self.interned: dict[Any, Any] = {}

    def __repr__(self) -> str:
        return self.name


class Numeric(Type):
    """A scalar, vector or matrix, of bools too. A vector has one row."""

    scalar: Scalar

    def __init__(self, name: str, ir: t.Type, form: Form, rows: int, columns: int) -> None:
        super().__init__(name, ir)
        self.form: Form = form
        self.rows = rows
        self.columns = columns
        self.size = rows * columns
        self.is_grid = rows > 1 and columns > 1  # otherwise the IR holds it as a scalar or a vector

    def of(self, scalar: Scalar) -> Numeric:
        """The same shape, of other components."""
        return self if scalar is self.scalar else shaped(scalar, self.form, self.rows, self.columns)


class Scalar(Numeric):
    def __init__(self, name: str, ir: t.Scalar, bits: int) -> None:
        super().__init__(name, ir, "scalar", 1, 1)
        self.scalar = self
        self.kind = ir.kind
        self.bits = bits  # that HLSL promises, by which it ranks types: 0 for a bool or a literal
        self.is_integer = ir.is_integer
        # A literal takes the type of what it meets. Its `Constant` has all 64 bits in `unrounded`.
        self.is_literal = name.startswith("literal")
        self.relaxed = name.startswith("min")


class Enum(Type):
    def __init__(self, name: str, underlying: Scalar, scoped: bool, scope: Scope) -> None:
        super().__init__(name, underlying.ir)
        self.underlying = underlying
        self.scoped = scoped  # `enum class`, which converts only by a cast
        self.scope = scope


class Array(Type):
    """An array of resources is one resource, unless it is a local that is `gathered` from several."""

    def __init__(self, element: Type, length: int | None, gathered: bool = False) -> None:
        base, bracket, inner = element.name.partition("[")
        ir = t.VOID if element.ir is t.VOID or gathered else t.array(element.ir, length)
        super().__init__(f"{base}[{length or ''}]{bracket}{inner}", ir)
        self.element = element
        self.length = length  # None: its initializer will tell, or it is an unbounded array of resources
        self.is_resource = element.is_resource and not gathered
        self.has_data &= not self.is_resource
        self.slots = 1 if self.is_resource else element.slots * (length or 0)
        self.relaxed = element.relaxed
        self.depth = element.depth + 1


@slotted
class Field:
    name: str
    type: Type
    span: Span
    markings: Markings
    owner: Struct
    is_base: bool = False  # it stands for a struct that the owner inherits from
    index: int = -1  # among the fields of the owner's `ir`, if it has data
    first_slot: int = 0
    bits: tuple[int, int] | None = None  # a bit field's offset and width, within the word at `index`


class Struct(Type):
    """`declarations.structs` fills it in. Its scope has its fields, methods, constants and types."""

    def __init__(self, name: str, span: Span, outer: Scope) -> None:
        super().__init__(name, t.VOID)
        self.span = span
        self.scope = Scope(f"{name}::", outer, {})
        self.scope.owner = self
        self.fields: list[Field] = []  # its base first
        self.complete = False

    def hold(self, data: t.Struct) -> None:
        """Gives it the IR's type for those of its fields that hold data."""
        self.ir, self.has_data = data, True

    def way_to(self, base: Type) -> list[Field] | None:
        """The fields that lead from this struct to itself or to one that it inherits from."""
        if base is self:
            return []
        parent = self.fields[0].type if self.fields and self.fields[0].is_base else None
        rest = parent.way_to(base) if isinstance(parent, Struct) else None
        return None if rest is None else [self.fields[0], *rest]


VOID: Final = Type("void", t.VOID)
STRING: Final = Type("string", t.VOID)

BOOL: Final = Scalar("bool", t.BOOL, 0)
LITERAL_INT: Final = Scalar("literal int", t.INT, 0)
LITERAL_FLOAT: Final = Scalar("literal float", t.FLOAT, 0)
INT: Final = Scalar("int", t.INT, 32)
UINT: Final = Scalar("uint", t.UINT, 32)
FLOAT: Final = Scalar("float", t.FLOAT, 32)
INT64: Final = Scalar("int64_t", t.INT64, 64)
UINT64: Final = Scalar("uint64_t", t.UINT64, 64)
DOUBLE: Final = Scalar("double", t.DOUBLE, 64)
# With 16-bit types.
INT16: Final = Scalar("int16_t", t.INT16, 16)
UINT16: Final = Scalar("uint16_t", t.UINT16, 16)
FLOAT16: Final = Scalar("half", t.HALF, 16)
# Without them.
HALF: Final = Scalar("half", t.FLOAT, 32)
MIN16FLOAT: Final = Scalar("min16float", t.FLOAT, 16)
MIN16INT: Final = Scalar("min16int", t.INT, 16)
MIN16UINT: Final = Scalar("min16uint", t.UINT, 16)

_OF_IR: Final[dict[t.Type, Scalar]] = {
    scalar.ir: scalar for scalar in (BOOL, INT, UINT, FLOAT, INT64, UINT64, DOUBLE, INT16, UINT16, FLOAT16)
}


@cache
def shaped(scalar: Scalar, form: Form, rows: int, columns: int, /) -> Numeric:
    if form == "scalar":
        return scalar
    lane = scalar.ir.scalar
    ir: t.Type
    if 1 in (rows, columns):
        ir = t.vector(lane, rows * columns)
    elif scalar.kind == "float":
        ir = t.matrix(lane, rows, columns)
    else:
        ir = t.array(t.vector(lane, columns), rows)
    is_vector = form == "vector"
    suffix = f"{columns}" if is_vector else f"{rows}x{columns}"
    made = Numeric(scalar.name + suffix, ir, form, rows, columns)
    made.scalar, made.relaxed = scalar, scalar.relaxed
    made.template, made.arguments = form, (scalar, columns) if is_vector else (scalar, rows, columns)
    return made


def vector(scalar: Scalar, lanes: int) -> Numeric:
    """One lane gives a type such as `float1`."""
    return shaped(scalar, "vector", 1, lanes)


def scalar_or_vector(scalar: Scalar, lanes: int) -> Numeric:
    return scalar if lanes == 1 else shaped(scalar, "vector", 1, lanes)


def matrix(scalar: Scalar, rows: int, columns: int) -> Numeric:
    return shaped(scalar, "matrix", rows, columns)


def array(element: Type, length: int | None) -> Array:
    if length not in element.interned:
        element.interned[length] = Array(element, length)
    found: Array = element.interned[length]
    return found


def innermost(type_: Type) -> Type:
    while isinstance(type_, Array):
        type_ = type_.element
    return type_


def of_ir(type_: t.Type) -> Numeric:
    """The plainest type that has this scalar, vector or matrix for its `ir`."""
    scalar = _OF_IR[type_.scalar]
    if isinstance(type_, t.Matrix):
        return matrix(scalar, type_.columns, type_.rows)
    return scalar_or_vector(scalar, type_.width)
