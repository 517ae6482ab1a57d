"""Remembering an answer under the table entries that were consulted to reach it."""

from collections.abc import Hashable, Mapping
from typing import Any, Generic, TypeVar

Answer = TypeVar("Answer")

# Answers kept for one piece of text. It bounds a long-lived process, however many variants pass.
_CAPACITY = 48


class Memo(Generic[Answer]):
    __slots__ = ("_answers", "_size")

    def __init__(self) -> None:
        # For each list of names, the answers by their values.
        self._answers: list[tuple[tuple[str, ...], dict[tuple[Hashable, ...], Answer]]] = []
        self._size = 0

    def get(self, table: Mapping[str, Hashable]) -> Answer | None:
        for names, by_values in self._answers:
            answer = by_values.get(tuple(map(table.get, names)))
            if answer is not None:
                return answer
        return None

    def put(self, consulted: Mapping[str, Hashable], answer: Answer) -> None:
        """`consulted` holds None for each name that was looked for in vain."""
        if self._size == _CAPACITY:
            oldest = self._answers[0][1]
            del oldest[next(iter(oldest))]
            self._size -= 1
            if not oldest:
                del self._answers[0]
        names, values = tuple(consulted), tuple(consulted.values())
        for known_names, by_values in self._answers:
            if known_names == names:
                self._size += values not in by_values
                by_values[values] = answer
                return
        self._answers.append((names, {values: answer}))
        self._size += 1


def fold_in(
    consulted: dict[str, Any],
    declared: dict[str, Any],
    next_consulted: dict[str, Any],
    next_declared: dict[str, Any],
) -> None:
    """Adds one more step to what several consulted and declared, so that one answer can cover them all."""
    for name, value in next_consulted.items():
        if name not in declared:
            consulted[name] = value
    declared.update(next_declared)
