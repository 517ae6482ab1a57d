"""Structs and task payloads."""

from collections.abc import Mapping, Sequence

from luv_build.compiler import limits
from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted

from ..budget import STRUCT_DEPTH, STRUCT_SCALARS
from ..output_names import camel
from ..quantities.annotations import MEANING_KEYS
from ..quantities.meanings import UNANNOTATED
from ..syntax.forms import Form, List, identifier, malformed, without_doc
from ..type_names import TYPES, a_type
from .declared import DeclaredName, KnownNames, repeated, split


@slotted
class RecordType:
    name: str
    form: List
    members: Sequence[DeclaredName]
    type: t.Struct
    positions: Mapping[str, int]  # of the members, by name


def _name(form: List) -> str:
    name = identifier(form.items[1]) if len(form.items) > 1 else None
    if name is None:
        raise malformed(form, f"({form.head} NAME (FIELD TYPE)...)")
    return name


def _record(vocabulary: KnownNames, form: List, members: Sequence[DeclaredName]) -> RecordType:
    name = _name(form)
    type_ = t.Struct(camel(name), vocabulary.fields(members), form.span)
    return RecordType(name, form, members, type_, {member.name: at for at, member in enumerate(members)})


def read_struct(vocabulary: KnownNames, form: List) -> RecordType:
    if _name(form) in TYPES:
        raise form.error(f"'{_name(form)}' is a built-in type", "invalid-struct")
    members = []
    for field in without_doc(form.items[2:]):
        name, written_type, _ = split(field, (), form)
        type_ = vocabulary.type(written_type, field)
        if type_.opaque:
            raise field.error(f"a struct cannot hold {a_type(type_)}", "invalid-struct")
        members.append(DeclaredName(name, field, type_, UNANNOTATED))
    if not members or repeated(members):
        raise form.error("a struct needs at least one field, and their names must differ", "invalid-struct")
    record = _record(vocabulary, form, members)
    if record.type.depth > STRUCT_DEPTH or t.scalar_count(record.type) > STRUCT_SCALARS:
        message = f"a struct may nest {STRUCT_DEPTH} deep and hold {STRUCT_SCALARS:,} numbers"
        raise form.error(message, "invalid-struct")
    return record


def read_payload(vocabulary: KnownNames, form: List) -> RecordType:
    name = _name(form)
    members = [_payload_field(vocabulary, field, form) for field in without_doc(form.items[2:])]
    if not members:
        raise form.error(f"the payload '{name}' needs at least one field", "empty-task-payload")
    if again := repeated(members):
        raise again.form.error(f"the payload already has a field '{again.name}'", "duplicate-payload-field")
    return _record(vocabulary, form, members)


def _payload_field(vocabulary: KnownNames, form: Form, within: Form) -> DeclaredName:
    name, written_type, keys = split(form, MEANING_KEYS, within)
    length = None
    if isinstance(written_type, List) and written_type.head == "array":
        parts = written_type.items
        if len(parts) not in (2, 3):
            raise malformed(written_type, "(:array TYPE COUNT)")
        length = vocabulary.constants.count(parts[2] if parts[2:] else None, least=1)
        if length is None or length > limits.CONSTANT_SCALARS:
            message = f"an array's count is an integer from 1 to {limits.CONSTANT_SCALARS:,}"
            raise written_type.error(message, "invalid-payload-array-size")
        written_type = parts[1]
    element = vocabulary.type(written_type, form)
    meaning = vocabulary.meaning(keys, element, form)
    if element.opaque:
        raise form.error(f"a payload cannot hold {a_type(element)}", "invalid-interface-type")
    return DeclaredName(name, form, t.array(element, length) if length else element, meaning)
