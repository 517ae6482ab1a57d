"""The one way to change a destination, for builds, installs, reports and cleaning alike.

Under the destination's lock, new files are staged out of sight. `Publisher.commit` then checks that all
it would replace is ours, saves its claims, moves the files in with each index last, removes what is no
longer wanted, and saves the ledger. So a failure changes nothing, and a reader sees no partial file.
"""

import errno
import json
import os
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import count, repeat
from typing import NamedTuple

from luv_build.compiler.diagnostics import CompileError, Diagnostic

from ..api import INDEX_NAME
from ..disk import (
    draft_of,
    read_chunks,
    remove_empty_folders,
    remove_file,
    replace_content,
    stamp,
    write_file,
)
from ..problems import changed_file_kept, foreign_files, write_error
from ..signals import uninterrupted
from ..sources.inputs import Comparison, compare_all
from ..store.ledger import Destination, Ledger, PublishedFolder, sha256_in
from ..store.spool import Blob
from .large_files import remove_tree, write_hashed
from .moves import Move, check_writable, move_all
from .ownership import Claim, Ownership, examine, is_intact


class StagedFolder:
    """One folder, and what it is to hold. Whatever is ours and not offered goes."""

    def __init__(
        self,
        path: str,
        index: str,
        before: Mapping[str, str],
        staging: Iterator[str],
        entry: PublishedFolder | None,
    ) -> None:
        """Readers start from the file `index`. `before` has the files that are ours."""
        self.path = os.path.join(path, "")
        self.index = index
        self.before = before
        self.outputs: dict[str, str] = {}  # the ledger's lines for those that were offered and are in place
        self.staged: dict[str, tuple[str, str]] = {}  # temporary path and SHA-256
        self._staging = staging
        self.recorded = entry.outputs if entry else {}  # what the ledger has
        self.is_trusted = before is self.recorded  # then nothing has touched them, so we need not look
        self._at_risk: Collection[str] = before  # these go unless they are offered

    def offer(self, name: str, sha256: str, content: Blob) -> bool:
        """Stages a file unless it is there already, and says whether it did."""
        if name in self.staged or self.keep_if(name, sha256):  # equal stages may have one name
            return False
        temporary = next(self._staging)
        write_file(temporary, [content.read()])
        self.staged[name] = (temporary, sha256)
        return True

    def offer_chunks(self, name: str, chunks: Iterable[bytes]) -> str:
        """Like `offer`, for a file that may not fit in memory. Returns its SHA-256."""
        temporary = next(self._staging)
        sha256 = write_hashed(temporary, chunks)
        if not self.keep_if(name, sha256):
            self.staged[name] = (temporary, sha256)
        return sha256

    def keep(self, name: str) -> str | None:
        """Keeps a file as the ledger has it, if it still is. Returns its SHA-256."""
        sha256 = sha256_in(self.recorded.get(name, ""))
        return sha256 if sha256 and self.keep_if(name, sha256) else None

    def keep_all_but(self, names: Collection[str]) -> None:
        """Saves offering the others one by one, in a folder that `is_trusted`."""
        self._at_risk = names

    def keep_if(self, name: str, sha256: str) -> bool:
        """Keeps a file if it has this content, and says whether it did."""
        known = self.before.get(name)
        # A new name is always written: where case is ignored, the file found under it may be a stale one.
        if known and not self.is_trusted:
            known = examine(self.path + name, known)
        if known and known.endswith(sha256):
            self.outputs[name] = known
            return True
        return False

    def read(self, name: str) -> Iterator[bytes]:
        """The content of a file that was offered or kept."""
        return read_chunks(self.staged[name][0] if name in self.staged else self.path + name)

    def unwanted(self) -> list[str]:
        """With the index first."""
        names = set(self._at_risk).difference(self.outputs, self.staged)
        return sorted(names, key=lambda name: (name != self.index, name))

    def former(self) -> set[str]:
        """The files that were ours, or that the ledger had, and are no longer wanted."""
        lost = set() if self.is_trusted else set(self.recorded).difference(self.outputs, self.staged)
        return lost.union(self.unwanted())

    def settled(self) -> Mapping[str, str]:
        """Its lines for the ledger, once the staged files are in place."""
        for file, (_, sha256) in self.staged.items():
            self.outputs[file] = stamp(os.stat(self.path + file)) + sha256
        if self._at_risk is self.before:
            return self.outputs
        lines = {**self.before, **self.outputs}
        for name in self.unwanted():
            del lines[name]
        return lines

    def moves(self) -> Iterator[Move]:
        """With the index last."""
        exists = os.path.isdir(self.path)
        for name in sorted(self.staged, key=lambda name: (name == self.index, name)):
            is_new = not (exists and os.path.lexists(self.path + name))
            yield Move(self.staged[name][0], self.path, name, name == self.index, is_new)


