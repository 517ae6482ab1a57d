"""Reflection as JSON, without encoding the members of a large block each time.

A block's members are often most of its stage's reflection, and are the same in many stages, targets and
saves. Nobody changes a list of members, so the latest few are remembered along with their text.
"""

import json
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

from ..compiler.reflection.facts import MemberFacts, StageFacts

compact_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

REMEMBERED = 128
_LARGE = 6  # members
_GAP = "\0"  # which no name holds


class SplitFacts(NamedTuple):
    """A stage's reflection as JSON texts."""

    outline: str  # with a gap for the members of each large block
    members: tuple[str, ...]

    @classmethod
    def of(cls, facts: StageFacts) -> "SplitFacts":
        resources: list[Any] = list(facts["resources"])
        texts = []
        for number, resource in enumerate(resources):
            if is_large(members := resource.get("members", ())):
                texts.append(members_text(members))
                resources[number] = {**resource, "members": _GAP}
        return cls(compact_json({**facts, "resources": resources}), tuple(texts))

    def text(self) -> str:
        """The same as `compact_json` gives for the whole."""
        first, *others = self.outline.split(compact_json(_GAP), len(self.members))
        return "".join([first, *(text + rest for text, rest in zip(self.members, others, strict=True))])

    def facts(self) -> StageFacts:
        facts = json.loads(self.outline)
        blocks: Iterable[Any] = (each for each in facts["resources"] if each.get("members") == _GAP)
        for block, text in zip(blocks, self.members, strict=True):
            block["members"] = members_in(text)
        return cast(StageFacts, facts)


def is_large(members: Sequence[MemberFacts]) -> bool:
    return len(members) >= _LARGE


def members_text(members: Sequence[MemberFacts]) -> str:
    return _text_of(_ByIdentity(members))


@lru_cache(REMEMBERED)
def members_in(text: str) -> list[MemberFacts]:
    members: list[MemberFacts] = json.loads(text)
    return members


class _ByIdentity:
    def __init__(self, members: Sequence[MemberFacts]) -> None:
        self.members = members

    def __hash__(self) -> int:
        return id(self.members)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ByIdentity) and other.members is self.members


@lru_cache(REMEMBERED)
def _text_of(key: _ByIdentity) -> str:
    return compact_json(key.members)
