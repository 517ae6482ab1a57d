"""Declarations, and the module that holds one stage."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakValueDictionary

from mypy_extensions import mypyc_attr

from ..reflection.facts import QuantityFacts
from ..slotted import slotted
from ..source import NOWHERE, Source, Span
from ..source_language import SourceLanguage
from ..stages import StageName
from .types import PLAIN, Scalar, Struct, Type, Varying, innermost
from .vocabulary import (
    Access,
    DepthPromise,
    DerivativeGroup,
    Direction,
    Family,
    InliningHint,
    InputPrimitive,
    Interlock,
    ModeFlag,
    OutputPrimitive,
    Scan,
    Spacing,
    Storage,
    Winding,
)

if TYPE_CHECKING:
    from .nodes import Constant, Expr, Stmt, Value
    from .spirv_level import Instruction, StageExtras, VariableExtras

RESOURCE_STORAGE: frozenset[Storage] = frozenset({"uniform", "buffer", "push_constant", "handle"})
LOCAL_STORAGE: frozenset[Storage] = frozenset({"local", "parameter"})


class Unbounded(NamedTuple):
    """What a stage needs of an array of descriptors that has no length."""

    reach: int | None  # a length that covers every index, if they are all constant
    bindless: bool  # the author has asked for descriptor indexing


@slotted
class Variable:
    """Anything with a name and a type. Names are hints: they may repeat, and may be empty.

    By `storage`:
      local, parameter  a function's own. A parameter is the callee's copy, unless it is `out`,
                        `inout` or opaque
      private           a global of one invocation
      constant          a named global constant; its uses are `Constant`s with this `origin`
      specialization    with `spec_id`, a scalar whose default is `initializer`; without, an expression
                        over such constants, of the operations that OpSpecConstantOp allows
      input, output     the stage's interface; built-ins stand alone and never within a block
      uniform, buffer, push_constant    a block, or for the first two an array of blocks
      handle            a texture, sampler or acceleration structure, or an array of them
      shared, task_payload
      payload, incoming_payload, hit_attribute, callable_data, incoming_callable_data, shader_record
                        of ray tracing stages; see `rays`
      added             made by a back end for itself, and never in a module
    """

    name: str  # empty for a block without an instance name
    type: Type
    storage: Storage
    span: Span = NOWHERE
    initializer: Expr | None = None  # of a global; a `Constant` except under `specialization`
    temporary: bool = False  # made by a front end, not named by the author
    immutable: bool = False  # the author may not assign to it
    relaxed: bool = False  # mediump or lowp
    precise: bool = False
    nonuniform: bool = False  # qualified `nonuniformEXT`; the front end marks the indices that it reaches
    settled: bool = False  # computed as the stage starts, from specialization constants alone
    builtin: str | None = None  # as SPIR-V's BuiltIn enumerant spells it
    varying: Varying = PLAIN
    arrayed: bool = False  # the outermost array counts vertices or primitives, and takes no locations
    set: int = 0
    binding: int | None = None
    unbounded: Unbounded | None = None
    attachment: int | None = None  # input_attachment_index
    compares: bool = False  # a sampler that its type declares to be for comparisons
    format: str | None = None  # of a storage image, as GLSL spells it
    access: frozenset[Access] = frozenset()  # as `Field.access`
    spec_id: int | None = None
    extras: VariableExtras | None = None
    note: str = ""  # sentences for a comment above it, one to a line
    quantity: QuantityFacts | None = None  # luv's meaning, for reflection
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)
    interned: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)

    @property
    def interface_name(self) -> str:
        """The name that other stages and the engine know it by: a block goes by its type's."""
        inner = innermost(self.type)
        return inner.name if isinstance(inner, Struct) and inner.is_block else self.name


class Parameter(NamedTuple):
    type: Type
    direction: Direction = "in"
    relaxed: bool = False
    access: frozenset[Access] = frozenset()  # of a storage image


@mypyc_attr(weakrefs=True)
@dataclass(slots=True, eq=False, weakref_slot=True)
class Signature:
    """All that a caller knows of a function. Get one from `signature`, which interns them."""

    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    pure: bool  # known to have no effects; it may still read anything
    relaxed: bool  # of the result
    nonuniform: bool = False  # of the result
    types: tuple[Type, ...] = field(init=False)  # of the parameters

    def __post_init__(self) -> None:
        self.types = tuple([parameter.type for parameter in self.parameters])


