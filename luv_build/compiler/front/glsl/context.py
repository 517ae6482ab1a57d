"""The state of checking one top-level declaration: its scopes, its statements, and what it consulted."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple, cast

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError, Diagnostic
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Modes, Signature, Variable
from luv_build.compiler.ir.vocabulary import ModeFlag
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error
from luv_build.compiler.stages import StageName

from ..builder import Builder
from ..memo import fold_in
from .dialect import versions
from .dialect.builtin_types import CORE_TYPES, EXTENSION_TYPES, RARE_TYPES, has_stored_only_types
from .dialect.language import RARE, Language
from .syntax.keywords import LATE_RESERVED

# What a name stands for: a `Variable`; a `Constant`; the `Member` of a block without an instance name;
# a struct or pointer `Type`; a tuple of `Signature`s; or one of the classes below.
# Keys that start with `$` hold settings, such as `$stage`, so that consulting one is recorded too.
Entity = Hashable


class Unusable(NamedTuple):
    """A name whose use is an error. With no message, that has been reported where it was declared."""

    message: str = ""


@dataclass(slots=True, frozen=True)
class BlockName:
    """Nothing else may have a block's name, though it stands for nothing."""


@slotted
class EarlierCaseLocal:
    """A local of an earlier `case`, which needs a wider scope if a later one names it."""

    entity: Entity
    named: bool = False


class OpenArray(NamedTuple):
    """See `rules.open_arrays`."""

    span: Span
    holds_descriptors: bool


class Capture(NamedTuple):
    """An output that transform feedback writes; see `declarations.transform_feedback`."""

    name: str
    span: Span
    buffer: int
    stream: int
    offset: int
    size: int
    align: int


class Stride(NamedTuple):
    """An `xfb_stride` as written."""

    buffer: int
    size: int
    span: Span


class Redeclared(NamedTuple):
    name: str
    span: Span
    new: Variable
    old: Variable | None  # whose place it takes among the module's variables


@slotted
class CheckedDeclaration:
    """What a top-level declaration adds to a shader; or what several do, which are then its `parts`."""

    declared: dict[str, Entity] = field(default_factory=dict)
    consulted: dict[str, Entity] = field(default_factory=dict)
    variables: list[Variable] = field(default_factory=list)
    functions: dict[Signature, Function] = field(default_factory=dict)
    calls: set[Signature] = field(default_factory=set)  # apart from those that an earlier part defines
    prologue: list[n.Stmt] = field(default_factory=list)  # runs its initializers
    open_arrays: dict[str, OpenArray] = field(default_factory=dict)
    reach: list[tuple[str, int]] = field(default_factory=list)  # lengths that open arrays need
    stated: dict[str, int] = field(default_factory=dict)  # the length that a redeclaration gives one
    captures: list[Capture] = field(default_factory=list)
    strides: list[Stride] = field(default_factory=list)
    awaited_strides: list[int] = field(default_factory=list)  # by buffer
    next_pass: dict[str, Entity] = field(default_factory=dict)  # settings to check the shader again with
    redeclared: list[Redeclared] = field(default_factory=list)
    promised: list[tuple[t.Pointer, Span]] = field(default_factory=list)  # references declared ahead
    errors: list[Diagnostic] = field(default_factory=list)
    warnings: list[tuple[Span, str, str]] = field(default_factory=list)  # each with its message and reason
    failed: bool = False  # perhaps only as the echo of an earlier error
    parts: "Sequence[CheckedDeclaration]" = ()


def as_one(parts: Sequence[CheckedDeclaration]) -> CheckedDeclaration | None:
    """None if one of them has anything that only the whole shader can settle."""
    whole = CheckedDeclaration(parts=parts)
    for part in parts:
        is_unsettled = part.failed or part.promised or part.redeclared or part.next_pass or part.open_arrays
        if is_unsettled or part.captures or part.strides or part.awaited_strides:
            return None
        fold_in(whole.consulted, whole.declared, part.consulted, part.declared)
        whole.calls |= part.calls.difference(whole.functions)
        whole.functions.update(part.functions)
        whole.variables += part.variables
        whole.prologue += part.prologue
        whole.reach += part.reach
        whole.stated.update(part.stated)
        whole.warnings += part.warnings
    return whole


class TooManyErrors(Exception):
    """Checking stops here: each further error would cost a search for a suggestion, and go unshown."""


_SPOKEN_FOR = frozenset([*LATE_RESERVED, *CORE_TYPES, *EXTENSION_TYPES])
_UNSEEN: Any = object()
_SUGGESTED_FROM = 5000  # the latest names; comparing a word with each is slow


def is_extended(language: Language) -> bool:
    return not RARE.isdisjoint(language.extensions)


@lru_cache(maxsize=256)
def settings_of(language: Language) -> dict[str, Entity]:
    """Every declaration consults the version, but only those extensions that it asks about."""
    version = language.version, language.es, has_stored_only_types(language), is_extended(language)
    return {"$version": version, **{"$" + name: True for name in language.extensions}}


