"""What the C header says of one program. Only declarations count, so editing a body changes nothing."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, NotRequired, TypedDict, cast

from ..compiler.reflection.facts import MemberFacts, MemberPlacement, Side
from ..compiler.stages import StageName
from .large_blocks import REMEMBERED, is_large, members_in, members_text
from .pack_format import TABLES, value_text
from .ray_groups import RayListing
from .records import Interface, ProgramFacts, PublishedAxis, Value, compact_json
from .stage_places import places_of

_ENDS: dict[StageName, tuple[str, Side]] = {
    "vertex": ("attribute", "inputs"),
    "fragment": ("attachment", "outputs"),
}
_NO_LENGTHS = ("0", "1")  # the counts of an unsized array and of a single descriptor


class StructMember(MemberPlacement):
    struct: NotRequired["StructLayout"]  # where its type is one


class StructLayout(TypedDict):
    """A block or struct, with only what its C declaration depends on."""

    name: str
    size: int
    members: list[StructMember]


class _Sightings:
    """The values that each name has across a program's stages and variants."""

    def __init__(self) -> None:
        # By name, then by stage, then by value: the first variant that has it.
        self._found: dict[tuple[str, ...], dict[str, dict[str, str]]] = {}

    def add(self, name: tuple[str, ...], stage: str, value: str, variant: str) -> None:
        self._found.setdefault(name, {}).setdefault(stage, {}).setdefault(value, variant)

    def qualified(self) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each name and value. A name with several values gains a stage or variant to tell them apart."""
        for name, stages in self._found.items():
            seen = {value for values in stages.values() for value in values}
            unqualified = ""
            if name[0] == "count" and len(name) > 1 and not seen.isdisjoint(_NO_LENGTHS):
                if len(seen) == 1:
                    continue
                unqualified = "default"  # no one number is the array's length
            first = next(iter(stages.values()))
            if len(seen) == 1 or all(values == first for values in stages.values()):
                stages = {"": first}
            for stage, values in stages.items():
                for value, variant in values.items():
                    yield (*name, stage, (variant or unqualified) if len(values) > 1 else ""), value


class _Stage(NamedTuple):
    key: str
    interface: Interface
    variant: str  # the first that has it


class _RayPipeline(NamedTuple):
    listing: str  # a `RayListing` as JSON
    variant: str


class Declarations:
    def __init__(self, axes: Sequence[PublishedAxis], facts: ProgramFacts) -> None:
        self._axes = tuple(axes)
        self._vertex_buffers = tuple(facts.get("vertex_buffers", ()))
        self._parts: list[_Stage | _RayPipeline] = []

    def add(self, stage: str, linked: Interface, values: Sequence[Value]) -> None:
        """Takes in an interface, with the first variant that has it."""
        self._parts.append(_Stage(stage, linked, self._variant_name(values)))

    def add_ray_tracing(self, rays: RayListing, values: Sequence[Value]) -> None:
        """Takes in each variant's."""
        self._parts.append(_RayPipeline(compact_json(rays), self._variant_name(values)))

    def _variant_name(self, values: Sequence[Value]) -> str:
        return "_".join(
            axis.name if value is True else f"{axis.name}_{value_text(value)}"
            for axis, value in zip(self._axes, values, strict=True)
            if value != axis.values[0]
        )

    def text(self) -> str:
        return _text(self._axes, self._vertex_buffers, tuple(self._parts))


@lru_cache(32)  # neighbouring programs are often permutations of one source, and declare the same
def _text(
    axes: Sequence[PublishedAxis], vertex_buffers: Sequence[int], parts: Sequence[_Stage | _RayPipeline]
) -> str:
    numbers, structs, ray_sizes = _Sightings(), _Sightings(), Counter[str]()
    for end, slot in zip(("first", "last"), vertex_buffers, strict=False):
        numbers.add((end, "vertex_buffer"), "", str(slot), "")
    for part in parts:
        if isinstance(part, _Stage):
            _add_stage(part, numbers, structs)
        else:
            _add_ray_pipeline(part, numbers, ray_sizes)
    all_numbers = [*numbers.qualified(), *(((name,), str(size)) for name, size in ray_sizes.items())]
    return compact_json({"axes": axes, "numbers": all_numbers, "structs": list(structs.qualified())})


