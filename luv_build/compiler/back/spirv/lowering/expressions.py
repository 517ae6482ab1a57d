"""Expressions to values."""

from collections.abc import Callable, Mapping
from typing import Any

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.source import error
from luv_build.compiler.spv.grammar import Op

from .. import operators
from ..declarations import types
from ..declarations.specialization import specialization_of
from ..declarations.symbols import Id
from ..declarations.types import type_of
from . import addressing, intrinsics, memory, textures
from .access_chains import VALUE, HandleFacts
from .block_builder import ALWAYS
from .state import Lowering, function_symbol

# A lazy operand of up to this many harmless instructions is cheaper to compute than to jump over.
_SPECULATION = 12
_MAX_COMPARED = 65536  # SPIR-V compares aggregates only part by part


def _constant(b: Lowering, expr: n.Constant) -> Id:
    if expr.type.width == 1:
        return types.scalar_constant(expr.type.scalar, expr.value)
    if expr.origin is None or expr.type.width:
        return types.constant(expr.type, expr.value)
    memo, key = expr.origin.memo, (n.Constant, expr.type)  # a table may be long, and named many times
    return memo.get(key) or memo.setdefault(key, types.constant(expr.type, expr.value))


def _ref(b: Lowering, expr: n.Ref) -> Id:
    """Of a variable that is not among `b.values`."""
    variable = expr.variable
    chain = b.chains.get(variable) or addressing.whole_variable(b, variable)
    return memory.load(b, chain) if chain else specialization_of(variable)


def _member(b: Lowering, expr: n.Member) -> Id:
    base = expr.base
    if type(base) is not n.Ref:
        return _path(b, expr)
    if base.variable.storage not in ("uniform", "push_constant"):
        whole = None if base.variable in b.chains else b.values.get(base.variable)
        return _path(b, expr) if whole is None else operators.extract(b, whole, expr.type, expr.index)
    # Such members are named over and over and never change, so they are known without their address.
    key = (base.variable, expr.index)
    value = b.known.get(key)
    if value is None:
        chain = addressing.chain_of(b, expr)
        value = memory.load(b, chain)
        if expr.type.width and not chain.volatile:
            b.known[key] = value
    return value


def _path(b: Lowering, expr: n.Expr) -> Id:
    return memory.load(b, addressing.chain_of(b, expr))


def _swizzle(b: Lowering, expr: n.Swizzle) -> Id:
    base, lanes = expr.base, expr.lanes
    vector = b.values.get(base.variable) if type(base) is n.Ref else None
    if vector is None:
        chain = addressing.place_of(b, base)
        by_whole = chain.storage == VALUE or (memory.is_private(chain) and expr.type.scalar.bits >= 32)
        if len(lanes) == 1 and not by_whole:
            chain = chain.copy()
            chain.element(types.uint(lanes[0]))
            return memory.load(b, chain)
        vector = memory.load(b, chain)
    if len(lanes) == 1:
        return b.op(Op.CompositeExtract, type_of(expr.type), vector, lanes[0])
    return b.op(Op.VectorShuffle, type_of(expr.type), vector, vector, *lanes)


def _array_length(b: Lowering, expr: n.ArrayLength) -> Id:
    block = memory.pointer(b, addressing.chain_of(b, expr.base.base))
    unsigned = t.UINT64 if expr.type is t.INT64 else t.UINT
    length = b.op(Op.ArrayLength, type_of(unsigned), block, expr.base.index)
    return operators.convert(b, length, unsigned, expr.type)


def _unary(b: Lowering, expr: n.Unary) -> Id:
    return operators.unary(b, expr.op, b.value(expr.operand), expr.type)


def _binary(b: Lowering, expr: n.Binary) -> Id:
    op, left, right = expr.op, expr.left, expr.right
    if form := operators.plain_form(op, left.type, right.type, expr.type):
        x, y = b.value(left), b.value(right)
        return b.op(form.opcode, form.result, y, x) if form.swapped else b.op(form.opcode, form.result, x, y)
    if op == "&&" or op == "||":
        return _short_circuit(b, expr)
    if not left.type.width and t.scalar_count(left.type) > _MAX_COMPARED:
        message = f"values of more than {_MAX_COMPARED:,} scalars cannot be compared whole; use a loop"
        raise error(expr.span, message, "spirv-limit")
    return operators.binary(b, op, b.value(left), left.type, b.value(right), right.type, expr.type)


