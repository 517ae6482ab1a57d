"""Declares each local in the narrowest scope that holds all its uses, and names the temporaries."""

from __future__ import annotations

from dataclasses import field, replace

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.rewrite import with_children
from luv_build.compiler.ir.walk import children
from luv_build.compiler.slotted import slotted

from .liveness import Liveness
from .mentions import locals_in


@slotted
class _Scope:
    body: n.Body
    outer: _Scope | None = None
    position: int = 0  # of the statement that holds it
    depth: int = 0
    inner: dict[int, list[_Scope]] = field(default_factory=dict)  # by position
    locals: dict[int, list[_Home]] = field(default_factory=dict)  # to declare before each position


@slotted
class _Home:
    """The statements of one scope that hold a local's uses."""

    variable: Variable
    scope: _Scope
    first: int
    last: int

    def widen(self, scope: _Scope, position: int) -> None:
        """To a later use."""
        while scope is not self.scope:
            if scope.depth >= self.scope.depth and scope.outer:
                scope, position = scope.outer, scope.position
            elif self.scope.outer:
                self.scope, self.first = self.scope.outer, self.scope.position
        self.last = position


def declared(body: n.Body, liveness: Liveness) -> n.Body:
    finder, outermost = _Finder(liveness), _Scope(body)
    finder.visit(outermost)
    for home in finder.homes.values():
        home.scope.locals.setdefault(home.first, []).append(home)
    return _with_declarations(outermost)


class _Finder:
    def __init__(self, liveness: Liveness) -> None:
        self._liveness = liveness
        self._loops: list[tuple[int, _Scope, int]] = []  # around here: what each carries, and where it stands
        self.homes: dict[Variable, _Home] = {}

    def visit(self, scope: _Scope) -> None:
        for position, statement in enumerate(scope.body):
            if isinstance(statement, n.Loop):
                self._loops.append((self._liveness.carried[statement], scope, position))
            inner = scope.inner[position] = []
            for child in children(statement):
                if isinstance(child, tuple):
                    inner.append(_Scope(child, scope, position, scope.depth + 1))
                    self.visit(inner[-1])
                elif isinstance(statement, n.Loop) and statement.prelude:  # which reaches over the test
                    self._mention(child, inner[-1], len(statement.prelude) - 1)
                else:
                    self._mention(child, scope, position)
            if isinstance(statement, n.Loop):
                self._loops.pop()

    def _mention(self, expr: n.Expr, scope: _Scope, position: int) -> None:
        for variable in locals_in(expr):
            if variable.storage == "local":
                bit = self._liveness.bit(variable)
                # A local is undefined anew in each round, so one that a loop carries stands outside it.
                carriers = [(outer, at) for carried, outer, at in self._loops if carried & bit]
                holder, at = carriers[0] if carriers else (scope, position)
                self.homes.setdefault(variable, _Home(variable, holder, at, at)).widen(holder, at)


def _with_declarations(scope: _Scope) -> n.Body:
    result: list[n.Stmt] = []
    counters: dict[int, n.Declare] = {}  # by the position of their loop
    for position, statement in enumerate(scope.body):
        if inner := [_with_declarations(each) for each in scope.inner[position][::-1]]:
            parts = [inner.pop() if isinstance(each, tuple) else each for each in children(statement)]
            statement = with_children(statement, parts)
        if position in counters and isinstance(statement, n.Loop):
            statement = replace(statement, init=(counters[position],))
        remaining: n.Stmt | None = statement
        for home in scope.locals.get(position, ()):
            variable, value = home.variable, _first_value(statement, home.variable)
            is_counter = value is not None and home.last not in counters and _counts_rounds(home, value)
            variable.name = variable.name or ("i" if is_counter else _name_for(variable, value))
            declaration = n.Declare(statement.span, variable, value)
            if value is None:
                result.append(declaration)
            elif is_counter:
                counters[home.last], remaining = declaration, None
            else:
                remaining = declaration
        result += [remaining] if remaining else []
    return tuple(result)


def _first_value(statement: n.Stmt, variable: Variable) -> n.Expr | None:
    if isinstance(statement, n.Assign) and isinstance(statement.target, n.Ref) and not statement.op:
        is_first = statement.target.variable is variable and variable not in locals_in(statement.value)
        return statement.value if is_first else None
    return None


def _counts_rounds(home: _Home, value: n.Expr) -> bool:
    """Whether the local is set for one loop alone, whose step moves it."""
    loop, variable = home.scope.body[home.last], home.variable
    if not isinstance(loop, n.Loop) or not loop.step or n.has_effects(value):
        return False
    between = home.scope.body[home.first + 1 : home.last]
    if between and not (
        isinstance(value, n.Constant) and all(_sets_another(each, variable) for each in between)
    ):
        return False
    step = loop.step[-1]
    return isinstance(step, n.Assign) and isinstance(step.target, n.Ref) and step.target.variable is variable


def _sets_another(statement: n.Stmt, variable: Variable) -> bool:
    if not isinstance(statement, n.Assign):
        return False
    return variable not in locals_in(statement.target) and variable not in locals_in(statement.value)


def _name_for(variable: Variable, value: n.Expr | None) -> str:
    """A word for what a temporary holds."""
    while isinstance(value, n.Index | n.Swizzle | n.Convert):
        value = value.operand if isinstance(value, n.Convert) else value.base
    if isinstance(value, n.Member) and isinstance(value.base.type, t.Struct):
        return value.base.type.fields[value.index].name
    if isinstance(value, n.TextureOp):
        return "size" if value.op == "size" else "texel"
    return "holds" if variable.type is t.BOOL else "value"
