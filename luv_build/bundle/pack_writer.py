"""Writes `shaders.luvpack`, and writes it again at the speed of copying after a few programs have changed.

The *front* of a pack is all that comes before its modules. The modules are handled in *runs* of a few
hundred kibibytes. A run ends at a module with a low hash, so a new layout has most of the old one's runs.
"""

import zlib
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, compress, count, pairwise
from typing import NamedTuple

from . import pack_format as layout
from .checksums import Checksum
from .records import BundleInfo, ProgramRecord

_RUN_BYTES = 1 << 19
_RUN_MODULES = 128  # for small modules, since a run that an edit touches is joined again from each of its own


def pack_chunks(
    info: BundleInfo,
    records: Iterable[ProgramRecord],
    read: Callable[[str], bytes],
    library: bytes | None = None,
) -> Iterator[bytes]:
    """The pack, piece by piece. `read` gives a module's code by its SHA-256, and is asked once for each."""
    return Pack(records).chunks(info, read, library, ModuleRuns())


class _Run(NamedTuple):
    code: bytes | None  # with its padding. None where there was no room to keep it.
    checksum: Checksum


class ModuleRuns:
    """The runs of the last pack that was written for a target."""

    def __init__(self) -> None:
        self.room = 0  # for their code, in bytes
        self._runs: dict[tuple[str, ...], _Run] = {}

    def joined(
        self,
        cuts: Iterable[slice],
        digests: Sequence[str],
        sizes: Sequence[int],
        read: Callable[[str], bytes],
    ) -> Iterator[tuple[bytes, Checksum]]:
        before, self._runs, room = self._runs, {}, self.room
        for part in cuts:
            key = tuple(digests[part])
            known = before.pop(key, None)
            code = (known and known.code) or b"".join(_padded_modules(key, sizes[part], read))
            checksum = known.checksum if known else Checksum.of(code)
            room -= len(code)
            self._runs[key] = _Run(code if room >= 0 else None, checksum)
            yield code, checksum


