"""A stage's inputs and outputs."""

from collections.abc import Sequence
from typing import NamedTuple

from luv_build.compiler.diagnostics import suggestion
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.slotted import slotted

from ..mistakes import Mistakes
from ..output_names import snake
from ..quantities.annotations import MEANING_KEYS
from ..quantities.phrases import as_json, comment
from ..syntax.forms import Form, elements, is_given, shown, word
from ..type_names import a_type, is_numeric, is_words
from .declared import DeclaredName, KnownNames, repeated, split


class BuiltIn(NamedTuple):
    enumerant: str
    type: t.Type
    places: tuple[str, ...]
    uniform: bool = False  # the same throughout a workgroup


_WORKGROUP = ("task input", "mesh input", "compute input")
_WAVE = ("fragment input", "compute input")
BUILT_INS = {
    "position": BuiltIn("Position", t.VEC4, ("vertex output", "mesh vertex")),
    "vertex-index": BuiltIn("VertexIndex", t.UINT, ("vertex input",)),
    "instance-index": BuiltIn("InstanceIndex", t.UINT, ("vertex input",)),
    "local-invocation-index": BuiltIn("LocalInvocationIndex", t.UINT, _WORKGROUP),
    "local-invocation-id": BuiltIn("LocalInvocationId", t.UVEC3, _WORKGROUP),
    "global-invocation-id": BuiltIn("GlobalInvocationId", t.UVEC3, _WORKGROUP),
    "workgroup-id": BuiltIn("WorkgroupId", t.UVEC3, _WORKGROUP, uniform=True),
    "num-workgroups": BuiltIn("NumWorkgroups", t.UVEC3, _WORKGROUP, uniform=True),
    "workgroup-size": BuiltIn("WorkgroupSize", t.UVEC3, _WORKGROUP, uniform=True),
    "frag-coord": BuiltIn("FragCoord", t.VEC4, ("fragment input",)),
    "front-facing": BuiltIn("FrontFacing", t.BOOL, ("fragment input",)),
    "sample-index": BuiltIn("SampleId", t.UINT, ("fragment input",)),
    "primitive-index": BuiltIn("PrimitiveId", t.UINT, ("fragment input",)),
    "frag-depth": BuiltIn("FragDepth", t.FLOAT, ("fragment output",)),
    "wave-lane-index": BuiltIn("SubgroupLocalInvocationId", t.UINT, _WAVE),
    "wave-lane-count": BuiltIn("SubgroupSize", t.UINT, _WAVE),
}
_KEYS = ("location", "built-in", "interpolation", "per-primitive", *MEANING_KEYS)


@slotted
class Port(DeclaredName):
    built_in: str | None
    variable: Variable


def read_ports(
    vocabulary: KnownNames,
    listed: Form | None,
    place: str,
    within: Form,
    mistakes: Mistakes,
    count: int | None = None,
) -> list[Port]:
    """`place` is a stage and a side, such as `vertex input`. A mesh stage has `count` of each output."""
    forms = elements(listed, within, "declarations")
    ports = mistakes.declarations(
        forms, lambda form: _read_port(vocabulary, form, place, listed or within, count)
    )
    if place != "mesh vertex":  # where a second position has a reason of its own
        _check_built_ins_differ(ports, place)
    if not place.endswith("input") and (again := repeated(ports)):
        reason = "duplicate-mesh-output" if count else "duplicate-declaration"
        raise again.form.error(f"there is already an output called '{again.name}'", reason)
    return ports


def _read_port(vocabulary: KnownNames, form: Form, place: str, within: Form, count: int | None) -> Port:
    name, written_type, keys = split(form, _KEYS, within)
    type_ = vocabulary.type(written_type, form)
    location = vocabulary.constants.count(keys.get("location"))
    built_in = word(keys.get("built-in"))
    given = [key for key in ("location", "built-in") if is_given(keys.get(key))]
    if len(given) != 1 or (location is None and built_in is None):
        message = f"'{name}' needs either a :location, from 0 up, or a :built-in"
        raise form.error(message, "invalid-interface-decoration")
    varying = _varying(keys, location, place, form)
    meaning = vocabulary.meaning(keys, type_, form)
    _check_place(name, type_, built_in, place, form)
    variable = Variable(
        snake(name),
        t.array(type_, count) if count else type_,
        "input" if place.endswith("input") else "output",
        form.span,
        builtin=BUILT_INS[built_in].enumerant if built_in else None,
        varying=varying,
        arrayed=bool(count),
        note=comment(vocabulary.catalogue, meaning, type_.width),
        quantity=as_json(vocabulary.catalogue, meaning),
    )
    return Port(name, form, type_, meaning, built_in, variable)


def _varying(keys: dict[str, Form], location: int | None, place: str, form: Form) -> t.Varying:
    flat, marked = is_given(keys.get("interpolation")), is_given(keys.get("per-primitive"))
    if flat and word(keys["interpolation"]) != "flat":
        message = f"the only :interpolation is :flat, not {shown(keys['interpolation'])}"
        raise form.error(message, "invalid-interface-interpolation")
    if flat and location is None:
        raise form.error("a built-in takes no :interpolation", "interpolation-on-built-in")
    if marked and (place != "fragment input" or location is None):
        message = ":per-primitive is for a fragment input that has a location"
        raise form.error(message, "invalid-interface-decoration")
    # Nothing is interpolated at the two ends of the pipeline, and Vulkan forbids saying so there.
    flat = (flat or marked) and place not in ("vertex input", "fragment output")
    per_primitive = marked or place == "mesh primitive"
    return t.Varying(location, interpolation="flat" if flat else "smooth", per_primitive=per_primitive)


def _built_ins_of(place: str) -> str:
    return " ".join(f":{name}" for name, each in BUILT_INS.items() if place in each.places)


def _check_place(name: str, type_: t.Type, built_in: str | None, place: str, form: Form) -> None:
    known = BUILT_INS.get(built_in or "")
    is_task_or_mesh = place in ("task input", "mesh input")
    fits = known is not None and place in known.places
    if (is_task_or_mesh and not fits) or (place == "compute input" and built_in is None):
        raise form.error(
            f"a {place} is one of the built-ins {_built_ins_of(place)}", "invalid-workgroup-input"
        )
    if built_in is None:
        passes = is_numeric(type_) or isinstance(type_, t.Matrix)
        if not (is_words(type_) if place == "fragment output" else passes):
            raise form.error(f"a {place} cannot be {a_type(type_)}", "invalid-interface-type")
    elif known is None:
        # The language has this one reason for a built-in that it lacks, so every target gives it.
        hint = suggestion(built_in, BUILT_INS) or f"; a {place} has {_built_ins_of(place) or 'none'}"
        message = f"luv has no built-in :{built_in}, for Vulkan or for Metal{hint}"
        raise form.error(message, "unsupported-msl-built-in")
    elif not fits:
        raise form.error(
            f":{built_in} is a {' or '.join(known.places)}, not a {place}", "built-in-not-in-stage"
        )
    elif type_ is not known.type:
        message = f":{built_in} is {a_type(known.type)}, but '{name}' is {a_type(type_)}"
        raise form.error(message, "workgroup-built-in-type" if is_task_or_mesh else "built-in-type")


def _check_built_ins_differ(ports: Sequence[Port], place: str) -> None:
    seen = set()
    for port in ports:
        if port.built_in and port.built_in in seen:
            is_task_or_mesh = place in ("task input", "mesh input")
            reason = "duplicate-workgroup-built-in" if is_task_or_mesh else "duplicate-built-in"
            raise port.form.error(f":{port.built_in} is declared twice", reason)
        seen.add(port.built_in)