_signatures: WeakValueDictionary[object, Signature] = WeakValueDictionary()


def signature(
    name: str,
    parameters: tuple[Parameter, ...],
    result: Type,
    pure: bool,
    relaxed: bool = False,
    nonuniform: bool = False,
    tag: str = "",
) -> Signature:
    """Interned, so that a checked caller stays good when only its callee's body changes.

    `tag` tells apart functions that differ only in what the IR does not see, such as a template's arguments.
    """
    facts = (name, parameters, result, pure, relaxed, nonuniform)
    return _signatures.setdefault((facts, tag), Signature(*facts))


@slotted
class Function:
    signature: Signature
    parameters: tuple[Variable, ...]
    body: tuple[Stmt, ...]  # control may reach its end even where there is a result, which is undefined
    span: Span = NOWHERE
    precise: bool = False  # of the result
    inlining: InliningHint | None = None
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)


@slotted
class Builtin:
    """A row of the table in `builtins`. `spirv` and `msl` are None where a back end has a function for it."""

    name: str
    signatures: str  # see `overloads`
    scalars: tuple[Scalar, ...]
    # An instruction that takes the arguments in order, or `glsl.` and a name in GLSL.std.450. Slashes
    # part the choices for a float, int, uint and bool first argument; the last serves for the rest.
    spirv: str | None = None
    msl: str | None = None  # a function or operator that takes the arguments in order
    fold: Callable[[Sequence[Constant], Type], Value] | None = None
    family: Family = "plain"
    operation: str = ""  # which one of its family it is, such as "Add"
    scan: Scan | None = None
    effects: bool = False  # writes something, or must keep its place among what does
    writes: tuple[int, ...] = ()  # the positions of the arguments that it may change
    convergent: bool = False  # looks at other invocations, so it may not move across control flow
    stages: frozenset[StageName] | None = None
    extension: str | None = None  # that GLSL must enable; several are parted by spaces
    instruction: Instruction | None = None  # of that family, which has no signatures

    def __repr__(self) -> str:
        return self.name


class Modes(NamedTuple):
    """What a stage declares about itself."""

    # Compute, task and mesh: each a uint `Constant`, or a `Ref` to a specialization constant.
    workgroup_size: tuple[Expr, ...] = ()
    # Geometry: "points", "lines", "lines_adjacency", "triangles", "triangles_adjacency".
    # Tessellation: "triangles", "quads", "isolines".
    input_primitive: InputPrimitive | None = None
    # Geometry: "points", "line_strip", "triangle_strip". Mesh: "points", "lines", "triangles".
    output_primitive: OutputPrimitive | None = None
    max_vertices: int | None = None
    max_primitives: int | None = None
    invocations: int | None = None
    patch_vertices: int | None = None
    spacing: Spacing | None = None
    winding: Winding | None = None
    depth: DepthPromise | None = None
    interlock: Interlock | None = None
    derivative_group: DerivativeGroup | None = None  # of a compute stage
    flags: frozenset[ModeFlag] = frozenset()


@slotted
class Module:
    """One stage. Globals with run-time initializers are assigned at the top of the entry function."""

    stage: StageName
    language: SourceLanguage
    entry: Function  # without parameters or result, and called by nothing
    functions: Mapping[Signature, Function]  # those reached, callees first, the entry last
    # The author's globals in order of declaration, used or not. Built-ins, named constants, the
    # workgroup size and specialization expressions without a name need not be here: `usage` finds them.
    variables: tuple[Variable, ...]
    modes: Modes = field(default_factory=Modes)
    pragmas: tuple[str, ...] = ()  # those we do not know, for the engine
    # The main file and its includes, for a back end that embeds them. The driver sets it.
    read_files: Callable[[], Sequence[Source]] = field(default=tuple, repr=False)
    extras: StageExtras | None = None
    memo: dict[Any, Any] = field(default_factory=dict, init=False, repr=False)


class Outline(NamedTuple):
    """A stage whose code is not IR. It is enough for reflection, and no back end ever sees it."""

    module: Module  # its entry function is empty
    used: frozenset[Variable]
    written: frozenset[Variable]
