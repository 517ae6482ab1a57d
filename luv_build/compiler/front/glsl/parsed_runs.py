"""Parses a run of chunks that the preprocessor gives, and keeps the parse with its chunks."""

from luv_build.compiler.source import Span

from ..memo import Memo
from ..parsing import Kinds, ParsedRun, make_room
from ..preprocessor.readings import Run
from .context import CheckedDeclaration
from .syntax.keywords import CALL_FOR_EXTENDED_PARSER
from .syntax.parser import Parser
from .syntax.tree import Node

TopLevel = tuple[Node, Memo[CheckedDeclaration]]  # a declaration, with the outcomes of checking it


def parse_run(runs: list[Run], kinds: Kinds) -> ParsedRun[TopLevel]:
    """GLSL needs no `kinds`."""
    chunks = runs[0][1] if len(runs) == 1 else tuple([chunk for _, own in runs for chunk in own])
    known, key = chunks[0].parses, (Parser, chunks[1:])
    run: ParsedRun[TopLevel] | None = known.get(key)
    if run is None:
        make_room(known)
        tokens: list[str] = []
        spans: list[Span] = []
        for chunk in chunks:
            tokens += chunk.tokens
            spans += chunk.spans
        parser = parser_for(tokens, spans)
        run = ParsedRun([(node, Memo()) for node in parser.top_level()], parser.errors, parser.unfinished)
        if not run.errors:  # whose lines may move
            known[key] = run
    return run


def parser_for(tokens: list[str], spans: list[Span]) -> Parser:
    if CALL_FOR_EXTENDED_PARSER.isdisjoint(tokens):
        return Parser(tokens, spans)
    from .syntax.extended_parser import ExtendedParser

    return ExtendedParser(tokens, spans)
