"""Parses a run of chunks that the preprocessor gives, and keeps the parse with its chunks."""

from collections.abc import Iterator
from typing import NamedTuple

from luv_build.compiler.source import Span

from ..memo import Memo
from ..parsing import ParsedRun, make_room
from ..preprocessor.readings import Run
from .model.context import Outcome
from .model.scopes import GLOBAL, Scope, namespace
from .syntax import tree as s
from .syntax.parser import Parser


class TopLevel(NamedTuple):
    """A declaration within a namespace, with the outcomes of checking it."""

    node: s.Node
    scope: Scope
    outcomes: Memo[Outcome]


def parse_run(runs: list[Run], kinds: dict[str, int]) -> ParsedRun[TopLevel]:
    """A run's state is the order that `#pragma pack_matrix` has set."""
    first_order, first_chunks = runs[0]
    known, key = first_chunks[0].parses, (Parser, first_order, first_chunks[1:], *runs[1:])
    memo: Memo[ParsedRun[TopLevel]] | None = known.get(key)
    if memo is None:
        make_room(known)
        memo = known[key] = Memo()
    result = memo.get(kinds)
    if result is None:
        tokens: list[str] = []
        spans: list[Span] = []
        orders: list[str] = []
        for order, chunks in runs:
            for chunk in chunks:
                tokens += chunk.tokens
                spans += chunk.spans
            orders += [order] * (len(tokens) - len(orders))
        parser = Parser(tokens, spans, orders, kinds)
        declarations = list(_flattened(parser.top_level(), GLOBAL))
        result = ParsedRun(declarations, parser.errors, parser.unfinished)
        result.consulted, result.kinds = parser.consulted, parser.declared
        if not result.errors:  # their lines may move
            memo.put(parser.consulted, result)
    return result


def _flattened(nodes: list[s.Node], scope: Scope) -> Iterator[TopLevel]:
    """A namespace stands for its own name, and its members follow it."""
    for node in nodes:
        yield TopLevel(node, scope, Memo())
        if isinstance(node, s.Namespace):
            yield from _flattened(node.members, namespace(scope, node.name))
