"""A large pack takes longer to hash, and to free, than a shader takes to compile. Other threads do both."""

import hashlib
import heapq
import os
import shutil
import sys
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

_LARGE = 2 << 20
_CHUNKS_AHEAD = 16  # that are written and not yet hashed
_HELD_FILES = 32


def write_hashed(path: str, chunks: Iterable[bytes]) -> str:
    """Returns the file's SHA-256."""
    hasher, size, rest = hashlib.sha256(), 0, iter(chunks)
    with open(path, "wb") as file:
        for chunk in rest:
            size += len(chunk)
            if size > _LARGE:
                _write_while_hashing(file, hasher, chunk, rest)
            else:
                hasher.update(chunk)
                file.write(chunk)
    return hasher.hexdigest()


def _write_while_hashing(
    file: BinaryIO, hasher: "hashlib._Hash", first: bytes, rest: Iterator[bytes]
) -> None:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as helper:
        unhashed = deque([helper.submit(hasher.update, first)])
        file.write(first)
        for chunk in rest:
            unhashed.append(helper.submit(hasher.update, chunk))
            file.write(chunk)
            if len(unhashed) > _CHUNKS_AHEAD:
                unhashed.popleft().result()


def remove_tree(folder: str) -> None:
    """The names go at once. A file's blocks are freed when it is last closed, which can wait for the disk.

    Even a small file's can, behind a pack that is still being written out.
    """
    held = _open_largest_files(folder) if sys.platform != "win32" else []
    shutil.rmtree(folder, ignore_errors=True)
    if held and os.path.lexists(folder):  # NFS keeps a name for a file that is open
        _close_all(held)
        shutil.rmtree(folder, ignore_errors=True)
    elif held:
        threading.Thread(target=_close_all, args=[held], daemon=True).start()


def _open_largest_files(folder: str) -> list[int]:
    """None, unless one of them is large."""
    held: list[int] = []
    with suppress(OSError), os.scandir(folder) as entries:
        files = (entry for entry in entries if entry.is_file(follow_symlinks=False))
        largest = heapq.nlargest(_HELD_FILES, ((entry.stat().st_size, entry.path) for entry in files))
        for _, path in largest if largest and largest[0][0] > _LARGE else ():
            held.append(os.open(path, os.O_RDONLY))
    return held


def _close_all(descriptors: Iterable[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
