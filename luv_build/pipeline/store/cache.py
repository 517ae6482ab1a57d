"""The content-addressed cache.

    CACHE/v1/KEY/PATHS-STATE-SUM

KEY covers the compiler, a stage and its source's bytes. Each file under it is a shard: PATHS is a
hash of the paths that its compiles looked up, STATE of what they found, and SUM of the file itself.
So a lookup opens one shard for each set of paths, and of the others only those that match.

Builds share it without locks. A shard that is damaged, or still being written, fails its SUM and
is a miss.
"""

import math
import os
import re
from collections.abc import Iterator
from contextlib import suppress

from ..disk import write_file
from ..sources.inputs import Inputs, Tokens, digest, digest_of
from .identity import compiler_identity
from .results import Unit, files_of

DEFAULT_LIMIT = 2 << 30
LIMIT_VARIABLE = "LUV_CACHE_LIMIT"

_NAME = re.compile(r"[0-9a-f]{16}-[0-9a-f]{32}-[0-9a-f]{32}")
_KEY = re.compile(r"[0-9a-f]{32}")
_TOOL_PREFIX = f"{0:016}-{0:032}"


def parse_size(text: str) -> int | None:
    """Bytes, or with a suffix as in `500M` or `1.5GiB`."""
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])i?)?B?\s*", text, re.IGNORECASE | re.ASCII)
    size = float(match[1]) * 1024 ** " KMGT".index((match[2] or " ").upper()) if match else math.inf
    return int(size) if math.isfinite(size) else None


class Cache:
    def __init__(self, folder: str, limit: int) -> None:
        self.error: OSError | None = None  # why something could not be stored; a build goes on regardless
        self._folder = os.path.join(folder, "v1")
        self._usage = os.path.join(self._folder, "usage")
        self._limit = limit
        self._added = 0

    def shards(self, unit: Unit, inputs: Inputs) -> Iterator[tuple[str, bytes]]:
        """The name and content of each shard whose files are now as they were then."""
        if not os.path.isdir(self._folder):  # so workers start before the first key, which takes long
            return
        folder = self._folder_of(unit, inputs)
        current: dict[str, str] = {}
        for name in _names(folder):
            paths = name.partition("-")[0]
            if paths not in current:
                with suppress(OSError, ValueError, TypeError, RecursionError):
                    with open(os.path.join(folder, name), "rb") as file:
                        files = files_of(file.readline())
                    if name.startswith(_prefix(files)):
                        current[paths] = _prefix({path: inputs.lookup(path).token for path in files})
            if name.startswith(current.get(paths, "-")) and (shard := _read(folder, name)) is not None:
                yield name, shard

    def store(self, unit: Unit, inputs: Inputs, shard: bytes) -> str:
        """Returns the shard's name."""
        files = files_of(shard[: shard.index(b"\n")])
        return self._write(self._folder_of(unit, inputs), _prefix(files), shard)

    def get(self, key: str, /) -> bytes | None:
        """What an outside tool made. With `put`, this is the link step's `Store`."""
        folder = os.path.join(self._folder, digest_of(key))
        return next((data for name in _names(folder) if (data := _read(folder, name)) is not None), None)

    def put(self, key: str, data: bytes, /) -> None:
        self._write(os.path.join(self._folder, digest_of(key)), _TOOL_PREFIX, data)

    def close(self) -> None:
        """Adds this build's entries to the running total, and trims the cache if that is over the limit."""
        try:
            with open(self._usage, "rb") as file:
                used = sum(map(int, lines := file.read().split())) + self._added
        except (OSError, ValueError):
            lines, used = [], None
        with suppress(OSError):
            if used is None or used > self._limit:
                write_file(self._usage, [b"%d\n" % self._trim()])
            elif len(lines) > 100:
                write_file(self._usage, [b"%d\n" % used])
            elif self._added:
                # Appending loses no count when builds finish together.
                with open(self._usage, "ab", buffering=0) as log:
                    log.write(b"%d\n" % self._added)
        self._added = 0

    def _folder_of(self, unit: Unit, inputs: Inputs) -> str:
        key = digest_of(compiler_identity(), *unit, inputs.lookup(unit.source).token)
        return os.path.join(self._folder, key)

    def _write(self, folder: str, prefix: str, data: bytes) -> str:
        name = f"{prefix}-{digest(data)}"
        try:
            os.makedirs(folder, exist_ok=True)
            write_file(os.path.join(folder, name), [data])
            self._added += len(data)
        except OSError as error:
            self.error = error
            with suppress(OSError):
                os.remove(os.path.join(folder, name))
        return name

    def _trim(self) -> int:
        """Removes the entries used longest ago, with room to spare, and returns the bytes that remain."""
        entries = []
        for key in filter(_KEY.fullmatch, os.listdir(self._folder)):
            folder = os.path.join(self._folder, key)
            for name in _names(folder):
                with suppress(OSError):
                    status = os.stat(os.path.join(folder, name))
                    entries.append((status.st_mtime_ns, status.st_size, folder, name))
        used = sum(size for _, size, _, _ in entries)
        if used > self._limit:
            for _, size, folder, name in sorted(entries):
                if used <= self._limit * 0.8:
                    break
                used -= size
                with suppress(OSError):
                    os.remove(os.path.join(folder, name))
                    os.rmdir(folder)
        return used


def _prefix(files: Tokens) -> str:
    return f"{digest_of(*files)[:16]}-{digest_of(files)}"


def _names(folder: str) -> list[str]:
    try:
        return sorted(filter(_NAME.fullmatch, os.listdir(folder)))
    except OSError:
        return []


def _read(folder: str, name: str) -> bytes | None:
    path = os.path.join(folder, name)
    try:
        with open(path, "rb", buffering=0) as file:
            data = file.read()
    except OSError:
        return None
    if not name.endswith(digest(data)):
        return None
    with suppress(OSError):
        os.utime(path)  # for `_trim`
    return data
