"""Gives a binding to each resource that states none, as DXC does, and gathers the loose globals in a block.

Both depend on the whole shader, while what has been checked is shared between shaders. So this works on the
finished module, and puts a copy in the place of each variable that it binds.
"""

from collections.abc import Mapping, Sequence
from dataclasses import field, replace
from functools import partial
from itertools import count
from typing import Any, Final, NamedTuple

from luv_build.compiler.analysis.usage import usage_of
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Module, Variable
from luv_build.compiler.ir.rewrite import rewrite_expressions
from luv_build.compiler.slotted import slotted

from ..options import HlslOptions
from . import blocks
from .kinds import HEAP

_GLOBALS: Final = "Globals"  # DXC's `$Globals`, as an identifier


@slotted
class Claim:
    """What one declaration asks for."""

    set: int
    binding: int | None
    count: int  # of descriptors
    is_struct: bool = False  # each of its variables takes a binding
    variables: list[Variable] = field(default_factory=list)


class LooseGlobal(NamedTuple):
    variable: Variable
    member: t.Field


# What stands in a variable's place: another, or with an index, a member of another.
_Standin = tuple[Variable, int | None]


class _Numbering:
    def __init__(self) -> None:
        self.taken: set[tuple[int, int]] = set()
        self.lowest_free: dict[int, int] = {}

    def take(self, space: int, first: int, length: int = 1) -> None:
        self.taken.update([(space, first + at) for at in range(length)])

    def take_next(self, space: int, length: int = 1) -> int:
        start = self.lowest_free[space] = self._free(space, self.lowest_free.get(space, 0), 1)
        first = self._free(space, start, length)
        self.take(space, first, length)
        return first

    def _free(self, space: int, start: int, length: int) -> int:
        for first in count(start):
            if not any((space, first + at) in self.taken for at in range(length)):
                break
        return first


def bound(module: Module, requests: Sequence[Any], options: HlslOptions) -> Module:
    used = _in_order_of_use(module)
    standins = _standins(used, requests, options)
    declared = [*module.variables, *used]  # heaps and most counters appear by being used
    if not standins:
        module.variables = tuple(dict.fromkeys(declared))
        return module
    variables = tuple(dict.fromkeys([standins[each][0] if each in standins else each for each in declared]))
    functions = {signature: _rewritten(each, standins) for signature, each in module.functions.items()}
    entry = functions[module.entry.signature]
    return replace(module, entry=entry, functions=functions, variables=variables)


def _standins(
    used: list[Variable], requests: Sequence[Any], options: HlslOptions
) -> dict[Variable, _Standin]:
    claims = [request for request in requests if isinstance(request, Claim)]
    loose = [request for request in requests if isinstance(request, LooseGlobal)]
    bindings = [claim.binding for claim in claims] + [each.binding for each in used]
    if not loose and None not in bindings:
        return {}
    # Where one declaration takes several bindings, DXC sets aside one for each element of every array.
    spreads = options.sdl_gpu or any(claim.is_struct for claim in claims)
    numbering, standins = _Numbering(), dict[Variable, _Standin]()
    for claim in claims:
        if claim.binding is not None:
            numbering.take(claim.set, claim.binding, min(claim.count, 1 << 16) if spreads else 1)
    for request in requests:
        if isinstance(request, Claim) and request.binding is None:
            first = numbering.take_next(request.set, min(request.count, 1 << 10) if spreads else 1)
            for position, variable in enumerate(request.variables):
                standins[variable] = _copy(variable, request.set, first + position), None
        elif loose and request is loose[0]:
            space = options.default_space
            binding, space = options.bind_globals or (numbering.take_next(space), space)
            standins |= gathered(loose, space, binding, options)
    late = [each for each in used if each.binding is None and each not in standins]
    heaps: dict[int, int] = {}
    for variable in sorted(late, key=lambda each: int(each.interned.get(HEAP, -1))):
        heap = variable.interned.get(HEAP)
        if heap is not None and heap not in heaps:
            heaps[heap] = numbering.take_next(0)
        binding = numbering.take_next(variable.set) if heap is None else heaps[heap]
        standins[variable] = _copy(variable, variable.set, binding), None
    return standins


def _in_order_of_use(module: Module) -> list[Variable]:
    """The resources that take bindings, as DXC meets them: callers before callees."""
    queue, seen = [module.entry], {module.entry.signature}
    found: dict[Variable, object] = {}
    for function in queue:
        usage = usage_of(function)
        found |= usage.globals
        queue += [module.functions[callee] for callee in usage.calls if callee not in seen]
        seen.update(usage.calls)
    return [variable for variable in found if variable.storage in ("uniform", "buffer", "handle")]


def _copy(variable: Variable, space: int, binding: int) -> Variable:
    key = (_copy, space, binding)
    if key not in variable.interned:
        copy = variable.interned[key] = replace(variable, set=space, binding=binding)
        if HEAP in variable.interned:
            copy.interned[HEAP] = variable.interned[HEAP]
    made: Variable = variable.interned[key]
    return made


def gathered(
    loose: list[LooseGlobal], space: int, binding: int, options: HlslOptions
) -> dict[Variable, _Standin]:
    """Those with a `c` register come first, and the rest after the last of them."""
    first, key = loose[0].variable, (space, binding, *[each.variable for each in loose])
    ordered = sorted(loose, key=lambda each: (each.member.offset is None, each.member.offset or 0))
    latest = first.interned.get(gathered)
    if latest is None or latest[0] != key:
        packing = blocks.packing_of("cbuffer", options)
        block = blocks.block(_GLOBALS, [each.member for each in ordered], first.span, packing)
        made = Variable("globals", block, "uniform", first.span, set=space, binding=binding)
        latest = first.interned[gathered] = key, made
    return {each.variable: (latest[1], index) for index, each in enumerate(ordered)}


def _rewritten(function: Function, standins: Mapping[Variable, _Standin]) -> Function:
    own = {variable: standins[variable] for variable in usage_of(function).globals if variable in standins}
    if not own:
        return function
    latest = function.memo.get(_rewritten)  # so that the back ends can reuse their work
    if latest is None or latest[0] != own:
        latest = function.memo[_rewritten] = own, rewrite_expressions(function, partial(_replaced, own))
    made: Function = latest[1]
    return made


def _replaced(standins: Mapping[Variable, _Standin], expr: n.Expr) -> n.Expr:
    if not (isinstance(expr, n.Ref) and expr.variable in standins):
        return expr
    variable, index = standins[expr.variable]
    whole = build.ref(variable, expr.span)
    return whole if index is None else build.member(whole, index, expr.span)
