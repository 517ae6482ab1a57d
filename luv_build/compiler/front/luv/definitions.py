"""Top-level forms, taken in order."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from luv_build.compiler.diagnostics import suggestion
from luv_build.compiler.ir import types as t
from luv_build.compiler.slotted import slotted

from .declarations.declared import KnownNames
from .declarations.maps import ProjectiveMap, read_map
from .declarations.options import ShaderDefinition
from .declarations.records import RecordType, read_payload, read_struct
from .expansion.constants import Constants
from .expansion.templates import Template, define_template
from .mistakes import words_in
from .quantities.annotations import SPEC_KEYS
from .quantities.meanings import LITERAL
from .syntax.forms import (
    Form,
    List,
    Symbol,
    Text,
    elements,
    head_of,
    identifier,
    is_given,
    malformed,
    properties,
    shown,
    unquoted,
    without_doc,
    word,
)


@slotted
class ShaderFunction:
    name: str
    form: List
    parameters: Sequence[Symbol]
    body: Form


class StructOperator(NamedTuple):
    record: RecordType
    field: int | None  # the one that it reads; None for the constructor


class ShaderProgram(NamedTuple):
    name: str
    form: List
    shaders: dict[str, str]  # by stage


class Definitions(KnownNames):
    def __init__(self, constants: Constants) -> None:
        super().__init__(constants)
        self.operators: dict[str, ShaderFunction | Template | StructOperator] = {}
        self.payloads: dict[str, RecordType] = {}
        self.maps: dict[str, ProjectiveMap] = {}
        self.shaders: dict[str, ShaderDefinition] = {}
        self.programs: dict[str, ShaderProgram] = {}
        self.taken: list[List] = []  # with each `#.` replaced
        self.settled_at = 0  # nothing that a shader can reach is defined from this position on

    def take(self, written: Form) -> None:
        form = self.constants.substitute(written)
        head = head_of(form) or ""
        if not isinstance(form, List) or head not in TOP_LEVEL:
            what = f"'{head}'" if head else shown(form)
            hint = suggestion(head, [*TOP_LEVEL, "include"])
            raise form.error(f"{what} is not a top-level form{hint}", "unknown-top-level-form")
        define = TOP_LEVEL[head]
        define(self, form)
        self.taken.append(form)
        if define not in (_shader, _program):
            self.settled_at = len(self.taken)

    def words_behind(self, form: Form) -> set[str]:
        """Those in a form and in its templates, which may name the locals around it."""
        words = words_in(form)
        waiting = list(words)
        while waiting:
            if isinstance(template := self.operators.get(waiting.pop()), Template):
                new = words_in(template.body) - words - set(template.parameters)
                words |= new
                waiting += new
        return words

    def with_dependents(self, names: set[str]) -> frozenset[str]:
        """Those names, and the functions and templates that lead to one of them."""
        users: dict[str, list[str]] = {}
        for name, defined in self.operators.items():
            if names and not isinstance(defined, StructOperator):
                for used in words_in(defined.body):
                    users.setdefault(used, []).append(name)
        found, waiting = set(names), list(names)
        while waiting:
            new = set(users.get(waiting.pop(), ())) - found
            found |= new
            waiting += new
        return frozenset(found)


def defined_names(form: Form) -> list[str]:
    """What a top-level form was meant to define, as far as can be told of one that has an error."""
    items = form.items[1:] if isinstance(form, List) else ()
    head = head_of(form) or ""
    items = items[1:] if head == "define-shader-method" else items
    name = word(unquoted(items[0])) if items else None
    if name is None:
        return []
    if head == "define-quantity":
        return [name, *[each for item in items if isinstance(item, List) for each in words_in(item)]]
    if head == "define-shader-struct" or head not in TOP_LEVEL:
        return [name, f"make-{name}", *[f"{name}-{head_of(field)}" for field in items[1:]]]
    return [name]


def _named(form: List, shape: str, fits: bool, position: int = 1) -> Symbol:
    name = form.items[position] if len(form.items) > position else None
    if not (fits and isinstance(name, Symbol) and not name.is_keyword):
        raise malformed(form, f"({form.head} {shape})")
    return name


def _shader(into: Definitions, form: List) -> None:
    is_method = form.head == "define-shader-method"
    at = 4 if is_method else 2
    options = form.items[at] if len(form.items) > at else None
    shape = "GENERIC NAME SPECIALIZERS (OPTION...) BODY" if is_method else "NAME (OPTION...) BODY"
    name = _named(form, shape, isinstance(options, List), 2 if is_method else 1).name
    assert isinstance(options, List)
    into.shaders[name] = ShaderDefinition(name, form, options, form.items[at + 1 :], len(into.taken))


def _function(into: Definitions, form: List) -> None:
    name = _named(form, "NAME (PARAMETER...) [DOC] EXPRESSION", len(form.items) > 2).name
    listed = form.items[2]
    written = listed.items if isinstance(listed, List) else (form,)
    if form.head != "define-shader-function":
        written = tuple(each.items[0] if isinstance(each, List) and each.items else each for each in written)
    parameters = [each for each in written if isinstance(each, Symbol) and not each.is_keyword]
    names = {each.name for each in parameters if not each.name.startswith("&")}
    if len(names) < len(written) or not isinstance(listed, List):
        message = f"the parameters of '{name}' are a list of plain names that differ"
        raise (listed if isinstance(listed, List) else form).error(
            message, "invalid-shader-function-parameters"
        )
    body = without_doc(form.items[3:])
    if len(body) != 1:
        message = f"the body of '{name}' is one expression, not {len(body)}"
        raise form.error(message, "expected-single-shader-function-body")
    into.operators[name] = ShaderFunction(name, form, parameters, body[0])


def _abstraction(into: Definitions, form: List) -> None:
    template = define_template(form)
    into.operators[template.name] = template


def _constant(into: Definitions, form: List) -> None:
    rest = form.items[3:]
    fits = (
        form.head == "define-quantity-constant" or not rest or (len(rest) == 1 and isinstance(rest[0], Text))
    )
    name = _named(form, "NAME VALUE [DOC]", fits and len(form.items) > 2)
    into.constants.define(name, form.items[2], form)


def _knob(into: Definitions, form: List) -> None:
    name = _named(form, "NAME (:quantity (ANNOTATION...)) VALUE", len(form.items) > 3)
    written = properties(elements(form.items[2], form, "options"), None, form).get("quantity")
    keys = properties(elements(written, form, "annotation keys"), SPEC_KEYS, written or form)
    spec = into.meaning(keys, t.FLOAT, written or form).spec
    into.constants.define(name, form.items[3], form, LITERAL._replace(spec=spec) if spec else LITERAL)


def _payload(into: Definitions, form: List) -> None:
    payload = read_payload(into, form)
    into.payloads[payload.name] = payload


def _map(into: Definitions, form: List) -> None:
    projective = read_map(into, form)
    into.maps[projective.name] = projective


def _struct(into: Definitions, form: List) -> None:
    record = read_struct(into, form)
    into.types[record.name] = record.type
    into.operators[f"make-{record.name}"] = StructOperator(record, None)
    for position, member in enumerate(record.members):
        into.operators[f"{record.name}-{member.name}"] = StructOperator(record, position)


def _program(into: Definitions, form: List) -> None:
    keys = properties(without_doc(form.items[2:]), ("vertex", "fragment", "compute"), form)
    keys = {stage: shader for stage, shader in keys.items() if is_given(shader)}
    fits = set(keys) in ({"vertex"}, {"vertex", "fragment"}, {"compute"}) and all(
        map(identifier, keys.values())
    )
    name = _named(form, "NAME :vertex V [:fragment F]), or (... NAME :compute C", fits).name
    shaders = {stage: word(shader) or "" for stage, shader in keys.items()}
    for stage, shader in shaders.items():
        if shader not in into.shaders:
            message = f"'{shader}' is not a shader defined above{suggestion(shader, into.shaders)}"
            raise keys[stage].error(message, "unknown-name")
    into.programs[name] = ShaderProgram(name, form, shaders)


TOP_LEVEL: dict[str, Callable[[Definitions, List], None]] = {
    "define-shader": _shader,
    "define-live-shader": _shader,
    "define-shader-method": _shader,
    "define-shader-function": _function,
    "define-arithmetic-function": _function,
    "define-lisp-arithmetic-function": _function,
    "define-shader-abstraction": _abstraction,
    "defconstant": _constant,
    "defparameter": _constant,
    "defvar": _constant,
    "define-quantity-constant": _constant,
    "define-knob": _knob,
    "define-task-payload": _payload,
    "define-projective-shader-map": _map,
    "define-shader-struct": _struct,
    "define-shader-program": _program,
    "define-quantity-kind": lambda into, form: into.catalogue.define_kind(form),
    "define-unit": lambda into, form: into.catalogue.define_unit(form, into.constants.evaluate),
    "define-quantity": lambda into, form: into.catalogue.define_quantity(form),
}
