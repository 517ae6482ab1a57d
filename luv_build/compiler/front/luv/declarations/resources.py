"""Uniform blocks, storage buffers, textures and samplers."""

from collections.abc import Sequence

from luv_build.compiler.ir import layout
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.vocabulary import Access
from luv_build.compiler.slotted import slotted
from luv_build.compiler.stages import StageName

from ..output_names import camel, snake
from ..quantities.annotations import MEANING_KEYS, with_prefix
from ..quantities.meanings import UNANNOTATED
from ..quantities.phrases import as_json, comment
from ..syntax.forms import Form, elements, is_given, malformed, shown, word
from ..type_names import MAT4, STORAGE_BUFFER, UNIFORM_BLOCK, a_type, is_numeric, is_words, type_name
from .declared import DeclaredName, KnownNames, split

_SAMPLE_KEYS = ("sample-transfer", *(f"sample-{key}" for key in MEANING_KEYS))
_KEYS = ("set", "binding", "members", "element", "access", "format", *_SAMPLE_KEYS, *MEANING_KEYS)
_FORMATS = {"rgba32f": t.FLOAT, "rgba16f": t.FLOAT, "rgba8": t.FLOAT, "r32f": t.FLOAT, "r32ui": t.UINT}


@slotted
class Resource(DeclaredName):
    """A texture's meaning is that of its texels."""

    variable: Variable
    members: Sequence[DeclaredName] = ()  # of a uniform block
    element: t.Type | None = None  # of a storage buffer
    writable: bool = False

    @property
    def table(self) -> str:
        """Each of these has binding numbers of its own."""
        if isinstance(self.type, t.Image):
            return "storage texture" if self.type.role == "storage" else "texture"
        return "sampler" if self.type is t.SAMPLER else "buffer"

    def make_coherent(self) -> None:
        """Vulkan promises that a barrier shows one invocation's writes to another only on such resources."""
        if self.writable or self.table == "storage texture":
            self.variable.access |= {"coherent"}
            for field in self.variable.type.fields if isinstance(self.variable.type, t.Struct) else ():
                field.access |= {"coherent"}


def read_resource(vocabulary: KnownNames, form: Form, stage: StageName, within: Form) -> Resource:
    name, written_type, keys = split(form, _KEYS, within)
    type_ = vocabulary.type(written_type, form)
    if not type_.opaque:
        message = f"a resource is a block, buffer, texture or sampler, not {a_type(type_)}"
        raise form.error(message, "non-resource-type")
    set_ = vocabulary.constants.count(keys["set"]) if "set" in keys else 0
    binding = vocabulary.constants.count(keys.get("binding"))
    if set_ is None or binding is None:
        message = f"'{name}' needs a :binding, and may have a :set; each is an integer from 0 up"
        raise form.error(message, "invalid-resource-location")
    variable = Variable(snake(name), type_, "handle", form.span, set=set_, binding=binding)
    resource = Resource(name, form, type_, UNANNOTATED, variable)
    _check_keys_apply(resource, keys)
    vocabulary.meaning(keys, type_, form)
    if type_ is UNIFORM_BLOCK:
        _read_block(vocabulary, resource, keys)
    elif type_ is STORAGE_BUFFER:
        _read_buffer(vocabulary, resource, keys, stage)
    elif isinstance(type_, t.Image):
        _read_texture(vocabulary, resource, type_, keys, stage)
    return resource


def _check_keys_apply(resource: Resource, keys: dict[str, Form]) -> None:
    type_ = resource.type
    for names, applies, owner, reason in (
        (("members",), type_ is UNIFORM_BLOCK, "uniform block", "members-on-opaque-resource"),
        (("element",), type_ is STORAGE_BUFFER, "storage buffer", "element-on-non-storage-buffer"),
        (_SAMPLE_KEYS, isinstance(type_, t.Image), "texture", "sample-semantics-on-non-texture"),
        (("access",), type_ is STORAGE_BUFFER, "storage buffer", "malformed-form"),
        (("format",), resource.table == "storage texture", "storage texture", "malformed-form"),
    ):
        for key in () if applies else names:
            if is_given(keys.get(key)):
                raise resource.form.error(f":{key} is for a {owner}, not {a_type(type_)}", reason)