class Context(Builder):
    def __init__(self, globals_: Mapping[str, Entity], language: Language) -> None:
        self.globals = globals_
        self.checked = CheckedDeclaration()
        super().__init__(self.checked.prologue)
        self.visible: dict[str, Entity] = {}
        self.scopes: list[dict[str, Entity]] = []  # for each local scope, what its names hide
        self.language = language
        language.asked.clear()
        self.stored_only: bool = self.setting("version")[2]  # see `rules.storage_only`
        self.extended: bool = self.setting("version")[3]  # see the folder `extensions`
        self.write_only: list[n.Member] = []  # named in this statement, and not yet as a place to write
        self.nonuniform_values = 0  # how many have been named so far
        # Of the function being checked:
        self.function = ""
        self.result: t.Type = t.VOID
        self.has_effects = False
        self.has_return = False
        self.loops = self.switches = self.branches = 0

    def finish(self) -> CheckedDeclaration:
        for extensions in sorted(self.language.asked):
            for name in extensions.split():
                self.setting(name)
        return self.checked

    # Names.

    def lookup(self, name: str) -> Entity:
        found = self.visible.get(name, _UNSEEN)
        if found is _UNSEEN:
            found = self.visible[name] = self.checked.consulted[name] = self.globals.get(name)
        return found

    def find_type(self, name: str, span: Span) -> t.Type | None:
        """The type of this name, if it names one."""
        core = CORE_TYPES.get(name)
        if core is not None:
            if name in versions.TYPES:
                versions.TYPES[name].require(self.language, f"'{name}'", span)
            return core
        entity = self.lookup(name)
        if entity is None:
            if self.extended and name in RARE_TYPES and self.language.has(RARE_TYPES[name]):
                from .dialect.rare_types import BY_NAME

                return BY_NAME[name]
            is_type = name in EXTENSION_TYPES and self.language.has(EXTENSION_TYPES[name][1])
            return EXTENSION_TYPES[name][0] if is_type else None
        return entity if isinstance(entity, t.Type) else None

    def setting(self, key: str) -> Any:
        return self.lookup("$" + key)

    @property
    def stage(self) -> StageName:
        return cast(StageName, self.lookup("$stage"))

    @property
    def modes(self) -> Modes:
        return self.setting("modes") or Modes()

    def add_flags(self, flags: frozenset[ModeFlag]) -> None:
        if flags:
            self.bind("$modes", self.modes._replace(flags=self.modes.flags | flags))

    def bind(self, name: str, entity: Entity) -> None:
        """Sets a name in the innermost scope."""
        if self.scopes:
            self.scopes[-1].setdefault(name, self.visible.get(name, _UNSEEN))
        else:
            self.checked.declared[name] = entity
        self.visible[name] = entity

    def declare(self, name: str, entity: Entity, span: Span) -> None:
        """Gives a new name its meaning."""
        self.check_name(name, span)
        if name in self.scopes[-1] if self.scopes else self.lookup(name) is not None:
            earlier = getattr(self.visible[name], "span", None)
            notes = [(earlier, "it was declared here")] if earlier else []
            raise error(span, f"'{name}' is already declared in this scope", "redeclared", notes)
        self.bind(name, entity)

    def add_global(self, variable: Variable) -> None:
        self.declare(variable.name, variable, variable.span)
        self.checked.variables.append(variable)

    def check_name(self, name: str, span: Span) -> None:
        if name.startswith("gl_") and not self.language.has("GL_EXT_spirv_intrinsics"):
            raise error(span, f"'{name}' starts with gl_, which is reserved", "reserved-name")
        if name not in _SPOKEN_FOR:
            return
        since = LATE_RESERVED.get(name)
        is_type = name in CORE_TYPES or (
            name in EXTENSION_TYPES and self.language.has(EXTENSION_TYPES[name][1])
        )
        if is_type or (since and (self.language.es or self.language.version >= since)):
            raise error(span, f"'{name}' is a keyword, and cannot be a name", "reserved-name")

    def open_scope(self) -> None:
        self.scopes.append({})

    def close_scope(self) -> None:
        for name, hidden in self.scopes.pop().items():
            if hidden is _UNSEEN:
                del self.visible[name]
            else:
                self.visible[name] = hidden

    def known_names(self) -> list[str]:
        """For suggestions. Not recorded, since a declaration with errors is never kept."""
        every = reversed({**self.globals, **self.visible}.items())
        names = (name for name, entity in every if entity is not None and name.isidentifier())
        return list(islice(names, _SUGGESTED_FROM))

    def require_stage(self, stages: Collection[StageName], what: str, span: Span) -> None:
        if self.stage not in stages:
            message = (
                f"{what} is for {' and '.join(sorted(stages))} shaders, and this is a {self.stage} shader"
            )
            raise error(span, message, "not-in-this-stage")

    def require_derivatives(self, what: str, span: Span) -> None:
        if self.stage != "fragment" and not self.modes.derivative_group:
            self.require_stage({"fragment"}, what, span)

    def report(self, mistake: CompileError) -> None:
        self.checked.failed = True
        self.write_only.clear()
        self.checked.errors += mistake.diagnostics
        if len(self.checked.errors) >= limits.ERRORS:
            raise TooManyErrors

    def warn(self, span: Span, message: str, reason: str) -> None:
        self.checked.warnings.append((span, message, reason))

    def ask_for_another_pass(self, key: str, value: Entity) -> None:
        """Has the whole shader checked again with this setting, which an earlier declaration consults."""
        if self.setting(key) != value:
            self.checked.next_pass["$" + key] = value
