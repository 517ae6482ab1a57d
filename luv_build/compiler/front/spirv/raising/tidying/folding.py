"""Puts the value of a temporary that is set once and used once where it is used, if order allows.

A value only moves forward within its own body, and only past statements that change nothing that it reads.
"""

from collections import Counter
from dataclasses import replace
from typing import Final

from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir.module import LOCAL_STORAGE, Variable
from luv_build.compiler.ir.rewrite import with_children
from luv_build.compiler.ir.walk import NESTING, children, operands, statements_in
from luv_build.compiler.slotted import slotted

from .mentions import action_of, locals_in, reads_of, stores_of
from .simplest import choice, rebuilt

_MOST_OPERATIONS: Final = 20  # in a value that is folded, which keeps lines short and trees shallow

# What a value may depend on is a local, or a word: a storage, or this one for which invocations are active.
_ACTIVE: Final = "active"
_CHANGING: Final = frozenset(["private", "output", "shared", "task_payload", "buffer", _ACTIVE])
Dependency = Variable | str


def folded(body: n.Body) -> n.Body:
    folder = _Folder(body)
    return folder.body(folder.without_unused(body), set())


@slotted
class _Held:
    """The statement that sets a temporary."""

    position: int
    value: n.Expr


class _Footprint:
    def __init__(self, value: n.Expr) -> None:
        self.reads: set[Dependency] = set()
        self.operations = 0
        self._add(value)

    def _add(self, expr: n.Expr) -> None:
        if isinstance(expr, n.Ref):
            variable = expr.variable
            is_local, is_helper = variable.storage in LOCAL_STORAGE, variable.builtin == "HelperInvocation"
            self.reads.add(variable if is_local else _ACTIVE if is_helper else variable.storage)
            return
        if isinstance(expr, n.Call):
            self.reads |= _CHANGING
        elif isinstance(expr, n.Deref):
            self.reads.add("buffer")
        elif isinstance(expr, n.Intrinsic) and expr.builtin.convergent:
            self.reads.add(_ACTIVE)
        elif isinstance(expr, n.TextureOp) and expr.op in ("load", "fetch"):  # a buffer may share its memory
            self.reads.add("buffer")
        elif isinstance(expr, n.TextureOp) and expr.op in ("sample", "query_lod"):
            self.reads.update([] if expr.lod or expr.gradients else [_ACTIVE])
        self.operations += not _is_plain_step(expr)
        for operand in operands(expr):
            self._add(operand)


def _is_plain_step(expr: n.Expr) -> bool:
    is_fixed_index = isinstance(expr, n.Index) and isinstance(expr.index, n.Constant)
    return is_fixed_index or isinstance(expr, n.Constant | n.Member | n.Swizzle)


def _whole_target(statement: n.Stmt | None) -> Variable | None:
    """The temporary that the statement sets, if it does."""
    if isinstance(statement, n.Assign) and isinstance(statement.target, n.Ref) and not statement.op:
        variable = statement.target.variable
        return variable if variable.temporary and variable.storage == "local" else None
    return None


def _updated(statement: n.Stmt) -> list[Variable]:
    """The temporary of which the statement sets a part, if it does."""
    if not isinstance(statement, n.Assign) or action_of(statement):
        return []
    stores = stores_of(statement)
    return [variable for variable, replaces in stores if variable.temporary and not replaces]


class _Run:
    """One body, as far as it has been folded."""

    def __init__(self) -> None:
        self.statements: list[n.Stmt | None] = []  # None where a value has moved on
        self.held: dict[Variable, _Held] = {}
        self.changed_at: dict[Dependency, int] = {}  # the position of the last statement that changes each
        self.precise: Variable | None = None  # the local that the next statement assigns to, if any


