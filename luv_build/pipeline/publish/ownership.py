"""Which files in a destination are ours.

Three records can name a file: the ledger, the claims, and the index of the bundle that it is in. A file that
one of them names may be replaced, which is how damage is repaired. Only one that also still has the
recorded content may be removed.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from luv_build.bundle.report import folder as report

from ..api import INDEX_NAME
from ..disk import stamp, stays_below
from ..store.ledger import Destination, Ledger, sha256_in

_SHA256 = re.compile(r"[0-9a-f]{64}")
_MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Claim(NamedTuple):
    """Saved before a folder changes, in case the process dies before the ledger is."""

    manifest: str
    files: dict[str, list[str]]  # each with the SHA-256s that it may have


class PublishedIndex(NamedTuple):
    """What a `bundle.json` says about its folder."""

    target: str
    programs: Collection[str]
    files: Mapping[str, str]  # each with its SHA-256
    sha256: str


class Ownership:
    def __init__(self, destination: Destination, ledger: Ledger) -> None:
        self.claims = _read_claims(destination)
        self._destination = destination
        self._ledger = ledger

    def all_targets(self) -> dict[str, str]:
        """Each with its manifest."""
        manifests = {name: entry.manifest for name, entry in self._ledger.entries.items()}
        manifests |= {name: claim.manifest for name, claim in self.claims.items()}
        manifests.pop(report.FOLDER, None)
        return manifests

    def targets(self) -> list[str]:
        """Those of this manifest, or of one that has since been moved or removed."""
        own, output = self._destination.manifest, self._destination.output
        return [
            target
            for target, manifest in self.all_targets().items()
            if stays_below(target) and (manifest == own or _is_gone(os.path.join(output, manifest)))
        ]

    def dropped(self, declared: Collection[str], suspects: Collection[str] = ()) -> list[str]:
        """The targets that are here and no longer `declared`.

        One that no record has counts if the manifest last had it or it is among `suspects`, and its bundle
        bears its name.
        """
        before, known = self._ledger.declared.get(self._destination.manifest), self.all_targets()
        unrecorded = [
            name
            for name in dict.fromkeys([*(before.targets if before else ()), *suspects])
            if name not in declared and name not in known and self.unrecorded_bundle(name)
        ]
        return [name for name in self.targets() if name not in declared] + unrecorded

    def unrecorded_bundle(self, name: str) -> PublishedIndex | None:
        """None for a copy that someone has made under another name."""
        index = read_index(os.path.join(self._destination.output, name)) if stays_below(name) else None
        return index if index and index.target == name else None

    def files(self, name: str) -> Mapping[str, str]:
        """A folder's files, each with its line in the ledger. One that has changed may have no stamp."""
        folder = os.path.join(self._destination.output, name, "")
        entry = self._ledger.entries.get(name)
        owned = dict(entry.outputs) if entry else {}
        if name == report.FOLDER:
            owned = _report_files(folder, owned)
        # Where case is ignored, the folder may be that of a target which is about to be removed.
        elif entry or name.casefold() not in map(str.casefold, self._ledger.entries):
            owned.update(_news_in_index(folder, owned))
        for file, hashes in self.claims[name].files.items() if name in self.claims else ():
            if (line := examine(folder + file, None)) and sha256_in(line) in hashes:
                owned[file] = line
        return {} if _was_emptied(folder, owned) else owned


def _is_gone(path: str) -> bool:
    try:
        os.stat(path)
    except (OSError, ValueError) as error:  # one that we may not look at is not gone
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _news_in_index(folder: str, recorded: Mapping[str, str]) -> Mapping[str, str]:
    """The ledger may be lost, or someone with another ledger may have published here since."""
    if is_intact(folder + INDEX_NAME, recorded.get(INDEX_NAME, "")) or not (index := read_index(folder)):
        return {}
    news = {
        name: sha256
        for name, sha256 in index.files.items()
        if not recorded or (not recorded.get(name, "").endswith(sha256) and is_intact(folder + name, sha256))
    }
    return news and {**news, INDEX_NAME: index.sha256}  # with no news, it is our index after an edit


def _report_files(folder: str, recorded: dict[str, str]) -> dict[str, str]:
    """`report` and `index.html` are common names, so a page is never taken for a damaged one of ours."""
    if not report.has_our_page(folder):
        return {name: line for name, line in recorded.items() if name != report.PAGE}
    return recorded or {
        name: line for name in report.usual_files(folder) if (line := examine(folder + name, None))
    }


def _was_emptied(folder: str, owned: Mapping[str, str]) -> bool:
    """Then the record outlived its files, and whatever now has one of their names is someone else's."""
    return not (
        any(is_intact(folder + name, line) for name, line in owned.items())
        or all(os.path.lexists(folder + name) for name in owned)
    )


def _read_claims(destination: Destination) -> dict[str, Claim]:
    """Empty if they are damaged."""
    try:
        with open(destination.claims, "rb") as file:
            found = json.load(file)
        return {
            name: _claim(os.path.join(destination.output, name), *fields)
            for name, fields in found.items()
            if stays_below(name)
        }
    except _MALFORMED:
        return {}


def _claim(folder: str, manifest: object, files: object) -> Claim:
    if isinstance(files, list):  # an earlier release gave only names
        found = {name: examine(os.path.join(folder, name), None) for name in filter(stays_below, files)}
        files = {name: [sha256_in(line)] for name, line in found.items() if line}
    if not (isinstance(manifest, str) and isinstance(files, dict)):
        raise TypeError("not a claim")
    return Claim(manifest, {name: list(map(str, files[name])) for name in filter(stays_below, files)})


def read_index(folder: str) -> PublishedIndex | None:
    """None if the folder has no `bundle.json`, or it is damaged or someone else's."""
    path = os.path.join(folder, INDEX_NAME)
    if not os.path.isfile(path):
        return None
    try:
        with open(path, "rb") as file:
            data = file.read()
        index = json.loads(data)
        listed = dict(index["files"])
        for program in index["programs"].values():
            for variant in program["variants"]:
                for stage in variant["stages"].values():
                    listed.update((one["file"], one["sha256"]) for one in (stage, stage.get("binary", stage)))
        files = {name: sha256 for name, sha256 in listed.items() if stays_below(name)}
        if not (files and index["format"] and all(map(_SHA256.fullmatch, files.values()))):
            return None
        return PublishedIndex(
            index["target"], list(index["programs"]), files, hashlib.sha256(data).hexdigest()
        )
    except _MALFORMED:
        return None


def is_intact(path: str, line: str) -> bool:
    """Whether a file has the content that a line of the ledger, or a bare SHA-256, gives."""
    return bool(line) and sha256_in(examine(path, line) or "") == sha256_in(line)


def examine(path: str, known: str | None) -> str | None:
    """The ledger line for a file as it is now."""
    try:
        now = stamp(os.stat(path))
        if known and known.startswith(now):
            return known
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            return now + hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, ValueError):
        return None
