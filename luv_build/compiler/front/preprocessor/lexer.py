"""Cuts a file into directives and chunks, and after an edit keeps those of each piece that is unchanged."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Final, NamedTuple

from luv_build.compiler import limits
from luv_build.compiler.api import File
from luv_build.compiler.diagnostics import Diagnostic
from luv_build.compiler.kept import KEPT
from luv_build.compiler.source import Source, Span, decode, error, warning

from .cutting import Joints, code_of, piece_ends
from .lexicon import SPACES, Lexicon
from .paragraphs import Outline
from .segments import Chunk, Directive, Stretch, joined, start_of

__all__ = ["Chunk", "Directive", "Lexed", "joined", "lex", "segments_of", "start_of"]

_COMMENT_OR_STRING: Final = re.compile(
    r'(//(?>(?:\\\n|[^\n])*))|/\*.*?(?:\*/|\Z)|"(?>(?:[^"\\\n]|\\.)*)', re.DOTALL
)
_JOINS_CODE: Final = re.compile(r"\\\n[^\S\n]*+(?!//|\\\n)\S")


class Piece:
    """See `cutting`. Its spans count from its own start, so they stay true wherever it moves."""

    __slots__ = ("finished", "lines", "segments", "source", "swallowed")

    def __init__(self, source: Source, code: str, finished: bool, lexicon: Lexicon) -> None:
        self.source = source
        self.finished = finished  # so that another may follow it
        self.lines = source.text.count("\n")
        joints = Joints(source.text) if len(code) != len(source.text) else None
        self.segments = _segments(code, source, joints, lexicon)
        self.swallowed = tuple(islice(_swallowed_lines(source), limits.ERRORS)) if joints else ()


class Lexed(NamedTuple):
    data: bytes
    source: Source
    pieces: list[Piece]
    segments: list[Chunk | Directive]
    guard: str  # the macro under whose `#ifndef` the whole file stands, or nothing
    warnings: tuple[Diagnostic, ...]
    outline: Outline


# One version of each file. Everything that is shared hangs from here.
_files: Final[dict[tuple[str, Lexicon], Lexed]] = KEPT.table()


def lex(file: File, lexicon: Lexicon) -> Lexed:
    old = _files.get((file.path, lexicon))
    if old is not None and old.data == file.data:
        return old
    source = decode(file)
    pieces = _pieces(source, old.pieces if old else (), lexicon)
    segments = [segment for piece in pieces for segment in piece.segments]
    swallowed = [found for piece in pieces for found in piece.swallowed][: limits.ERRORS]
    warnings = tuple([warning(span, message, "continued-comment") for span, message in swallowed])
    outline = Outline(segments, old.outline if old else None)
    KEPT.count_text(4 * (len(file.data) - (len(old.data) if old else 0)))  # bytes, text, pieces and code
    lexed = _files[file.path, lexicon] = Lexed(
        file.data, source, pieces, segments, _guard(segments), warnings, outline
    )
    return lexed


def segments_of(source: Source, lexicon: Lexicon) -> list[Chunk | Directive]:
    return [segment for piece in _pieces(source, (), lexicon) for segment in piece.segments]


def _pieces(whole: Source, old: Sequence[Piece], lexicon: Lexicon) -> list[Piece]:
    """Reads only what lies between the old pieces that the text still starts and ends with."""
    text = whole.text
    first, last, start, end = 0, len(old), 0, len(text)
    while first < last and old[first].finished and text.startswith(old[first].source.text, start):
        start += len(old[first].source.text)
        first += 1
    while first < last and text.endswith(old[last - 1].source.text, start, end):
        end -= len(old[last - 1].source.text)
        last -= 1
    middle = _cut(whole, start, end, old[first:last], lexicon)
    if middle is None:  # the edit has opened a comment or a bracket
        middle, last = _cut(whole, start, len(text), old[first:], lexicon), len(old)
        assert middle is not None
    pieces = [*old[:first], *middle, *old[last:]]
    offset, lines = 0, whole.line_shift
    for piece in pieces:
        piece.source.move(whole, offset, lines)
        offset += len(piece.source.text)
        lines += piece.lines
    return pieces


def _cut(whole: Source, start: int, end: int, old: Sequence[Piece], lexicon: Lexicon) -> list[Piece] | None:
    """The pieces of a part of a file. None: its last piece runs on into the rest."""
    text = whole.text[start:end]
    code, open_comment = code_of(text, lexicon)
    joints = Joints(text)
    ends = [0, *piece_ends(code)]
    finished = len(ends)
    if joints.end(ends[-1]) < len(text):
        if end < len(whole.text):
            return None
        ends.append(len(code) + 1)  # which takes in a last backslash
    if open_comment >= 0:
        span = whole, start + joints.start(open_comment), end
        raise error(span, "this comment never ends", "unterminated-comment")
    spare: dict[str, list[Piece]] = {}
    for piece in reversed(old):
        spare.setdefault(piece.source.text, []).append(piece)
    pieces = []
    for number in range(1, len(ends)):
        begin, stop = ends[number - 1], ends[number]
        own = text[joints.end(begin) : joints.end(stop)]
        if same := spare.get(own):
            pieces.append(same.pop())
        else:
            pieces.append(Piece(Source(whole.path, own), code[begin:stop], number < finished, lexicon))
    return pieces


def _segments(code: str, source: Source, joints: Joints | None, lexicon: Lexicon) -> list[Chunk | Directive]:
    segments: list[Chunk | Directive] = []
    at = 0
    # The pattern starts at a line's end, so its offsets lie one ahead.
    for found in lexicon.directive.finditer("\n" + code) if "#" in code else ():
        if (before := code[at : found.start()]).strip(SPACES):
            segments.append(Chunk([], [], Stretch(before, at, source, joints, lexicon)))
        start, after_name, at = found.start(1) - 1, found.end(1) - 1, found.end() - 1
        rest = found[3].rstrip(SPACES)
        end, line_end = after_name + len(rest), at
        if joints:
            start, end, line_end = joints.start(start), joints.end(end), joints.start(at)
        stretch = Stretch(rest, after_name, source, joints, lexicon)
        segments.append(Directive(found[2] or "", (source, start, end), stretch, line_end))
    if code[at:].strip(SPACES):
        segments.append(Chunk([], [], Stretch(code[at:], at, source, joints, lexicon)))
    return segments


def _swallowed_lines(source: Source) -> Iterator[tuple[Span, str]]:
    text = source.text
    for match in _COMMENT_OR_STRING.finditer(text) if "//" in text else ():
        if match[1] and (joint := _JOINS_CODE.search(text, *match.span())):
            message = "this comment ends in a backslash, so the next line is part of it"
            if text[joint.start() - 1] == "\N{REPLACEMENT CHARACTER}":
                message += "; if that is half of a character, save the file as UTF-8"
            yield (source, joint.start(), joint.start() + 1), message


def _guard(segments: list[Chunk | Directive]) -> str:
    first = segments[0] if segments else None
    if not (isinstance(first, Directive) and first.name == "ifndef"):
        return ""
    depth = 0
    for segment in segments:
        if isinstance(segment, Directive):
            if depth == 1 and segment.name in ("elif", "else", "endif"):
                return first.text if segment is segments[-1] and segment.name == "endif" else ""
            depth += (segment.name in ("if", "ifdef", "ifndef")) - (segment.name == "endif")
    return ""
