"""A shader's options: everything about it but its body."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from luv_build.compiler import limits
from luv_build.compiler.analysis.interface_rules import validate
from luv_build.compiler.diagnostics import CompileError, suggestion
from luv_build.compiler.ir import build
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Modes, Module, Signature, Variable, signature
from luv_build.compiler.ir.nodes import Body
from luv_build.compiler.ir.vocabulary import OutputPrimitive
from luv_build.compiler.slotted import slotted
from luv_build.compiler.stages import StageName, stage_named

from .. import LANGUAGE
from ..mistakes import Mistakes
from ..output_names import snake
from ..quantities.meanings import UNANNOTATED
from ..quantities.phrases import comment
from ..syntax.forms import Form, List, elements, identifier, is_given, malformed, properties, shown, word
from ..type_names import is_words
from .declared import DeclaredName, KnownNames, repeated
from .ports import Port, read_ports
from .records import RecordType
from .resources import Resource, read_resource

STAGES: tuple[StageName, ...] = ("vertex", "fragment", "task", "mesh", "compute")
SHARED_BYTES = 16_384

_KEYS = ("stage", "inputs", "outputs", "resources", "workgroup-size", "payload", "mesh-output", "shared")
_MESH_KEYS = ("topology", "max-vertices", "max-primitives", "vertex", "primitive")
_TOPOLOGIES: dict[OutputPrimitive, tuple[str, t.Type]] = {
    "points": ("Point", t.UINT),
    "lines": ("Line", t.UVEC2),
    "triangles": ("Triangle", t.UVEC3),
}


class ShaderDefinition(NamedTuple):
    """A `define-shader`, as yet unchecked."""

    name: str
    form: List
    options: List
    body: Sequence[Form]
    position: int  # among the top-level forms

    @property
    def stage(self) -> StageName:
        written = properties(self.options.items, _KEYS, self.options).get("stage")
        stage = stage_named(word(written))
        if stage is None or stage not in STAGES:
            message = f"a :stage is one of {' '.join(f':{each}' for each in STAGES)}, not {shown(written)}"
            raise self.options.error(message, "invalid-stage")
        return stage


class MeshOutput(NamedTuple):
    topology: OutputPrimitive
    max_vertices: int
    max_primitives: int
    vertex: Sequence[Port]
    primitive: Sequence[Port]
    indices: Variable
    point_sizes: Variable | None  # luv cannot name a point's size, and one that is not written is undefined


@slotted
class SharedArray(DeclaredName):
    variable: Variable


class ShaderInterface:
    def __init__(
        self,
        shader: ShaderDefinition,
        vocabulary: KnownNames,
        payloads: Mapping[str, RecordType],
        mistakes: Mistakes | None = None,
    ) -> None:
        """It leaves out an input, output or resource that has an error, and adds that to `mistakes`."""
        self.mistakes = mistakes = mistakes or Mistakes()
        self.shader = shader
        self.stage = stage = shader.stage
        self._vocabulary = vocabulary
        options = shader.options
        keys = {
            key: value for key, value in properties(options.items, _KEYS, options).items() if is_given(value)
        }
        self._check_keys_apply(keys)
        is_workgroup = stage in ("task", "mesh", "compute")
        self.workgroup_size = self._workgroup_size(keys.get("workgroup-size")) if is_workgroup else ()
        self.inputs = read_ports(vocabulary, keys.get("inputs"), f"{stage} input", options, mistakes)
        if stage in ("task", "mesh") and all(
            port.built_in != "local-invocation-index" for port in self.inputs
        ):
            mistakes.raise_any()
            message = f"a {stage} shader needs an input that is :built-in :local-invocation-index"
            raise keys.get("inputs", options).error(message, "missing-local-invocation-index")
        self.outputs = read_ports(vocabulary, keys.get("outputs"), f"{stage} output", options, mistakes)
        listed = elements(keys.get("resources"), options, "resources")
        self.resources: list[Resource] = mistakes.declarations(
            listed, lambda form: read_resource(vocabulary, form, stage, keys["resources"])
        )
        self.payload = _payload(keys["payload"], payloads) if "payload" in keys else None
        self.mesh = self._mesh_output(keys.get("mesh-output")) if stage == "mesh" else None
        self.shared = self._shared(keys["shared"]) if "shared" in keys else []
        self.payload_variable: Variable | None = None
        if self.payload:
            self.payload_variable = Variable(
                "payload", self.payload.type, "task_payload", self.payload.form.span
            )
        # Faults in declarations come before those in the body, so the shared rules are asked now.
        for fault in validate(self.module(self.entry(()), {})):
            mistakes.add(CompileError(fault))

    @property
    def all_outputs(self) -> list[Port]:
        return [*self.mesh.vertex, *self.mesh.primitive] if self.mesh else self.outputs

    def entry(self, body: Body) -> Function:
        return Function(
            signature(snake(self.shader.name), (), t.VOID, False), (), body, self.shader.form.span
        )

    def module(self, entry: Function, functions: Mapping[Signature, Function]) -> Module:
        mesh, span = self.mesh, self.shader.options.span
        ports = [*self.inputs, *self.all_outputs]
        variables = [port.variable for port in ports if port.built_in != "workgroup-size"]
        variables += [resource.variable for resource in self.resources]
        variables += [array.variable for array in self.shared]
        variables += filter(None, (self.payload_variable, mesh and mesh.indices, mesh and mesh.point_sizes))
        modes = Modes(tuple(build.constant(t.UINT, side, span) for side in self.workgroup_size))
        if mesh:
            modes = modes._replace(
                output_primitive=mesh.topology,
                max_vertices=mesh.max_vertices,
                max_primitives=mesh.max_primitives,
            )
        return Module(self.stage, LANGUAGE, entry, functions, tuple(variables), modes)

    def _check_keys_apply(self, keys: Mapping[str, Form]) -> None:
        ordinary = "workgroup-contract-on-ordinary-stage"
        for key, stages, reason in (
            ("outputs", ("vertex", "fragment"), "ordinary-outputs-on-workgroup-stage"),
            ("workgroup-size", ("task", "mesh", "compute"), ordinary),
            ("payload", ("task", "mesh"), ordinary),
            ("mesh-output", ("mesh",), "mesh-output-on-task-stage" if self.stage == "task" else ordinary),
            ("shared", ("compute",), "invalid-shared-array"),
        ):
            if key in keys and self.stage not in stages:
                message = f"a {self.stage} shader has no :{key}; the stages that do: {', '.join(stages)}"
                raise self.shader.options.error(message, reason)

    def _workgroup_size(self, form: Form | None) -> tuple[int, ...]:
        items = form.items if isinstance(form, List) else ()
        sides = tuple(side for item in items if (side := self._vocabulary.constants.count(item, least=1)))
        if not len(sides) == len(items) == 3:
            message = f"a {self.stage} shader needs :workgroup-size (X Y Z), three positive integers"
            raise (form if isinstance(form, List) else self.shader.options).error(
                message, "invalid-workgroup-size"
            )
        return sides

    def _mesh_output(self, form: Form | None) -> MeshOutput:
        if not isinstance(form, List):
            message = "a mesh shader needs :mesh-output (:topology TOPOLOGY :max-vertices N ...)"
            raise self.shader.options.error(message, "invalid-mesh-output")
        keys = properties(form.items, _MESH_KEYS, form)
        topology = next((known for known in _TOPOLOGIES if known == word(keys.get("topology"))), None)
        if topology is None:
            message = f"a :topology is :points, :lines or :triangles, not {shown(keys.get('topology'))}"
            raise form.error(message, "invalid-mesh-topology")
        count = self._vocabulary.constants.count
        vertices, primitives = count(keys.get("max-vertices")), count(keys.get("max-primitives"))
        if not (vertices and primitives) or max(vertices, primitives) > limits.CONSTANT_SCALARS:
            message = f":max-vertices and :max-primitives are integers from 1 to {limits.CONSTANT_SCALARS:,}"
            raise form.error(message, "invalid-mesh-output-limits")
        vertex = read_ports(
            self._vocabulary, keys.get("vertex"), "mesh vertex", form, self.mistakes, vertices
        )
        primitive = read_ports(
            self._vocabulary, keys.get("primitive"), "mesh primitive", form, self.mistakes, primitives
        )
        self.mistakes.raise_any()
        if not vertex:
            raise form.error("a mesh needs :vertex outputs, a position at least", "empty-mesh-vertex-output")
        if (positions := sum(port.built_in == "position" for port in vertex)) != 1:
            message = f"exactly one vertex output is :built-in :position, not {positions}"
            raise form.error(message, "mesh-position-output-count")
        shape, corners = _TOPOLOGIES[topology]
        indices = Variable("indices", t.array(corners, primitives), "output", form.span, arrayed=True)
        indices.builtin = f"Primitive{shape}IndicesEXT"
        sizes = None
        if topology == "points":
            sizes = Variable("point_size", t.array(t.FLOAT, vertices), "output", form.span, arrayed=True)
            sizes.builtin = "PointSize"
        return MeshOutput(topology, vertices, primitives, vertex, primitive, indices, sizes)

    def _shared(self, listed: Form) -> list[SharedArray]:
        arrays = []
        size = 0
        for form in elements(listed, self.shader.options, "shared arrays"):
            if not (isinstance(form, List) and len(form.items) == 3 and (name := identifier(form.items[0]))):
                raise malformed(listed, ":shared ((NAME TYPE COUNT)...)")
            element = self._vocabulary.type(form.items[1], form)
            length = self._vocabulary.constants.count(form.items[2])
            if not (length and is_words(element)):
                message = "a shared array holds one or more 32-bit numbers, or vectors of them"
                raise form.error(message, "invalid-shared-array")
            size += length * (16 if element.width == 3 else 4 * element.width)
            if size > SHARED_BYTES:
                message = f"with '{name}', shared memory takes {size:,} bytes; the limit is {SHARED_BYTES:,}"
                raise form.error(message, "shared-memory-too-large")
            variable = Variable(snake(name), t.array(element, length), "shared", form.span)
            variable.note = comment(self._vocabulary.catalogue, UNANNOTATED, element.width)
            arrays.append(SharedArray(name, form, variable.type, UNANNOTATED, variable))
        if again := repeated(arrays):
            raise again.form.error(f"there is already a shared array '{again.name}'", "duplicate-declaration")
        return arrays


def _payload(form: Form, payloads: Mapping[str, RecordType]) -> RecordType:
    name = word(form) or ""
    if name not in payloads:
        message = f"{shown(form)} is not a payload defined above{suggestion(name, payloads)}"
        raise form.error(message, "undefined-task-payload")
    return payloads[name]
