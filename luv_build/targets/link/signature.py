"""What linking needs to know of an artifact. Thousands of variants share a handful of signatures."""

from collections.abc import Hashable, Iterator
from typing import Generic, NamedTuple, TypeVar

from luv_build.bundle.large_blocks import SplitFacts
from luv_build.compiler.api import Artifact
from luv_build.compiler.diagnostics import Site
from luv_build.compiler.holes import AddedSlot, BindingSlot, HoleKey, PushSlot, SlotKey
from luv_build.compiler.reflection.facts import ResourceFacts, StageFacts, VaryingFacts
from luv_build.compiler.stages import StageName

_REMEMBERED_INTERFACES = 256

F = TypeVar("F", ResourceFacts, VaryingFacts)


class Declared(NamedTuple, Generic[F]):
    """An entry of an interface's `resources`, `inputs` or `outputs`."""

    facts: F
    site: Site

    @property
    def name(self) -> str:
        return self.facts["name"]


DeclaredResource = Declared[ResourceFacts]
DeclaredVarying = Declared[VaryingFacts]


class LinkSignature:
    def __init__(self, stage: StageName, artifact: Artifact, holes: frozenset[HoleKey]) -> None:
        self.stage = stage
        self.interface = artifact.interface
        self.slots = artifact.slots
        self.holes = holes
        self.entry_site = artifact.sites.entry
        self.resources = list(map(Declared, self.interface["resources"], artifact.sites.resources))
        self.written = artifact.sites.written  # positions among the resources
        self.inputs = list(map(Declared, self.interface["inputs"], artifact.sites.inputs))
        self.outputs = list(map(Declared, self.interface["outputs"], artifact.sites.outputs))

    @property
    def slot_keys(self) -> set[SlotKey]:
        """The slots that the stage asks for: those of its resources, and those that the back end added."""
        return {*self.slots, *[key for key in self.holes if isinstance(key, SlotKey)]}

    @property
    def added_slots(self) -> list[AddedSlot]:
        return sorted(key for key in self.holes if isinstance(key, AddedSlot))


class LinkSignatures:
    """Gives equal artifacts one signature, in order of first sight."""

    def __init__(self) -> None:
        self._all: list[LinkSignature] = []
        self._first: dict[Hashable, LinkSignature] = {}  # by all but the interface
        self._others: dict[tuple[LinkSignature, SplitFacts], LinkSignature] = {}  # by such a first
        # Holding the interface keeps its id from being reused.
        self._texts: dict[int, tuple[StageFacts, SplitFacts]] = {}

    def __iter__(self) -> Iterator[LinkSignature]:
        return iter(self._all)

    def of(self, stage: StageName, artifact: Artifact) -> LinkSignature:
        holes = frozenset([hole.key for hole in artifact.holes])
        key = stage, tuple(artifact.slots.items()), holes, artifact.sites.written
        first = self._first.get(key) or self._first.setdefault(key, self._new(stage, artifact, holes))
        # Most programs get no further, and are spared putting their interfaces into text.
        if first.interface is artifact.interface:
            return first
        text = self._text(artifact.interface)
        if (first, text) not in self._others:
            is_equal = text == self._text(first.interface)
            self._others[first, text] = first if is_equal else self._new(stage, artifact, holes)
        return self._others[first, text]

    def _new(self, stage: StageName, artifact: Artifact, holes: frozenset[HoleKey]) -> LinkSignature:
        self._all.append(LinkSignature(stage, artifact, holes))
        return self._all[-1]

    def _text(self, interface: StageFacts) -> SplitFacts:
        found = self._texts.get(id(interface))
        if found is None:
            if len(self._texts) >= _REMEMBERED_INTERFACES:
                self._texts.clear()
            found = self._texts[id(interface)] = (interface, SplitFacts.of(interface))
        return found[1]


def slot_key(table: str, resource: ResourceFacts) -> SlotKey:
    if resource["kind"] == "push_constant":
        return PushSlot(table)
    return BindingSlot(table, resource["set"], resource["binding"])
