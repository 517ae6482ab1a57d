"""Follows directives and includes, and gives the chunks that a compile sees, with macros expanded."""

import re
from collections.abc import Sequence
from dataclasses import field
from typing import Generic

from luv_build.compiler import limits
from luv_build.compiler.api import File, Reader, Request
from luv_build.compiler.diagnostics import CompileError, Diagnostic, suggestion
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, Trail, diagnostic, error, read_main, warning

from .conditions import Condition, condition_holds
from .dialect import HAS_INCLUDE, Dialect, State
from .expansion import Expander, UnfinishedCall
from .lexer import Lexed, lex
from .lexicon import NAME_START
from .macros import Macro, definition, given_macro
from .numbering import Numbering
from .paragraphs import Paragraph, Part
from .readings import Reading, RunGroup
from .segments import CONDITIONALS, Chunk, Directive, made_directive

_KEPT_READINGS = 32  # of one paragraph


@slotted
class _Conditional:
    opening: Directive
    settled: bool  # a branch has been taken, or none may be
    live: bool
    seen_else: bool = False


@slotted
class OpenFile:
    lexed: Lexed
    conditionals: list[_Conditional] = field(default_factory=list)
    live: bool = True
    numbering: Numbering | None = None


class Preprocessor(Generic[State]):
    """With `directives_only`, it passes over the text, `#error` and warnings: the dialect alone learns."""

    def __init__(
        self,
        dialect: Dialect[State],
        request: Request,
        read: Reader,
        trail: Trail,
        directives_only: bool = False,
    ) -> None:
        self.dialect, self.request, self.read, self.trail = dialect, request, read, trail
        self.directives_only = directives_only
        self.macros: dict[str, Macro] = {}
        self.defined_at: dict[str, Span] = {}  # the macros that are neither predefined nor from the build
        self.lexicon = dialect.lexicon
        self.expander = Expander(self.macros, trail.macros, self.lexicon)
        self.files: list[OpenFile] = []
        self.includes = self.text_read = 0
        self.once: set[bytes] = set()
        self.sectionless: set[str] = set()  # includes that start no section, seen from one that is not wanted
        self.runs: list[tuple[State, tuple[Chunk, ...]]] = []
        self.replayed: dict[int, RunGroup] = {}  # by where they start among the runs
        self.open_run: list[Chunk] = []
        self.depth = 0
        self.unfinished: tuple[Chunk, UnfinishedCall] | None = None
        self.reading: Reading | None = None  # the one being recorded
        self.errors: list[Diagnostic] = []
        self.transcript: list[Chunk | Directive] | None = None  # a caller's list, for all that counted

    def run(self) -> list[tuple[State, tuple[Chunk, ...]]]:
        """The text as runs of chunks. Each ends where a declaration may, with the dialect's state there."""
        main = lex(read_main(self.request.source, self.read), self.lexicon)
        segments = self.dialect.start(main, self.request, self.read)
        self.macros.update(self.dialect.predefined())
        self.macros.update(
            given_macro(name, value, self.lexicon) for name, value in self.dialect.given(self.request)
        )
        try:
            self._read(main, self._with_paragraphs(main, segments))
        except CompileError as fatal:
            self.errors += fatal.diagnostics
        if self.unfinished:
            self.errors += self.unfinished[1].diagnostics
        self.errors += self.dialect.finish()
        if self.errors:
            raise CompileError(*self.errors)
        if self.open_run:
            self.runs.append((self.dialect.state, tuple(self.open_run)))
        return self.runs

    def groups(self) -> list[RunGroup]:
        """`run`, for a parser that can take the runs of a replayed paragraph in one step."""
        runs, done = self.run(), 0
        groups = []
        for start, group in self.replayed.items():
            if start > done:
                groups.append(RunGroup(runs[done:start], recurs=False))
            groups.append(group)
            done = start + len(group.runs)
        return [*groups, RunGroup(runs[done:], recurs=False)]

    def _parts_of(self, lexed: Lexed) -> Sequence[Part]:
        if self.transcript is not None:
            return lexed.segments
        return lexed.outline.parts(self.dialect.far_reaching_pragmas)

    def _with_paragraphs(self, main: Lexed, segments: Sequence[Chunk | Directive]) -> Sequence[Part]:
        """The paragraphs serve where the dialect has only taken some first segments, such as a `#version`."""
        parts, skipped = self._parts_of(main), max(0, len(main.segments) - len(segments))
        return parts[skipped:] if [*parts[:skipped], *segments] == main.segments else segments

    def _read(self, lexed: Lexed, segments: Sequence[Part]) -> None:
        file = OpenFile(lexed)
        self.files.append(file)
        if not self.directives_only:
            self.trail.warnings += lexed.warnings
        self._walk(file, segments)
        for conditional in file.conditionals:
            opening = conditional.opening
            self.errors.append(
                diagnostic(opening.span, f"this #{opening.name} has no #endif", "unterminated-if")
            )
        self.files.pop()

    def _walk(self, file: OpenFile, segments: Sequence[Part]) -> None:
        for segment in segments:
            if self.errors and len(self.errors) >= limits.ERRORS:
                raise CompileError
            if isinstance(segment, Paragraph):
                if file.live:
                    self._paragraph(file, segment)
                continue
            if file.numbering:
                segment = file.numbering.apply(segment)
            if isinstance(segment, Chunk):
                if file.live and self.dialect.wanted and not self.directives_only:
                    self._text(segment)
            elif segment.name in CONDITIONALS:
                self._conditional(file, segment)
            elif file.live and (self.dialect.wanted or segment.name in ("include", "pragma")):
                self._follow(file, segment)

    def _text(self, chunk: Chunk) -> None:
        if self.unfinished:
            start, _ = self.unfinished
            chunk, self.unfinished = Chunk(start.tokens + chunk.tokens, start.spans + chunk.spans), None
        try:
            expanded = self.expander.expand(chunk)
        except UnfinishedCall as call:
            self.expander.spend(len(chunk.tokens), chunk.spans[0])
            self.unfinished = chunk, call
            return
        if self.dialect.has_pragma_operator and "_Pragma" in expanded.names:
            self._follow_pragma_operators(expanded)
        else:
            self._pass_on(expanded)

    def _follow_pragma_operators(self, chunk: Chunk) -> None:
        tokens, spans, start = chunk.tokens, chunk.spans, 0
        for at in [at for at, token in enumerate(tokens) if token == "_Pragma"]:
            operand = re.fullmatch(r'\("(.*)"\)', "".join(tokens[at + 1 : at + 4]))
            if not operand:
                raise error(spans[at], '_Pragma needs a string, as in _Pragma("once")', "invalid-directive")
            self._pass_on(Chunk(tokens[start:at], spans[start:at]))
            text = re.sub(r'\\(["\\])', r"\1", operand[1])
            self._follow(self.files[-1], made_directive("pragma", text, spans[at], self.lexicon))
            start = at + 4
        self._pass_on(Chunk(tokens[start:], spans[start:]))

    def _pass_on(self, expanded: Chunk) -> None:
        if tokens := expanded.tokens:
            if self.transcript is not None:
                self.transcript.append(expanded)
            self.open_run.append(expanded)
            self.depth += expanded.depth
            if self.depth == 0 and tokens[-1] in (";", "}"):
                self.runs.append((self.dialect.state, tuple(self.open_run)))
                self.open_run.clear()

    def _conditional(self, file: OpenFile, directive: Directive) -> None:
        name, stack = directive.name, file.conditionals
        if name in ("if", "ifdef", "ifndef"):
            holds = file.live and self._holds(directive)
            stack.append(_Conditional(directive, settled=holds or not file.live, live=holds))
        elif not stack:
            raise error(directive.span, f"this #{name} has no #if", "unmatched-directive")
        elif name == "endif":
            self._refuse_text_after(directive, stack)
            stack.pop()
        else:
            if name == "else":
                self._refuse_text_after(directive, stack)
            last = stack[-1]
            if last.seen_else:
                raise error(directive.span, f"this #{name} comes after the #else", "unmatched-directive")
            last.seen_else = name == "else"
            last.live = not last.settled and (last.seen_else or self._holds(directive))
            last.settled |= last.live
        file.live = not stack or stack[-1].live

    def _refuse_text_after(self, directive: Directive, stack: list[_Conditional]) -> None:
        if directive.rest.code and (len(stack) == 1 or stack[-2].live):
            mistake = diagnostic(
                directive.span, f"only a comment may follow #{directive.name}", "invalid-directive"
            )
            if not self._forgive(directive, mistake):
                raise CompileError(mistake)

    def _forgive(self, directive: Directive, mistake: Diagnostic) -> bool:
        """Makes it a warning, if the dialect is lenient."""
        if self.dialect.is_lenient:
            if self.reading:
                self.reading.others.append(directive)  # so that it is read anew, and warns again
            if not self.directives_only and len(self.trail.warnings) < limits.ERRORS:
                self.trail.warnings.append(mistake._replace(severity="warning"))
        return self.dialect.is_lenient

    def _holds(self, directive: Directive) -> bool:
        try:
            if directive.name in ("ifdef", "ifndef"):
                return (self._macro_name(directive) in self.macros) == (directive.name == "ifdef")
            expanded = self.expander.expand(directive.body, in_condition=True)
            if HAS_INCLUDE in expanded.names and self.dialect.has_include_test:
                expanded = self._with_includes_tested(expanded, directive)
            return condition_holds(expanded, directive.span, self.dialect)
        except CompileError as mistake:
            # Another section's text may lean on its own macros, which we have skipped.
            if self.dialect.wanted:
                self.errors += mistake.diagnostics
            return False

    def _with_includes_tested(self, condition: Chunk, directive: Directive) -> Chunk:
        if self.reading:
            self.reading.others.append(directive)  # so that it is read anew, since files come and go
        tokens, spans = list(condition.tokens), list(condition.spans)
        while HAS_INCLUDE in tokens:
            start = tokens.index(HAS_INCLUDE)
            if tokens[start + 1 : start + 2] != ["("] or ")" not in tokens[start:]:
                raise error(spans[start], f'write {HAS_INCLUDE}("a file")', "invalid-condition")
            end = tokens.index(")", start) + 1
            found = self._find("".join(tokens[start + 2 : end - 1]), directive.span)
            tokens[start:end], spans[start:end] = ["0" if found is None else "1"], [spans[start]]
        return Chunk(tokens, spans)

    def _macro_name(self, directive: Directive) -> str:
        name = directive.text
        if not (name.isidentifier() and name.isascii()):
            mistake = diagnostic(
                directive.span, f"#{directive.name} needs one macro's name", "invalid-directive"
            )
            name = "".join(directive.body.tokens[:1])
            if not (name[:1] in NAME_START and self._forgive(directive, mistake)):
                raise CompileError(mistake)
        self.trail.macros.add(name)
        return name

    def _follow(self, file: OpenFile, directive: Directive) -> None:
        if self.reading and directive.name not in ("define", "undef"):
            self.reading.others.append(directive)
        match directive.name:
            case "define":
                self._define(directive)
            case "undef":
                self.macros.pop(self._unreserved(self._macro_name(directive), directive), None)
            case "include":
                self._include(directive, directive.text, optional=False)
            case "pragma":
                self._pragma(file, directive)
            case "line":
                self._line(file, directive)
            case "error":
                if not self.directives_only:
                    self.errors.append(
                        diagnostic(directive.span, f"#error {directive.text}", "error-directive")
                    )
            case "warning" if self.dialect.has_warning:
                if not self.directives_only and len(self.trail.warnings) < limits.ERRORS:
                    message = f"#warning {directive.text}"
                    self.trail.warnings.append(warning(directive.span, message, "warning-directive"))
            case "":
                pass
            case _:
                self._not_of_c(file, directive)
        if self.transcript is not None and self.dialect.wanted:
            self.transcript.append(directive)

    def _unreserved(self, name: str, directive: Directive) -> str:
        if name == "defined" or self.dialect.is_reserved(name):
            raise error(directive.span, f"the macro name '{name}' is reserved", "reserved-name")
        return name

    def _define(self, directive: Directive) -> None:
        name, macro = definition(directive, self.dialect.has_variadics)
        self.trail.macros.add(name)
        earlier = self.macros.get(self._unreserved(name, directive))
        if earlier is None:
            self.macros[name], self.defined_at[name] = macro, directive.span
            if self.reading:
                self.reading.defined_at[name] = directive.span
        elif earlier is not macro and (earlier.parameters, earlier.body) != (macro.parameters, macro.body):
            span = self.defined_at.get(name)
            given = not span and any(each.partition("(")[0] == name for each, _ in self.request.defines)
            where = " by the build's defines; put this under #ifndef" if given else ""
            notes = [(span, "it was defined here")] if span else []
            message = f"'{name}' is already defined as something else{where}"
            mistake = diagnostic(directive.span, message, "macro-redefined", notes)
            if self._forgive(directive, mistake):
                self.macros[name], self.defined_at[name] = macro, directive.span
            else:
                self.errors.append(mistake)

    def _include(self, directive: Directive, written: str, optional: bool) -> None:
        if directive.name == "include" and written[:1] in NAME_START:
            written = "".join(self.expander.expand(directive.body).tokens)
        found, includer = self._find(written, directive.span), self.files[-1].lexed.source.path
        if found is None:
            if self.dialect.wanted and not optional:
                places = "beside this file or " if written[0] == '"' else ""
                raise error(
                    directive.span, f"{written} is not {places}in the include folders", "include-not-found"
                )
        elif found.data not in self.once and not self.dialect.skips_include(found.path, includer):
            self._enter(found, directive.span)

    def _find(self, written: str, span: Span) -> File | None:
        if not re.fullmatch(r'"[^"\0]+"|<[^>\0]+>', written):
            raise error(span, 'an include needs "a file" or <a file>', "invalid-directive")
        beside = self.files[-1].lexed.source.path if written[0] == '"' else None
        return self.dialect.find_include(written[1:-1], beside, self.request, self.read)

    def _enter(self, found: File, span: Span) -> None:
        chain = [file.lexed.source.path for file in self.files]
        if not self.dialect.wanted and (found.path in chain or found.path in self.sectionless):
            return
        if len(chain) > limits.INCLUDE_DEPTH:
            if found.path not in chain:
                raise error(
                    span, f"includes nest deeper than the limit of {limits.INCLUDE_DEPTH}", "include-too-deep"
                )
            start = len(chain) - 1 - chain[::-1].index(found.path)
            circle = " -> ".join([*chain[start:], found.path])
            raise error(span, f"these files include each other: {circle}", "include-cycle")
        self.includes += 1
        if self.includes > limits.INCLUDES:
            raise error(
                span, f"there are more includes than the limit of {limits.INCLUDES:,}", "too-many-includes"
            )
        if found.path != chain[0]:
            self.trail.included_at.setdefault(found.path, span)
        sections, lexed = self.dialect.sections, lex(found, self.lexicon)
        if lexed.guard in self.macros:
            self.trail.macros.add(lexed.guard)
            return
        self.text_read += len(found.data)
        if self.text_read > limits.INCLUDED_BYTES:
            message = f"the includes add up to more than the limit of {limits.INCLUDED_BYTES >> 20} MiB"
            raise error(span, message, "too-many-includes")
        self._read(lexed, self._parts_of(lexed))
        if self.dialect.sections == sections and not self.dialect.wanted:
            self.sectionless.add(found.path)

    def _is_at_rest(self) -> bool:
        return not (self.open_run or self.unfinished or self.errors or self.reading)

    def _setting(self) -> object:
        dialect = self.dialect
        return type(dialect), dialect.state, dialect.wanted, self.directives_only

    def _paragraph(self, file: OpenFile, paragraph: Paragraph) -> None:
        if file.numbering or not self._is_at_rest():
            self._walk(file, paragraph.segments)
            return
        setting = self._setting()
        readings: list[Reading] = paragraph.readings
        for position, reading in enumerate(readings):
            if (
                reading.holds(setting, self.macros)
                and self.expander.spent + reading.cost <= limits.EXPANDED_TOKENS
            ):
                if position:
                    readings.insert(0, readings.pop(position))
                self._replay(file, reading)
                return
        reading, sections = Reading(setting, self.macros), self.dialect.sections
        self._record(file, paragraph, reading)
        # Only a pragma is followed again, and only one that leaves the text around it as it is.
        is_plain = all(each.name == "pragma" and each.word != "include_optional" for each in reading.others)
        if (
            is_plain
            and "__LINE__" not in reading.consulted  # an edit above would change it
            and self._is_at_rest()
            and (self._setting(), self.dialect.sections) == (setting, sections)
        ):
            reading.finish(self.macros)
            readings.insert(0, reading)
            del readings[_KEPT_READINGS:]

    def _record(self, file: OpenFile, paragraph: Paragraph, reading: Reading) -> None:
        consulted, first_run, spent = self.trail.macros, len(self.runs), self.expander.spent
        self.trail.macros = self.expander.all_consulted = reading.consulted
        self.reading = reading
        try:
            self._walk(file, paragraph.segments)
        finally:
            consulted |= reading.consulted
            self.trail.macros = self.expander.all_consulted = consulted
            self.reading = None
        reading.text, reading.cost = RunGroup(self.runs[first_run:], recurs=True), self.expander.spent - spent

    def _replay(self, file: OpenFile, reading: Reading) -> None:
        reading.define(self.macros, self.defined_at)
        self.trail.macros |= reading.consulted
        if reading.text.runs:
            self.replayed[len(self.runs)] = reading.text
            self.runs += reading.text.runs
        self.expander.spent += reading.cost
        for pragma in reading.others:
            self._pragma(file, pragma)

    def _pragma(self, file: OpenFile, directive: Directive) -> None:
        word = directive.word
        if word == "include_optional":
            self._include(directive, directive.text.removeprefix(word).lstrip(), optional=True)
        elif word != "once":
            state = self.dialect.state
            self.dialect.pragma(directive)
            if self.open_run and self.dialect.state != state:  # the text so far keeps the state that it had
                self.runs.append((state, tuple(self.open_run)))
                self.open_run.clear()
        elif self.dialect.wanted:
            self.once.add(file.lexed.data)

    def _not_of_c(self, file: OpenFile, directive: Directive) -> None:
        if (text := self.dialect.stands_for(directive)) is not None:
            self._read(file.lexed, text)
            return
        errors = self.dialect.directive(directive)
        if errors is None:
            known = {*CONDITIONALS, "define", "undef", "include", "pragma", *self.dialect.directives}
            message = f"there is no #{directive.name}{suggestion(directive.name, known)}"
            errors = [diagnostic(directive.span, message, "invalid-directive")]
        self.errors += errors

    def _line(self, file: OpenFile, directive: Directive) -> None:
        expanded = self.expander.expand(directive.body)
        reader = Condition(expanded, directive.span, self.dialect, any_name=True)
        number, after = reader.expression()[0], reader.tokens[reader.at]
        path = after[1:-1] if after.startswith('"') else (file.numbering or file.lexed.source).path
        if number < 0:
            raise error(directive.span, "a line number cannot be negative", "invalid-directive")
        if after and not after.startswith('"'):
            if not self.dialect.numbers_files:
                raise error(directive.span, 'only "a file" may follow the line number', "invalid-directive")
            self.macros.update([given_macro("__FILE__", str(reader.whole()), self.lexicon)])
        next_line = self.dialect.line_after(number)
        numbering: Numbering | None = directive.numbering
        if numbering is None or (numbering.path, numbering.number) != (path, next_line):
            numbering = directive.numbering = Numbering(path, next_line)
        source = file.lexed.source
        numbering.start(source, source.position(directive.source.offset + directive.end)[0])
        file.numbering = numbering
