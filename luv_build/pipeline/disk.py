"""Writing, replacing and removing files."""

import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

_CHUNK = 1 << 20
# Many and close together, to find a gap between the reads of a game that polls.
_RETRIES = 400 if sys.platform == "win32" else 0
_RETRY_SECONDS = 0.005


def write_file(path: str, chunks: Iterable[bytes]) -> None:
    """Opens, writes and closes, without the four further system calls of `open`."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0), 0o666)
    try:
        for chunk in chunks:
            while chunk:
                chunk = chunk[os.write(descriptor, chunk) :]
    finally:
        os.close(descriptor)


def read_file(path: str, size: int) -> bytes:
    """As quick as `write_file`, for a small file whose size is known."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        return os.read(descriptor, size)
    finally:
        os.close(descriptor)


def read_chunks(path: str) -> Iterator[bytes]:
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            yield chunk


def stamp(status: os.stat_result) -> str:
    """Changes with any write: a program can put a file's mtime back, but not its ctime."""
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} "


@contextmanager
def statuses(folder: str, names: Iterable[str]) -> Iterator[Iterator[os.stat_result]]:
    """`os.stat` of each. Where the system can, it finds the folder only once."""
    if os.stat not in os.supports_dir_fd:
        yield (os.stat(os.path.join(folder, name)) for name in names)
        return
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield map(partial(os.stat, dir_fd=descriptor), names)
    finally:
        os.close(descriptor)


def replace_content(path: str, *chunks: bytes) -> None:
    """Leaves the old content or the new. The next call clears what a killed one left."""
    temporary = draft_of(path)
    os.makedirs(os.path.dirname(temporary), exist_ok=True)
    try:
        write_file(temporary, chunks)
        replace(temporary, path)
    except OSError:
        with suppress(OSError):
            os.remove(temporary)
        raise


def draft_of(path: str) -> str:
    """Where `replace_content` writes first."""
    folder, name = os.path.split(os.path.abspath(path))
    return os.path.join(folder, f".luv-{name}")


def remove_file(path: str) -> None:
    with suppress(FileNotFoundError):
        _patiently(os.remove, path)


def replace(temporary: str, path: str) -> None:
    _patiently(os.replace, temporary, path)


def _patiently(change: Callable[..., None], *paths: str) -> None:
    """Windows refuses while a game is reading the old file, which seldom lasts."""
    for _ in range(_RETRIES):
        with suppress(PermissionError):
            return change(*paths)
        time.sleep(_RETRY_SECONDS)
    change(*paths)


def remove_empty_folders(folder: str, names: Iterable[str]) -> None:
    """Those on the way to the files `names`, and `folder` itself, which ends in a separator."""
    parents = set()
    for name in names:
        while name:
            name = name.rpartition("/")[0]
            parents.add(name)
    for parent in sorted(parents, reverse=True):
        with suppress(OSError):
            os.rmdir(folder + parent)


def stays_below(name: str) -> bool:
    parts = name.replace("\\", "/").split("/")
    return not any(sign in name for sign in ":\0") and all(part not in ("", ".", "..") for part in parts)
