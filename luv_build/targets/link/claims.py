"""Who asks for room in the tables of slots that an API numbers apart."""

from collections.abc import Iterable
from dataclasses import field

from luv_build.compiler.diagnostics import CompileError, Diagnostic, Site
from luv_build.compiler.holes import AddedSlot, SlotKey
from luv_build.compiler.reflection.facts import ResourceFacts
from luv_build.compiler.slotted import slotted

from .signature import LinkSignature, slot_key


@slotted
class SlotClaim:
    """One binding's run of slots in one table. Resources that alias the binding share it."""

    key: SlotKey
    name: str
    site: Site
    resource: ResourceFacts | None  # None for a buffer that we add
    size: int = 1
    unbounded: bool = False  # it takes every slot from its first on
    declared_by: set[LinkSignature] = field(default_factory=set)
    used_by: set[LinkSignature] = field(default_factory=set)

    @property
    def binding(self) -> tuple[int, int] | None:
        if self.resource is None or "binding" not in self.resource:
            return None
        return self.resource["set"], self.resource["binding"]

    @property
    def order(self) -> tuple[int, tuple[int, int], str]:
        """Descriptors, then push constants, then added buffers, which come and go with a body's text."""
        return 0 if self.binding else 1 if self.resource else 2, self.binding or (0, 0), self.name

    def refused(self, problem: str, reason: str) -> CompileError:
        advice = "`targets:` in the manifest can leave this program out"
        return CompileError(Diagnostic(f"'{self.name}' {problem}; {advice}", reason, self.site))


def claims_on(table: str, signatures: Iterable[LinkSignature]) -> list[SlotClaim]:
    claims: dict[SlotKey, SlotClaim] = {}
    for signature in signatures:
        asked = {key for key in signature.slot_keys if key.table == table}
        used = asked & signature.holes
        for resource in signature.resources:
            key = slot_key(table, resource.facts)
            if key in asked:
                claims.setdefault(key, SlotClaim(key, resource.name, resource.site, resource.facts))
                if resource.facts["used"]:
                    used.add(key)
        for key in asked:
            if isinstance(key, AddedSlot) and key not in claims:
                claims[key] = SlotClaim(key, key.name, signature.entry_site, None)
            claim = claims[key]
            claim.size = max(claim.size, signature.slots.get(key, 1))
            claim.unbounded |= signature.slots.get(key) == 0
            claim.declared_by.add(signature)
            if key in used:
                claim.used_by.add(signature)
    return sorted(claims.values(), key=lambda claim: claim.order)
