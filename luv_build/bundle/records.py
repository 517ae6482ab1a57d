"""What a bundle is written from. Each program is serialised once; the writers only join the pieces."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, NotRequired, TypedDict

from ..compiler.reflection.facts import StageFacts
from .c_arrays import ArrayStyle
from .large_blocks import SplitFacts
from .large_blocks import compact_json as compact_json
from .ray_groups import RayListing, ShaderGroup

INDEX_NAME = "bundle.json"
PACK_NAME = "shaders.luvpack"

Value = str | bool  # of an axis, as `bundle.json` shows it
LocationGroup = Literal["vertex_inputs", "varyings", "fragment_outputs"]
Locations = dict[LocationGroup, dict[str, int]]  # the automatic ones of a program, by name


class ProgramFacts(TypedDict, total=False):
    """A program's own keys in `bundle.json`, between its axes and its variants."""

    version: str
    locations: Locations
    vertex_buffers: list[int]  # the first and last slot kept for vertex data, where it shares the buffers'


class BinaryListing(TypedDict):
    file: str
    sha256: str


class StageListing(TypedDict):
    """A `PublishedStage`, as `bundle.json` shows it."""

    file: str
    entry: str
    sha256: str
    interface: str  # its key
    symbol: NotRequired[str]
    binary: NotRequired[BinaryListing]


class VariantListing(TypedDict):
    """A `PublishedVariant`, as `bundle.json` shows it."""

    defines: dict[str, Value]
    stages: dict[str, StageListing]
    version: NotRequired[str]
    ray_tracing: NotRequired[RayListing]


class BundleInfo(NamedTuple):
    target: str
    api: str
    api_number: int  # in the pack
    version: tuple[int, int]
    runs_on: Mapping[str, object] = {}  # the API's own keys in `bundle.json`, such as `platform`
    header: str = "shaders.h"
    c_prefix: str = "shaders"
    embed: bool = False
    arrays: ArrayStyle | None = None  # of the stages' C arrays
    symbols: tuple[str, ...] = ()  # those of them that the header declares


class Placement(NamedTuple):
    """Where an API takes a resource, if not at its set and binding."""

    slots: Mapping[str, int] = {}  # by table. The C header has all; the pack, those of `SLOT_TABLES`.
    flags: int = 0  # among the binding's in the pack


class Interface:
    """A stage's reflection with its slots and locations filled in. Equal ones have equal keys.

    The other arguments are what its API adds to the pack and the C header. They must follow from `data`
    alone, whatever the API, since what is worked out from one interface serves for all equal ones.
    """

    def __init__(
        self,
        data: StageFacts,
        placements: Sequence[Placement] = (),
        added_buffers: Mapping[str, int] | None = None,
        flags: int = 0,
    ) -> None:
        self.data = data
        self.placements = placements or [Placement()] * len(data["resources"])  # one for each resource
        self.added_buffers = added_buffers or {}  # the slot of each that the back end added, by name
        self.flags = flags  # the interface's in the pack

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Interface) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    @cached_property
    def text(self) -> str:
        return SplitFacts.of(self.data).text()

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]


class PublishedAxis(NamedTuple):
    name: str
    values: tuple[Value, ...]  # the default first


class PublishedBinary(NamedTuple):
    """What an outside compiler made of a stage's text. The pack holds it in place of the text."""

    file: str
    sha256: str
    size: int


class PublishedStage(NamedTuple):
    """A published stage, without its code."""

    file: str  # relative to `bundle.json`
    entry: str
    sha256: str
    size: int
    interface: Interface
    symbol: str = ""  # of its C array
    binary: PublishedBinary | None = None


class PublishedVariant(NamedTuple):
    values: tuple[Value, ...]  # one per axis
    stages: Mapping[str, PublishedStage]  # by `shader_key`
    version: tuple[int, int] | None = None  # where it is not its program's
    groups: Sequence[ShaderGroup] = ()  # of a ray tracing program


class ProgramRecord(NamedTuple):
    """One program of one target, in the form that each writer needs."""

    name: str
    id: int
    listing: bytes  # its entry in `bundle.json`
    interfaces: Mapping[str, str]  # JSON text by key
    chunk: bytes  # its part of the pack
    modules: Mapping[str, int]  # the size of each distinct module by its SHA-256, in the chunk's order
    declarations: str  # all that the C header says of it, as JSON text

    def to_bytes(self) -> bytes:
        """For hashing: equal only where the records are."""
        parts = self.listing, self.chunk, self.declarations.encode()
        # An interface's key is a hash of its text.
        head = compact_json([self.name, list(self.interfaces), self.modules, *map(len, parts)])
        return b"".join((head.encode(), *parts))
