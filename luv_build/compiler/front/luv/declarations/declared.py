"""What every declaration has, and what it is read against."""

from collections.abc import Collection, Sequence

from luv_build.compiler.diagnostics import suggestion
from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted

from ..expansion.constants import Constants
from ..output_names import snake
from ..quantities.annotations import Keys, read_meaning
from ..quantities.catalogue import Catalogue
from ..quantities.meanings import Meaning
from ..quantities.phrases import as_json, comment
from ..syntax.forms import Form, List, identifier, malformed, properties, shown, word
from ..type_names import TYPES


@slotted
class DeclaredName:
    name: str
    form: Form
    type: t.Type
    meaning: Meaning


class KnownNames:
    """The definitions that a declaration can name."""

    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.catalogue = Catalogue()
        self.types = dict(TYPES)

    def type(self, form: Form, within: Form) -> t.Type:
        name = word(form) or ""
        if name not in self.types:
            raise within.error(f"{shown(form)} is not a type{suggestion(name, self.types)}", "unknown-type")
        return self.types[name]

    def meaning(self, keys: Keys, type_: t.Type, within: Form) -> Meaning:
        return read_meaning(self.catalogue, keys, type_, within)

    def fields(self, members: Sequence[DeclaredName]) -> tuple[t.Field, ...]:
        fields: dict[str, t.Field] = {}
        for position, member in enumerate(members):
            name = snake(member.name)
            while name in fields:
                name += f"_{position}"
            note = comment(self.catalogue, member.meaning, t.innermost(member.type).width)
            quantity = as_json(self.catalogue, member.meaning)
            fields[name] = t.Field(name, member.type, member.form.span, note=note, quantity=quantity)
        return tuple(fields.values())


def split(form: Form, known: Collection[str], within: Form) -> tuple[str, Form, dict[str, Form]]:
    """The parts of `(NAME TYPE KEY VALUE...)`."""
    if not isinstance(form, List):
        raise malformed(within, f"a list of declarations, each (NAME TYPE ...), not {shown(form)}")
    name = identifier(form.items[0]) if len(form.items) > 1 else None
    if name is None:
        raise malformed(form, "a declaration, (NAME TYPE ...)")
    return name, form.items[1], properties(form.items[2:], known, form)


def repeated(declarations: Sequence[DeclaredName]) -> DeclaredName | None:
    """The first to take an earlier one's name."""
    first: dict[str, DeclaredName] = {}
    return next((each for each in declarations if first.setdefault(each.name, each) is not each), None)
