"""One build's view of the sources.

Each file is read once and every process compiles those same bytes, so a save during a build
cannot file output under the wrong key. Files go by names relative to the manifest's folder,
which keeps the checkout's path out of keys and artifacts.
"""

import hashlib
import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import filterfalse
from typing import NamedTuple

from .globbing import Level, Unreadable, Walker, error_text, status_of
from .name_search import NameIndex

# Files by the path that was asked for, each with its `Input.token`.
Tokens = Mapping[str, str]
# Gives the paths that only one of the two has, or that have different tokens.
Comparison = Callable[[Tokens, Tokens], set[str]]

ABSENT = ""

_READ_LIMIT = 64 << 20  # more than the compiler or the manifest loader accepts
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def digest_of(*values: object) -> str:
    """For values with a stable `repr`: no sets, and nothing that shows an address."""
    return digest(ascii(values).encode())


def compare_all(first: Tokens, second: Tokens) -> set[str]:
    return {path for path, _ in first.items() ^ second.items()}


class Input(NamedTuple):
    """What looking up a path found."""

    name: str
    data: bytes | None
    token: str  # differs whenever a reader could tell a difference
    places: tuple[str, ...]  # where we looked, in order; the file, if any, is at the last
    error: str = ""  # why a file that is there, or may be, could not be read

    def lies_as(self, other: "Input") -> bool:
        """Whether both looked in the same places, and both found a file or neither did."""
        return self.places == other.places and bool(self.token) == bool(other.token)


class GlobListing(NamedTuple):
    """What a glob found."""

    matches: tuple[str, ...]  # below its root, sorted
    unreadable: tuple[Unreadable, ...]
    token: str
    levels: tuple[Level, ...]  # of the folders that were searched


