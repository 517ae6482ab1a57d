"""What a name can stand for, beside values, types, fields and namespaces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import Any, NamedTuple

from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.front.memo import Memo
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.vocabulary import Direction
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, diagnostic

from ..syntax import tree as s
from . import types as h
from .markings import Markings
from .scopes import Scope


class Remark(NamedTuple):
    """A message that is kept for later compiles, by which time its line may have moved."""

    span: Span
    message: str
    reason: str


class Refusal(CompileError):
    """Valid HLSL that we cannot compile. It is reported only if the entry point reaches it."""

    def __init__(self, span: Span, message: str, reason: str = "unsupported") -> None:
        super().__init__(diagnostic(span, message, reason))
        self.remark = Remark(span, message, reason)


class Unusable(NamedTuple):
    """A name whose declaration failed, and has been reported; or was refused, which its first use reports."""

    refusal: Remark | None = None

    def mistake(self) -> CompileError:
        return Refusal(*self.refusal) if self.refusal else CompileError()


@slotted
class Typedef:
    """An alias that carries modifiers, such as `row_major`. Any other stands for its type directly."""

    type: h.Type
    modifiers: Mapping[str, Span]


@slotted
class Parameter:
    name: str
    type: h.Type
    span: Span
    markings: Markings
    direction: Direction
    default: s.Node | None


@slotted
class Function:
    """One declaration of a function or method, or one instance of a template's."""

    name: str
    key: str  # the same for a prototype and its definition, and for no other function
    span: Span
    scope: Scope  # in which its body looks for names
    owner: h.Struct | None  # the type of `this`
    parameters: tuple[Parameter, ...]
    result: h.Type
    markings: Markings  # the function's attributes, and its result's modifiers and semantic
    body: s.Compound | None
    callees: tuple[str, ...]
    template: Template | None = None  # that it is an instance of
    arguments: tuple[h.Type | int, ...] = ()  # of that template
    outcomes: Memo[Any] = field(default_factory=Memo)  # of checking the body by itself
    statics: dict[object, Variable] = field(default_factory=dict)  # its static locals, for all its instances

    takes_only_values: bool = field(init=False)  # and gives one: every call of it passes them alike

    def __post_init__(self) -> None:
        is_pending = isinstance(self.result, h.Struct) and not self.result.complete
        self.takes_only_values = not (self.owner or self.result.slots or is_pending) and all(
            each.direction == "in" and each.type.has_data and not (each.type.slots or each.type.ir.opaque)
            for each in self.parameters
        )

    def __repr__(self) -> str:
        return f"{self.name}({', '.join([parameter.type.name for parameter in self.parameters])})"


@slotted
class Template:
    """Of a function, a struct, an alias or a variable; or a specialization of one that is no function."""

    name: str
    span: Span
    scope: Scope
    parameters: list[s.TemplateParameter]
    declaration: s.Node
    patterns: Sequence[s.Node] = ()  # of a specialization: the arguments that it is for


@slotted
class Overloads:
    functions: tuple[Function | Template, ...]
