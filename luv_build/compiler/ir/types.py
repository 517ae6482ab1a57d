"""Types. Each exists once, so compare them with `is`. A struct is its declaration."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from ..reflection.facts import QuantityFacts
from ..slotted import slotted
from ..source import NOWHERE, Span
from .vocabulary import Access, Dimension, ImageRole, Interpolation, Packing, Sampling, ScalarKind

if TYPE_CHECKING:
    from .module import Variable
    from .spirv_level import Annotation


class Type:
    __slots__ = ("depth", "interned", "memo", "name", "opaque", "scalar", "width")

    scalar: Scalar  # of a scalar, vector or matrix; NO_SCALAR for the rest

    def __init__(self, name: str, scalar: Scalar | None = None, width: int = 0, opaque: bool = False) -> None:
        self.name = name  # as GLSL spells it
        self.scalar = scalar or NO_SCALAR
        self.width: int = width  # 1 for a scalar, the lanes of a vector, 0 for the rest
        self.opaque = opaque  # is or holds a texture, sampler or other handle
        self.depth = 0  # of the structs and arrays within one another that it is
        self.memo: dict[Any, Any] = {}
        self.interned: dict[Any, Any] = {}

    def __repr__(self) -> str:
        return self.name


class Scalar(Type):
    __slots__ = ("bits", "is_integer", "kind")

    def __init__(self, name: str, kind: ScalarKind, bits: int) -> None:
        super().__init__(name, self, 1)
        self.kind: ScalarKind = kind
        self.bits: int = bits  # a bool takes 32 in a buffer
        self.is_integer = kind in ("int", "uint")

    @property
    def limits(self) -> tuple[int, int]:
        """The least and the greatest value of an integer type."""
        least = -(1 << self.bits - 1) if self.kind == "int" else 0
        return least, least + (1 << self.bits) - 1


class Vector(Type):
    __slots__ = ()


class Matrix(Type):
    __slots__ = ("column", "columns", "rows")

    def __init__(self, name: str, column: Type, columns: int) -> None:
        super().__init__(name, column.scalar)
        self.column = column
        self.columns = columns
        self.rows: int = column.width


class Array(Type):
    __slots__ = ("element", "length", "sized_by")

    def __init__(self, element: Type, length: int | None, sized_by: Variable | None) -> None:
        base, bracket, inner = element.name.partition("[")
        super().__init__(f"{base}[{length or ''}]{bracket}{inner}", opaque=element.opaque)
        self.depth = element.depth + 1
        self.element = element
        self.length = length  # None: a buffer's last member, or an unbounded array of descriptors
        self.sized_by = sized_by  # a specialization constant, whose default is `length`


class Varying(NamedTuple):
    """How a stage input or output, or a member of an interface block, is passed on."""

    location: int | None = None
    component: int | None = None
    blend_index: int | None = None  # `index`, for dual-source blending
    interpolation: Interpolation = "smooth"
    sampling: Sampling = "center"
    invariant: bool = False
    patch: bool = False
    per_primitive: bool = False  # mesh outputs and the fragment inputs that read them
    per_vertex: bool = False  # fragment inputs that are read uninterpolated
    stream: int | None = None
    xfb_buffer: int | None = None
    xfb_offset: int | None = None
    xfb_stride: int | None = None


PLAIN = Varying()


@slotted
class Field:
    """A member of a struct or block. What a block declares for all its members is repeated here."""

    name: str
    type: Type
    span: Span = NOWHERE
    offset: int | None = None  # as the author fixed them; `layout` gives the outcome
    align: int | None = None
    row_major: bool = False  # set on a block's members; holds for all matrices within
    access: frozenset[Access] = frozenset()
    varying: Varying = PLAIN  # a member without a location follows the one before it
    relaxed: bool = False  # mediump or lowp
    precise: bool = False
    nonuniform: bool = False
    note: str = ""  # sentences for a comment above it, one to a line
    quantity: QuantityFacts | None = None  # luv's meaning, for reflection
    # As a prebuilt module states them: see `layout.strides_of`. They may differ from those of the block's
    # packing. Only the SPIR-V back end may ignore them, since it is never given such a module.
    strides: tuple[int, ...] = ()
    decorations: tuple[Annotation, ...] = ()


class Struct(Type):
    __slots__ = ("fields", "index_of", "is_block", "packing", "span")

    def __init__(
        self,
        name: str,
        fields: tuple[Field, ...],
        span: Span = NOWHERE,
        is_block: bool = False,
        packing: Packing | None = None,
    ) -> None:
        super().__init__(name, opaque=any(field.type.opaque for field in fields))
        self.depth = max((field.type.depth for field in fields), default=0) + 1
        self.fields = fields
        self.index_of = {field.name: index for index, field in enumerate(fields)}
        self.span = span
        self.is_block = is_block  # a buffer's or an interface block's type, and never a value's
        self.packing = packing  # of a block in memory


class Image(Type):
    """A texture of any sort. A storage image's format and access belong to its variable."""

    __slots__ = ("arrayed", "dim", "multisampled", "role", "shadow", "texel")

    def __init__(
        self, role: ImageRole, texel: Scalar, dim: Dimension, arrayed: bool, multisampled: bool, shadow: bool
    ) -> None:
        prefix = {INT: "i", UINT: "u", INT64: "i64", UINT64: "u64"}.get(texel, "")
        stem = {"combined": "sampler", "storage": "image", "subpass": "subpassInput"}.get(role, role)
        shape = ("" if role == "subpass" else dim) + "MS" * multisampled + "Array" * arrayed
        super().__init__(prefix + stem + shape + "Shadow" * shadow, opaque=True)
        self.role: ImageRole = role
        self.texel = texel
        self.dim: Dimension = dim
        self.arrayed = arrayed
        self.multisampled = multisampled
        self.shadow = shadow  # holds depth. GLSL's separate textures never say so; luv's do

    @property
    def axes(self) -> int:
        """The lanes of a sampling coordinate, without a layer."""
        return {"1D": 1, "Buffer": 1, "3D": 3, "Cube": 3}.get(self.dim, 2)


