"""Parses the preprocessor's runs in turn, for any language like C, and keeps what comes up again."""

from collections.abc import Callable, Sequence
from typing import Any, Final

from .. import limits
from ..diagnostics import Diagnostic
from .memo import Memo, fold_in
from .preprocessor.readings import Run, RunGroup

KEPT_PARSES: Final = 48  # that start with one chunk


class ParsedRun:
    """The top-level declarations in a run, in the language's own form."""

    __slots__ = ("consulted", "declarations", "errors", "kinds", "unfinished")

    def __init__(self, declarations: list[Any], errors: list[Diagnostic], unfinished: bool) -> None:
        self.declarations = declarations
        self.errors = errors
        self.unfinished = unfinished  # the text ended within a declaration
        # Where parsing depends on which names are types: those that it asked about, and its own.
        self.consulted: dict[str, Any] = {}
        self.kinds: dict[str, Any] = {}


class ParsedGroup:
    """Parsed runs, each with the dialect's state at its end."""

    __slots__ = ("kinds", "outcomes", "runs")

    def __init__(self) -> None:
        self.runs: list[tuple[Any, ParsedRun]] = []
        self.kinds: dict[str, Any] = {}
        # Of checking them all, where later compiles will get this same object.
        self.outcomes: Memo[Any] | None = None


def parse_groups(
    groups: Sequence[RunGroup], parse: Callable[[list[Run], dict[str, Any]], ParsedRun]
) -> list[ParsedGroup]:
    """`parse` takes one run, or several as one text, and the `kinds` so far."""
    parsed: list[ParsedGroup] = []
    kinds: dict[str, Any] = {}
    # A run may end within a declaration, as after a struct's `}`. Then we try again with twice as many,
    # so that a file full of such structs stays linear.
    pending: list[Run] = []
    enough = errors = 0
    left = sum([len(group.runs) for group in groups])
    for group in groups:
        memo = None if pending else group.parses
        if memo is not None and (known := memo.get(kinds)) is not None:
            parsed.append(known)
            kinds.update(known.kinds)
            left -= len(group.runs)
            continue
        parsed.append(made := ParsedGroup())
        consulted: dict[str, Any] = {}
        for run in group.runs:
            pending.append(run)
            left -= 1
            if left and len(pending) < enough:
                continue
            result = parse(pending, kinds)
            if left and result.unfinished:
                enough = 2 * len(pending)
                continue
            pending, enough = [], 0
            made.runs.append((run[0], result))
            kinds.update(result.kinds)
            if memo is not None:
                fold_in(consulted, made.kinds, result.consulted, result.kinds)
            errors += len(result.errors)
            if errors >= limits.ERRORS:
                return parsed
        if memo is not None and not pending and not errors:
            made.outcomes = Memo()
            memo.put(consulted, made)
    return parsed
