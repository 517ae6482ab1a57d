"""Which luv-build this is. It is an input of everything that we build."""

import hashlib
import os
import time
from collections.abc import Iterator
from functools import cache

from ..disk import stamp

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))

# The doors are left out, since they decide no byte of a bundle.
_PACKAGES = ("compiler", "outside", "targets", "pipeline", "bundle")

# The compiled build has these beside the source that they were made from, which alone counts.
_EXTENSIONS = (".so", ".pyd")

_FRESH_SECONDS = 1.0


def compiler_identity() -> str:
    """A hash of our own code, which unlike a version number also tells two checkouts apart."""
    return _first_hash()[0]


def has_been_replaced() -> bool:
    """Whether other code is installed by now, as it may be under a long watch."""
    identity, taken_at = _first_hash()
    return time.monotonic() - taken_at > _FRESH_SECONDS and _hash_of_code() != identity


@cache
def code_stamp() -> str:
    """Changes with any write to our code. It is quicker than the identity, but holds only on this machine."""
    found = ((name, entry.stat()) for name, entry in _all_files())
    return hashlib.sha256(ascii([(name, stamp(status)) for name, status in found]).encode()).hexdigest()[:32]


@cache
def _first_hash() -> tuple[str, float]:
    code_stamp()  # first, so that a write in between cannot hide behind it
    return _hash_of_code(), time.monotonic()


def _hash_of_code() -> str:
    digest = hashlib.sha256()
    for name, entry in _all_files():
        with open(entry.path, "rb", buffering=0) as file:
            # Git may have given a Windows checkout other line ends.
            digest.update(b"%s\0%s\0" % (os.fsencode(name), file.read().replace(b"\r", b"")))
    return digest.hexdigest()[:32]


def is_compiled() -> bool:
    """Whether the compiler runs as a C extension. Asking does not load it."""
    from importlib.util import find_spec

    driver = find_spec("luv_build.compiler.driver")
    return driver is not None and str(driver.origin).endswith(_EXTENSIONS)


def _all_files() -> Iterator[tuple[str, os.DirEntry[str]]]:
    for package in _PACKAGES:
        yield from _files(package)


def _files(folder: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    for entry in sorted(os.scandir(f"{PACKAGE_FOLDER}/{folder}"), key=lambda entry: entry.name):
        if entry.name.startswith((".", "__pycache__")) or entry.name.endswith(_EXTENSIONS):
            continue
        if entry.is_dir():
            yield from _files(f"{folder}/{entry.name}")
        else:
            yield f"{folder}/{entry.name}", entry