def _add_stage(stage: _Stage, numbers: _Sightings, structs: _Sightings) -> None:
    interface = stage.interface.data
    for word, name, number in _numbers(stage.interface):
        numbers.add((word, name), stage.key, str(number), stage.variant)
    records = [interface["shader_record"]] if "shader_record" in interface else []
    for block in (*interface["resources"], *records, *interface.get("buffer_references", ())):
        if "members" in block:
            for name, text in _struct_texts(block["name"], block["padded_size"], block["members"]):
                structs.add((name,), stage.key, text, stage.variant)


def _add_ray_pipeline(pipeline: _RayPipeline, numbers: _Sightings, largest: Counter[str]) -> None:
    """A size is the largest of any variant, so that one table suits them all."""
    rays: RayListing = json.loads(pipeline.listing)
    variant, groups = pipeline.variant, rays["groups"]
    sizes = {name: cast(int, size) for name, size in rays.items() if name != "groups"}
    numbers.add(("group_count",), "", str(len(groups)), variant)
    for table in TABLES:
        own = [group for group in groups if group["table"] == table]
        numbers.add((f"{table}_count",), "", str(len(own)), variant)
        sizes[f"{table}_record_size"] = max((group["record_size"] for group in own), default=0)
        for index, group in enumerate(own):
            numbers.add((f"{table}_index", group["name"]), "", str(index), variant)
    for name, size in sizes.items():
        largest[name] = max(size, largest[name])


def _numbers(linked: Interface) -> Iterator[tuple[str, str, int]]:
    interface, places = linked.data, places_of(linked.data)
    if places:
        yield from places.macros(interface)
    for resource, placement in zip(interface["resources"], linked.placements, strict=True):
        name = resource["name"]
        if "binding" in resource and not places:
            yield "set", name, resource["set"]
            yield "binding", name, resource["binding"]
        yield "count", name, resource["count"]
        for table, slot in placement.slots.items():
            yield table, name, slot
    if interface["stage"] in _ENDS:
        word, section = _ENDS[interface["stage"]]
        for variable in interface[section]:
            yield word, variable["name"], variable["location"]
    for constant in interface["specialization_constants"]:
        yield "constant", constant["name"], constant["id"]
    for axis, size in zip("xyz", interface.get("workgroup_size", ()), strict=False):
        yield "workgroup", axis, size
    for field, count in cast(dict[str, int], interface.get("sdl_gpu", {})).items():
        yield interface["stage"], field, count


def _struct_texts(name: str, size: int, members: Sequence[MemberFacts]) -> list[tuple[str, str]]:
    """The name and JSON text of each struct that a block needs."""
    if is_large(members):
        return _large_struct_texts(name, size, members_text(members))
    return _texts(_layout(name, size, members))


@lru_cache(REMEMBERED)
def _large_struct_texts(name: str, size: int, members: str) -> list[tuple[str, str]]:
    return _texts(_layout(name, size, members_in(members)))


def _texts(layout: StructLayout) -> list[tuple[str, str]]:
    return [(struct["name"], compact_json(struct)) for struct in _structs(layout)]


def _layout(name: str, size: int, members: Sequence[MemberFacts]) -> StructLayout:
    kept = []
    for member in members:
        placement = member.copy()
        placement.pop("members", None)
        placement.pop("quantity", None)
        facts = cast(StructMember, placement)
        if "members" in member:
            whole = element_stride(member) if "array" in member else member["size"]
            facts["struct"] = _layout(member["type"], whole, member["members"])
        kept.append(facts)
    return {"name": name, "size": size, "members": kept}


def element_stride(member: MemberPlacement) -> int:
    """The stride of an array's innermost dimension."""
    stride = member["array_stride"]
    for length in member["array"][1:]:
        stride //= length
    return stride


def _structs(layout: StructLayout) -> Iterator[StructLayout]:
    """A layout's inner structs, and then itself."""
    for member in layout["members"]:
        if "struct" in member:
            yield from _structs(member["struct"])
    yield layout
