"""Directives, and the chunks of tokens between them. A token is its text; its span lies beside it.

Either is lexed only when something first asks for its tokens, so text that no compile enables never is.
"""

from __future__ import annotations

from collections.abc import Hashable
from itertools import accumulate, repeat
from operator import sub
from typing import Any, Final

from luv_build.compiler.source import Source, Span

from .cutting import Joints
from .lexicon import NAME_START, SPACES, Lexicon

CONDITIONALS: Final = frozenset({"if", "ifdef", "ifndef", "elif", "else", "endif"})


class Stretch:
    """Code that has not been lexed, and where it starts in the code of its source."""

    __slots__ = ("code", "joints", "lexicon", "source", "start")

    def __init__(
        self, code: str, start: int, source: Source, joints: Joints | None, lexicon: Lexicon
    ) -> None:
        self.code = code
        self.start = start
        self.source = source
        self.joints = joints
        self.lexicon = lexicon

    def lex(self) -> tuple[list[str], list[Span]]:
        tokens, spaced = self.lexicon.split(self.code)
        ends = list(accumulate(map(len, spaced), initial=self.start))[1:]
        starts = map(sub, ends, map(len, tokens))
        if self.joints is None:
            return tokens, list(zip(repeat(self.source), starts, ends))
        return tokens, list(
            zip(repeat(self.source), map(self.joints.start, starts), map(self.joints.end, ends))
        )

    def under(self, source: Source) -> Stretch:
        return Stretch(self.code, self.start, source, self.joints, self.lexicon)


class Chunk:
    """A run of tokens that ends at a directive, or where a top-level declaration seems to."""

    __slots__ = ("_depth", "_names", "_spans", "_tokens", "_unlexed", "expansions", "parses")

    def __init__(self, tokens: list[str], spans: list[Span], unlexed: Stretch | None = None) -> None:
        self._tokens = tokens
        self._spans = spans
        self._unlexed = unlexed
        self._names: frozenset[str] | None = None
        self._depth: int | None = None
        # Later steps keep their results here, so that those live as long as the text does.
        self.expansions: list[Any] = []  # for `expansion`
        self.parses: dict[Hashable, Any] = {}  # for parsers, each under keys that start with itself

    @property
    def tokens(self) -> list[str]:
        if self._unlexed is not None:
            self._tokens, self._spans = self._unlexed.lex()
            self._unlexed = None
        return self._tokens

    @property
    def spans(self) -> list[Span]:
        return self._spans if self.tokens else []

    @property
    def source(self) -> Source:
        return self._spans[0][0] if self._unlexed is None else self._unlexed.source

    @property
    def names(self) -> frozenset[str]:
        if self._names is None:
            self._names = frozenset([token for token in set(self.tokens) if token[0] in NAME_START])
        return self._names

    @property
    def depth(self) -> int:
        """How many more braces and parentheses it opens than it closes."""
        if self._depth is None:
            text = "".join(self.tokens)
            marks: Any = self.tokens if '"' in text or "'" in text else text  # text is quicker to search
            self._depth = marks.count("{") - marks.count("}") + marks.count("(") - marks.count(")")
        return self._depth

    def under(self, source: Source) -> Chunk:
        """The same tokens, numbered as a `#line` asks."""
        if self._unlexed is not None:
            return Chunk([], [], self._unlexed.under(source))
        return Chunk(self._tokens, [(source, start, end) for _, start, end in self._spans])

    def placed_at(self, span: Span) -> Chunk:
        """For text that stands in no file."""
        return Chunk(self.tokens, [span] * len(self.tokens))


class Directive:
    """`rest` is what follows its name, and `end` is the offset of its line's end."""

    __slots__ = ("_body", "_text", "_word", "end", "name", "numbering", "rest", "span")

    def __init__(self, name: str, span: Span, rest: Stretch, end: int) -> None:
        self.name = name
        self.span = span
        self.rest = rest
        self.end = end
        self._body: Chunk | None = None
        self._text: str | None = None
        self._word: str | None = None
        self.numbering: Any = None  # the `Numbering` that a `#line` last started

    @property
    def source(self) -> Source:
        return self.span[0]

    @property
    def body(self) -> Chunk:
        if self._body is None:
            self._body = Chunk([], [], self.rest)
        return self._body

    @property
    def word(self) -> str:
        """The body's first token, or nothing."""
        if self._word is None:
            first = self.rest.lexicon.spaced_token.match(self.rest.code)
            self._word = first[0].lstrip(SPACES) if first else ""
        return self._word

    @property
    def text(self) -> str:
        """The body, with one space for each run of spaces and comments."""
        if self._text is None:
            code = self.rest.code
            if code.isascii() and code.isprintable() and "  " not in code:
                self._text = code.strip()
            else:
                tokens, spaced = self.rest.lexicon.split(code)
                words = [
                    token if token == own else " " + token for token, own in zip(tokens, spaced, strict=True)
                ]
                self._text = "".join(words).lstrip(SPACES)
        return self._text

    def under(self, source: Source) -> Directive:
        return Directive(self.name, (source, self.span[1], self.span[2]), self.rest.under(source), self.end)

    def placed_at(self, span: Span) -> Directive:
        placed = Directive(self.name, span, self.rest, span[2])
        placed._body = self.body.placed_at(span)
        return placed


def made_directive(name: str, text: str, span: Span, lexicon: Lexicon) -> Directive:
    """One that stands in no file."""
    return Directive(name, span, Stretch(text, 0, span[0], None, lexicon), span[2]).placed_at(span)


def start_of(segment: Chunk | Directive) -> Span:
    return segment.spans[0] if isinstance(segment, Chunk) else segment.span


def joined(first: Span, last: Span) -> Span:
    """From one token to another, unless a macro or an include has set them apart."""
    return (first[0], first[1], last[2]) if first[0] is last[0] and first[2] <= last[2] else first
