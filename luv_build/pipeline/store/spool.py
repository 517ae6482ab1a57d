"""Holding compiled code between the compile and the pack, in bounded memory."""

import io
import threading
import weakref
from typing import NamedTuple

_MEMORY_BYTES = 16 << 20
_FILE_BYTES = 256 << 20  # a file only grows, so a long watch must move on to another


class _Overflow:
    """A nameless temporary file, which goes when the last blob in it does."""

    def __init__(self, folder: str) -> None:
        import tempfile

        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._lock = threading.Lock()
        self.size = 0
        weakref.finalize(self, self._file.close)

    def append(self, data: bytes) -> int:
        with self._lock:
            offset = self._file.seek(0, io.SEEK_END)
            self._file.write(data)
            self.size = offset + len(data)
            return offset

    def __getitem__(self, part: slice) -> bytes:
        with self._lock:
            self._file.seek(part.start)
            return self._file.read(part.stop - part.start)


class _InMemory:
    __slots__ = ("__weakref__", "_data")

    def __init__(self, data: bytes) -> None:
        self._data = data

    def __getitem__(self, part: slice) -> bytes:
        return self._data[part]


class Blob(NamedTuple):
    holder: _InMemory | _Overflow
    start: int
    size: int

    def read(self) -> bytes:
        return self.holder[self.start : self.start + self.size]

    def part(self, start: int, size: int) -> "Blob":
        return Blob(self.holder, self.start + start, size)


class Spool:
    """Keeps blobs in memory while there is room, and the rest in a file in `folder`."""

    def __init__(self, folder: str) -> None:
        self._room = _MEMORY_BYTES
        self._sizes: dict[weakref.ref[_InMemory], int] = {}
        # A finaliser written in Python would swallow a Ctrl-C that landed in it, so these are only noted.
        self._freed: list[weakref.ref[_InMemory]] = []
        self._folder = folder
        self._overflow: _Overflow | None = None

    def add(self, data: bytes) -> Blob:
        while self._freed:
            self._room += self._sizes.pop(self._freed.pop())
        if len(data) <= self._room:
            holder = _InMemory(data)
            self._sizes[weakref.ref(holder, self._freed.append)] = len(data)
            self._room -= len(data)
            return Blob(holder, 0, len(data))
        if self._overflow is None or self._overflow.size > _FILE_BYTES:
            self._overflow = _Overflow(self._folder)
        return Blob(self._overflow, self._overflow.append(data), len(data))
