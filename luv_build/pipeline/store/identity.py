"""Which luv-build this is. It is an input of everything that we build."""

import hashlib
import os
import time
from collections.abc import Iterable
from functools import cache

from ..disk import read_file, stamp

PACKAGE_FOLDER = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))

# The doors are left out, since they decide no byte of a bundle.
_PACKAGES = ("compiler", "outside", "targets", "pipeline", "bundle")

# The compiled build has these beside the source that they were made from, which alone counts.
_EXTENSIONS = (".so", ".pyd")

_FRESH_SECONDS = 1.0


_File = tuple[str, os.stat_result]  # its name below the package

_remembered: dict[str, str] = {}  # identities by `code_stamp`


@cache
def compiler_identity() -> str:
    """A hash of our own code, which unlike a version number also tells two checkouts apart."""
    return _remembered.get(code_stamp()) or _hash_of_code(_first_look()[0])


def remember_identity(code_stamp: str, identity: str) -> None:
    """Takes what an earlier build found, which saves reading hundreds of files if they are untouched."""
    _remembered[code_stamp] = identity


def has_been_replaced() -> bool:
    """Whether other code is installed by now, as it may be under a long watch."""
    age = time.monotonic() - _first_look()[1]
    return age > _FRESH_SECONDS and compiler_identity() != _hash_of_code(_all_files())


@cache
def code_stamp() -> str:
    """Changes with any write to our code. It is quicker than the identity, but holds only on this machine."""
    lines = [f"{name} {stamp(status)}" for name, status in _first_look()[0]]
    return hashlib.sha256(os.fsencode("\n".join(lines))).hexdigest()[:32]


@cache
def _first_look() -> tuple[list[_File], float]:
    """It comes before any reading, so a write in between cannot hide behind the stamp."""
    return _all_files(), time.monotonic()


def _hash_of_code(files: Iterable[_File]) -> str:
    digest = hashlib.sha256()
    for name, status in files:
        # Git may have given a Windows checkout other line ends.
        text = read_file(f"{PACKAGE_FOLDER}/{name}", status.st_size).replace(b"\r", b"")
        digest.update(b"%s\0%s\0" % (os.fsencode(name), text))
    return digest.hexdigest()[:32]


def is_compiled() -> bool:
    """Whether the compiler runs as a C extension. Asking does not load it."""
    from importlib.util import find_spec

    driver = find_spec("luv_build.compiler.driver")
    return driver is not None and str(driver.origin).endswith(_EXTENSIONS)


def _all_files() -> list[_File]:
    files, folders = [], list(_PACKAGES)
    for folder in folders:
        for entry in os.scandir(f"{PACKAGE_FOLDER}/{folder}"):
            name = entry.name
            if name.startswith((".", "__pycache__")) or name.endswith(_EXTENSIONS):
                continue
            if entry.is_dir():
                folders.append(f"{folder}/{name}")
            else:
                files.append((f"{folder}/{name}", entry.stat()))
    return sorted(files)
