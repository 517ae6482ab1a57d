"""Parses the preprocessor's runs in turn, for any language like C, and keeps what comes up again."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Final, Generic, TypeVar

from .. import limits
from ..diagnostics import Diagnostic
from .memo import Memo, fold_in
from .preprocessor.readings import Run, RunGroup

_KEPT_PARSES: Final = 48  # that start with one chunk

Declaration = TypeVar("Declaration")  # a top-level one, in the language's own form
Kinds = dict[str, Any]  # which names are types, in a language whose parser must know


class ParsedRun(Generic[Declaration]):
    __slots__ = ("consulted", "declarations", "errors", "kinds", "unfinished")

    def __init__(self, declarations: list[Declaration], errors: list[Diagnostic], unfinished: bool) -> None:
        self.declarations = declarations
        self.errors = errors
        self.unfinished = unfinished  # the text ended within a declaration
        self.consulted: Kinds = {}
        self.kinds: Kinds = {}  # those that it adds


class ParsedGroup(Generic[Declaration]):
    """Parsed runs, each with the dialect's state at its end."""

    __slots__ = ("kinds", "outcomes", "runs")

    def __init__(self) -> None:
        self.runs: list[tuple[Any, ParsedRun[Declaration]]] = []
        self.kinds: Kinds = {}
        # Of checking them all, where later compiles will get this same object.
        self.outcomes: Memo[Any] | None = None


def parse_groups(
    groups: Sequence[RunGroup], parse: Callable[[list[Run], Kinds], ParsedRun[Declaration]]
) -> list[ParsedGroup[Declaration]]:
    """`parse` takes one run, or several as one text, and the kinds so far."""
    parser = _RunParser(parse, sum([len(group.runs) for group in groups]))
    parsed: list[ParsedGroup[Declaration]] = []
    for group in groups:
        memo = None if parser.pending or parser.errors else group.parses
        known: ParsedGroup[Declaration] | None = None if memo is None else memo.get(parser.kinds)
        if known is not None:
            parser.pass_over(known)
            parsed.append(known)
        else:
            made = parser.parse(group.runs)
            parsed.append(made)
            # Where runs had to be joined, the result may depend on how many follow.
            if memo is not None and len(made.runs) == len(group.runs) and not parser.errors:
                _keep(made, memo)
    return parsed


def make_room(parses: dict[Hashable, Any]) -> None:
    """For one more among a chunk's `parses`. The oldest goes."""
    if len(parses) >= _KEPT_PARSES:
        del parses[next(iter(parses))]


def _keep(group: ParsedGroup[Any], memo: Memo[Any]) -> None:
    consulted: Kinds = {}
    for _, run in group.runs:
        fold_in(consulted, group.kinds, run.consulted, run.kinds)
    group.outcomes = Memo()
    memo.put(consulted, group)


class _RunParser(Generic[Declaration]):
    """A run may end within a declaration, as after a struct's `}`.

    It then waits and tries again with twice as many runs, so that a file full of such structs stays linear.
    """

    def __init__(self, parse: Callable[[list[Run], Kinds], ParsedRun[Declaration]], runs: int) -> None:
        self.kinds: Kinds = {}
        self.pending: list[Run] = []
        self.errors = 0
        self._parse = parse
        self._runs_left = runs
        self._enough = 0

    def pass_over(self, group: ParsedGroup[Declaration]) -> None:
        self.kinds.update(group.kinds)
        self._runs_left -= len(group.runs)

    def parse(self, runs: Sequence[Run]) -> ParsedGroup[Declaration]:
        group: ParsedGroup[Declaration] = ParsedGroup()
        for run in runs:
            if self.errors >= limits.ERRORS:
                break
            self.pending.append(run)
            self._runs_left -= 1
            if self._runs_left and len(self.pending) < self._enough:
                continue
            result = self._parse(self.pending, self.kinds)
            if self._runs_left and result.unfinished:
                self._enough = 2 * len(self.pending)
                continue
            self.pending, self._enough = [], 0
            group.runs.append((run[0], result))
            self.kinds.update(result.kinds)
            self.errors += len(result.errors)
        return group