class Pack:
    """The layout of one pack."""

    def __init__(self, records: Iterable[ProgramRecord]) -> None:
        self._records = {record.id: record for record in sorted(records, key=lambda record: record.id)}
        self._front = bytearray()  # without the header. Empty until the programs are laid out.
        self._chunk_starts: dict[int, int] = {}  # in `_front`, by program id
        # One item for each distinct module, in the order of the file:
        self._digests: list[str] = []
        self._sizes = array("Q")
        self._rooms = array("Q")
        self._numbers: dict[str, int] = {}
        self._cuts: list[slice] = []  # those of each run
        # One item for each entry of the programs' tables of modules:
        self._entry_starts = array("Q")  # in `_front`
        self._entry_modules = array("Q")
        self._shared: set[str] = set()  # the modules that have several entries
        self._placed_until = 0  # in `_front`. Entries before it have their modules' present offsets.

    def replace(self, record: ProgramRecord) -> None:
        """Takes a new version of one of its programs. Most edits leave all but the modules in place."""
        old, self._records[record.id] = self._records[record.id], record
        if not (self._front and self._has_same_layout(old, record)):
            self._front = bytearray()
            return
        start = self._chunk_starts[record.id]
        table = start + len(record.chunk)
        self._front[start:table] = record.chunk
        for entry, (before, (digest, size)) in enumerate(
            zip(old.modules, record.modules.items(), strict=True)
        ):
            number = self._numbers[digest] = self._numbers.pop(before)
            at = table + entry * layout.MODULE.size
            if self._rooms[number] != _room(size):  # later modules move, and all have later entries
                self._placed_until = min(self._placed_until, at)
            self._digests[number], self._sizes[number], self._rooms[number] = digest, size, _room(size)
            layout.MODULE.pack_into(self._front, at, layout.MODULE.unpack_from(self._front, at)[0], size)

    def chunks(
        self, info: BundleInfo, read: Callable[[str], bytes], library: bytes | None, runs: ModuleRuns
    ) -> Iterator[bytes]:
        if not self._front:
            self._lay_out()
        if self._placed_until < len(self._front):
            self._place_modules()
        end = layout.HEADER.size + len(self._front) + sum(self._rooms)
        library_place = (end, len(library)) if library else (0, 0)
        tail = (_padded(library) if library else b"") + bytes(layout.TRAILER.size - 4)
        size, programs = end + len(tail) + 4, len(self._records)
        format_ = layout.FORMAT_OF_API.get(info.api_number, 1)
        front = (
            layout.HEADER.pack(
                layout.MAGIC, format_, info.api_number, size, programs, *info.version, *library_place
            )
            + self._front
        )
        yield front
        crc = zlib.crc32(front)
        for code, checksum in runs.joined(self._cuts, self._digests, self._sizes, read):
            crc = checksum.after(crc)
            yield code
        yield tail + zlib.crc32(tail, crc).to_bytes(4, "little")

    def _has_same_layout(self, old: ProgramRecord, new: ProgramRecord) -> bool:
        """Whether each module either stays, or gives its place to one that no other program has."""
        return (len(old.chunk), len(old.modules)) == (len(new.chunk), len(new.modules)) and all(
            before == after or not (before in self._shared or after in self._numbers)
            for before, after in zip(old.modules, new.modules, strict=True)
        )

    def _lay_out(self) -> None:
        records = self._records.values()
        sizes: Mapping[str, int] = dict(chain.from_iterable(record.modules.items() for record in records))
        self._digests, self._sizes = list(sizes), array("Q", sizes.values())
        self._rooms = array("Q", map(_room, self._sizes))
        self._numbers = dict(zip(sizes, count()))
        self._cuts = _cut(self._digests, self._sizes)
        self._entry_starts, self._entry_modules, self._shared = array("Q"), array("Q"), set()
        front, seen = bytearray(layout.DIRECTORY.size * len(records)), 0
        for number, record in enumerate(records):
            start = self._chunk_starts[record.id] = len(front)
            entry = record.id, layout.HEADER.size + start, len(record.chunk), len(record.modules)
            layout.DIRECTORY.pack_into(front, number * layout.DIRECTORY.size, *entry)
            front += record.chunk
            for digest, size in record.modules.items():
                self._entry_starts.append(len(front))
                self._entry_modules.append(module := self._numbers[digest])
                front += layout.MODULE.pack(0, size)
                if module < seen:
                    self._shared.add(digest)
                else:
                    seen += 1
        front += bytes(-(layout.HEADER.size + len(front)) % layout.ALIGNMENT)
        self._front, self._placed_until = front, 0

    def _place_modules(self) -> None:
        offsets = list(accumulate(self._rooms, initial=layout.HEADER.size + len(self._front)))
        front, write = self._front, layout.MODULE_OFFSET.pack_into
        first = bisect_left(self._entry_starts, self._placed_until)
        for start, module in zip(self._entry_starts[first:], self._entry_modules[first:], strict=True):
            write(front, start, offsets[module])
        self._placed_until = len(front)


def _room(size: int) -> int:
    """What a module takes with its padding, which is never empty: text is then a C string."""
    return (size // layout.ALIGNMENT + 1) * layout.ALIGNMENT


def _padded(code: bytes) -> bytes:
    return code.ljust(_room(len(code)), b"\0")


def _padded_modules(
    digests: Iterable[str], sizes: Iterable[int], read: Callable[[str], bytes]
) -> Iterator[bytes]:
    for digest, size in zip(digests, sizes, strict=True):
        if len(code := read(digest)) != size:
            raise ValueError(f"module {digest} has {len(code)} bytes, but its record says {size}")
        yield _padded(code)


def _cut(digests: Sequence[str], sizes: Sequence[int]) -> list[slice]:
    # A power of two, so that an edit seldom changes it.
    usual_size = 1 << (sum(sizes) // max(len(sizes), 1)).bit_length()
    modules_in_run = min(max(_RUN_BYTES // usual_size, 1), _RUN_MODULES)
    low_hash = f"{0xFFFF // modules_in_run:04x}"
    ends = compress(count(1), map(low_hash.__gt__, digests))
    return [slice(start, end) for start, end in pairwise([0, *ends, len(digests)]) if start < end]
