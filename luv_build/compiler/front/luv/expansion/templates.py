"""Abstractions: checked when defined, filled in when used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Source, Span

from ..budget import TEMPLATE_DEPTH, Budget
from ..syntax.forms import Form, List, Numeral, Symbol, head_of, identifier, malformed, without_doc
from .constants import ARITHMETIC, Constants

_SHAPE = "(define-shader-abstraction NAME (PARAMETER... [&rest NAME]) [DOC] TEMPLATE)"


@slotted
class Template:
    name: str
    form: List
    parameters: Sequence[str]
    rest: str | None
    body: Form

    def expand(self, call: List, constants: Constants, budget: Budget) -> Form:
        if call.expansions >= TEMPLATE_DEPTH:
            message = f"'{self.name}' is still expanding after {TEMPLATE_DEPTH} levels of templates"
            raise call.error(message, "abstraction-too-deep")
        given, wanted = call.items[1:], len(self.parameters)
        if len(given) < wanted or (len(given) > wanted and self.rest is None):
            least = "at least " if self.rest else ""
            raise malformed(call, f"{least}{wanted} argument(s) for '{self.name}', not {len(given)}")
        arguments = dict(zip(self.parameters, given, strict=False))
        if self.rest is not None:
            arguments[self.rest] = List(call.span, given[wanted:], expansions=call.expansions + 1)
        expansion = _TemplateUse(call, arguments, constants, budget)
        if isinstance(self.body, List) and self.body.head == "`":
            return expansion.fill(self.body.items[1])
        try:
            return expansion.copy(constants.evaluate(self.body, self.form))
        except CompileError as failure:
            raise _unsupported(self.form, failure.diagnostics[0].message) from None


@dataclass(slots=True)
class _TemplateUse:
    call: List
    arguments: dict[str, Form]
    constants: Constants
    budget: Budget
    sources: dict[Source, Source] = field(default_factory=dict)

    def fill(self, form: Form) -> Form:
        if not isinstance(form, List):
            return replace(form, span=self._span(form))
        if form.head == ",":
            return self._inserted(form)
        items: list[Form] = []
        for item in form.items:
            if isinstance(item, List) and item.head == ",@":
                spliced = self._inserted(item)
                if not isinstance(spliced, List):
                    raise _unsupported(item, ",@ splices only a &rest parameter or a list constant")
                items += spliced.items
            else:
                items.append(self.fill(item))
        return self._list(form, items)

    def copy(self, form: Form) -> Form:
        """A constant's value, counted as part of this expansion."""
        if not isinstance(form, List):
            return replace(form, span=self._span(form))
        return self._list(form, [self.copy(item) for item in form.items])

    def _list(self, pattern: List, items: list[Form]) -> List:
        self.budget.spend(len(items), self.call)
        return List(self._span(pattern), tuple(items), expansions=self.call.expansions + 1)

    def _span(self, pattern: Form) -> Span:
        source, start, end = pattern.span
        if source not in self.sources:
            self.sources[source] = source.for_expansion(self.call.span)
        return self.sources[source], start, end

    def _inserted(self, comma: List) -> Form:
        operand = comma.items[1]
        if not isinstance(operand, Symbol):
            return self.copy(operand)
        if operand.name in self.arguments:
            return self.arguments[operand.name]
        if not self.constants.find(operand.name):
            raise _unsupported(comma, f"'{operand.name}' is neither a parameter nor a constant")
        return self.copy(self.constants.evaluate(operand, comma))


def define_template(form: List) -> Template:
    name = identifier(form.items[1]) if len(form.items) > 2 else None
    if name is None or not isinstance(form.items[2], List):
        raise malformed(form, _SHAPE)
    written = [identifier(item) or "&" for item in form.items[2].items]
    has_rest = len(written) > 1 and written[-2] in ("&rest", "&body")
    names = written[:-2] + written[-1:] if has_rest else written
    if any(each.startswith("&") for each in names) or len(set(names)) < len(names):
        raise malformed(form, f"{_SHAPE}, with parameters that differ")
    parameters, rest = (names[:-1], names[-1]) if has_rest else (names, None)
    body = without_doc(form.items[3:])
    if len(body) == 1 and isinstance(body[0], List) and body[0].head == "`":
        _check_template(body[0].items[1], set(parameters))
    elif len(body) != 1 or not _is_constant_expression(body[0], set(names)):
        raise _unsupported(
            form, "an abstraction's body is one backquoted template or one constant expression"
        )
    return Template(name, form, parameters, rest, body[0])


def _check_template(template: Form, single: set[str]) -> None:
    if head_of(template) == ",@":
        raise _unsupported(template, ",@ needs a list to splice into")
    for part in _lists(template):
        if part.head == "`":
            raise _unsupported(part, "templates cannot be nested")
        if part.head in (",", ",@"):
            name = identifier(part.items[1])
            if name is None and not isinstance(part.items[1], Numeral):
                raise _unsupported(part, "a template inserts a parameter or a constant, and computes nothing")
            if part.head == ",@" and name in single:
                raise _unsupported(part, ",@ splices only a &rest parameter or a list constant")


def _lists(form: Form) -> Iterator[List]:
    waiting = [form]
    while waiting:
        if isinstance(found := waiting.pop(), List):
            yield found
            waiting += reversed(found.items)


def _is_constant_expression(form: Form, parameters: set[str]) -> bool:
    if isinstance(form, List) and form.head in ARITHMETIC:
        return all(_is_constant_expression(item, parameters) for item in form.items[1:])
    if name := identifier(form):
        return name not in parameters
    return isinstance(form, Numeral) or head_of(form) == "quote"


def _unsupported(form: Form, message: str) -> CompileError:
    return form.error(message, "unsupported-abstraction-body")
