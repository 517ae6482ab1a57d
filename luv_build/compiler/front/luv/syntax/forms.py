"""What the reader makes of text, and the shapes that many forms share."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note, suggestion
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error, site

Real = int | Fraction | float

_NOTES = 20  # calls and templates that one error lists


@slotted
class Form:
    span: Span

    def error(self, message: str, reason: str, *notes: tuple[Span, str]) -> CompileError:
        return error(self.span, message, reason, notes)


@slotted
class Symbol(Form):
    name: str  # in lower case, without a package or a colon
    is_keyword: bool = False


@slotted
class Numeral(Form):
    value: Real


@slotted
class Text(Form):
    value: str


@slotted
class List(Form):
    """Also `nil`. A prefix heads a list of two: `,x` is a list of the symbol `,` and `x`."""

    items: tuple[Form, ...]
    pending: bool = False  # it is or holds a `#.` that is not yet replaced
    expansions: int = 0  # how many templates, one within another, led to it

    @property
    def head(self) -> str | None:
        first = self.items[0] if self.items else None
        return first.name if isinstance(first, Symbol) else None


def head_of(form: Form | None) -> str | None:
    return form.head if isinstance(form, List) else None


def word(form: Form | None) -> str | None:
    """The spelling of a symbol or keyword."""
    return form.name if isinstance(form, Symbol) else None


def identifier(form: Form | None) -> str | None:
    """The name of a symbol that can be bound."""
    return form.name if isinstance(form, Symbol) and not form.is_keyword else None


def is_given(form: Form | None) -> bool:
    """Whether a key is there with a value other than `nil`."""
    return form is not None and not (isinstance(form, List) and not form.items)


def unquoted(form: Form) -> Form:
    if isinstance(form, List) and form.head == "quote" and len(form.items) == 2:
        return form.items[1]
    return form


def shown(form: Form | None) -> str:
    """A few words for a form, for a message."""
    if isinstance(form, Symbol):
        return f":{form.name}" if form.is_keyword else f"'{form.name}'"
    if isinstance(form, Numeral):
        return str(form.value)
    if isinstance(form, List):
        return "a list" if form.items else "nil"
    return "nothing" if form is None else "a string"


def malformed(form: Form, shape: str) -> CompileError:
    return form.error(f"expected {shape}", "malformed-form")


def elements(form: Form | None, within: Form, what: str) -> tuple[Form, ...]:
    """The items of a list that may be left out."""
    if form is None:
        return ()
    if not isinstance(form, List):
        raise malformed(within, f"a list of {what}, not {shown(form)}")
    return form.items


def properties(items: Sequence[Form], known: Collection[str] | None, within: Form) -> dict[str, Form]:
    """Keywords and their values. With `known` as None, any keyword will do."""
    found: dict[str, Form] = {}
    for position in range(0, len(items), 2):
        key = items[position]
        if not (isinstance(key, Symbol) and key.is_keyword):
            raise malformed(within, f"a keyword, not {shown(key)}")
        if known is not None and key.name not in known:
            keys = [f":{name}" for name in known]
            hint = suggestion(f":{key.name}", keys) or f"; this form takes {' '.join(keys) or 'none'}"
            raise within.error(f"unknown key :{key.name}{hint}", "malformed-form")
        if position + 1 == len(items):
            raise malformed(within, f"a value after :{key.name}")
        if key.name in found:
            raise within.error(f"the key :{key.name} is given twice", "malformed-form")
        found[key.name] = items[position + 1]
    return found


def without_doc(body: Sequence[Form]) -> Sequence[Form]:
    return body[1:] if body and isinstance(body[0], Text) else body


def noted(failure: CompileError, message: str, call: Form) -> CompileError:
    """The errors, each with one more of the calls or templates that led to it."""
    note = Note(message, site(call.span))
    return CompileError(*[_with_note(found, note) for found in failure.diagnostics])


def _with_note(found: Diagnostic, note: Note) -> Diagnostic:
    if len(found.notes) >= _NOTES or note.site == found.site or note in found.notes:
        return found
    return found._replace(notes=(*found.notes, note))
