"""The state of one function as it is printed. Each back end has a subclass."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from luv_build.compiler.analysis.control_flow import JUMPS
from luv_build.compiler.analysis.inline_calls import InlineCalls
from luv_build.compiler.analysis.ranges import Range
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable

from . import lines, marks
from .lines import Line
from .names import Names
from .operators import CALL, POSTFIX, Code, called
from .printers import Printers
from .questions import Recorder, Refusal, TargetT


def is_simple(expr: n.Expr) -> bool:
    """Whether it is a constant or a path to a variable, and so no worse for being written twice."""
    while isinstance(expr, (n.Member, n.Swizzle, n.Index)):
        if isinstance(expr, n.Index) and not is_simple(expr.index):
            return False
        expr = expr.base
    return isinstance(expr, (n.Ref, n.Constant))


class FunctionWriter(Recorder[TargetT]):
    def __init__(
        self, asker: Recorder[TargetT], printers: Printers, names: Names, body: n.Body, located: bool
    ) -> None:
        """`body` is the function's whole body. With `located`, a `#line` precedes each statement."""
        super().__init__(asker, asker.asked)
        self.printers = printers
        self.located = located
        self.inline_calls = InlineCalls(body, asker, printers.is_plain_call)
        self.lines: list[Line] = []
        self.depth = 1  # of the indent
        self.names = names  # those in sight
        self.declared: list[str] = []  # of them, our own
        self.locals: dict[Variable, str] = {}
        self.written: Container[Variable] = ()  # what the function stores to, which a subclass fills in
        self.copies: dict[Variable, n.Expr] = {}  # see `analysis.nan_tests.Copies`
        self.mentioned: set[str] = set()  # the names from outside that the text says
        self.ranges: dict[Variable, Range] = {}  # of the integer locals that have one here
        self.lazy = 0  # how deep within operands that may not be evaluated, or not just once

    # What a language supplies, or may change.

    def spell(self, type_: t.Type) -> str:
        raise NotImplementedError

    def initialize(self, type_: t.Type, name: str, value: str) -> None:
        """Declares a temporary."""
        self.declaration(self.spell(type_), f"{name} = {value}")

    def define_formula(self, name: str, parameters: Sequence[Variable], value: n.Expr) -> str:
        """Defines a helper that returns a value made from its parameters. Gives its name, after `name`."""
        raise NotImplementedError

    def regrouped(self, body: n.Body) -> Sequence[n.Stmt]:
        """The statements to print for a body."""
        return body

    def omits(self, statement: n.Stmt) -> bool:
        """Whether the statement's work is done outside the function."""
        return False

    def own_names(self) -> list[str]:
        """The names that the author's parameters and locals got."""
        return list(self.locals.values())

    def for_helper(self, parameters: Iterable[Variable]) -> Self:
        """Readies a new writer for a helper's formula. Many calls share that, so it has no provenance."""
        self.spans = None
        self.locals = {parameter: parameter.name for parameter in parameters}
        return self

    # Expressions.

    def code(self, expr: n.Expr) -> Code:
        try:
            code = self.printers.expressions[type(expr)](self, expr)
        except Refusal as refusal:
            raise refusal.at(expr.span, self.target) from None
        return code if self.spans is None else (self.traced(expr.span, code[0]), code[1])

    def text(self, expr: n.Expr) -> str:
        return self.code(expr)[0]

    def operand(self, expr: n.Expr, least: int = POSTFIX) -> str:
        code = self.code(expr)
        return code[0] if code[1] >= least else f"({code[0]})"

    def lazily(self, expr: n.Expr) -> Code:
        self.lazy += 1
        code = self.code(expr)
        self.lazy -= 1
        return code

    def mention(self, name: str) -> str:
        self.mentioned.add(name)
        return name

    def apply(self, function: str, *args: str) -> Code:
        return called(self.mention(function), *args)

    def call(self, function: str, args: Iterable[n.Expr]) -> Code:
        self.mentioned.add(function)
        return f"{function}({', '.join([self.code(arg)[0] for arg in args])})", CALL

    def temporary(self, type_: t.Type, hint: str, value: str) -> n.Ref:
        variable = Variable(hint, type_, "local", temporary=True)
        self.locals[variable] = self.claim(hint)
        self.initialize(type_, self.locals[variable], value)
        return n.Ref(type_, variable.span, variable)

    def named(self, expr: n.Expr, hint: str) -> n.Expr:
        """The value as it is now, under a name."""
        ref = self.temporary(expr.type, hint, self.text(expr))
        ref.span = expr.span
        return ref

    def shared(self, expr: n.Expr, hint: str) -> n.Expr:
        """An expression for the same value that is fit to be written several times."""
        return expr if self.lazy or is_simple(expr) else self.named(expr, hint)

    def note_copy(self, variable: Variable, value: n.Expr) -> None:
        """A local joins `copies` if it keeps its first value, and that is an unchanging path."""
        root = value
        while isinstance(root, (n.Member, n.Swizzle)):
            root = root.base
        if variable in self.written or not isinstance(root, n.Ref):
            return
        source = root.variable
        if source.immutable or (source in self.locals and source not in self.written):
            self.copies[variable] = self.copies.get(source, value) if root is value else value

    @contextmanager
    def knowing(self, ranges: dict[Variable, Range]) -> Iterator[None]:
        """For printing code within which these ranges hold."""
        outer, self.ranges = self.ranges, self.ranges | ranges
        yield
        self.ranges = outer

    # Lines and scopes.

    def line(self, text: str) -> None:
        """Code that is no `clause`."""
        self.lines.append(Line(self.depth, "code", text))

    def clause(self, text: str, only_if: str = "") -> None:
        """An assignment or a call, without its semicolon."""
        if only_if:
            self.line(f"if ({only_if}) {text};")
        else:
            self.lines.append(Line(self.depth, "clause", text))

    def declaration(self, specifier: str, declarator: str, shared_type: t.Type | None = None) -> None:
        """Such as `const int` and `i = 0`. See `Line` for `shared_type`."""
        line = Line(self.depth, "clause", declarator)
        line.specifier, line.shared_type = specifier + " ", shared_type
        self.lines.append(line)

    def comment(self, note: str) -> None:
        self.lines += [Line(self.depth, "comment", text) for text in lines.comment(note)]

    def claim(self, hint: str) -> str:
        """A name that is free until the scope closes."""
        name = self.names.claim(self.names.reserved.legal(hint))
        self.declared.append(name)
        return name

    def open(self) -> int:
        """Starts a scope. Gives what `close` takes."""
        self.depth += 1
        return len(self.declared)

    def close(self, mark: int) -> None:
        self.depth -= 1
        self.forget(mark)

    def forget(self, mark: int) -> None:
        self.names.taken.difference_update(self.declared[mark:])
        del self.declared[mark:]

    # Statements.

    def statement(self, statement: n.Stmt, located: bool = True) -> None:
        if self.omits(statement):
            return
        if self.located and located and statement.span[0].text:
            self.lines.append(Line(0, "directive", self.ask(lines.line_directive, statement.span)))
        first = len(self.lines)
        try:
            self.printers.statements[type(statement)](self, statement)
        except Refusal as refusal:
            raise refusal.at(statement.span, self.target) from None
        if self.spans is not None and len(self.lines) > first:
            self.spans.append(statement.span)
            self.lines[first].opening = marks.opening(len(self.spans) - 1) + self.lines[first].opening
            self.lines[-1].closing += marks.CLOSING

    def statements(self, body: n.Body) -> None:
        for statement in self.inline_calls.in_body(self.regrouped(body)):
            self.statement(statement)
            if type(statement) in JUMPS:
                break

    def nested(self, body: n.Body) -> None:
        mark = self.open()
        self.statements(body)
        self.close(mark)


AnyWriter = FunctionWriter[Any]
WriterT = TypeVar("WriterT", bound=AnyWriter)


def without_clashes(write: Callable[[set[str]], WriterT], avoid: set[str]) -> WriterT:
    """Prints a function again until no local hides a name that it mentions. Most take one round."""
    while True:
        w = write(avoid)
        clashes = w.mentioned.intersection(w.own_names())
        if not clashes:
            return w
        avoid = avoid | clashes
