"""Metal slots for SDL's GPU API: `slots: sdl_gpu`.

The engine tells SDL how many resources of each kind a shader has, and SDL binds the kinds one after another
in each Metal table. So here slots belong to a stage and not to its program. A resource's place among its
kind comes from its binding, as on Vulkan, so that one sequence of SDL calls serves both.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from luv_build.compiler.diagnostics import Diagnostic
from luv_build.compiler.holes import SlotKey
from luv_build.compiler.reflection.facts import MetalTable

from ..link.claims import SlotClaim, claims_on
from ..link.sdl.numbering import MAX_SAMPLERS, MAX_STORAGE, MAX_UNIFORM_BUFFERS, SETS, Holdings, holdings_of
from ..link.signature import LinkSignature, slot_key
from .arrays import in_argument_buffer
from .sdl_numbering import misnumbering, texture_bindings
from .slots import OVERFLOW, SDL_VERTEX_BUFFERS, TABLE_SIZES


class _Kind(NamedTuple):
    """What SDL counts."""

    rank: int  # within its table
    words: str
    limit: int


_UNIFORM = _Kind(0, "uniform buffers", MAX_UNIFORM_BUFFERS)
_BUFFER = _Kind(1, "storage buffers", MAX_STORAGE)
_WRITTEN_BUFFER = _Kind(2, "read-write storage buffers", MAX_STORAGE)
_SAMPLED = _Kind(0, "samplers", MAX_SAMPLERS)
_TEXTURE = _Kind(1, "storage textures", MAX_STORAGE)
_WRITTEN_TEXTURE = _Kind(2, "read-write storage textures", MAX_STORAGE)


class _Placed(NamedTuple):
    claim: SlotClaim
    slot: int
    problem: Diagnostic | None


def sdl_slots(
    signatures: Sequence[LinkSignature], warnings: list[Diagnostic], preset: bool
) -> dict[LinkSignature, dict[SlotKey, int]]:
    holdings = holdings_of(signatures)
    return {one: _Stage(one, holdings[one.stage], warnings, preset).slots() for one in signatures}


class _Stage:
    def __init__(
        self, signature: LinkSignature, holdings: Holdings, warnings: list[Diagnostic], preset: bool
    ) -> None:
        self._preset = preset
        self._signature = signature
        self._warnings = warnings
        self._sets = SETS.get(signature.stage)  # None where bindings say nothing of slots
        if self._sets and (warning := misnumbering(signature, self._sets)):
            warnings.append(warning)
            self._sets = None
        self._textures = {  # by set
            set_: texture_bindings(signature, set_, holdings)
            for set_ in (self._sets[1:] if self._sets else ())
            if set_ is not None
        }

    def slots(self) -> dict[SlotKey, int]:
        slots: dict[SlotKey, int] = {}
        for table, size in TABLE_SIZES.items():
            if table == "buffer" and self._signature.stage == "vertex":
                size = SDL_VERTEX_BUFFERS[0]
            claims = list(filter(self._is_bound, claims_on(table, [self._signature])))
            placed = list(self._place(table, claims))
            if any(slot + claim.size > size for claim, slot, _ in placed):
                placed = list(self._place(table, [claim for claim in claims if claim.used_by]))
            for claim, slot, problem in placed:
                if slot + claim.size > size:
                    raise claim.refused(
                        f"does not fit in the {size} {table} slots that SDL has for this stage", OVERFLOW
                    )
                slots[claim.key] = slot
                if problem and claim.used_by:
                    self._warnings.append(problem)
        return slots

    def _is_bound(self, claim: SlotClaim) -> bool:
        """SDL binds no argument buffer, and nothing in another stage's sets."""
        if claim.used_by:
            return True
        if claim.binding is None:
            return not self._preset  # whose counts leave out unused push constants
        in_own_set = self._sets is None or claim.binding[0] in self._sets
        return in_own_set and not (claim.resource and in_argument_buffer(self._signature, claim.resource))

    def _place(self, table: MetalTable, claims: list[SlotClaim]) -> Iterator[_Placed]:
        def run_of(claim: SlotClaim) -> int:
            rank = self._kind(table, claim).rank
            # Sampled and storage textures share one run of bindings.
            return 0 if self._sets and table != "buffer" and rank < 2 else rank

        free = 0
        for run, members in groupby(sorted(claims, key=run_of), run_of):
            if self._sets and table == "texture" and run:
                free = max(free, self._textures[self._sets.read_only])
            start = free
            firsts: dict[_Kind, int] = {}
            for claim in members:
                kind, wanted = self._kind(table, claim), self._position(table, claim)
                slot = free if wanted is None else max(free, start + wanted)
                free = slot + claim.size
                problem = None
                if free - firsts.setdefault(kind, slot if kind is _TEXTURE else start) > kind.limit:
                    words = f"lies past the {kind.limit} {kind.words} that SDL binds for a stage"
                    problem = _warning(claim, words, "sdl-limit")
                elif wanted is not None and slot > start + wanted and table != "sampler":
                    words = (
                        f"takes {table} slot {slot}, not {start + wanted}, since each element of the array "
                        "before it takes one; SDL has one descriptor at each binding"
                    )
                    problem = _warning(claim, words, "sdl-numbering")
                yield _Placed(claim, slot, problem)

    def _position(self, table: MetalTable, claim: SlotClaim) -> int | None:
        """How far into its run the binding puts a resource, if it says."""
        if self._sets is None or claim.binding is None:
            return None
        set_, binding = claim.binding
        return binding - self._textures.get(set_, 0) if table == "buffer" else binding

    def _kind(self, table: MetalTable, claim: SlotClaim) -> _Kind:
        resource, compute = claim.resource, self._signature.stage == "compute"
        if resource is None:
            return _WRITTEN_BUFFER if compute else _BUFFER
        if resource["kind"] in ("uniform_buffer", "push_constant"):
            return _UNIFORM
        writable = resource["access"] in ("write", "read_write")
        written = resource["set"] == self._sets.read_write if self._sets else writable
        if table == "buffer":
            return _WRITTEN_BUFFER if compute and written else _BUFFER
        if compute and written:
            return _WRITTEN_TEXTURE
        # A sampler has the index of its texture, so whole pairs precede lone halves.
        paired = {
            slot_key("texture", resource),
            slot_key("sampler", resource),
        } <= self._signature.slots.keys()
        return _SAMPLED if paired else _TEXTURE


def _warning(claim: SlotClaim, words: str, reason: str) -> Diagnostic:
    return Diagnostic(f"'{claim.name}' {words}", reason, claim.site, severity="warning")
