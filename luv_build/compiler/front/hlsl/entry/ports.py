"""Takes an entry point's parameters and result apart, down to their semantics."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import field
from functools import lru_cache
from typing import Final, NamedTuple

from luv_build.compiler.ir.module import Variable
from luv_build.compiler.ir.vocabulary import Storage
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import Span, error

from ..model import types as h
from ..model.entities import Refusal
from ..model.markings import Markings
from ..model.seams import ObjectType

_MOST_PORTS: Final = 4096


class Group(NamedTuple):
    """What the ports of one parameter share."""

    storage: Storage  # input or output
    length: int | None = None  # how many vertices or primitives have a value each
    patch: bool = False
    per_primitive: bool = False


@slotted
class Port:
    name: str
    type: h.Type
    span: Span
    group: Group
    markings: Markings
    modifiers: Mapping[str, Span]  # with those of the structs around it
    is_struct: bool = False
    members: list[Port] = field(default_factory=list)  # of a struct, one for each field of its `ir`
    # Of any other port:
    spelling: str = ""  # its semantic as written
    semantic: str = ""  # in capitals, without the index
    index: int = 0
    variable: Variable | None = None  # None: it reads as zero
    first: int = 0  # of its numbers, in a built-in array that it shares with other ports

    def leaves(self) -> list[Port]:
        found = [] if self.is_struct else [self]
        for member in self.members:
            found += member.leaves() if member.is_struct else [member]
        return found


def port(name: str, type_: h.Type, span: Span, markings: Markings, group: Group) -> Port:
    """Without variables yet."""
    return _Flattening(group).port(name, type_, span, markings, {}, None)


class _Numbering:
    """The members of a struct that has a semantic take that one, with rising indices."""

    def __init__(self, spelling: str) -> None:
        self.spelling = spelling
        self.semantic, self.next = _stem_and_index(spelling)


@lru_cache(maxsize=256)
def _stem_and_index(spelling: str) -> tuple[str, int]:
    stem = spelling.rstrip("0123456789")
    return stem.upper(), int(spelling[len(stem) :][:9] or 0)


class _Flattening:
    def __init__(self, group: Group) -> None:
        self.group = group
        self.count = 0

    def port(
        self,
        name: str,
        type_: h.Type,
        span: Span,
        markings: Markings,
        outer: Mapping[str, Span],
        numbering: _Numbering | None,
    ) -> Port:
        self.count += 1
        if self.count > _MOST_PORTS:
            raise error(
                span, f"this has more members than the limit of {_MOST_PORTS:,}", "location-out-of-range"
            )
        if type_.slots or isinstance(h.innermost(type_) if type_.depth else type_, ObjectType):
            raise error(
                span, f"'{name}' is {type_}, which cannot pass between stages", "invalid-stage-variable"
            )
        if numbering is None and markings.semantic:
            numbering = _Numbering(markings.semantic.text)
        modifiers = {**outer, **markings.modifiers} if outer else markings.modifiers
        made = Port(name, type_, span, self.group, markings, modifiers)
        if isinstance(type_, h.Struct):
            made.is_struct = True
            for each in type_.fields:
                if each.bits:
                    raise Refusal(each.span, "a bit field that passes between stages is not supported")
                if each.type.has_data or each.type.slots:
                    member = self.port(
                        each.name, each.type, each.span, each.markings, made.modifiers, numbering
                    )
                    made.members.append(member)
        elif numbering:
            made.spelling, made.semantic, made.index = numbering.spelling, numbering.semantic, numbering.next
            numbering.next += 1
        elif "vk::builtin" not in markings.attributes and "indices" not in made.modifiers:
            message = f"'{name}' passes between stages, so it needs a semantic, as in ': TEXCOORD0'"
            raise error(span, message, "missing-semantic")
        return made
