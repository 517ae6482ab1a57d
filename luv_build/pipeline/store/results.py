"""A compile's result with what it depended on, and the bytes that carry it.

A shard holds compiles of one stage that read the same files. It is what a worker returns and what
the cache stores: a line of JSON naming the files, a line of JSON for the records, then their code.
Fresh results are decoded from shards too, so they cannot differ from cached ones.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar, cast

from luv_build.bundle.large_blocks import SplitFacts
from luv_build.compiler.api import (
    ANY_MACRO,
    Artifact,
    CompileTarget,
    File,
    Reader,
    Request,
    Sites,
    StageEntry,
)
from luv_build.compiler.diagnostics import Diagnostic, Note, Site
from luv_build.compiler.front import language_of
from luv_build.compiler.holes import Hole, HoleKey, SlotKey, key_from_json
from luv_build.compiler.reflection.facts import StageFacts
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source_language import SourceLanguage
from luv_build.compiler.stages import StageName

from ..sources.inputs import Inputs, Tokens
from .spool import Blob

Defines = frozenset[tuple[str, str]]

# What is asked of a source: an artifact for a target, or with None the stages that it holds.
Product = CompileTarget | None

T = TypeVar("T")

_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Unit(NamedTuple):
    """A stage of a source: all of a request but its defines."""

    source: str
    stage: StageName | None
    entry: str | None
    include_dirs: tuple[str, ...]
    stated_language: str | None = None
    options: object = None  # as in `Request`
    outside_version: str | None = None

    @property
    def language(self) -> SourceLanguage:
        return language_of(self.source, self.stated_language)

    def request(self, defines: Defines) -> Request:
        return Request(self.source, self.stage, self.entry, tuple(sorted(defines)), *self[3:])


class FreshResult(NamedTuple):
    """One product, as the compiler gave it."""

    product: Product
    macros: frozenset[str]
    seen: Defines  # the defines `among` those macros
    diagnostics: tuple[Diagnostic, ...]
    artifact: Artifact | None = None
    entries: tuple[StageEntry, ...] = ()
    failed: bool = False


@slotted
class Record:
    """One product, as the pipeline holds it."""

    key: int  # tells it from other records, even in a later build of the same process
    files: Tokens
    diagnostics: tuple[Diagnostic, ...]
    failed: bool
    fresh: bool  # compiled in this build
    entries: tuple[StageEntry, ...] = ()
    outline: Artifact | None = None  # without its code
    code: Blob | None = None
    macros: frozenset[str] = frozenset()  # that it consulted, among those that this build asks about

    def artifact(self) -> Artifact:
        assert self.outline and self.code
        return Artifact(self.code.read(), *self.outline[1:])


def recording_reader(inputs: Inputs, files: dict[str, str]) -> Reader:
    """A reader that notes each path asked of it in `files`, with its token."""

    def read(path: str) -> File | None:
        found = inputs.lookup(path)
        files[path] = found.token
        return None if found.data is None else File(found.name, found.data)

    return read


def macro_of(define: tuple[str, str]) -> str:
    """`SQUARE(x)` defines `SQUARE`."""
    return define[0].partition("(")[0]


def among(macros: frozenset[str], defines: Defines) -> Defines:
    """The defines that a compile would notice, if it consulted these macros."""
    return defines if macros >= ANY_MACRO else frozenset([one for one in defines if macro_of(one) in macros])


class Matcher(Generic[T]):
    """Finds the result of an earlier compile that could not have told these defines from its own."""

    def __init__(self, in_play: Defines) -> None:
        """`in_play` holds every define that `find` will be asked about."""
        self._in_play = in_play
        self._tables: dict[Defines, dict[Defines, T]] = {}
        self._by_macros: dict[frozenset[str], dict[Defines, T]] = {}  # the same tables

    def add(self, macros: frozenset[str], seen: Defines, result: T) -> None:
        if macros not in self._by_macros:
            self._by_macros[macros] = self._tables.setdefault(among(macros, self._in_play), {})
        self._by_macros[macros].setdefault(seen, result)

    def find(self, defines: Defines) -> T | None:
        for consulted, table in self._tables.items():
            if (result := table.get(defines & consulted)) is not None:
                return result
        return None

    def consulted(self) -> Iterator[Defines]:
        return iter(self._tables)


def product_key(product: Product) -> str:
    return repr(product)


def encode(files: Tokens, results: Sequence[FreshResult]) -> bytes:
    # Variants mostly agree on these, so each distinct one is stored once.
    texts: dict[str, int] = {}
    last: dict[tuple[Product, int], tuple[object, int]] = {}
    interfaces: dict[int, list[int]] = {}  # by identity, since Python takes a default of 1 for one of 1.0

    def shared(product: Product, field: int, value: object) -> int:
        previous = last.get((product, field))
        if previous is None or previous[0] != value:
            previous = last[product, field] = (value, texts.setdefault(_to_json(value), len(texts)))
        return previous[1]

    def shared_interface(facts: StageFacts) -> list[int]:
        if id(facts) not in interfaces:
            outline, members = SplitFacts.of(facts)
            interfaces[id(facts)] = [texts.setdefault(text, len(texts)) for text in (outline, *members)]
        return interfaces[id(facts)]

    macro_sets = {made.macros: None for made in results}
    common = frozenset.intersection(*macro_sets)
    extras = {macros: _listed(macros - common) for macros in macro_sets}
    rows = []
    for made in results:
        body = None
        if artifact := made.artifact:
            # The offsets of holes move with every edit, but their keys seldom differ.
            offsets, keys, addends = zip(*artifact.holes, strict=True) if artifact.holes else ((), (), ())
            slots = tuple(artifact.slots.items())
            parts = (slots, artifact.sites, keys, (offsets, addends))
            indices = [shared(made.product, field, part) for field, part in enumerate(parts)]
            body = [len(artifact.code), artifact.entry, shared_interface(artifact.interface), *indices]
        match = [product_key(made.product), extras[made.macros], sorted(made.seen)]
        rows.append([*match, made.diagnostics, made.failed, made.entries, body])
    head = _to_json([_listed(common), list(texts), rows])
    code = [made.artifact.code for made in results if made.artifact]
    return b"".join([_to_json(files).encode(), b"\n", head.encode(), b"\n", *code])


@lru_cache(maxsize=16)
def _listed(macros: frozenset[str]) -> str:
    """A large shader consults thousands, and its other variants and stages mostly the same."""
    return "\n".join(sorted(macros))


def files_of(first_line: bytes) -> Tokens:
    files: Tokens = json.loads(first_line)
    return files


class Decoded(NamedTuple):
    product: str
    macros: frozenset[str]  # only those among the names that the caller cares for
    seen: Defines
    record: Record


class _ByText(dict[str, T]):
    """Values by their JSON text, each made when it is first asked for."""

    def __init__(self, make: Callable[[Any], T]) -> None:
        self._make = make

    def __missing__(self, text: str) -> T:
        value = self[text] = self._make(json.loads(text))
        return value


class Decoder:
    """Gives equal interfaces as one object, which lets the link step handle each only once."""

    def __init__(self) -> None:
        self._interface = cache(SplitFacts.facts)
        self._slots = _ByText(_slots)
        self._sites = _ByText(_sites)
        self._hole_keys = _ByText(_hole_keys)

    def decode(self, shard: bytes, blob: Blob, key: str, names: frozenset[str], fresh: bool) -> list[Decoded]:
        """`blob` holds the same bytes as `shard`, for longer."""
        middle = shard.index(b"\n") + 1
        offset = shard.index(b"\n", middle) + 1
        files = files_of(shard[:middle])
        common, texts, rows = json.loads(shard[middle:offset])
        names |= ANY_MACRO
        always = names.intersection(common.split("\n"))
        holes: dict[tuple[int, int], tuple[Hole, ...]] = {}
        decoded = []
        for number, (product, extra, seen, diagnostics, failed, entries, body) in enumerate(rows):
            record = Record(hash((key, number)), files, tuple(map(_diagnostic, diagnostics)), failed, fresh)
            if body is None:
                record.entries = tuple(StageEntry(*entry) for entry in entries)
            else:
                size, entry, interface, slots, sites, keys, places = body
                if (keys, places) not in holes:
                    offsets, addends = json.loads(texts[places])
                    holes[keys, places] = tuple(map(Hole, offsets, self._hole_keys[texts[keys]], addends))
                outline, *members = map(texts.__getitem__, interface)
                record.outline = Artifact(
                    b"",
                    holes[keys, places],
                    entry,
                    self._interface(SplitFacts(outline, tuple(members))),
                    self._slots[texts[slots]],
                    self._sites[texts[sites]],
                )
                record.code = blob.part(offset, size)
                offset += size
            macros = always | names.intersection(extra.split("\n")) if extra else always
            decoded.append(Decoded(product, macros, frozenset(map(tuple, seen)), record))
        if offset != len(shard):
            raise ValueError("the shard's code does not fit its records")
        return decoded


def _slots(items: list[Any]) -> dict[SlotKey, int]:
    return {cast(SlotKey, key_from_json(key)): count for key, count in items}


def _sites(fields: list[Any]) -> Sites:
    entry, *lists, written, rays = fields
    resources, inputs, outputs = [tuple(map(Site._make, sites)) for sites in lists]
    return Sites(Site._make(entry), resources, inputs, outputs, tuple(written), tuple(map(Site._make, rays)))


def _hole_keys(keys: list[Any]) -> list[HoleKey]:
    return list(map(key_from_json, keys))


def _diagnostic(fields: list[Any]) -> Diagnostic:
    message, reason, site, notes, severity = fields
    notes = tuple(Note(text, where and Site(*where)) for text, where in notes)
    return Diagnostic(message, reason, site and Site(*site), notes, severity)
