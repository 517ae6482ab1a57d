"""GL_EXT_structured_descriptor_heap: from a path such as `heap.materials[i].albedo` to what lies there.

The path ends here, as an offset in bytes. Plain data has the scalar layout. A descriptor is aligned to its
size, which only the device knows, so the offsets from the first one on are computed.
"""

from typing import NamedTuple

from luv_build.compiler.diagnostics import suggestion
from luv_build.compiler.ir import build, layout
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.spirv_level import Instruction
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error
from luv_build.compiler.spv.grammar import Op

from ..context import Context
from ..rules import nonuniform
from ..rules.conversions import is_integer
from ..syntax import tree as s
from . import instructions
from .spirv_arguments import Checker

WHAT = "a descriptor heap"


class HeapMember(NamedTuple):
    """What a member of the block states, for all that lies within it."""

    views: dict[t.Type, Variable]  # for each type of descriptor, the heap as an array of those
    row_major: bool = False
    descriptor_size: int = 0  # 0 leaves it to the device


@slotted
class Heap:
    """What the instance name of a `resourceheap` or `samplerheap` block stands for."""

    block: t.Struct
    members: list[HeapMember]
    start: n.Expr
    bytes: Variable  # the heap as an array of those


class _Place(NamedTuple):
    heap: Heap
    member: HeapMember | None  # None for the whole block
    type: t.Type
    offset: n.Expr


def select(cx: Context, node: s.Node, check: Checker) -> n.Expr | None:
    """None unless this path starts at a heap. Also None where it goes on past what the heap itself holds."""
    steps: list[s.Dot | s.Subscript] = []
    root = node
    while isinstance(root, s.Dot | s.Subscript):
        steps.insert(0, root)
        root = root.base
    heap = cx.lookup(root.text) if isinstance(root, s.Name) else None
    if not isinstance(heap, Heap) or not _stays_within(heap.block, steps):
        return None
    path = _Path(cx, node.span)
    place = _Place(heap, None, heap.block, build.convert(heap.start, t.UINT))
    for step in steps:
        place = path.member(place, step) if isinstance(step, s.Dot) else path.element(place, step, check)
    return path.value(place)


def _stays_within(type_: t.Type, steps: list[s.Dot | s.Subscript]) -> bool:
    for step in steps:
        if isinstance(type_, t.Struct) and isinstance(step, s.Dot):
            if step.name not in type_.index_of:
                message = f"{type_} has no member '{step.name}'{suggestion(step.name, type_.index_of)}"
                raise error(step.span, message, "unknown-member")
            type_ = type_.fields[type_.index_of[step.name]].type
        elif isinstance(type_, t.Array) and isinstance(step, s.Subscript) and step.index:
            type_ = type_.element
        else:
            return False
    return True


