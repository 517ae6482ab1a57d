"""Matching globs against the disk.

A pattern goes from one set of folders to the next, a part at a time. Patterns that start alike share
those sets, and each folder is read once, so a thousand globs cost about as much as their matches.
"""

import errno
import os
import stat
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from ..manifest.names import folded
from .name_search import NameIndex

# These say that a path leads to nothing. Any other error leaves that open. EINVAL is Windows's
# answer to a name that it forbids.
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG, errno.EINVAL)


def status_of(path: str) -> os.stat_result | None:
    """None if nothing is there. Unlike `os.path.exists`, it raises `OSError` if it cannot tell."""
    try:
        return os.stat(path)
    except ValueError:
        return None
    except OSError as error:
        if error.errno in _NOTHING_THERE:
            return None
        raise


class Unreadable(NamedTuple):
    """A folder or a link that may hide matches."""

    name: str  # below the glob's root; a folder's ends in `/`, unless it is the root
    place: str
    error: str


class _Folder(NamedTuple):
    place: str
    prefix: str  # of the names in it, from the glob's root
    above: tuple[str, ...] = ()  # the real paths of the folders that `**` passed on the way here


class _Contents(NamedTuple):
    real_path: str
    entries: list[os.DirEntry[str]]
    error: str = ""

    def matches_as(self, other: "_Contents") -> bool:
        """Whether no pattern could tell them apart. A link may lead elsewhere under the same name."""
        try:
            has_links = any(map(os.DirEntry.is_symlink, (*self.entries, *other.entries)))
            return not has_links and self._outline() == other._outline()
        except OSError:
            return False

    def _outline(self) -> object:
        files = {entry.name for entry in self.entries if entry.is_file()}
        folders = {entry.name for entry in self.entries if entry.is_dir()}
        return self.real_path, self.error, files, folders


class Walker:
    """Remembers all that it has seen."""

    def __init__(self, unlisted: Collection[str], known: dict[str, _Contents] | None = None) -> None:
        """Wildcards do not descend into the folders `unlisted`."""
        self.unlisted = unlisted
        self.read: dict[str, _Contents] = {}  # by folder, whether or not it exists
        self.links: dict[str, None] = {}  # whose targets decided a match
        self._known = known or {}
        self._tops: dict[str, Level] = {}

    def after(self, changed: Collection[str]) -> "Walker":
        """A walker that reads these folders anew, or this one if they hold what they did.

        They do after an editor has saved a file by renaming another over it.
        """
        before = {folder: self.read.get(folder) or self._known.get(folder) for folder in changed}
        if all(then.matches_as(_read_folder(folder)) for folder, then in before.items() if then):
            return self
        return Walker(self.unlisted, {key: each for key, each in self.read.items() if key not in changed})

    def match(self, top: str, pattern: str) -> tuple[list[str], list["Level"], list[Unreadable]]:
        """The files below `top` that fit, the levels that were listed for them, and what could not be."""
        parts = pattern.split("/")
        *steps, last = [*parts, "*"] if parts[-1] == "**" else parts
        if top not in self._tops:
            self._tops[top] = Level(self, [_Folder(top, "")])
        level = self._tops[top]
        listed, unreadable = [], []
        for part in (part for part in steps if part not in ("", ".")):
            step = level.step(part)
            listed += step.listed
            unreadable += step.unreadable
            level = step.level
        unreadable += level.unreadable
        found = level.fitting(last, stat.S_IFREG, unreadable)
        return [folder.prefix + entry.name for folder, entry in found], [*listed, level], unreadable

    def contents(self, folder: str) -> _Contents:
        if folder not in self.read:
            self.read[folder] = self._known.get(folder) or _read_folder(folder)
        return self.read[folder]

    def is_kind(
        self, folder: _Folder, entry: os.DirEntry[str], kind: int, unreadable: list[Unreadable]
    ) -> bool:
        try:
            if not entry.is_symlink():
                return entry.is_dir() if kind == stat.S_IFDIR else entry.is_file()
            self.links[entry.path] = None
            status = status_of(entry.path)
        except OSError as error:
            unreadable.append(Unreadable(folder.prefix + entry.name, entry.path, error_text(error)))
            return False
        return status is not None and stat.S_IFMT(status.st_mode) == kind