def _read_block(vocabulary: KnownNames, block: Resource, keys: dict[str, Form]) -> None:
    members = []
    for form in elements(keys.get("members"), block.form, "members"):
        name, written_type, annotation = split(form, MEANING_KEYS, keys["members"])
        type_ = vocabulary.type(written_type, form)
        if type_ not in (t.VEC4, MAT4):
            message = f"a uniform member is a vec4 or a mat4, not {a_type(type_)}"
            raise form.error(message, "unsupported-uniform-member-type")
        members.append(DeclaredName(name, form, type_, vocabulary.meaning(annotation, type_, form)))
    if not members:
        raise block.form.error(f"'{block.name}' needs :members, at least one", "empty-uniform-block")
    block.members = members
    block.variable.storage = "uniform"
    block.variable.type = t.Struct(
        camel(block.name), vocabulary.fields(members), block.form.span, True, "std140"
    )


def _read_buffer(vocabulary: KnownNames, buffer: Resource, keys: dict[str, Form], stage: StageName) -> None:
    form = buffer.form
    if not is_given(keys.get("element")):
        raise form.error(f"'{buffer.name}' needs an :element type", "storage-buffer-requires-element")
    element = vocabulary.type(keys["element"], form)
    if not ((is_numeric(element) and element.width != 3) or _packs_tightly(element)):
        message = (
            f"a buffer cannot hold {type_name(element)} without padding; an element is a number, a 2- or "
            "4-vector, a mat4, or a struct of the 32-bit ones that leaves no gaps"
        )
        raise form.error(message, "invalid-storage-buffer-element")
    access = word(keys["access"]) if "access" in keys else "read"
    if access not in ("read", "read-write"):
        raise malformed(form, f":access :read or :read-write, not {shown(keys['access'])}")
    buffer.element, buffer.writable = element, access == "read-write"
    flags: frozenset[Access] = frozenset(() if buffer.writable and stage == "compute" else ("readonly",))
    note = comment(vocabulary.catalogue, UNANNOTATED, element.width)
    field = t.Field("elements", t.array(element, None), form.span, access=flags, note=note)
    buffer.variable.storage, buffer.variable.access = "buffer", flags
    buffer.variable.type = t.Struct(camel(buffer.name), (field,), form.span, True, "std430")


def _packs_tightly(type_: t.Type) -> bool:
    leaves_fit = all(leaf is MAT4 or (is_words(leaf) and leaf.width != 3) for leaf in t.leaves(type_))
    return leaves_fit and layout.layout_of(type_, "std430").size == 4 * t.scalar_count(type_)


def _read_texture(
    vocabulary: KnownNames, texture: Resource, image: t.Image, keys: dict[str, Form], stage: StageName
) -> None:
    form, variable = texture.form, texture.variable
    transfer = keys.get("sample-transfer")
    if is_given(transfer) and word(transfer) not in ("identity", "srgb-to-linear"):
        message = f"a :sample-transfer is :identity or :srgb-to-linear, not {shown(transfer)}"
        raise form.error(message, "invalid-sample-transfer")
    if image.role == "storage":
        variable.format = word(keys.get("format")) or ""
        if variable.format not in _FORMATS:
            message = f"'{texture.name}' needs a :format, one of {' '.join(f':{each}' for each in _FORMATS)}"
            raise form.error(message, "invalid-texture-format")
        variable.type = texture.type = image = t.image("storage", _FORMATS[variable.format], "2D")
        if stage not in ("compute", "fragment"):
            variable.access = frozenset({"readonly"})
    texture.meaning = vocabulary.meaning(with_prefix("sample-", keys), t.vector(image.texel, 4), form)
    if texture.meaning.checked:
        variable.note = comment(vocabulary.catalogue, texture.meaning, 4)
        variable.quantity = as_json(vocabulary.catalogue, texture.meaning)