class Pointer(Type):
    """A buffer reference: the 64-bit address of a block, which may hold further such pointers."""

    __slots__ = ("align", "block")

    block: Struct  # set after construction, so that it can refer to this type
    align: int


class SpirvType(Type):
    """A type that only SPIR-V knows, such as a cooperative matrix. Its values are copied and passed whole.

    One that is `opaque` is never copied.
    `operands` and `needs` are as in `spirv_level`. One that has a `component` can be indexed.
    """

    __slots__ = ("component", "needs", "opcode", "operands")

    def __init__(
        self,
        name: str,
        opcode: int,
        operands: tuple[Any, ...],
        needs: tuple[str, ...],
        component: Scalar | None,
        opaque: bool = False,
    ) -> None:
        super().__init__(name, opaque=opaque)
        self.opcode = opcode
        self.operands = operands
        self.needs = needs
        self.component = component


NO_SCALAR = Scalar("<none>", "none", 0)
BOOL = Scalar("bool", "bool", 32)
INT = Scalar("int", "int", 32)
UINT = Scalar("uint", "uint", 32)
FLOAT = Scalar("float", "float", 32)
DOUBLE = Scalar("double", "float", 64)
HALF = Scalar("float16_t", "float", 16)
INT8, INT16, INT64 = (Scalar(f"int{bits}_t", "int", bits) for bits in (8, 16, 64))
UINT8, UINT16, UINT64 = (Scalar(f"uint{bits}_t", "uint", bits) for bits in (8, 16, 64))

VOID: Type = Type("void")
SAMPLER: Type = Type("sampler", opaque=True)  # whether it compares is the application's choice
ACCELERATION_STRUCTURE: Type = Type("accelerationStructureEXT", opaque=True)
RAY_QUERY: Type = Type("rayQueryEXT", opaque=True)

# What goes before `vec` and `mat`.
PREFIXES: dict[Scalar, str] = {
    FLOAT: "",
    INT: "i",
    UINT: "u",
    BOOL: "b",
    DOUBLE: "d",
    HALF: "f16",
    INT8: "i8",
    INT16: "i16",
    INT64: "i64",
    UINT8: "u8",
    UINT16: "u16",
    UINT64: "u64",
}


@cache
def vector(scalar: Scalar, width: int, /) -> Type:
    """One lane gives the scalar itself."""
    if width == 1:
        return scalar
    prefix = PREFIXES.get(scalar, scalar.name.replace("float", "f").removesuffix("_t"))
    return Vector(f"{prefix}vec{width}" if width <= 4 else f"vector<{scalar}, {width}>", scalar, width)