class _Path:
    def __init__(self, cx: Context, span: Span) -> None:
        self.cx, self.span = cx, span

    def number(self, value: int) -> n.Expr:
        return build.constant(t.UINT, value, self.span)

    def plus(self, a: n.Expr, b: n.Expr) -> n.Expr:
        return self.cx.once(build.binary("+", a, b, self.span))

    def times(self, a: n.Expr, b: n.Expr) -> n.Expr:
        return self.cx.once(build.binary("*", a, b, self.span))

    def rounded_up(self, offset: n.Expr, align: n.Expr) -> n.Expr:
        last = build.binary("-", self.plus(offset, align), self.number(1), self.span)
        return self.times(build.binary("/", last, align, self.span), align)

    def measure(self, type_: t.Type, member: HeapMember) -> tuple[n.Expr, n.Expr]:
        """The size and the alignment."""
        if not type_.opaque:
            size, align, *_ = layout.layout_of(type_, "scalar", member.row_major)
            whole = size if isinstance(type_, t.Array) else layout.round_up(size, align)
            return self.number(whole), self.number(align)
        if isinstance(type_, t.Array):
            length = self.number(type_.length or 1)
            return self.times(self.stride(type_, member), length), self.measure(type_.element, member)[1]
        if isinstance(type_, t.Struct):
            end, widest = self.number(0), self.number(1)
            for field in type_.fields:
                own_size, own_align = self.measure(field.type, member)
                end = self.plus(self.rounded_up(end, own_align), own_size)
                widest = self.cx.once(build.intrinsic("max", [widest, own_align], self.span))
            return self.rounded_up(end, widest), widest
        if member.descriptor_size:
            return self.number(member.descriptor_size), self.number(member.descriptor_size)
        asking = Instruction(Op.ConstantSizeOfEXT, "", leading=(member.views[type_],))
        answer = self.cx.once(instructions.value(WHAT, asking, t.UINT, [], self.span, moves=True))
        return answer, answer

    def stride(self, array: t.Array, member: HeapMember) -> n.Expr:
        if not array.opaque:
            return self.number(layout.layout_of(array, "scalar", member.row_major).stride)
        return self.measure(array.element, member)[0]

    def member(self, place: _Place, step: s.Dot) -> _Place:
        assert isinstance(place.type, t.Struct)
        return self.field(place, place.type, place.type.index_of[step.name])

    def field(self, place: _Place, struct: t.Struct, position: int) -> _Place:
        members = [place.member or place.heap.members[at] for at in range(position + 1)]
        offset = end = self.number(0)
        if place.member and not struct.opaque:
            offset = self.number(layout.layout_of(struct, "scalar", place.member.row_major).offsets[position])
        else:
            for field, member in zip(struct.fields, members, strict=False):
                size, align = self.measure(field.type, member)
                offset = self.rounded_up(end, align) if field.offset is None else self.number(field.offset)
                end = self.plus(offset, size)
        return _Place(place.heap, members[-1], struct.fields[position].type, self.plus(place.offset, offset))

    def element(self, place: _Place, step: s.Subscript, check: Checker) -> _Place:
        array = place.type
        assert isinstance(array, t.Array) and step.index
        marked_before = self.cx.nonuniform_values
        index = check(self.cx, step.index)
        if not is_integer(index):
            raise error(index.span, f"an index must be an integer, but this is {index.type}", "type-mismatch")
        if isinstance(index, n.Constant) and not 0 <= index.value < (array.length or 1 << 32):
            raise error(index.span, f"the index {index.value} is outside {array}", "index-out-of-range")
        if self.cx.nonuniform_values > marked_before:
            index = nonuniform.marked(index, index.span)
        return self.at(place, array, build.convert(index, t.UINT))

    def at(self, place: _Place, array: t.Array, index: n.Expr) -> _Place:
        assert place.member
        distance = self.times(index, self.stride(array, place.member))
        return place._replace(type=array.element, offset=self.plus(place.offset, distance))

    def value(self, place: _Place) -> n.Expr:
        type_, span, member = place.type, self.span, place.member
        assert member
        if view := member.views.get(type_):
            return build.index(build.ref(view, span), place.offset, span)
        if type_.opaque or (isinstance(type_, t.Array) and not type_.length):
            raise error(span, f"a heap's {type_} can be used only one part at a time", "type-mismatch")
        if isinstance(type_, t.Struct):
            parts = [self.field(place, type_, at) for at in range(len(type_.fields))]
        elif isinstance(type_, t.Array):
            parts = [self.at(place, type_, self.number(at)) for at in range(type_.length or 0)]
        elif isinstance(type_, t.Matrix):
            stored = t.matrix(type_.scalar, type_.rows, type_.columns) if member.row_major else type_
            vectors = t.array(stored.column, stored.columns)
            loaded = [self.value(self.at(place, vectors, self.number(at))) for at in range(stored.columns)]
            whole = build.construct(stored, loaded, span)
            return build.intrinsic("transpose", [whole], span) if member.row_major else whole
        else:
            as_stored = t.with_scalar(type_, t.UINT) if type_.scalar is t.BOOL else type_
            byte = build.index(build.ref(place.heap.bytes, span), place.offset, span)
            return build.convert(
                instructions.value(WHAT, Instruction(Op.Load, "<"), as_stored, [byte], span), type_
            )
        return build.construct(type_, [self.value(part) for part in parts], span)
