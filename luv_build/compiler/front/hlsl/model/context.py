"""The state of checking one declaration or one body: its scopes, its statements, and what it consulted."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import field
from itertools import islice
from typing import Any, Final

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note
from luv_build.compiler.front.builder import Builder
from luv_build.compiler.front.memo import fold_in
from luv_build.compiler.ir import module as m
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error, site

from ..options import HlslOptions
from ..syntax import tree as s
from ..syntax.keywords import NUMERIC_NAMES, SCALAR_NAMES
from . import types as h
from .entities import Function, Refusal, Remark, Unusable
from .folding import WANTS_CONSTANT, Folding
from .scopes import Entity, Scope
from .values import Region, Slot, Value

_UNSEEN: Final[Any] = object()
_SUGGESTED_FROM: Final = 5000  # the latest names; comparing a word with each is slow
_NOTES: Final = 4  # on one error
INSTANCES: Final = 10_000  # that one declaration or body may need
USING: Final = "$using"  # in any scope, the namespaces that `using namespace` has brought in


@slotted
class Outcome:
    """What a top-level declaration, or a function's body, adds to a shader."""

    # Globals, by their qualified names. Keys that start with `$` hold settings, instances and the like.
    declared: dict[str, Entity] = field(default_factory=dict)
    consulted: dict[str, Entity] = field(default_factory=dict)
    variables: list[m.Variable] = field(default_factory=list)
    functions: list[m.Function] = field(default_factory=list)
    bodies: list[Function] = field(default_factory=list)  # to be checked next
    initializers: list[n.Body] = field(default_factory=list)  # of globals, to run as the stage starts
    requests: list[Any] = field(default_factory=list)  # for `resources`, which sees those of the whole shader
    refusals: dict[m.Signature, list[Remark]] = field(default_factory=dict)
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[Remark] = field(default_factory=list)
    failed: bool = False  # perhaps only as the echo of an earlier error
    kept_alive: list[object] = field(default_factory=list)  # what the keys of instances name by `id`
    is_final: bool = True  # no later declaration fills in a struct that it declares ahead
    instances: int = 0  # of templates and functions


def as_one(parts: Sequence[Outcome]) -> Outcome | None:
    """What they add one after the other, once their `bodies` are checked. None if one may not be reused."""
    whole = Outcome(kept_alive=[parts])
    for part in parts:
        if part.failed or not part.is_final:
            return None
        fold_in(whole.consulted, whole.declared, part.consulted, part.declared)
        whole.variables += part.variables
        whole.functions += part.functions
        whole.initializers += part.initializers
        whole.requests += part.requests
        whole.refusals.update(part.refusals)
        whole.warnings += part.warnings
    return whole


class GivingUp(Exception):
    """Checking stops here, with these last errors. Further ones would take long to find, and go unshown."""

    def __init__(self, diagnostics: Sequence[Diagnostic] = ()) -> None:
        super().__init__()
        self.diagnostics = diagnostics


