"""Groups a file's segments into paragraphs, which a compile can take in one step if it has seen them before.

A *paragraph* is a few dozen segments that hold whole declarations and whole conditionals, and no directive
that reaches beyond them, such as an include. A conditional that is longer has paragraphs within its branches.
"""

from collections.abc import Collection, Sequence
from typing import Any, Final

from .segments import CONDITIONALS, Chunk, Directive

_FEWEST: Final = 6  # segments. Fewer are walked as quickly as they are replayed.
_USUAL: Final = 64
_CONTAINED: Final = CONDITIONALS | {"define", "undef", "error", "warning", "pragma"}

Segments = tuple[Chunk | Directive, ...]


class Paragraph:
    __slots__ = ("readings", "segments")

    def __init__(self, segments: Segments) -> None:
        self.segments = segments
        self.readings: list[Any] = []  # see `readings`; the latest first


Part = Chunk | Directive | Paragraph


class Outline:
    """One version of a file, as paragraphs and the segments between them."""

    def __init__(self, segments: Sequence[Chunk | Directive], former: "Outline | None") -> None:
        """It takes over the paragraphs of the `former` version that an edit has left alone."""
        self._segments = segments
        self._paragraphs: dict[Segments, Paragraph] = former._paragraphs if former else {}
        self._parts: list[Part] | None = None

    def parts(self, far_reaching: Collection[str]) -> list[Part]:
        """No paragraph holds a pragma that starts with one of these words."""
        if self._parts is None:
            former, self._paragraphs = self._paragraphs, {}
            parts: list[Part] = []
            done = 0
            for start, end in _ranges(self._segments, far_reaching):
                own = tuple(self._segments[start:end])
                self._paragraphs[own] = former.get(own) or Paragraph(own)
                parts += self._segments[done:start]
                parts.append(self._paragraphs[own])
                done = end
            parts += self._segments[done:]
            self._parts = parts
        return self._parts


def _ranges(segments: Sequence[Chunk | Directive], far_reaching: Collection[str]) -> list[tuple[int, int]]:
    """Where each paragraph starts and ends. It grows until it is long enough or meets what it cannot take."""
    if len(segments) < _FEWEST:
        return []
    steps, is_between = _steps(segments, far_reaching), _between_declarations(segments)
    found = []
    start = 0
    while start < len(segments):
        at = end = start
        while is_between[start] and steps[at] and end - start < _USUAL:
            at += steps[at]
            if is_between[at]:
                end = at
        if end - start >= _FEWEST:
            found.append((start, end))
        start = max(end, start + 1) if steps[at] else at + 1
    return found


def _steps(segments: Sequence[Chunk | Directive], far_reaching: Collection[str]) -> list[int]:
    """For each segment and the end, how many a paragraph must take along with it. 0: it cannot take it."""
    steps = [1] * len(segments) + [0]
    openings: list[int] = []
    with_else: set[int] = set()
    obstacle = -1  # the last one so far
    for at, segment in enumerate(segments):
        if isinstance(segment, Chunk):
            continue
        name = segment.name
        if name not in _CONTAINED or (name == "pragma" and segment.word in far_reaching):
            steps[at], obstacle = 0, at
        elif name in CONDITIONALS:
            steps[at] = 0
            if name.startswith("if"):
                openings.append(at)
            elif not openings or (name != "endif" and openings[-1] in with_else):
                obstacle = at  # a mistake, which counts even in text that is left out
            elif name == "else":
                with_else.add(openings[-1])
            elif name == "endif" and obstacle < (opening := openings.pop()) and at - opening < _USUAL:
                steps[opening] = at + 1 - opening
    return steps


def _between_declarations(segments: Sequence[Chunk | Directive]) -> list[bool]:
    """For each segment and the end, whether it seems that no declaration is under way before it."""
    found = []
    begun = None  # the last piece with text
    for segment in segments:
        found.append(segment.source is not begun)
        if isinstance(segment, Chunk):
            begun = segment.source
    return [*found, True]