class _LazyOperand:
    """Lowered with room before it for the jumps that it may need."""

    def __init__(self, b: Lowering, expr: n.Expr, room: int) -> None:
        self.room = b.reserve(room)
        self.label = b.block = b.new_id()
        hazards, mark = b.hazards, len(b.known)
        self.value = b.value(expr)
        b.forget(mark)
        self.last_block = b.block
        cheap = len(b.lines) - self.room - room <= _SPECULATION
        self.harmless = cheap and b.hazards == hazards


def _short_circuit(b: Lowering, expr: n.Binary) -> Id:
    left = b.value(expr.left)
    before = b.block
    right = _LazyOperand(b, expr.right, room=3)
    if right.harmless:
        b.block = before
        return b.op(Op.LogicalAnd if expr.op == "&&" else Op.LogicalOr, type_of(t.BOOL), left, right.value)
    merge = b.new_id()
    targets = (right.label, merge) if expr.op == "&&" else (merge, right.label)
    b.fill(
        right.room,
        (Op.SelectionMerge, merge, 0),
        (Op.BranchConditional, left, *targets),
        (Op.Label, right.label),
    )
    b.jump(merge)
    b.begin(merge)
    return b.fresh(Op.Phi, type_of(t.BOOL), left, before, right.value, right.last_block)


def _select(b: Lowering, expr: n.Select) -> Id:
    condition = b.value(expr.condition)
    before = b.block
    chosen = _LazyOperand(b, expr.chosen, room=3)
    other = _LazyOperand(b, expr.other, room=2)
    selectable = expr.type.width or (b.version >= (1, 4) and not isinstance(expr.type, t.SpirvType))
    if selectable and chosen.harmless and other.harmless:
        b.block = before
        return operators.select(b, condition, 1, chosen.value, other.value, expr.type)
    merge = b.new_id()
    test = (Op.BranchConditional, condition, chosen.label, other.label)
    b.fill(chosen.room, (Op.SelectionMerge, merge, 0), test, (Op.Label, chosen.label))
    b.fill(other.room, (Op.Branch, merge), (Op.Label, other.label))
    b.jump(merge)
    b.begin(merge)
    return b.fresh(Op.Phi, type_of(expr.type), chosen.value, chosen.last_block, other.value, other.last_block)


def _convert(b: Lowering, expr: n.Convert) -> Id:
    operand = expr.operand
    if type(operand) is n.Swizzle and operators.shuffles_small_scalars(operand):
        return operators.convert_lanes(b, b.value(operand.base), operand, expr.type)
    return operators.convert(b, b.value(operand), operand.type, expr.type)


def _construct(b: Lowering, expr: n.Construct) -> Id:
    return operators.construct(b, expr, [b.value(argument) for argument in expr.args])


def _call(b: Lowering, expr: n.Call) -> Id:
    signature = expr.signature
    arguments: list[Id] = []
    handles: list[HandleFacts] = []
    written = []
    for parameter, argument in zip(signature.parameters, expr.args, strict=True):
        if parameter.type.opaque:
            chain = addressing.chain_of(b, argument)
            if chain.storage == VALUE:
                message = "SPIR-V cannot pass a handle that is made from an address; pass the address"
                raise error(argument.span, message, "unsupported-on-vulkan")
            handles.append(chain.handle)
            arguments.append(memory.pointer(b, chain))
        elif parameter.direction == "in":
            arguments.append(b.value(argument))
        else:
            written.append(chain := addressing.chain_of(b, argument))
            arguments.append(chain.root)
    for chain in written:  # only now, since a later argument may read what an earlier one names
        memory.lend(b, chain)
    call = b.fresh if signature.pure else b.effect
    callee = (signature, tuple(handles))
    result = call(Op.FunctionCall, type_of(expr.type), function_symbol(*callee), *arguments)
    b.calls.append((result if signature.pure else ALWAYS, callee))
    if not signature.pure:
        b.globals_may_change()
    return result


BY_NODE: Mapping[type, Callable[[Lowering, Any], Id]] = {
    n.Constant: _constant,
    n.Ref: _ref,
    n.Member: _member,
    n.Index: _path,
    n.Swizzle: _swizzle,
    n.ArrayLength: _array_length,
    n.Unary: _unary,
    n.Binary: _binary,
    n.Select: _select,
    n.Convert: _convert,
    n.Construct: _construct,
    n.Call: _call,
    n.Intrinsic: intrinsics.lower,
    n.TextureOp: textures.lower,
}
