"""What reading a paragraph came to, so that the next compile need not walk it again."""

from collections.abc import Sequence
from typing import Any

from luv_build.compiler.source import Span

from ..memo import Memo
from .macros import Macro
from .segments import Chunk, Directive

# Chunks that end where a declaration may, with the dialect's state there.
Run = tuple[Any, tuple[Chunk, ...]]


class RunGroup:
    """Runs that follow one another."""

    __slots__ = ("parses", "runs")

    def __init__(self, runs: Sequence[Run], recurs: bool) -> None:
        self.runs = runs
        # For the parser's results, where later compiles will get this same object.
        self.parses: Memo[Any] | None = Memo() if recurs else None


class Reading:
    """It holds in the same `setting`, wherever the names that it consulted mean the same."""

    def __init__(self, setting: object, macros: dict[str, Macro]) -> None:
        """Takes the macros as they are before the paragraph is read."""
        self.setting = setting
        self.consulted: set[str] = set()
        self.defined_at: dict[str, Span] = {}
        self.others: list[Directive] = []  # those followed, apart from conditionals, `#define` and `#undef`
        self.text = RunGroup((), recurs=False)
        self.cost = 0  # in expanded tokens
        self._met = macros.copy()  # until `finish` leaves only those that were consulted
        self._absent: tuple[str, ...] = ()
        self._defined: dict[str, Macro] = {}
        self._undefined: list[str] = []

    def finish(self, macros: dict[str, Macro]) -> None:
        """Takes the macros as the paragraph has left them."""
        self._met = {name: self._met[name] for name in self._met.keys() & self.consulted}
        self._absent = tuple(self.consulted.difference(self._met))
        self._defined = {name: macros[name] for name in self.defined_at if name in macros}
        self._undefined = [name for name in self._met if name not in macros]

    def holds(self, setting: object, macros: dict[str, Macro]) -> bool:
        return (
            setting == self.setting
            and self._met.items() <= macros.items()
            and macros.keys().isdisjoint(self._absent)
        )

    def define(self, macros: dict[str, Macro], defined_at: dict[str, Span]) -> None:
        macros.update(self._defined)
        defined_at.update(self.defined_at)
        for name in self._undefined:
            del macros[name]
