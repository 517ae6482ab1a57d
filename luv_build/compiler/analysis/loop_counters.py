"""What a loop's test says about the range of its counter."""

from dataclasses import replace
from typing import NamedTuple

from ..ir import nodes as n
from ..ir import types as t
from ..ir.module import LOCAL_STORAGE, Variable
from ..ir.vocabulary import BinaryOperator
from ..ir.walk import statements_in
from . import ranges
from .discards import may_stop
from .effects import assigned_in, is_untouched
from .module_view import ModuleView
from .ranges import LIMITS, Known, Range
from .usage import Usage

_MIRRORED: dict[BinaryOperator, BinaryOperator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class _CounterTest(NamedTuple):
    """`counter op bound`, where the loop goes on."""

    op: BinaryOperator
    bound: n.Expr


def counter_range(loop: n.Loop, known: Known, module: ModuleView) -> dict[Variable, Range]:
    """The range of the counter within the body, and within the step, whose last act is to move it."""
    step = loop.step[-1] if loop.test_first and loop.step else None
    if not (isinstance(step, n.Assign) and isinstance(step.target, n.Ref) and step.op in ("+", "-")):
        return {}
    counter = step.target.variable
    if counter.type not in LIMITS or counter.storage not in LOCAL_STORAGE:
        return {}
    test = _test(loop.test, counter, known)
    if test is None:
        return {}
    head = Usage()  # into which a printer may have moved calls
    head.statements([replace(loop, init=(), step=loop.step[:-1], body=())])
    written = assigned_in(loop.body).union(head.written)
    if counter in written:
        return {}

    least, greatest = low, high = LIMITS[counter.type]
    moves = ranges.of(step.value, known)
    moves = moves if step.op == "+" else (-moves[1], -moves[0])
    bound, start = ranges.of(test.bound, known), _start(loop, counter, known)
    strict = test.op in ("<", ">")
    # Nothing passes a bound at the type's very end, so a loop with no other way out has no such bound.
    ends = not strict and _ends_only_by_test(loop, test.bound, written | {counter}, module)
    if test.op in ("<", "<="):
        high = min(bound[1] - strict, greatest - ends)
        if moves[0] >= 0 and high + moves[1] <= greatest:
            low = start[0]
    else:
        low = max(bound[0] + strict, least + ends)
        if moves[1] <= 0 and low + moves[0] >= least:
            high = start[1]
    return {counter: (low, high)} if low <= high else {}


def _test(test: n.Expr | None, counter: Variable, known: Known) -> _CounterTest | None:
    if not isinstance(test, n.Binary):
        return None
    if test.op == "&&":
        return _test(test.left, counter, known) or _test(test.right, counter, known)
    if test.op not in _MIRRORED:
        return None
    for side, op, bound in (test.left, test.op, test.right), (test.right, _MIRRORED[test.op], test.left):
        if _names(side, counter):
            return _CounterTest(op, bound)
        # An int that lies below a uint does so as an int too, if the uint fits in one.
        as_uint = isinstance(side, n.Convert) and side.type is t.UINT and _names(side.operand, counter)
        if as_uint and counter.type is t.INT and op == "<" and ranges.of(bound, known)[1] < 1 << 31:
            return _CounterTest(op, bound)
    return None


def _names(expr: n.Expr, variable: Variable) -> bool:
    return isinstance(expr, n.Ref) and expr.variable is variable


def _start(loop: n.Loop, counter: Variable, known: Known) -> Range:
    last = loop.init[-1] if loop.init else None
    if isinstance(last, n.Declare) and last.variable is counter and last.value:
        return ranges.of(last.value, known)
    if isinstance(last, n.Assign) and _names(last.target, counter) and not last.op:
        return ranges.of(last.value, known)
    return LIMITS[counter.type]


def _ends_only_by_test(loop: n.Loop, bound: n.Expr, written: set[Variable], module: ModuleView) -> bool:
    """Whether nothing but the counter's passing a fixed bound can end it."""
    if loop.prelude or not isinstance(loop.test, n.Binary) or loop.test.op == "&&":
        return False
    leaves = any(isinstance(s, (n.Break, n.Return, n.Discard)) for s in statements_in(loop.body))
    return not leaves and is_untouched(bound, written) and not module.find(may_stop)
