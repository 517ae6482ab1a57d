"""Conditions that tell a NaN or an infinity from a number without saying `isnan` or `isinf`.

Each has one outcome for all finite numbers. Fast math assumes that there are no others, and folds it away.
"""

import operator
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import inf, isfinite, nan
from typing import NamedTuple

from ..ir import nodes as n
from ..ir import types as t
from ..ir.module import Variable
from ..ir.values import flatten
from ..ir.walk import operands

# Locals that hold, for as long as they live, what a path to an unchanging variable holds.
Copies = Mapping[Variable, n.Expr]

_TESTS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_LARGEST: dict[t.Type, float] = {t.HALF: 65504.0, t.FLOAT: 3.4028234663852886e38}
_DETAILS = ("op", "lanes", "builtin", "signature", "variable", "component", "projective")


def _original(expr: n.Expr, copies: Copies) -> n.Expr:
    return copies.get(expr.variable, expr) if type(expr) is n.Ref else expr


def _same(a: n.Expr, b: n.Expr, copies: Copies) -> bool:
    """Expressions have no effects, so two that are written alike have one value."""
    a, b = _original(a, copies), _original(b, copies)
    if type(a) is not type(b) or a.type is not b.type:
        return False
    if isinstance(a, n.Constant) and isinstance(b, n.Constant):
        return bool(a.value == b.value)
    if isinstance(a, n.Member) and isinstance(b, n.Member) and a.index != b.index:
        return False
    if any(getattr(a, detail, None) != getattr(b, detail, None) for detail in _DETAILS):
        return False
    ours, theirs = operands(a), operands(b)
    return len(ours) == len(theirs) and all(_same(x, y, copies) for x, y in zip(ours, theirs, strict=True))


def _lanes(expr: n.Expr) -> set[float]:
    return set(flatten((expr.value,))) if isinstance(expr, n.Constant) and expr.type.width else set()


def _betrays(side: n.Expr, other: n.Expr, copies: Copies) -> bool:
    """For `x - x`, `x * 0` and `x / x`, which only a number keeps plain, and `2 * x` beside `x`."""
    if not isinstance(side, n.Binary):
        return False
    left, right = side.left, side.right
    if side.op in ("-", "/"):
        return _same(left, right, copies)
    if side.op == "*" and {0.0} in (_lanes(left), _lanes(right)):
        return True
    return side.op in ("+", "*") and any(
        _same(x, other, copies) and (_lanes(y) or (side.op == "+" and _same(x, y, copies)))
        for x, y in ((left, right), (right, left))
    )


def _beyond_numbers(op: str, left: n.Expr, right: n.Expr) -> bool:
    """For `abs(x) > FLT_MAX` and its kin. `x < FLT_MAX` is an everyday test for a marker."""
    largest = _LARGEST.get(left.type.scalar, inf)
    ends = (largest, -largest) if op in (">", "<=") else (-largest, largest)
    return op not in ("==", "!=") and (ends[0] in _lanes(right) or ends[1] in _lanes(left))


def in_comparison(op: str, left: n.Expr, right: n.Expr, copies: Copies) -> bool:
    """For a comparison of whole values, or lane by lane."""
    if not left.type.width:
        return _same(left, right, copies) and any(leaf.scalar in _LARGEST for leaf in t.leaves(left.type))
    if left.type.scalar not in _LARGEST:
        return False
    if _same(left, right, copies):
        return op not in ("<", ">")
    equality = op in ("==", "!=")
    doubled = equality and (_betrays(left, right, copies) or _betrays(right, left, copies))
    return doubled or _beyond_numbers(op, left, right)


class _Bound(NamedTuple):
    """A comparison, as one of `subject - other` with a number."""

    subject: n.Expr
    other: n.Expr | None
    op: str
    number: float
    mirrored: bool  # the number is on the left
    negated: bool

    def holds(self, value: float) -> bool:
        sides = (self.number, value) if self.mirrored else (value, self.number)
        return bool(_TESTS[self.op](*sides)) is not self.negated


def _readings(test: n.Expr) -> Iterator[_Bound]:
    negated = False
    while isinstance(test, n.Unary):
        test, negated = test.operand, not negated
    if isinstance(test, n.Binary) and test.op in _TESTS and test.left.type in _LARGEST:
        for subject, other, mirrored in (test.left, test.right, False), (test.right, test.left, True):
            if isinstance(other, n.Constant):
                yield _Bound(subject, None, test.op, other.value, mirrored, negated)
            elif not isinstance(subject, n.Constant):
                yield _Bound(subject, other, test.op, 0.0, mirrored, negated)


def _links(test: n.Expr, op: str) -> Iterator[n.Expr]:
    pending = [test]
    while pending:
        link = pending.pop()
        if isinstance(link, n.Binary) and link.op == op:
            pending += (link.left, link.right)
        else:
            yield link


def in_chain(chain: n.Binary, copies: Copies) -> bool:
    """Whether the last link of `&&` or `||` completes a test such as `x < 0 || x > 0 || x == 0`."""
    last = next(_readings(chain.right), None)
    if last is None:
        return False
    bounds = [last]
    for link in _links(chain.left, chain.op):
        for bound in _readings(link):
            alike = (
                _same(bound.other, last.other, copies)
                if bound.other and last.other
                else bound.other is last.other
            )
            if alike and _same(bound.subject, last.subject, copies):
                bounds.append(bound)
    numbers = sorted({bound.number for bound in bounds if isfinite(bound.number)})
    if len(bounds) == 1 or not numbers:
        return False
    samples = [-1e300, *numbers, *[(low + high) / 2 for low, high in pairwise(numbers)], 1e300]
    joined = all if chain.op == "&&" else any
    for_nan = joined(bound.holds(nan) for bound in bounds)
    return all(joined(bound.holds(value) for bound in bounds) is not for_nan for value in samples)