@cache
def matrix(scalar: Scalar, columns: int, rows: int, /) -> Matrix:
    shape = columns if columns == rows else f"{columns}x{rows}"
    return Matrix(f"{PREFIXES[scalar]}mat{shape}", vector(scalar, rows), columns)


def array(element: Type, length: int | None, sized_by: Variable | None = None) -> Array:
    # Kept on the shorter-lived of its parts, so that it goes when they do.
    interned, key = (sized_by or element).interned, (Array, element, length)
    if key not in interned:
        interned[key] = Array(element, length, sized_by)
    found: Array = interned[key]
    return found


_image = cache(Image)


def image(
    role: ImageRole,
    texel: Scalar,
    dim: Dimension,
    arrayed: bool = False,
    multisampled: bool = False,
    shadow: bool = False,
) -> Image:
    return _image(role, texel, dim, arrayed, multisampled, shadow)


def with_scalar(shape: Type, scalar: Scalar) -> Type:
    """A scalar, vector or matrix like `shape`, of other components."""
    if isinstance(shape, Matrix):
        return matrix(scalar, shape.columns, shape.rows)
    return vector(scalar, shape.width)


def innermost(type_: Type) -> Type:
    """What is left under all array dimensions."""
    while isinstance(type_, Array):
        type_ = type_.element
    return type_


def is_own_handle(type_: Type) -> bool:
    """Whether it holds what an invocation keeps for itself and never copies, such as a ray query."""
    inner = innermost(type_)
    return inner is RAY_QUERY or (inner.opaque and isinstance(inner, SpirvType))


def element_of(type_: Type) -> Type:
    """What indexing an array, matrix or vector gives."""
    if isinstance(type_, Array):
        return type_.element
    if isinstance(type_, SpirvType):
        return type_.component or NO_SCALAR
    return type_.column if isinstance(type_, Matrix) else type_.scalar


def parts(type_: Type) -> tuple[Type, ...]:
    """The types directly within a vector, matrix, sized array or struct, in order."""
    if isinstance(type_, Struct):
        return tuple(field.type for field in type_.fields)
    if isinstance(type_, Array):
        return (type_.element,) * (type_.length or 0)
    if isinstance(type_, Matrix):
        return (type_.column,) * type_.columns
    return (type_.scalar,) * type_.width if type_.width > 1 else ()


# Stands in the block of a `Pointer` that is declared and never defined, since no struct is empty.
UNDEFINED_FIELDS = (Field("undefined", UINT),)


def leaves(type_: Type) -> frozenset[Type]:
    """The types other than arrays and structs that a value holds. Pointers are not followed."""
    type_ = innermost(type_)
    if not isinstance(type_, Struct):
        return frozenset((type_,))
    if leaves not in type_.memo:
        type_.memo[leaves] = frozenset().union(*(leaves(field.type) for field in type_.fields))
    found: frozenset[Type] = type_.memo[leaves]
    return found


def scalar_count(type_: Type) -> int:
    """How many scalars a value holds. A handle or pointer counts as one, as does an open length."""
    if isinstance(type_, Array):
        return (type_.length or 1) * scalar_count(type_.element)
    if isinstance(type_, Struct):
        if scalar_count not in type_.memo:
            type_.memo[scalar_count] = sum(scalar_count(field.type) for field in type_.fields)
        return int(type_.memo[scalar_count])
    return type_.columns * type_.rows if isinstance(type_, Matrix) else type_.width or 1


VEC2, VEC3, VEC4 = (vector(FLOAT, width) for width in (2, 3, 4))
IVEC2, IVEC3, IVEC4 = (vector(INT, width) for width in (2, 3, 4))
UVEC2, UVEC3, UVEC4 = (vector(UINT, width) for width in (2, 3, 4))

# Every scalar, vector and matrix, by name.
NUMERIC: dict[str, Type] = {
    type_.name: type_
    for scalar in PREFIXES
    for type_ in (
        *(vector(scalar, width) for width in (1, 2, 3, 4)),
        *(matrix(scalar, c, r) for c in (2, 3, 4) for r in (2, 3, 4) if scalar.kind == "float"),
    )
}