class Committed(NamedTuple):
    """What a commit did. Paths are relative to the destination, with `/`."""

    written: list[str]
    removed: list[str]
    warnings: list[Diagnostic]
    unfinished: OSError | None  # why it could not tidy up, once the new files were in place


class Publisher:
    """One set of changes to a destination. Use it under its lock, and enter it to stage files."""

    def __init__(self, destination: Destination, ledger: Ledger, trusted: bool = False) -> None:
        """`trusted` says that nothing has touched the ledger's file, or those that it lists."""
        self.ownership = Ownership(destination, ledger)
        self._destination = destination
        self._before = Ledger(dict(ledger.declared), dict(ledger.entries))
        self._trusted = trusted and not destination.was_interrupted()
        self._folders: dict[str, StagedFolder] = {}
        # Windows may not let go of what an earlier publisher left, so its names must not come up again.
        prefix = os.path.join(destination.staging, os.urandom(4).hex())
        self._staging = map("{}-{}".format, repeat(prefix), count())  # unlike a generator, safe for threads

    def __enter__(self) -> "Publisher":
        self.close()
        os.makedirs(self._destination.staging, exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Clears the temporary files, whoever left them."""
        destination = self._destination
        remove_tree(destination.staging)
        for path in (destination.staging, draft_of(destination.claims), draft_of(destination.ledger)):
            with suppress(OSError):
                os.remove(path)

    def folder(self, name: str, index: str = INDEX_NAME) -> StagedFolder:
        """A folder that is asked for and offered nothing is emptied of our files."""
        if name not in self._folders:
            entry = self._before.entries.get(name)
            before = (
                entry.outputs if self._trusted and entry and entry.identity else self.ownership.files(name)
            )
            path = os.path.join(self._destination.output, name)
            self._folders[name] = StagedFolder(path, index, before, self._staging, entry)
        return self._folders[name]

    def commit(
        self,
        ledger: Ledger,
        guard: Callable[[list[str]], None] = lambda paths: None,
        compare: Comparison = compare_all,
    ) -> Committed:
        """Brings `ledger` up to date with the folders, and saves it. An exception means that nothing changed.

        `guard` may refuse the paths about to be replaced whose content we did not write.
        """
        stale, warnings = self._stale()
        for name, folder in self._folders.items():
            check_writable(folder.path, [*folder.staged, *stale[name]])
        moves, in_the_way = self._checked_moves(stale, guard)
        written = [f"{name}/{move.name}" for name in moves for move in moves[name]]
        removed = [f"{name}/{file}" for name in stale for file in stale[name]]
        with uninterrupted():
            self._claim(stale)
            move_all([move for each in moves.values() for move in each], in_the_way, self._staging)
            try:
                self._remove(stale, set(in_the_way))
                self._record(ledger, compare)
            except OSError as error:  # the claims stay, so the next publisher takes it from here
                cause = write_error(error, self._destination.output).message
                message = f"the new files are in place, but {cause}; the next run will tidy up"
                warnings.append(Diagnostic(message, "not-tidied", severity="warning"))
                return Committed(written, removed, warnings, error)
        return Committed(written, removed, warnings, None)

    def _stale(self) -> tuple[dict[str, list[str]], list[Diagnostic]]:
        """By folder, the files to remove. Those that someone has changed stay, with a warning."""
        stale: dict[str, list[str]] = {name: [] for name in self._folders}
        warnings = []
        for name, folder in self._folders.items():
            for file in folder.unwanted():
                if is_intact(path := folder.path + file, folder.before[file]):
                    stale[name].append(file)
                elif os.path.lexists(path):
                    warnings.append(changed_file_kept(path))
        return stale, warnings

    def _checked_moves(
        self, stale: Mapping[str, list[str]], guard: Callable[[list[str]], None]
    ) -> tuple[dict[str, list[Move]], list[tuple[str, str]]]:
        """The moves by folder, and the stale files that hold one of their names where case is ignored."""
        folders = self._folders
        leaving = {
            _folded(folders[name].path + file): (folders[name].path, file)
            for name in stale
            for file in stale[name]
        }
        moves = {name: list(folder.moves()) for name, folder in folders.items()}
        in_the_way, altered, foreign = [], [], []
        for name, folder in folders.items():
            for number, move in enumerate(moves[name]):
                known = folder.before.get(move.name, "")
                if move.is_new or is_intact(move.path, known):
                    continue
                if os.path.isdir(move.path):
                    raise OSError(errno.EISDIR, "a folder is in the way of this file", move.path)
                twin = leaving.get(_folded(move.path))
                if twin and os.path.samestat(os.lstat("".join(twin)), os.lstat(move.path)):
                    in_the_way.append(twin)
                    moves[name][number] = move._replace(is_new=True)
                    continue
                altered.append(move.path)
                if not (known or is_intact(move.path, folder.staged[move.name][1])):
                    foreign.append(move.path)
        guard(altered)
        if foreign:
            raise CompileError(foreign_files(foreign))
        return moves, in_the_way

    def _claim(self, stale: Mapping[str, list[str]]) -> None:
        """Stale files that the ledger lacks are claimed too, since the index that names them will go."""
        claims, changed = dict(self.ownership.claims), False
        for name, folder in self._folders.items():
            files = dict(claims[name].files) if name in claims else {}
            hashes = {file: sha256 for file, (_, sha256) in folder.staged.items()}
            unrecorded = (file for file in stale[name] if folder.before[file] != folder.recorded.get(file))
            hashes.update((file, sha256_in(folder.before[file])) for file in unrecorded)
            for file, sha256 in hashes.items():
                files[file] = sorted({*files.get(file, ()), sha256})
                changed = True
            if files:
                claims[name] = Claim(self._destination.manifest, files)
        if changed:
            replace_content(self._destination.claims, json.dumps(claims).encode())

    def _remove(self, stale: Mapping[str, list[str]], gone: Collection[tuple[str, str]]) -> None:
        for name, folder in self._folders.items():
            for file in stale[name]:
                if (folder.path, file) not in gone:
                    remove_file(folder.path + file)
            remove_empty_folders(folder.path, folder.former())
        for name, claim in self.ownership.claims.items():  # a killed publisher may have left empty folders
            remove_empty_folders(os.path.join(self._destination.output, name, ""), claim.files)

    def _record(self, ledger: Ledger, compare: Comparison) -> None:
        for name, folder in self._folders.items():
            entry = ledger.entries.pop(name, PublishedFolder("", {}))
            if outputs := folder.settled():
                ledger.entries[name] = entry._replace(manifest=self._destination.manifest, outputs=outputs)
        # What a killed process left in other folders stays ours, in an entry that is up to date with nothing.
        for name, claim in self.ownership.claims.items():
            if name not in self._folders and (files := self.ownership.files(name)):
                ledger.entries[name] = PublishedFolder(claim.manifest, files)
        may_amend = self._trusted and not any(folder.former() for folder in self._folders.values())
        offered = {name: folder.outputs for name, folder in self._folders.items()}
        if not (may_amend and ledger.save_as_amendment(self._destination, self._before, offered, compare)):
            ledger.save(self._destination)
        with suppress(FileNotFoundError):
            os.remove(self._destination.claims)


def _folded(path: str) -> str:
    return unicodedata.normalize("NFD", path).casefold()