class _Folder:
    def __init__(self, body: n.Body) -> None:
        self._reads: Counter[Variable] = Counter()
        self._stores: Counter[Variable] = Counter()
        self._updates: Counter[Variable] = Counter()  # the reads that only keep the rest of what is stored to
        for statement in statements_in(body):
            self._updates.update(_updated(statement))
            self._reads.update(reads_of(statement))
            self._stores.update([variable for variable, _ in stores_of(statement)])

    def without_unused(self, body: n.Body) -> n.Body:
        """From the end, so that what only an unused value needed goes too."""
        kept: list[n.Stmt] = []
        for statement in reversed(body):
            updated = _updated(statement)
            temporary = updated[0] if updated else _whole_target(statement)
            if type(statement) in NESTING:
                parts = [
                    self.without_unused(c) if isinstance(c, tuple) else c for c in children(statement)[::-1]
                ]
                kept.append(with_children(statement, parts[::-1]))
            elif not temporary or self._reads[temporary] > self._updates[temporary]:
                kept.append(statement)
            elif action := action_of(statement):
                kept.append(n.Evaluate(statement.span, action))
            else:
                self._reads.subtract(reads_of(statement))
                self._updates.subtract(updated)
        return tuple(kept[::-1])

    def body(self, body: n.Body, changed: set[Dependency]) -> n.Body:
        """Adds what the body changes to `changed`."""
        run = _Run()
        for original in body:
            changes: set[Dependency] = set()
            statement = self._with_action(run, self._statement(run, original, changes))
            changes |= _changes(statement)
            position = len(run.statements)
            run.changed_at.update(dict.fromkeys(changes, position))
            run.statements.append(statement)
            if (temporary := _whole_target(statement)) and isinstance(statement, n.Assign):
                run.held[temporary] = _Held(position, statement.value)
        changed.update(run.changed_at)
        return tuple([statement for statement in run.statements if statement])

    def _statement(self, run: _Run, statement: n.Stmt, changes: set[Dependency]) -> n.Stmt:
        root = n.root_of(statement.target) if isinstance(statement, n.Assign) else None
        run.precise = root.variable if isinstance(root, n.Ref) and root.variable.storage == "local" else None
        if isinstance(statement, n.Loop):
            return self._loop(statement, changes)
        parts: list[n.Expr | n.Body] = []
        for child in children(statement):
            if isinstance(child, tuple):
                parts.append(self.body(child, changes))
            else:  # only an `if`'s first condition is always reached
                parts.append(
                    child if parts and isinstance(statement, n.If) else self._into(run, child, False)
                )
        statement = with_children(statement, parts)
        if isinstance(statement, n.If) and (chosen := self._as_choice(statement)):
            changes.clear()
            return self._statement(run, chosen, changes)
        return statement

    def _loop(self, loop: n.Loop, changes: set[Dependency]) -> n.Loop:
        """Its test is folded as if it were the last statement of its prelude."""
        body, step, prelude, test = (
            self.body(loop.body, changes),
            self.body(loop.step, changes),
            loop.prelude,
            loop.test,
        )
        if test:
            prelude = self.body((*prelude, n.Evaluate(loop.span, test)), changes)
            last = prelude[-1]
            assert isinstance(last, n.Evaluate)
            prelude, test = prelude[:-1], last.value
        return replace(loop, body=body, step=step, prelude=prelude, test=test)

    def _as_choice(self, branch: n.If) -> n.Assign | None:
        """For an `if` whose two arms only set one temporary."""
        (condition, chosen), other = branch.arms[0], branch.otherwise
        if len(branch.arms) > 1 or len(chosen) != 1 or len(other) != 1 or branch.hint == "dont_flatten":
            return None
        first, second, temporary = chosen[0], other[0], _whole_target(chosen[0])
        if not (temporary and temporary is _whole_target(second)) or action_of(first) or action_of(second):
            return None
        assert isinstance(first, n.Assign) and isinstance(second, n.Assign)
        value = choice(condition, first.value, second.value)
        if _Footprint(value).operations > _MOST_OPERATIONS:
            return None
        self._stores[temporary] -= 1
        self._reads.subtract(locals_in(condition) + locals_in(first.value) + locals_in(second.value))
        self._reads.update(locals_in(value))
        return n.Assign(branch.span, first.target, value)

    def _into(self, run: _Run, expr: n.Expr, is_lazy: bool) -> n.Expr:
        if isinstance(expr, n.Ref):
            return self._taken(run, expr.variable, is_lazy) or expr
        old = operands(expr)
        chooses = isinstance(expr, n.Select) or (isinstance(expr, n.Binary) and expr.op in ("&&", "||"))
        new = [self._into(run, operand, is_lazy or (chooses and at > 0)) for at, operand in enumerate(old)]
        is_same = all(a is b for a, b in zip(old, new, strict=True))
        return expr if is_same and not isinstance(expr, n.Convert) else rebuilt(expr, new)

    def _is_single(self, temporary: Variable) -> bool:
        return self._reads[temporary] == 1 and self._stores[temporary] == 1

    def _taken(self, run: _Run, temporary: Variable, is_lazy: bool) -> n.Expr | None:
        """The temporary's value, if it can move here. Its own statement is then dropped."""
        held = run.held.get(temporary)
        if held is None or not self._is_single(temporary) or n.has_effects(held.value):
            return None
        footprint = _Footprint(held.value)
        if footprint.operations > _MOST_OPERATIONS or (is_lazy and _ACTIVE in footprint.reads):
            return None
        if any(run.changed_at.get(each, -1) >= held.position for each in footprint.reads):
            return None
        if temporary.precise:
            if run.precise is None:
                return None
            run.precise.precise = True
        run.statements[held.position] = None
        del run.held[temporary]
        return held.value

    def _with_action(self, run: _Run, statement: n.Stmt) -> n.Stmt:
        """An effect may move only into the next statement, as its whole value."""
        last = run.statements[-1] if run.statements else None
        temporary, action = _whole_target(last), action_of(last) if last else None
        if not (temporary and action and self._is_single(temporary)):
            return statement
        if not isinstance(statement, n.Return | n.Assign) or not _takes_action(statement, temporary):
            return statement
        run.statements[-1] = None
        return with_children(statement, [*children(statement)[:-1], action])


def _takes_action(statement: n.Return | n.Assign, temporary: Variable) -> bool:
    if not (isinstance(statement.value, n.Ref) and statement.value.variable is temporary):
        return False
    if isinstance(statement, n.Return):
        return True
    place = statement.target
    while isinstance(place, n.Member | n.Index | n.Swizzle) and _is_plain_step(place):
        place = place.base
    return isinstance(place, n.Ref) and not statement.op


def _changes(statement: n.Stmt) -> set[Dependency]:
    """Without what the bodies within it change."""
    found: set[Dependency] = {variable for variable, _ in stores_of(statement)}
    if action_of(statement) or isinstance(statement, n.Discard):
        return found | _CHANGING
    if type(statement) in NESTING:
        found.add(_ACTIVE)
    elif isinstance(statement, n.Assign):
        root = n.root_of(statement.target)
        found.add(root.variable.storage if isinstance(root, n.Ref) else "buffer")
    return found