class _Step(NamedTuple):
    level: "Level"
    listed: list["Level"]
    unreadable: list[Unreadable]


class Level:
    """The folders that the first parts of some patterns lead to."""

    def __init__(self, walker: Walker, folders: Iterable[_Folder]) -> None:
        self._walker = walker
        self._folders = list(folders)
        self._steps: dict[str, _Step] = {}

    @property
    def places(self) -> list[str]:
        return [folder.place for folder in self._folders]

    @cached_property
    def unreadable(self) -> list[Unreadable]:
        errors = ((folder, self._walker.contents(folder.place).error) for folder in self._folders)
        return [Unreadable(folder.prefix, folder.place, error) for folder, error in errors if error]

    def step(self, part: str) -> _Step:
        if part not in self._steps:
            self._steps[part] = (
                self._any_depth()
                if part == "**"
                else self._wild(part)
                if _is_wild(part)
                else self._named(part)
            )
        return self._steps[part]

    def fitting(
        self, part: str, kind: int, unreadable: list[Unreadable]
    ) -> Iterator[tuple[_Folder, os.DirEntry[str]]]:
        for name in self._index.candidates(part) if _is_wild(part) else [part]:
            if (part.startswith(".") or not name.startswith(".")) and fnmatchcase(name, part):
                for folder, entry in self._entries.get(name, ()):
                    if self._walker.is_kind(folder, entry, kind, unreadable):
                        yield folder, entry

    def _named(self, name: str) -> _Step:
        """The file system decides whether another spelling of the name will do."""
        is_listed = len(self._folders) > 1
        parents = self._holders.get(folded(name), []) if is_listed else self._folders
        level = Level(self._walker, [_inside(folder, name) for folder in parents])
        return _Step(level, [self], self.unreadable) if is_listed else _Step(level, [], [])

    def _wild(self, part: str) -> _Step:
        unreadable = list(self.unreadable)
        found = self.fitting(part, stat.S_IFDIR, unreadable)
        below = [
            _inside(folder, entry.name) for folder, entry in found if entry.path not in self._walker.unlisted
        ]
        return _Step(Level(self._walker, below), [self], unreadable)

    def _any_depth(self) -> _Step:
        walker = self._walker
        reached: dict[str, _Folder] = {}
        unreadable: list[Unreadable] = []
        waiting = self._folders[::-1]
        while waiting:
            folder = waiting.pop()
            real_path, entries, _ = walker.contents(folder.place)
            if folder.prefix in reached or real_path in folder.above:  # a link back to where we have been
                continue
            reached[folder.prefix] = folder
            passed = folder._replace(above=(*folder.above, real_path))
            waiting += [
                _inside(passed, entry.name)
                for entry in entries
                if not (entry.name.startswith(".") or entry.path in walker.unlisted)
                and walker.is_kind(folder, entry, stat.S_IFDIR, unreadable)
            ]
        level = Level(walker, reached.values())
        return _Step(level, [level], unreadable + level.unreadable)

    @cached_property
    def _entries(self) -> dict[str, list[tuple[_Folder, os.DirEntry[str]]]]:
        entries: dict[str, list[tuple[_Folder, os.DirEntry[str]]]] = {}
        for folder in self._folders:
            for entry in self._walker.contents(folder.place).entries:
                entries.setdefault(entry.name, []).append((folder, entry))
        return entries

    @cached_property
    def _holders(self) -> dict[str, list[_Folder]]:
        holders: dict[str, list[_Folder]] = {}
        for name, found in self._entries.items():
            holders.setdefault(folded(name), []).extend(folder for folder, _ in found)
        return holders

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self._entries)


def error_text(error: OSError) -> str:
    return error.strerror or str(error)


def _is_wild(part: str) -> bool:
    return any(wildcard in part for wildcard in "*?[")


def _inside(folder: _Folder, name: str) -> _Folder:
    return _Folder(os.path.join(folder.place, name), f"{folder.prefix}{name}/", folder.above)


def _read_folder(folder: str) -> _Contents:
    try:
        with os.scandir(folder) as entries:
            return _Contents(os.path.realpath(folder), list(entries))
    except ValueError:
        return _Contents(folder, [])
    except OSError as error:
        return _Contents(folder, [], "" if error.errno in _NOTHING_THERE else error_text(error))
