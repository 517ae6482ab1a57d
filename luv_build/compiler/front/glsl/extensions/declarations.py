"""The qualifiers that extensions put on what stands outside functions, and the modes that they give a stage.

Those qualifiers are taken off a declaration, the rest is checked as usual, and they are then applied.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Final

from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.spirv_level import Annotation, Instruction, Number, StageExtras, VariableExtras
from luv_build.compiler.source import Span, error
from luv_build.compiler.spv.binary import string_words
from luv_build.compiler.spv.grammar import Decoration, ExecutionMode, Storage

from .. import statements
from ..context import Context, Entity, Unusable
from ..declarations import written_types
from ..declarations.qualifiers import Qualifiers
from ..dialect.directives import Preprocessed
from ..dialect.rare_types import ATTACHMENTS
from ..expressions import tree_walk
from ..syntax import tree as s
from ..syntax.keywords import PRECISIONS
from . import heap_blocks, hit_objects
from .functions import instruction_key
from .spirv_arguments import SpirvArguments, name_of

_DECORATING: Final = ("spirv_decorate", "spirv_decorate_id", "spirv_decorate_string")
_HEAP_WORDS: Final = ("descriptor_heap", "descriptor_stride")
_FORMS: Final = {"spirv_by_reference": "p", "spirv_literal": "l"}
_MICROMAPS: Final = "gl_EnableOpacityMicromapEXT"
_MICROMAP_MODE: Final = "GL_EXT_opacity_micromap_ray_query_mode"
# The words of a fragment stage's `layout(…) in;`: each one's mode, and what that needs.
_FRAGMENT_MODES: Final = {
    "early_and_late_fragment_tests_amd": (
        "EarlyAndLateFragmentTestsAMD",
        "SPV_AMD_shader_early_and_late_fragment_tests",
    ),
    **{
        f"non_coherent_{name.lower()}_attachment_readext": (
            f"NonCoherent{name}AttachmentReadEXT",
            f"TileImage{name}ReadAccessEXT",
        )
        for name in ("Color", "Depth", "Stencil")
    },
}
# A vendor's extension, its successor in GLSL, and the successor in SPIR-V, which has the same numbers.
_SUCCEEDED: Final = (
    ("NV_compute_shader_derivatives", "KHR_compute_shader_derivatives", "KHR_compute_shader_derivatives"),
    ("NV_fragment_shader_barycentric", "EXT_fragment_shader_barycentric", "KHR_fragment_shader_barycentric"),
)


def top_level(cx: Context, node: s.Node) -> None:
    try:
        if isinstance(node, s.FunctionDeclaration):
            _function(cx, node)
        elif isinstance(node, s.Requalification):
            _requalification(cx, node)
        elif isinstance(node, s.VariableDeclaration) and [d.name for d in node.declarators] == [_MICROMAPS]:
            _enable_micromaps(cx, node.qualifiers, node.declarators[0].initializer, node.span)
        elif isinstance(node, s.InterfaceBlock) and any(q.word in heap_blocks.WORDS for q in node.qualifiers):
            heap_blocks.declare(cx, node)
        elif isinstance(node, s.VariableDeclaration | s.InterfaceBlock):
            _variables(cx, node)
        elif not (
            isinstance(node, s.DefaultPrecision) and written_types.resolve(cx, node.type) in ATTACHMENTS
        ):
            statements.statement(cx, node)
    except CompileError as mistake:
        cx.report(mistake)
        for name in _names(node):
            if cx.lookup(name) is None:
                cx.bind(name, Unusable())


def _names(node: s.Node) -> list[str]:
    if isinstance(node, s.InterfaceBlock):
        return (
            [node.instance.name]
            if node.instance
            else [name for each in node.members for name in _names(each)]
        )
    if isinstance(node, s.VariableDeclaration):
        return [declarator.name for declarator in node.declarators]
    return [node.name] if isinstance(node, s.FunctionDeclaration) else []


def _split(
    qualifiers: list[s.Qualifier], words: Sequence[str]
) -> tuple[list[s.Qualifier], list[s.Qualifier]]:
    """Those that are among the words, and the rest."""
    taken = [each for each in qualifiers if (each.word.lower() if each.in_layout else each.word) in words]
    return taken, [each for each in qualifiers if each not in taken]


def _arguments(cx: Context, qualifier: s.Qualifier, names: tuple[str, ...] = ()) -> SpirvArguments:
    if not isinstance(qualifier.value, s.SpirvForm):
        raise error(qualifier.span, f"'{qualifier.word}' does not belong in layout(…)", "invalid-layout")
    return SpirvArguments(cx, qualifier.value, tree_walk.expression, names)


def _annotation(cx: Context, qualifier: s.Qualifier) -> Annotation:
    given, word = _arguments(cx, qualifier), qualifier.word
    operands: list[Any] = []
    for node in given.node.arguments[1:]:
        if word.endswith("_string"):
            operands += string_words(given.text(node))
        else:
            operands += [given.id(node)] if word.endswith("_id") else given.words(node)
    number, is_string = given.first_number(), word.endswith("_string")
    return Annotation(word, qualifier.span, number, tuple(operands), given.needs(), is_string)


# Functions.


def _function(cx: Context, node: s.FunctionDeclaration) -> None:
    stated, rest = _split(node.qualifiers, ["spirv_instruction"])
    parameters, forms = [], ""
    for parameter in node.parameters:
        taken, others = _split(parameter.qualifiers, list(_FORMS) if stated else ["spirv_by_reference"])
        form = _FORMS[Qualifiers(cx, taken).last(_FORMS) or ""] if taken else "v"
        if direction := Qualifiers(cx, others).last(("out", "inout")) if stated or taken else None:
            if stated:
                form = "p"
            others = _split(others, [direction])[1]
        if taken and not stated:
            others = [*_split(others, ["in"])[1], s.Qualifier(taken[0].span, "inout")]
        parameters.append(replace(parameter, qualifiers=others))
        forms += form
    if stated and (node.body or len(stated) > 1):
        raise error(
            stated[-1].span, "spirv_instruction goes once on a function without a body", "invalid-qualifier"
        )
    earlier = cx.lookup(node.name)
    statements.statement(cx, replace(node, qualifiers=rest, parameters=parameters))
    overloads = cx.lookup(node.name)
    if not isinstance(overloads, tuple) or cx.checked.failed:
        return
    if stated and overloads != earlier:
        given = _arguments(cx, stated[0], ("id", "set"))
        set_ = "".join(map(given.text, given.node.named.get("set", ())))
        cx.bind("$" + instruction_key(overloads[-1]), Instruction(given.opcode(), forms, given.needs(), set_))
    elif stated:
        raise error(node.span, f"'{node.name}' is already declared for these parameters", "redeclared")
    elif any(cx.setting(instruction_key(signature)) for signature in cx.checked.functions):
        raise error(node.span, f"'{node.name}' is a spirv_instruction, and cannot have a body", "redeclared")


# Variables and blocks.


def _variables(cx: Context, node: s.VariableDeclaration | s.InterfaceBlock) -> None:
    decorating, rest = _split(node.qualifiers, _DECORATING)
    decorations = [_annotation(cx, each) for each in decorating]
    extras, rest = _placement(cx, rest)
    node = replace(node, qualifiers=rest)
    of_members: dict[str, tuple[Annotation, ...]] = {}
    if isinstance(node, s.InterfaceBlock):
        node.members = [_member(cx, member, of_members) for member in node.members]
    statements.statement(cx, node)
    if cx.checked.failed:
        return
    if (extras or decorations or of_members) and not cx.checked.variables:
        raise error(node.span, "these qualifiers need a new variable", "invalid-qualifier")
    for variable in cx.checked.variables:
        inner = t.innermost(variable.type)
        if isinstance(inner, heap_blocks.BufferType):
            raise error(
                variable.span, f"{inner} is a buffer_type, and belongs in a heap's block", "opaque-variable"
            )
        for field in inner.fields if isinstance(inner, t.Struct) and of_members else ():
            field.decorations = of_members.get(field.name, ())
        if extras:
            _place(cx, variable, extras)
        if decorations:
            _decorate(variable, decorations)
        if (inner in ATTACHMENTS) != (extras is not None and extras.storage_class == Storage.TileImageEXT):
            raise error(
                variable.span, "tileImageEXT and the attachment types go together", "invalid-qualifier"
            )


def _member(
    cx: Context, member: s.VariableDeclaration, decorations: dict[str, tuple[Annotation, ...]]
) -> s.VariableDeclaration:
    taken, rest = _split(member.qualifiers, ["spirv_decorate", "spirv_decorate_string"])
    if taken:
        decorations.update(dict.fromkeys(_names(member), tuple([_annotation(cx, each) for each in taken])))
    return replace(member, qualifiers=rest)


def _placement(cx: Context, qualifiers: list[s.Qualifier]) -> tuple[VariableExtras | None, list[s.Qualifier]]:
    """Where a variable lies, if GLSL itself has no such place; and the qualifiers to declare it with."""
    in_heap, rest = _split(qualifiers, _HEAP_WORDS)
    if in_heap:
        words = Qualifiers(cx, [*in_heap, *_split(rest, ["set", "binding"])[0]])
        words.only(_HEAP_WORDS, "what lies in a descriptor heap")
        if "descriptor_heap" not in words:
            raise words.mistake("descriptor_stride", "needs 'descriptor_heap' beside it")
        if words.numbers.get("descriptor_stride", 1).bit_count() != 1:
            raise words.mistake("descriptor_stride", "must be a power of two")
        needs, stride = ("DescriptorHeapEXT", "UntypedPointersKHR"), words.numbers.get("descriptor_stride", 0)
        unused = s.Qualifier(in_heap[0].span, "binding", True, s.Literal(in_heap[0].span, "0"))
        return VariableExtras("a descriptor heap", needs, heap_stride=stride), [*rest, unused]
    classes, rest = _split(qualifiers, ["tileImageEXT", "hitObjectAttributeEXT", "spirv_storage_class"])
    if not classes:
        return None, qualifiers
    if len(classes) > 1:
        raise error(classes[1].span, "a variable has one storage class", "invalid-qualifier")
    located, rest = _split(rest, ["location"])
    span, location = classes[0].span, Qualifiers(cx, located).numbers.get("location")
    decorations = () if location is None else (Annotation("", span, Decoration.Location, (location,)),)
    if classes[0].word == "spirv_storage_class":
        given = _arguments(cx, classes[0])
        return VariableExtras(classes[0].word, given.needs(), decorations, given.first_number()), rest
    if classes[0].word == "hitObjectAttributeEXT":
        cx.language.require(hit_objects.EXTENSION, f"'{classes[0].word}'", span)
        if location is None:
            raise error(span, "a hit object's attribute needs layout(location = N)", "missing-location")
        # It may be all that a payload may be, a block too.
        extras = VariableExtras(
            classes[0].word, ("ShaderInvocationReorderEXT",), decorations, hit_objects.ATTRIBUTE_STORAGE
        )
        return extras, [*rest, s.Qualifier(span, "rayPayloadEXT")]
    cx.language.require("GL_EXT_shader_tile_image", "'tileImageEXT'", span)
    cx.require_stage({"fragment"}, "a tile image", span)
    if location is None:
        raise error(span, "a tile image needs layout(location = N)", "missing-location")
    return VariableExtras("a tile image", (), decorations, Storage.TileImageEXT), _split(
        rest, list(PRECISIONS)
    )[1]


def _place(cx: Context, variable: Variable, extras: VariableExtras) -> None:
    if extras.heap_stride is not None:
        if variable.storage not in ("uniform", "buffer", "handle") or not isinstance(variable.type, t.Array):
            message = "a descriptor heap is declared as an array of blocks, textures, images or samplers"
            raise error(variable.span, message, "invalid-qualifier")
        if (
            isinstance(image := variable.type.element, t.Image)
            and image.role == "combined"
            and image.dim != "Buffer"
        ):
            message = f"a descriptor heap holds no {image}; declare a texture and a sampler"
            raise error(variable.span, message, "opaque-variable")
    elif extras.what == "hitObjectAttributeEXT":
        key = hit_objects.attribute_key(_location(extras))
        if cx.lookup(key) is not None:
            raise error(variable.span, "this location already has an attribute", "duplicate-location")
        cx.bind(key, variable)
        variable.storage, extras = "private", extras._replace(decorations=())
    elif variable.storage != "private":
        raise error(
            variable.span, f"{extras.what} cannot have another storage qualifier", "invalid-qualifier"
        )
    elif extras.storage_class == Storage.TileImageEXT:
        variable.immutable = True
        first = _location(extras)
        for location in range(first, first + t.scalar_count(variable.type)):
            if cx.setting(f"tile image {location}"):
                raise error(
                    variable.span, f"location {location} already has a tile image", "duplicate-location"
                )
            cx.bind(f"$tile image {location}", True)
    variable.extras = extras


def _location(extras: VariableExtras) -> int:
    location = extras.decorations[0].operands[0]
    assert isinstance(location, int)
    return location


def _decorate(variable: Variable, decorations: list[Annotation]) -> None:
    extras = variable.extras or VariableExtras(decorations[0].what)
    if variable.storage in ("constant", "specialization") or extras.heap_stride is not None:
        raise error(decorations[0].span, f"{decorations[0].what} does not apply to this", "invalid-qualifier")
    for each in decorations:
        first = each.operands[0] if len(each.operands) == 1 else None
        is_varying = variable.storage in ("input", "output")
        if is_varying and isinstance(first, int) and each.number == Decoration.BuiltIn:
            variable.builtin = name_of("BuiltIn", first)
        elif is_varying and isinstance(first, int) and each.number == Decoration.Location:
            variable.varying = variable.varying._replace(location=first)
        else:
            extras = extras._replace(decorations=(*extras.decorations, each))
        extras = extras._replace(needs=(*extras.needs, *each.needs))
    variable.extras = extras


# The stage.


def _requalification(cx: Context, node: s.Requalification) -> None:
    if [name.text for name in node.names] == [_MICROMAPS]:
        _enable_micromaps(cx, node.qualifiers, None, node.span)
        return
    stated, rest = _split(node.qualifiers, ["spirv_execution_mode", "spirv_execution_mode_id"])
    modes = [_annotation(cx, each) for each in stated]
    worded, rest = _split(rest, list(_FRAGMENT_MODES))
    for word, span in Qualifiers(cx, worded).spans.items():
        cx.require_stage({"fragment"}, f"'{word}'", span)
        if not _split(rest, ["in"])[0]:
            raise error(span, f"'{word}' belongs in 'layout(…) in;'", "invalid-qualifier")
        mode, need = _FRAGMENT_MODES[word]
        modes.append(Annotation(f"layout({word})", span, ExecutionMode[mode], (), (need,)))
    if modes:
        cx.bind("$further modes", (*(cx.setting("further modes") or ()), *modes))
    if rest or node.names:
        statements.statement(cx, replace(node, qualifiers=rest))


def _enable_micromaps(cx: Context, qualifiers: list[s.Qualifier], written: s.Node | None, span: Span) -> None:
    cx.language.require(_MICROMAP_MODE, _MICROMAPS, span)
    words = Qualifiers(cx, qualifiers)
    words.only({"const", "constant_id"}, _MICROMAPS)
    value = tree_walk.condition(cx, written) if written else build.zero(t.BOOL, span)
    if not (isinstance(value, n.Constant) and words.spans) or cx.lookup(_MICROMAPS) is not None:
        raise error(span, f"{_MICROMAPS} can be declared once, as a constant", "redeclared")
    if "constant_id" not in words:
        cx.bind(_MICROMAPS, n.Constant(t.BOOL, span, value.value))
        return
    variable = Variable(_MICROMAPS, t.BOOL, "specialization", span, value, immutable=True)
    variable.spec_id = words.numbers["constant_id"]
    cx.bind(_MICROMAPS, variable)
    cx.checked.variables.append(variable)


def stage_extras(
    text: Preprocessed, globals_: Mapping[str, Entity], variables: Sequence[Variable]
) -> StageExtras:
    _check_shared(variables)
    enabled = text.language.extensions
    spellings = [
        (f"SPV_{spirv}", f"SPV_{vendor}")
        for vendor, glsl, spirv in _SUCCEEDED
        if f"GL_{vendor}" in enabled and f"GL_{glsl}" not in enabled
    ]
    stated: Any = globals_.get("$further modes") or ()
    return StageExtras((*stated, *_implied_modes(text, globals_)), tuple(spellings))


def _implied_modes(text: Preprocessed, globals_: Mapping[str, Entity]) -> Iterator[Annotation]:
    if "shader_64bit_indexing" in text.pragmas and text.language.has("GL_EXT_shader_64bit_indexing"):
        mode = ExecutionMode.Shader64BitIndexingEXT
        yield Annotation("64-bit indexing", text.span, mode, (), ("Shader64BitIndexingEXT",))
    if text.language.has(_MICROMAP_MODE):
        stated = globals_.get(_MICROMAPS)
        enabled = stated if isinstance(stated, Variable) else Number(t.BOOL, getattr(stated, "value", False))
        needs = ("RayTracingOpacityMicromapExecutionModeKHR",)
        yield Annotation(
            _MICROMAP_MODE,
            getattr(stated, "span", text.span),
            ExecutionMode.OpacityMicromapIdKHR,
            (enabled,),
            needs,
        )


def _check_shared(variables: Sequence[Variable]) -> None:
    shared = [variable for variable in variables if variable.storage == "shared"]
    loose = [each for each in shared if not getattr(t.innermost(each.type), "is_block", False)]
    if loose and len(loose) < len(shared):
        message = f"'{loose[0].name}' must be in a block too, since this stage has a shared block"
        raise error(loose[0].span, message, "invalid-block")
