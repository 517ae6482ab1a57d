"""A branch may leave several constructs at once, and `break` leaves only one.

So `structure` first builds bodies in which a `Leave` names the end of any construct around it. Most of
those go where control would go anyway, and are dropped. `without_leaves` spells out the rest.
"""

from dataclasses import field, replace
from typing import Final

from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.rewrite import with_children
from luv_build.compiler.ir.walk import NESTING, bodies, children, statements_in
from luv_build.compiler.slotted import slotted

from .refusals import Unstructured

_MOST_NESTED: Final = 12  # early exits from one region that become `else`, each a level deeper


@slotted
class Exit:
    """The end of a construct, or of a loop's body."""

    depth: int  # how many others were open when it was
    leaves: int = 0  # that still name it
    reached: bool = False


@slotted
class Leave(n.Stmt):
    exit: Exit


@slotted
class Breakable(n.Stmt):
    """A loop or switch whose bodies may hold `Leave`s."""

    statement: n.Stmt
    exit: Exit
    next_round: Exit | None = None


def region(body: n.Body, exit_: Exit) -> n.Body:
    """Statements that run the body, which `exit_` ends. As a last resort they are a loop of one round."""
    body = without_last_leaves(body, exit_)
    if 0 < exit_.leaves <= _MOST_NESTED:
        body = without_last_leaves(_with_leaves_last(body, exit_), exit_)
    if not exit_.leaves:
        return body
    span = body[0].span
    return (
        Breakable(span, n.Loop(span, (), (), build.constant(t.BOOL, False, span), (), body, False), exit_),
    )


def without_last_leaves(body: n.Body, exit_: Exit) -> n.Body:
    """For a body whose end is that exit."""
    while body and exit_.leaves:
        last = body[-1]
        if isinstance(last, n.If):
            return (*body[:-1], _with_arms(last, [without_last_leaves(arm, exit_) for arm in bodies(last)]))
        if not (isinstance(last, Leave) and last.exit is exit_):
            break
        exit_.leaves -= 1
        body = body[:-1]
    return body


def _with_arms(choice: n.If, arms: list[n.Body]) -> n.If:
    return replace(choice, arms=((choice.arms[0][0], arms[0]),), otherwise=arms[1])


def _with_leaves_last(body: n.Body, exit_: Exit) -> n.Body:
    """Turns `if (c) { leave } rest` into `if (c) { leave } else { rest }`."""
    for at, statement in enumerate(body):
        if not _may_leave(statement, exit_):
            continue
        if not isinstance(statement, n.If):
            break
        arms, rest = bodies(statement), body[at + 1 :]
        if rest and not (_jumps(arms[0]) or _jumps(arms[1])):
            break
        arms[1 if _jumps(arms[0]) else 0] += rest
        return (*body[:at], _with_arms(statement, [_with_leaves_last(arm, exit_) for arm in arms]))
    return body


def _may_leave(statement: n.Stmt, exit_: Exit) -> bool:
    if isinstance(statement, Leave):
        return statement.exit is exit_
    if isinstance(statement, Breakable):
        return _may_leave(statement.statement, exit_)
    inner = bodies(statement) if type(statement) in NESTING else []
    return any(_may_leave(each, exit_) for body in inner for each in body)


def _jumps(body: n.Body) -> bool:
    last = body[-1] if body else None
    if isinstance(last, n.If):
        return all(_jumps(arm) for arm in bodies(last))
    return isinstance(last, Leave | n.Return)


@slotted
class _Around:
    """The innermost loop or switch."""

    exit: Exit | None
    next_round: Exit | None  # where `continue` goes
    flags: dict[Exit, n.Ref] = field(default_factory=dict)  # each set before a `break` that must go further


def without_leaves(body: n.Body) -> n.Body:
    return _spelled_out(body, _Around(None, None))


def _spelled_out(body: n.Body, around: _Around) -> n.Body:
    result: list[n.Stmt] = []
    for statement in body:
        if isinstance(statement, Leave):
            result += _jump(statement, around)
        elif isinstance(statement, Breakable):
            result += _breakable(statement, around)
        elif isinstance(statement, n.If):
            result.append(_with_arms(statement, [_spelled_out(arm, around) for arm in bodies(statement)]))
        else:
            result.append(statement)
    return tuple(result)


def _jump(leave: Leave, around: _Around) -> n.Body:
    span = leave.span
    if leave.exit is around.exit:
        return (n.Break(span),)
    if leave.exit is around.next_round:
        return (n.Continue(span),)
    if around.exit is None:
        raise Unstructured("a branch leaves a continue construct")
    if leave.exit not in around.flags:
        around.flags[leave.exit] = build.ref(Variable("leaving", t.BOOL, "local", span), span)
    return n.Assign(span, around.flags[leave.exit], build.constant(t.BOOL, True, span)), n.Break(span)


def _breakable(breakable: Breakable, around: _Around) -> n.Body:
    statement, span = breakable.statement, breakable.span
    if isinstance(statement, n.Loop):
        inner = _Around(breakable.exit, breakable.next_round)
        step, prelude = without_leaves(statement.step), without_leaves(statement.prelude)
        if any(isinstance(each, n.Return) for each in statements_in(step + prelude)):
            raise Unstructured("a continue construct returns")
        statement = replace(statement, body=_spelled_out(statement.body, inner), step=step, prelude=prelude)
    else:
        inner = _Around(breakable.exit, around.next_round)
        parts = [
            _spelled_out(each, inner) if isinstance(each, tuple) else each for each in children(statement)
        ]
        statement = with_children(statement, parts)
    cleared = [n.Assign(span, flag, build.constant(t.BOOL, False, span)) for flag in inner.flags.values()]
    onward = [n.If(span, ((flag, _jump(Leave(span, to), around)),)) for to, flag in inner.flags.items()]
    return (*cleared, statement, *onward)
