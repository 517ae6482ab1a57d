"""What the editor asks of a language, and what it is told."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from typing import Literal, NamedTuple, Protocol

from luv_build.compiler.api import Reader, Request
from luv_build.compiler.slotted import slotted
from luv_build.compiler.stages import StageName

Kind = Literal[
    "variable", "constant", "field", "function", "method", "struct", "enum", "class", "module", "macro",
    "file", "keyword",
]  # fmt: skip


class Place(NamedTuple):
    """Some characters of a file's decoded text."""

    path: str
    start: int
    end: int

    def touches(self, path: str, offset: int) -> bool:
        return self.path == path and self.start <= offset <= self.end


class ResourceName(NamedTuple):
    """How to find a resource in reflection."""

    name: str
    instance: str = ""
    stage: StageName | None = None  # where a file's shaders each declare their own
    is_requested: bool = True  # False: it is of another shader than the request's, so reflection lacks it


@slotted
class Meaning:
    """What a name stands for. Two are the same thing if their first `declarations` are."""

    name: str
    kind: Kind
    code: str  # in the source's language, as a declaration would put it
    notes: list[str] = field(default_factory=list)  # sentences of plain text
    declarations: list[Place] = field(default_factory=list)  # none if it is built in
    body: Place | None = None  # among those, the one that defines a function which is also declared ahead
    resource: ResourceName | None = None


def built_in(name: str, kind: Kind, code: str) -> Meaning:
    return Meaning(name, kind, code, ["Built in."])


def included_file(path: str) -> Meaning:
    return Meaning(path, "file", "", [path], [Place(path, 0, 0)])


class Mention(NamedTuple):
    place: Place
    meaning: Meaning


class Heading(NamedTuple):
    """A declaration in a file's outline."""

    meaning: Meaning
    name: Place
    whole: Place
    children: list["Heading"]


class Question(NamedTuple):
    """An answer may hold more than was asked for."""

    wants: Literal["mention", "mentions", "candidates", "outline"]
    path: str
    offset: int = -1  # of the cursor
    spelling: str = ""  # of the `mentions` that are wanted, in all files. Empty: those of every name


@dataclass(slots=True)
class Answer:
    mentions: list[Mention] = field(default_factory=list)
    candidates: list[Meaning] = field(default_factory=list)  # what could be written at the cursor
    outline: list[Heading] = field(default_factory=list)  # of all files


class Symbols(Protocol):
    """The module that a language names as its `symbols`. Neither function raises for a mistake."""

    def answer(self, request: Request, read: Reader, question: Question) -> Answer: ...

    def word_start(self, text: str, offset: int) -> int:
        """Where the name starts that ends at an offset."""


def start_of_run(run: re.Pattern[str], text: str, offset: int) -> int:
    """Of the characters before an offset that `run` matches. It reads backwards, and within the line."""
    before = run.match(text[text.rfind("\n", 0, offset) + 1 : offset][::-1])
    return offset - len(before[0]) if before else offset


def swizzles(letter_sets: Iterable[str], width: int) -> list[str]:
    """Those worth offering: each lane, and each run of lanes in their own order."""
    runs = [(start, end) for start, end in product(range(width), range(1, width + 1)) if start < end]
    return [letters[start:end] for letters in letter_sets for start, end in runs]