class Context(Builder):
    """`checker.Checker` supplies the first seven methods, through which lower layers reach the tree walks."""

    def __init__(self, globals_: Mapping[str, Entity], outcome: Outcome, scope: Scope) -> None:
        super().__init__([])
        self.globals = globals_
        self.outcome = outcome
        self.scope = scope
        self.options: HlslOptions = self.consult("$options")
        self.nesting = 0  # how many instances are being made around this one
        self.visible: dict[str, Entity] = {}  # the locals, and every other name that has been looked up
        self.blocks: list[dict[str, Entity]] = []  # for each open block, what its names hide
        # Of the function being checked:
        self.function: Function | None = None
        self.this: Value | None = None
        self.result_slots: tuple[Slot, ...] = ()
        self.hoisted: list[m.Variable] = []  # locals to declare at its top
        self.assigned: set[m.Variable] = set()
        self.refusals: list[Remark] = []
        self.dropped_refusals = 0  # those in code that can never run
        self.leaked: set[Entity] = set()
        self.has_effects = False
        self.has_return = False
        self.may_have_returned = False  # by one that is not dead
        self.folding = Folding()
        self.wanted_constants = 0  # how often one would have lifted a refusal, here or in a callee
        self.region = Region()
        self.loops = self.unrolled = self.switches = 0
        self.dead = 0  # how many of the arms around this point can never run

    def nested(self, scope: Scope) -> Context:
        """A context for checking something else on the way, which adds to the same outcome."""
        raise NotImplementedError

    def evaluate(self, node: s.Node) -> Value:
        raise NotImplementedError

    def initial_value(self, node: s.Node, type_: h.Type) -> Value:
        """An expression or an initializer list, as a value of a type."""
        raise NotImplementedError

    def execute(self, nodes: Iterable[s.Node]) -> n.Body:
        """Checks statements or declarations, and goes on after one with a mistake."""
        raise NotImplementedError

    def define(self, node: s.Node, instance: h.Struct | None = None) -> h.Type:
        """Checks the definition of a struct or an enum. A template's fills in `instance`."""
        raise NotImplementedError

    def template_argument(self, node: s.Node) -> h.Type | int:
        raise NotImplementedError

    def library(self) -> Mapping[str, Entity]:
        """What HLSL provides, by qualified name."""
        raise NotImplementedError

    def deeper(self, scope: Scope, span: Span) -> Context:
        """The same as `nested`, for what may go on without end."""
        if self.nesting >= limits.NESTING:
            message = f"templates and calls nest deeper than the limit of {limits.NESTING}"
            raise GivingUp(error(span, message, "nesting-too-deep").diagnostics)
        inner = self.nested(scope)
        inner.nesting += 1
        return inner

    def instantiating(self, scope: Scope, span: Span) -> Context:
        self.count_instance(span)
        return self.deeper(scope, span)

    def count_instance(self, span: Span) -> None:
        self.outcome.instances += 1
        if self.outcome.instances > INSTANCES:
            message = (
                f"this needs more instances of templates, functions and loops than the limit of {INSTANCES:,}"
            )
            raise GivingUp(error(span, message, "too-many-instances").diagnostics)

    def blame_instance(self, first: int, message: str, span: Span) -> None:
        """Adds a note to the errors that have been found within an instance, from position `first` on."""
        errors = self.outcome.errors
        for at in range(first, len(errors)):
            if len(errors[at].notes) < _NOTES:
                errors[at] = errors[at]._replace(notes=(*errors[at].notes, Note(message, site(span))))

    # Globals.

    def consult(self, key: str) -> Any:
        """The global with this key, or None. The outcome will be reused only where that is the same."""
        outcome = self.outcome
        if key in outcome.declared:
            return outcome.declared[key]
        found = outcome.consulted[key] = self.globals.get(key)
        return found

    def publish(self, key: str, entity: Hashable) -> None:
        self.outcome.declared[key] = entity

    # Looking names up.

    def lookup(self, name: str) -> Entity:
        found = self.visible.get(name, _UNSEEN)
        if found is _UNSEEN:
            found = self.visible[name] = self._outside(name)
        return found

    def _outside(self, name: str) -> Entity:
        found = self._brought_in(self.visible[USING], name) if USING in self.visible else None
        scope: Scope | None = self.scope
        while found is None and scope is not None:
            found, scope = self.member_of(scope, name), scope.parent
        return found

    def member_of(self, scope: Scope, name: str) -> Entity:
        """What `scope::name` stands for."""
        if scope.names is None:
            found: Entity = self.consult(scope.prefix + name)
            if found is None and (namespaces := self.consult(scope.prefix + USING)):
                found = self._brought_in(namespaces, name)
            return self.library().get(scope.prefix + name) if found is None else found
        found = scope.names.get(name)
        return self.member_of(scope.base, name) if found is None and scope.base else found

    def _brought_in(self, namespaces: Any, name: str) -> Entity:
        for scope in namespaces or ():
            found: Entity = self.consult(scope.prefix + name) or self.library().get(scope.prefix + name)
            if found is not None:
                return found
        return None

    def known_names(self) -> list[str]:
        """For suggestions. Not recorded, since an outcome with errors is never kept."""
        every = {**self.library(), **self.globals, **self.outcome.declared, **(self.scope.names or {})}
        every |= {name: entity for name, entity in self.visible.items() if entity is not None}
        return [name for name in islice(reversed(every), _SUGGESTED_FROM) if name.isidentifier()]

    # Declaring names.

    def declared_here(self, name: str) -> Entity:
        """What the innermost scope itself has under a name."""
        if self.blocks:
            return self.visible[name] if name in self.blocks[-1] else None
        if self.scope.names is not None:
            return self.scope.names.get(name)
        found: Entity = self.consult(self.scope.prefix + name)
        return found

    def bind(self, name: str, entity: Entity) -> None:
        """Sets a name in the innermost scope."""
        if self.blocks:
            self.blocks[-1].setdefault(name, self.visible.get(name, _UNSEEN))
        elif self.scope.names is not None:
            self.scope.names[name] = entity
        else:
            self.publish(self.scope.prefix + name, entity)
        self.visible[name] = entity

    def declare(self, name: str, entity: Entity, span: Span) -> None:
        """Gives a new name its meaning."""
        if (name in NUMERIC_NAMES and (name in SCALAR_NAMES or self.in_namespace)) or name == "void":
            raise error(span, f"'{name}' is a type, and cannot be a name", "reserved-name")
        earlier = self.declared_here(name)
        if earlier is not None and not isinstance(earlier, Unusable) and earlier not in self.leaked:
            notes = [(earlier.span, "it was declared here")] if isinstance(earlier, Value | h.Field) else []
            raise error(span, f"'{name}' is already declared in this scope", "redeclared", notes)
        self.bind(name, entity)

    def leak(self, name: str, entity: Entity) -> None:
        """Binds a name that may be declared again in the same block."""
        self.bind(name, entity)
        self.leaked.add(entity)

    def forget_outer_names(self) -> None:
        """They may have another meaning from here on."""
        own = {name for block in self.blocks for name in block} | {USING}
        self.visible = {name: entity for name, entity in self.visible.items() if name in own}

    def open_block(self) -> None:
        self.blocks.append({})

    def close_block(self) -> None:
        for name, hidden in self.blocks.pop().items():
            if hidden is _UNSEEN:
                del self.visible[name]
            else:
                self.visible[name] = hidden

    def open_region(self) -> Region:
        """Starts code that may not run. Gives what `close_region` needs."""
        outer, self.region = self.region, Region()
        return outer

    def close_region(self, outer: Region) -> None:
        self.region.closed, self.region = True, outer

    @property
    def in_namespace(self) -> bool:
        """Whether a declaration here is a global."""
        return not self.blocks and self.scope.names is None

    # Effects and messages.

    def perform(self, call: n.Expr, wanted: bool, copies: Sequence[n.Stmt] = ()) -> n.Expr:
        self.has_effects |= n.has_effects(call)
        return super().perform(call, wanted, copies)

    def add_effect(self, statement: n.Stmt) -> None:
        """For a statement that does more than change a local, and does not come through `perform`."""
        self.has_effects = True
        self.out.append(statement)

    def report(self, mistake: CompileError) -> None:
        if isinstance(mistake, Refusal) and self.function:
            if self.dead:
                self.dropped_refusals += 1
            else:
                self.refusals.append(mistake.remark)
                self.wanted_constants += mistake.remark.reason in WANTS_CONSTANT
            return
        self.outcome.failed = True
        self.outcome.errors += mistake.diagnostics
        if len(self.outcome.errors) >= limits.ERRORS:
            raise GivingUp

    def give_up_on(self, name: str, mistake: CompileError) -> None:
        """Reports a declaration's mistake, and keeps each use of its name from being another."""
        if not isinstance(mistake, Refusal) or not self.in_namespace:
            self.report(mistake)
        if self.declared_here(name) is None:
            self.bind(name, Unusable(mistake.remark if isinstance(mistake, Refusal) else None))

    def warn(self, span: Span, message: str, reason: str) -> None:
        self.outcome.warnings.append(Remark(span, message, reason))
