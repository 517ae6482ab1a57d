"""Metal slots that hold for a whole program: the options `slots: auto` and `slots: binding`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note
from luv_build.compiler.holes import SlotKey
from luv_build.compiler.reflection.facts import MetalTable

from ..link.claims import SlotClaim, claims_on
from ..link.signature import LinkSignature

TABLE_SIZES: dict[MetalTable, int] = {"buffer": 31, "texture": 128, "sampler": 16}
OVERFLOW = "metal-table-overflow"
DEFAULT_VERTEX_BUFFERS = (23, 30)
SDL_VERTEX_BUFFERS = (14, 30)


class _Policy(NamedTuple):
    lend_vertex_range: bool = False  # to stages that fetch no vertices
    drop_unused: bool = False
    share: bool = False  # one slot between resources that no stage uses together


# Each is tried only where the one before it overflows.
_POLICIES = (_Policy(), _Policy(True), _Policy(True, True), _Policy(True, True, True))


def assign_slots(
    signatures: Sequence[LinkSignature], by_binding: bool, vertex_buffers: tuple[int, int]
) -> dict[SlotKey, int]:
    slots: dict[SlotKey, int] = {}
    for table in TABLE_SIZES:
        reserved = range(vertex_buffers[0], vertex_buffers[1] + 1) if table == "buffer" else range(0)
        slots |= _fit(table, claims_on(table, signatures), by_binding, reserved)
    return slots


def _fit(table: MetalTable, claims: list[SlotClaim], by_binding: bool, reserved: range) -> dict[SlotKey, int]:
    for policy in _POLICIES[:-1]:
        try:
            return _Table(table, reserved, policy).fill(claims, by_binding)
        except CompileError:
            continue
    return _Table(table, reserved, _POLICIES[-1]).fill(claims, by_binding)


class _Table:
    def __init__(self, name: MetalTable, reserved: range, policy: _Policy) -> None:
        self.name = name
        self.size = TABLE_SIZES[name]
        self.reserved = reserved
        self.policy = policy
        self.holders: dict[int, list[SlotClaim]] = {}

    def fill(self, claims: Iterable[SlotClaim], by_binding: bool) -> dict[SlotKey, int]:
        slots = {}
        for claim in claims:
            if self.policy.drop_unused and not claim.used_by:
                continue
            if by_binding and claim.binding:
                first = self._exactly(claim, claim.binding[1])
            else:
                # Beside fixed slots, counting down keeps clear of bindings that may be declared later.
                first = self._anywhere(claim, downwards=by_binding)
            slots[claim.key] = first
            for slot in range(first, first + claim.size):
                self.holders.setdefault(slot, []).append(claim)
        return slots

    def _anywhere(self, claim: SlotClaim, downwards: bool) -> int:
        starts = range(self.size - claim.size + 1)
        for first in reversed(starts) if downwards else starts:
            if first in self.holders and not self.policy.share:
                continue
            if not self._meets_vertex_data(claim, first) and not self._rival(claim, first):
                return first
        problem = f"does not fit in Metal's table of {self.size} {self.name}s"
        if self._meets_vertex_data(claim, self.reserved.start):
            problem += f", of which the option `vertex_buffers` reserves {len(self.reserved)}"
        raise claim.refused(problem, OVERFLOW)

    def _exactly(self, claim: SlotClaim, first: int) -> int:
        takes = f"takes {self.name} slot {first}"
        if claim.size > 1:
            takes = f"takes {self.name} slots {first} to {first + claim.size - 1}"
        takes += " under `slots: binding`"
        if first + claim.size > self.size:
            raise claim.refused(f"{takes}, but Metal's last is {self.size - 1}", OVERFLOW)
        if self._meets_vertex_data(claim, first):
            kept = f"{self.reserved[0]} to {self.reserved[-1]}"
            raise claim.refused(f"{takes}, but the option `vertex_buffers` reserves {kept}", OVERFLOW)
        if rival := self._rival(claim, first):
            message = (
                f"'{claim.name}' {takes}, where '{rival.name}' already is; `slots: auto` keeps them apart"
            )
            note = Note(f"'{rival.name}' is declared here", rival.site)
            raise CompileError(Diagnostic(message, "metal-slot-collision", claim.site, (note,)))
        return first

    def _meets_vertex_data(self, claim: SlotClaim, first: int) -> bool:
        if max(first, self.reserved.start) >= min(first + claim.size, self.reserved.stop):
            return False
        stages = claim.used_by if self.policy.drop_unused else claim.declared_by
        return not self.policy.lend_vertex_range or any(
            signature.stage == "vertex" and signature.interface["inputs"] for signature in stages
        )

    def _rival(self, claim: SlotClaim, first: int) -> SlotClaim | None:
        for slot in range(first, first + claim.size):
            for holder in self.holders.get(slot, ()):
                if not self.policy.share or not holder.used_by.isdisjoint(claim.used_by):
                    return holder
        return None