class Inputs:
    def __init__(
        self, root: str, overlays: Iterable[tuple[str, str]] = (), unlisted: Iterable[str] = ()
    ) -> None:
        """Globs do not descend into the folders `unlisted`."""
        self.root = os.path.abspath(root)
        self._overlays = [(_as_prefix(source), _as_prefix(variant)) for source, variant in overlays]
        self._walker = Walker({os.path.abspath(folder) for folder in unlisted})
        self._by_path: dict[str, Input] = {}
        self._by_name: dict[str, Input] = {}
        self._tokens: dict[str, str] = {}  # by path
        self._paths_at: dict[str, list[str]] = {}  # by place
        self._kept: Collection[str] | None = None  # the last `paths` of `keep`
        self._looked_up: list[str] = []  # anew, since then
        self.unreadable: set[str] = set()  # the paths whose `Input` has an error
        self._listings: dict[tuple[str, str], GlobListing] = {}
        self._neighbours: dict[str, NameIndex] = {}
        self._real_folder = cache(os.path.realpath)

    def lookup(self, path: str) -> Input:
        found = self._by_path.get(path)
        if found is None:
            name = self._canonical(path)
            found = self._by_path[path] = self._by_name[name] = self._by_name.get(name) or self._read(name)
            self._tokens[path] = found.token
            self._looked_up.append(path)
            for place in found.places:
                self._paths_at.setdefault(place, []).append(path)
            if found.error:
                self.unreadable.add(path)
        return found

    def supply(self, name: str, data: bytes) -> None:
        """Makes `lookup` find these bytes, which no file holds."""
        self._by_name[name] = Input(name, data, digest(data), (os.path.join(self.root, name),))

    def has_read(self, name: str) -> bool:
        return name in self._by_name

    def unchanged(self, tokens: Tokens) -> bool:
        return next(self.differing(tokens), None) is None

    def differing(self, tokens: Tokens) -> Iterator[str]:
        """The paths that now have other tokens. Those known to be the same cost next to nothing."""
        doubtful = filterfalse(self._tokens.items().__contains__, tokens.items())
        return (path for path, token in doubtful if self.lookup(path).token != token)

    def compare(self, before: Tokens, now: Tokens) -> set[str]:
        """A `Comparison` of tokens that we gave. It needs no search if `before` is as `keep` last saw it."""
        if before is self._kept:
            paths = {path for path in self._looked_up if before.get(path) != now.get(path)}
            # The sizes show whether another path has gone, which takes no lookup.
            if len(now) - len(before) == sum((path in now) - (path in before) for path in paths):
                return paths
        return compare_all(before, now)

    def glob(self, root: str, pattern: str) -> GlobListing:
        if (root, pattern) not in self._listings:
            found = [self._walker.match(top, pattern) for top in self._places(self._canonical(root))]
            matches = tuple(sorted({name for names, _, _ in found for name in names}))
            levels = tuple(level for _, listed, _ in found for level in listed)
            unreadable = tuple(sorted({each for _, _, errors in found for each in errors}))
            token = digest_of(matches, *(each.name for each in unreadable))
            self._listings[root, pattern] = GlobListing(matches, unreadable, token, levels)
        return self._listings[root, pattern]

    def searched(self, globs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
        """The folders that these globs search, whether or not they exist."""
        levels = dict.fromkeys(level for glob in globs for level in self.glob(*glob).levels)
        return tuple(dict.fromkeys(place for level in levels for place in level.places))

    def globbed_links(self) -> Collection[str]:
        """The links that the globs so far have followed. Their targets can change a match from afar."""
        return self._walker.links

    def places_of(self, path: str) -> list[str]:
        """Where `lookup` may look, and the path as written if a link could make it lead elsewhere."""
        places = self._places(self._canonical(path))
        return [*places, os.path.join(self.root, path)] if ".." in path else places

    def similar_files(self, path: str) -> Sequence[str]:
        """A few names in the path's folder that are like its own. No build depends on them."""
        folder, name = posixpath.split(path)
        if folder not in self._neighbours:
            self._neighbours[folder] = NameIndex(Inputs(self.root).glob(folder, "*").matches)
        return self._neighbours[folder].similar(name)

    def keep(self, paths: Collection[str], changed: Collection[str]) -> dict[str, Input]:
        """Forgets all but `paths` and the globs, and of those whatever touches a place in `changed`.

        It must have looked up all of `paths`. Returns what it forgot of them.
        """
        changed = set(changed)
        if len(paths) != len(self._by_path):
            for path in self._by_path.keys() - paths:
                self._forget(path)
        touched = {path for place in changed for path in self._paths_at.get(place, ())}
        self._kept, self._looked_up, self._neighbours = paths, [], {}
        self._real_folder.cache_clear()
        if (walker := self._walker.after(changed)) is not self._walker:
            self._walker, self._listings = walker, {}
        return {path: self._forget(path) for path in touched}

    def forget_listings(self) -> None:
        self._walker, self._listings = Walker(self._walker.unlisted), {}

    def name_of(self, location: str) -> str:
        """The name for a path of the system: relative, unless it has nothing in common with the root."""
        location = os.path.abspath(location)
        try:
            common = os.path.commonpath([location, self.root])
            relative = os.path.relpath(location, self.root)
        except ValueError:  # another drive
            return location.replace(os.sep, "/")
        near = common == self.root or (
            common != os.path.dirname(common)
            and self._same_place(os.path.join(self.root, relative), location)
        )
        return (relative if near else location).replace(os.sep, "/")

    def location_of(self, name: str) -> str:
        """Where the file that goes by `name` is, or would be."""
        found = self._by_name.get(name)
        return found.places[-1] if found and found.token != ABSENT else self._places(name)[0]

    def can_normalize(self, path: str) -> bool:
        """After a symbolic link, `..` does not undo the step before it."""
        if ".." not in path or (name := posixpath.normpath(path)) == path:
            return True
        return self._same_place(os.path.join(self.root, path), os.path.join(self.root, name))

    def _same_place(self, first: str, second: str) -> bool:
        (folder, name), (other_folder, other_name) = os.path.split(first), os.path.split(second)
        is_alike = name == other_name and self._real_folder(folder) == self._real_folder(other_folder)
        return is_alike or os.path.realpath(first) == os.path.realpath(second)

    def _forget(self, path: str) -> Input:
        found = self._by_path.pop(path)
        del self._tokens[path]
        self.unreadable.discard(path)
        for place in found.places:
            self._paths_at[place].remove(path)
            if not self._paths_at[place]:
                del self._paths_at[place]
        if all(self._by_path[other] is not found for other in self._paths_at.get(found.places[0], ())):
            del self._by_name[found.name]
        return found

    def _canonical(self, path: str) -> str:
        if "\0" in path:
            return path
        name = posixpath.normpath(path)
        if not self.can_normalize(path):
            return self.name_of(os.path.realpath(os.path.join(self.root, path)))
        return self.name_of(name) if os.path.isabs(name) else name

    def _places(self, name: str) -> list[str]:
        base = self._real_folder(self.root) if name.startswith("..") else self.root
        place = os.path.normpath(os.path.join(base, name))
        return [place] + [
            os.path.normpath(variant + place[len(source) :])
            for source, variant in self._overlays
            if (place + os.sep).startswith(source)
        ]

    def _read(self, name: str) -> Input:
        places = tuple(self._places(name))
        for count, place in enumerate(places, 1):
            try:
                data = self._content(place)
            except OSError as error:
                return Input(name, None, "unreadable", places[:count], error_text(error))
            if data is not None:
                token = digest(name.encode("utf-8", "surrogatepass") + b"\0" + data)
                return Input(name, data, token, places[:count])
        return Input(name, None, ABSENT, places)

    def _content(self, place: str) -> bytes | None:
        """The language server overrides this, for unsaved text."""
        return _read_regular_file(place)


def _as_prefix(folder: str) -> str:
    return os.path.join(os.path.abspath(folder), "")


def _read_regular_file(path: str) -> bytes | None:
    """None for anything else, so that including a folder or a pipe neither fails oddly nor hangs."""
    try:
        descriptor = os.open(path, _READ_FLAGS)
    except (FileNotFoundError, ValueError):
        return None
    except OSError:
        if (status := status_of(path)) and stat.S_ISREG(status.st_mode):
            raise
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            return None
        with open(descriptor, "rb", closefd=False) as file:
            return file.read(-1 if status.st_size < _READ_LIMIT else _READ_LIMIT)
    finally:
        os.close(descriptor)
