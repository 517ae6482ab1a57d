"""What each barrier and fence orders. A fence orders one invocation's accesses, and waits for nobody."""

from collections.abc import Sequence
from itertools import groupby
from typing import Final, Literal, NamedTuple

from ..ir import nodes as n
from ..ir import types as t
from ..ir.module import Module
from ..ir.walk import bodies, statements_in
from ..slotted import slotted
from .usage import module_usage

Memory = Literal["buffer", "shared", "image"]
Scope = Literal["subgroup", "workgroup", "device"]


class Order(NamedTuple):
    memories: tuple[Memory, ...]
    scope: Scope  # the invocations that see the order


MEMORIES: Final[tuple[Memory, ...]] = ("buffer", "shared", "image")
FENCES: Final = {
    "memoryBarrier": Order(MEMORIES, "device"),
    "memoryBarrierBuffer": Order(("buffer",), "device"),
    "memoryBarrierImage": Order(("image",), "device"),
    "memoryBarrierShared": Order(("shared",), "workgroup"),
    "groupMemoryBarrier": Order(MEMORIES, "workgroup"),
    "subgroupMemoryBarrier": Order(MEMORIES, "subgroup"),
    "subgroupMemoryBarrierBuffer": Order(("buffer",), "subgroup"),
    "subgroupMemoryBarrierImage": Order(("image",), "subgroup"),
    "subgroupMemoryBarrierShared": Order(("shared",), "subgroup"),
}
# The numbers of GL_KHR_memory_scope_semantics.
_SCOPES: Final[dict[int, Scope]] = {2: "workgroup", 3: "subgroup"}
_STORAGE_BITS: Final[dict[int, Memory]] = {0x40: "buffer", 0x100: "shared", 0x800: "image"}


def constant(expr: n.Expr) -> int:
    assert isinstance(expr, n.Constant)
    return int(expr.value)


def scope_of(argument: n.Expr) -> Scope:
    return _SCOPES.get(constant(argument), "device")


def ordered_by(scope: n.Expr, storage: n.Expr) -> Order:
    """What the arguments of GL_KHR_memory_scope_semantics name."""
    memories = [memory for bit, memory in _STORAGE_BITS.items() if constant(storage) & bit]
    return Order(tuple(memories), scope_of(scope))


def ordered(call: n.Intrinsic) -> Order:
    """What a fence or a `controlBarrier` orders."""
    return ordered_by(call.args[-3], call.args[-2]) if call.args else FENCES[call.builtin.name]


@slotted
class BarrierRun(n.Stmt):
    """A `barrier()` with the fences beside it, which some languages say at once. It is only for printing."""

    calls: list[n.Intrinsic]


def _barrier_call(statement: n.Stmt) -> n.Intrinsic | None:
    if type(statement) is n.Evaluate and type(statement.value) is n.Intrinsic:
        name = statement.value.builtin.name
        if name == "barrier" or name in FENCES:
            return statement.value
    return None


def merge_barriers(body: n.Body) -> Sequence[n.Stmt]:
    if not any(map(_barrier_call, body)):
        return body
    result: list[n.Stmt] = []
    for _, group in groupby(body, lambda statement: _barrier_call(statement) is None):
        run = list(group)
        calls = [call for call in map(_barrier_call, run) if call]
        result += (
            [BarrierRun(run[0].span, calls)] if any(call.builtin.name == "barrier" for call in calls) else run
        )
    return result


def lone_memories(module: Module) -> tuple[Memory, ...]:
    """What the fences order that have no `barrier()` beside them."""
    if not any(builtin.name in FENCES for builtin in module_usage(module).builtins):
        return ()
    every = [function.body for function in module.functions.values()]
    every += [inner for body in every for statement in statements_in(body) for inner in bodies(statement)]
    calls = [_barrier_call(statement) for body in every for statement in merge_barriers(body)]
    return tuple([memory for call in calls if call for memory in ordered(call).memories])


def has_atomics(module: Module) -> bool:
    return any(builtin.family == "atomic" for builtin in module_usage(module).builtins)


def signals_other_groups(module: Module) -> bool:
    """Whether it has the means to hand data to another workgroup: coherent memory, and an atomic flag."""
    accesses = []
    for variable in module_usage(module).globals:
        block = t.innermost(variable.type)
        accesses += [variable.access, *[field.access for field in getattr(block, "fields", ())]]
    return any(not access.isdisjoint(("coherent", "volatile")) for access in accesses) and has_atomics(module)
