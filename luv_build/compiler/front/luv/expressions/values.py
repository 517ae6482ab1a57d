"""A checked expression, and the other things that a name can stand for."""

from typing import NamedTuple

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span

from ..declarations.maps import ProjectiveMap
from ..declarations.resources import Resource
from ..quantities.meanings import UNANNOTATED, Meaning

VARIES = 1  # in `CheckedValue.sources`


@slotted
class CheckedValue:
    expr: n.Expr
    meaning: Meaning = UNANNOTATED
    # What may make it differ within a workgroup; 0 if it is uniform. In a function's body, bit N stands for
    # parameter N, counted from 1, so that each call can put its own arguments' sources in their place.
    sources: int = 0
    depth: int = 0  # of `expr`
    convergent: bool = False  # `expr` looks at other invocations, so it must stay out of lazy operands
    is_literal: bool = False  # a number, a constant, or a vector of those
    known: int | None = None  # it is `(uint LITERAL)`, or a name for that
    projection: ProjectiveMap | None = None  # it is what `project-point` gives
    is_projected_sample: bool = False
    resource: Resource | None = None  # of a texture or sampler

    @property
    def type(self) -> t.Type:
        return self.expr.type

    def under(self, expr: n.Expr) -> "CheckedValue":
        """The same value, reached through a name."""
        return CheckedValue(
            expr,
            self.meaning,
            self.sources,
            known=self.known,
            projection=self.projection,
            is_projected_sample=self.is_projected_sample,
            resource=self.resource,
        )


class ArrayKind(NamedTuple):
    """How one kind of array is spoken of, and the reasons for its errors."""

    noun: str
    reader: str  # the operator
    reader_arity: str
    not_one: str
    named_bare: str
    index_type: str
    element_type: str
    out_of_bounds: str = ""


BUFFER = ArrayKind(
    "a storage buffer",
    "buffer-element",
    reader_arity="buffer-element-arity",
    not_one="not-storage-buffer",
    named_bare="storage-buffer-requires-element",
    index_type="buffer-index-type",
    element_type="buffer-element-type-mismatch",
)
PAYLOAD = ArrayKind(
    "a payload array",
    "payload-element",
    reader_arity="payload-element-arity",
    not_one="not-payload-array",
    named_bare="payload-array-requires-element",
    index_type="payload-index-type",
    element_type="payload-type-mismatch",
    out_of_bounds="payload-index-out-of-bounds",
)
SHARED = ArrayKind(
    "a shared array",
    "shared-element",
    reader_arity="malformed-form",
    not_one="not-shared-array",
    named_bare="invalid-shared-array",
    index_type="invalid-shared-index",
    element_type="shared-element-type-mismatch",
    out_of_bounds="invalid-shared-index",
)


class Elements(NamedTuple):
    """An array that is reached only one element at a time."""

    kind: ArrayKind
    array: n.Expr
    meaning: Meaning = UNANNOTATED
    writable: bool = True


class UnreadableName(NamedTuple):
    """A declared name that gives no value."""

    why: str
    reason: str = "unknown-name"


Named = CheckedValue | Elements | UnreadableName


def moved(path: n.Expr, span: Span) -> n.Expr:
    """A variable, a member of one or a constant, as named at another place."""
    if isinstance(path, n.Ref):
        return n.Ref(path.type, span, path.variable)
    if isinstance(path, n.Member):
        return n.Member(path.type, span, moved(path.base, span), path.index)
    assert isinstance(path, n.Constant)
    return n.Constant(path.type, span, path.value, path.origin)
