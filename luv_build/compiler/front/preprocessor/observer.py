"""A run of the preprocessor for those who show the source. It takes notes, and no mistake stops it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Final, NamedTuple

from luv_build.compiler.api import File, Reader, Request
from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.source import Span, Trail, in_file, read_main, site

from .dialect import Dialect
from .directives import OpenFile, Preprocessor
from .lexer import Lexed, lex
from .macros import Macro, definition, given_macro
from .paragraphs import Paragraph, Part
from .segments import CONDITIONALS, Chunk, Directive

_FAILED_CALLS: Final = 8  # in one chunk, whose rest is then left as it is written

Ranges = list[tuple[int, int]]  # of characters in one file, in order


class Definition(NamedTuple):
    macro: Macro
    path: str
    directive: Directive | None  # None: the language or the build gives it


class Passage(NamedTuple):
    """Text or a directive that counts, with the macros that its names lead to."""

    path: str
    segment: Chunk | Directive
    macros: dict[str, Definition]
    state: Any  # the dialect's


class Observer(Preprocessor[Any]):
    """`forced` has outcomes for some conditions, each under its file and the offset of its directive."""

    def __init__(
        self,
        dialect: Dialect[Any],
        request: Request,
        read: Reader,
        directives_only: bool = False,
        forced: dict[tuple[str, int], bool] | None = None,
    ) -> None:
        super().__init__(dialect, request, read, Trail(), directives_only)
        self.transcript = []  # so that it is given segments, and no paragraphs
        self.forced = forced or {}
        self.lexed: dict[str, Lexed] = {}  # each file that was read
        self.inactive: dict[str, Ranges] = {}  # the lines that conditions left out whenever it was read
        self.passages: list[Passage] = []
        self.expanded: list[tuple[Passage, Chunk]] = []  # what a parser would get
        self.included: list[tuple[str, Directive, str]] = []  # a file, its directive, and what that found
        self._origins: dict[str, Definition] = {}
        self._following: Directive | None = None

    def observe(self) -> None:
        try:
            main = lex(self._closed(read_main(self.request.source, self.read)), self.lexicon)
        except CompileError:
            return
        segments: Sequence[Chunk | Directive] = main.segments
        with suppress(CompileError):
            segments = self.dialect.start(main, self.request, self.read)
        self.macros.update(self.dialect.predefined())
        for name, value in self.dialect.given(self.request):
            with suppress(CompileError):
                self.macros.update([given_macro(name, value, self.lexicon)])
        self._read(main, segments)

    def definition_of(self, name: str) -> Definition:
        """Of a macro that is defined at this point."""
        known, macro = self._origins.get(name), self.macros[name]
        return known if known is not None and known.macro is macro else Definition(macro, "", None)

    def _closed(self, file: File) -> File:
        """With an end to a comment that is still being typed."""
        try:
            lex(file, self.lexicon)
        except CompileError:
            return File(file.path, file.data + b" */")
        return file

    def _read(self, lexed: Lexed, segments: Sequence[Part]) -> None:
        file, path, text = OpenFile(lexed), lexed.source.path, lexed.source.text
        self.files.append(file)
        self.lexed[path] = lexed
        skipped: Ranges = []
        start = -1  # of the lines being left out
        for segment in segments:
            assert not isinstance(segment, Paragraph)
            if isinstance(segment, Directive) and segment.name in CONDITIONALS:
                is_nested = segment.name.startswith("if") or not all(
                    each.live for each in file.conditionals[:-1]
                )
                at = in_file(segment.span)[1]
                counts = file.live or not is_nested
                if counts:
                    if start >= 0:
                        skipped.append((start, text.rfind("\n", 0, at) + 1))
                    self._note(path, segment)
                with suppress(CompileError):
                    self._conditional(file, segment)
                if file.live or not self.dialect.wanted:
                    start = -1
                elif counts:
                    start = at + segment.end - segment.span[1] + 1
            elif file.live:
                self._visit(file, path, segment)
        if start >= 0:
            skipped.append((start, len(text)))
        self.files.pop()
        if len(self.files) == 0 or self.files[-1].lexed is not lexed:
            earlier = self.inactive.get(path, [(0, len(text))])
            self.inactive[path] = _common(earlier, skipped)

    def _visit(self, file: OpenFile, path: str, segment: Chunk | Directive) -> None:
        if isinstance(segment, Chunk):
            if self.dialect.wanted and not self.directives_only:
                self._note(path, segment)
                self._expand(self.passages[-1], segment)
        elif segment.name != "line" and (self.dialect.wanted or segment.name in ("include", "pragma")):
            self._following = segment
            with suppress(CompileError):
                if segment.name == "define":
                    self._note_definition(path, segment)
                self._note(path, segment)
                self._follow(file, segment)

    def _note(self, path: str, segment: Chunk | Directive) -> None:
        if self.dialect.wanted and not self.directives_only:
            names = (segment if isinstance(segment, Chunk) else segment.body).names
            met: dict[str, Definition] = {}
            pending = list(self.macros.keys() & names)
            while pending:
                name = pending.pop()
                if name not in met:
                    met[name] = self.definition_of(name)
                    pending += self.macros.keys() & met[name].macro.body
            self.passages.append(Passage(path, segment, met, self.dialect.state))

    def _note_definition(self, path: str, directive: Directive) -> None:
        name, macro = definition(directive, self.dialect.has_variadics)
        self.macros[name] = macro  # even if it differs from an earlier one
        self._origins[name] = Definition(macro, path, directive)

    def _expand(self, passage: Passage, chunk: Chunk) -> None:
        """A macro whose call is malformed is left as it is written."""
        pending, failures = [chunk], 0
        while pending:
            part = pending.pop()
            try:
                self.expanded.append((passage, self.expander.expand(part)))
            except CompileError as mistake:
                failures += 1
                at = self._position_of(mistake, part) if failures <= _FAILED_CALLS else -1
                if at < 0:
                    self.expanded.append((passage, part))
                else:
                    with suppress(CompileError):
                        self.expanded.append((passage, self.expander.expand(_between(part, 0, at))))
                    self.expanded.append((passage, _between(part, at, at + 1)))
                    pending.append(_between(part, at + 1, len(part.tokens)))

    def _position_of(self, mistake: CompileError, chunk: Chunk) -> int:
        blamed = mistake.diagnostics[0].site
        for at, token in enumerate(chunk.tokens):
            if token in self.macros and blamed is not None:
                own = site(chunk.spans[at])
                if own.line == blamed.line and own.column == blamed.column:
                    return at
        return -1

    def _holds(self, directive: Directive) -> bool:
        forced = self.forced.get((self.files[-1].lexed.source.path, in_file(directive.span)[1]))
        return super()._holds(directive) if forced is None else forced

    def _find(self, written: str, span: Span) -> File | None:
        found = super()._find(written, span)
        if found is not None and self._following is not None and self._following.span == span:
            self.included.append((self.files[-1].lexed.source.path, self._following, found.path))
        return found

    def _enter(self, found: File, span: Span) -> None:
        if [file.lexed.source.path for file in self.files].count(found.path) < 2:  # else it is a circle
            super()._enter(self._closed(found), span)


def _between(chunk: Chunk, start: int, end: int) -> Chunk:
    return Chunk(chunk.tokens[start:end], chunk.spans[start:end])


def _common(these: Ranges, those: Ranges) -> Ranges:
    overlaps = [(max(a, c), min(b, d)) for a, b in these for c, d in those]
    return [(start, end) for start, end in overlaps if start < end]


def inactive_text(dialect: Dialect[Any], request: Request, read: Reader) -> dict[str, Ranges]:
    observer = Observer(dialect, request, read, directives_only=True)
    observer.observe()
    return observer.inactive
