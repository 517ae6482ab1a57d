"""The linked programs of one bundle, kept in the forms that its spanning files are made from."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import TypeVar

from luv_build.bundle.pack_writer import Pack
from luv_build.bundle.writer import Index, header_key

from ..store.ledger import PublishedFolder
from ..store.spool import Blob
from .program_files import LinkedProgram

Key = TypeVar("Key", bound=Hashable)


def count_down(counts: Counter[Key], keys: Iterable[Key]) -> list[Key]:
    """Returns those that reach zero, which leave the counter."""
    gone = []
    for key in keys:
        counts[key] -= 1
        if not counts[key]:
            del counts[key]
            gone.append(key)
    return gone


class BundleParts:
    """Making one visits every program. After that, an edit costs only what it changes."""

    def __init__(self, parts: Mapping[str, LinkedProgram]) -> None:
        self.parts = dict(parts)  # in the order of the plan
        self.pack = Pack(part.record for part in parts.values())
        self.index = Index(part.record for part in parts.values())
        self.code: dict[str, Blob] = {}
        self.artifacts = Counter[int]()
        # Sums of the programs' keys, from which one can be taken out again.
        self.key = self.header_key = 0
        self.can_link_library = all(own.commands for part in parts.values() for own in part.tools)
        self.published: PublishedFolder | None = None  # what the ledger had when all parts were last in place
        self.replaced: set[str] = set()  # since then
        self._code_users = Counter[str]()
        for part in parts.values():
            self._add(part)
        names = Counter(chain.from_iterable(map(_names, parts.values())))
        self._shared_names = {name for name, users in names.items() if users > 1}

    def replace(self, new: LinkedProgram) -> bool:
        """Takes a program's new version, unless that could need other files or clash with another program."""
        name = new.record.name
        old = self.parts.get(name)
        if not (old and _outline(old) == _outline(new) and self._shared_names.isdisjoint(_names(new))):
            return False
        self.parts[name] = new
        self.replaced.add(name)
        self.pack.replace(new.record)
        self.index.replace(new.record)
        self._add(new)
        self._remove(old)
        return True

    def _add(self, part: LinkedProgram) -> None:
        self.code.update(part.code)
        self._code_users.update(part.code.keys())
        self.artifacts.update(part.artifacts)
        self.key += int(part.key, 16)
        self.header_key += header_key(part.record)

    def _remove(self, part: LinkedProgram) -> None:
        for sha256 in count_down(self._code_users, part.code):
            del self.code[sha256]
        count_down(self.artifacts, part.artifacts)
        self.key -= int(part.key, 16)
        self.header_key -= header_key(part.record)


def _names(part: LinkedProgram) -> Iterable[str]:
    return chain(part.folded_names(), part.symbol_claims)


def _outline(part: LinkedProgram) -> object:
    return part.files.keys(), part.symbol_claims.keys(), part.recipe, part.targets
