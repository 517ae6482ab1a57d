"""Walks a shader's top-level declarations, reusing what has been checked in a like setting."""

from collections.abc import Callable
from functools import partial

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError, Diagnostic
from luv_build.compiler.source import error

from ..memo import Memo
from ..parsing import ParsedGroup
from .checker import Checker
from .functions import instances
from .model.context import Context, GivingUp, Outcome, as_one
from .model.entities import Function
from .model.scopes import GLOBAL, Entity, Scope, namespace
from .options import HlslOptions
from .parsed_runs import TopLevel
from .syntax import tree as s
from .syntax.keywords import NUMERIC_NAMES

_WITH_BODIES = "$with bodies"


class Shader:
    """Without bodies, it is enough for finding the entry points."""

    def __init__(self, groups: list[ParsedGroup[TopLevel]], options: HlslOptions, with_bodies: bool) -> None:
        self.globals: dict[str, Entity] = {"$options": options, _WITH_BODIES: with_bodies}
        self.outcomes: list[Outcome] = []
        self.errors: list[Diagnostic] = []
        self.failed = False
        self.options = options
        self._with_bodies = with_bodies
        self._postponed: list[Function] = []
        for group in groups:
            if group.outcomes is None:
                self._walk(group)
            else:
                self._walk_or_reuse(group, group.outcomes)
        self.globals["$complete"] = True
        self.globals.update(dict.fromkeys(map(instances.postponed_key, self._postponed)))
        for function in self._postponed:
            self._body(function)

    def _walk_or_reuse(self, group: ParsedGroup[TopLevel], outcomes: Memo[Outcome]) -> None:
        if (known := outcomes.get(self.globals)) is not None:
            self._take(known)
            return
        first, postponed = len(self.outcomes), len(self._postponed)
        self._walk(group)
        if len(self._postponed) == postponed and (whole := as_one(self.outcomes[first:])) is not None:
            outcomes.put({_WITH_BODIES: self._with_bodies, **whole.consulted}, whole)

    def _walk(self, group: ParsedGroup[TopLevel]) -> None:
        for _, run in group.runs:
            self.errors += run.errors
            for node, scope, memo in run.declarations:
                outcome = memo.get(self.globals) or self._check(memo, scope, partial(_declare, node))
                self._take(outcome)
                for function in outcome.bodies if self._with_bodies else ():
                    is_checked = self._body(function)
                    if not is_checked:
                        self._postponed.append(function)
                        self.globals[instances.postponed_key(function)] = True
                    if not is_checked or not function.takes_only_values:
                        self._take(self.run(function.scope, partial(_note_callees, function)))

    def _body(self, function: Function) -> bool:
        """False: it has to wait until every function has been defined."""
        memo = function.outcomes
        try:
            self._take(
                memo.get(self.globals)
                or self._check(memo, GLOBAL, partial(instances.check_alone, function=function))
            )
        except instances.Postponed:
            return False
        return True

    def _check(self, memo: Memo[Outcome], scope: Scope, work: Callable[[Context], None]) -> Outcome:
        outcome = self.run(scope, work)
        if outcome.is_final and not outcome.failed:
            memo.put(outcome.consulted, outcome)
        return outcome

    def _take(self, outcome: Outcome) -> None:
        self.globals.update(outcome.declared)
        self.outcomes.append(outcome)

    def run(self, scope: Scope, work: Callable[[Context], None]) -> Outcome:
        outcome = Outcome()
        try:
            work(Checker(self.globals, outcome, scope))
        except CompileError as mistake:
            outcome.failed = True
            outcome.errors += mistake.diagnostics
        except GivingUp as last:
            raise CompileError(*self.errors, *outcome.errors, *last.diagnostics) from None
        self.failed |= outcome.failed
        self.errors += outcome.errors
        if len(self.errors) >= limits.ERRORS:
            raise CompileError(*self.errors)
        return outcome

    def raise_errors(self) -> None:
        if self.errors or self.failed:
            assert self.errors, "a declaration failed, and none said why"
            raise CompileError(*self.errors)


def _declare(node: s.Node, cx: Context) -> None:
    if isinstance(node, s.Namespace):
        if node.name and not isinstance(cx.declared_here(node.name), Scope):
            cx.declare(node.name, namespace(cx.scope, node.name), node.span)
        return
    try:
        cx.execute([node])
    except instances.Postponed:
        message = "a global's initializer that calls a function whose body comes later is not supported"
        raise error(node.span, message, "unsupported") from None


def _note_callees(function: Function, cx: Context) -> None:
    meanings = [(name, cx.lookup(name)) for name in function.callees if name not in NUMERIC_NAMES]
    cx.publish(instances.callees_key(function), tuple(meanings))
