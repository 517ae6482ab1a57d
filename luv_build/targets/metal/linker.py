"""Finishes MSL text."""

from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from hashlib import sha256

from luv_build.bundle.records import ProgramFacts
from luv_build.compiler.api import Artifact
from luv_build.compiler.diagnostics import CompileError, Diagnostic, has_errors
from luv_build.compiler.holes import EntrySuffix, HoleKey, SlotKey
from luv_build.compiler.reflection.facts import StageFacts
from luv_build.compiler.stages import StageName

from ..link.adapt import InputWidths
from ..link.check import Junction
from ..link.holes import fill_text
from ..link.linker import Linked, ProgramLinker, Resolved
from ..link.signature import LinkSignature
from .arrays import model_changes, model_conflicts
from .interface import interface_with_slots
from .slots import DEFAULT_VERTEX_BUFFERS, SDL_VERTEX_BUFFERS, assign_slots


class MetalLinker(ProgramLinker):
    def __init__(
        self,
        name: str,
        version: tuple[int, int],
        slots: str,
        vertex_buffers: tuple[int, int] | None,
        for_library: bool,
    ) -> None:
        super().__init__(name)
        self._version = version
        self._numbering = slots
        self._vertex_buffers = (
            SDL_VERTEX_BUFFERS if slots == "sdl_gpu" else vertex_buffers or DEFAULT_VERTEX_BUFFERS
        )
        self._for_library = for_library
        self._widths = InputWidths("Metal", "metal-varying-width")
        self._slots: dict[LinkSignature, dict[SlotKey, int]] = {}
        # For SDL: each stage with the version that it is compiled as, and whether into a library.
        self._uses: dict[tuple[LinkSignature, tuple[int, int], bool], None] = {}

    def for_variants(self, version: tuple[int, int], for_library: bool) -> "MetalLinker":
        twin = copy(self)  # shallow, so the two share what they learn of the program
        twin._version, twin._for_library = version, for_library
        return twin

    def add(self, stages: Mapping[StageName, Artifact], label: str = "") -> None:
        super().add(stages, label)
        if self._numbering == "sdl_gpu":
            for stage, artifact in stages.items():
                self._uses[self.signatures.of(stage, artifact), self._version, self._for_library] = None

    def adapt(self, junction: Junction) -> Iterator[Diagnostic]:
        return self._widths.add(junction)

    def conflicts(self, first: LinkSignature, second: LinkSignature) -> Iterable[Diagnostic]:
        return [*super().conflicts(first, second), *model_conflicts(first, second)]

    def assign_slots(self, stages_fit: bool) -> Iterable[Diagnostic]:
        problems: list[Diagnostic] = []
        try:
            self._slots = self._numbered(list(self.signatures), problems)
        except CompileError as overflow:
            problems += overflow.diagnostics
        if stages_fit:
            problems += model_changes(self.first_labels())
        return problems

    def _numbered(
        self, signatures: list[LinkSignature], problems: list[Diagnostic]
    ) -> dict[LinkSignature, dict[SlotKey, int]]:
        if self._numbering == "sdl_gpu":
            from .sdl import sdl_slots
            from .sdl_support import unsupplied

            for use in self._uses:
                problems += unsupplied(*use, self.for_sdl)
            return {} if has_errors(problems) else sdl_slots(signatures, problems, self.for_sdl)
        by_binding = self._numbering == "binding"
        return dict.fromkeys(signatures, assign_slots(signatures, by_binding, self._vertex_buffers))

    def resolve(self, signature: LinkSignature, values: dict[HoleKey, int], facts: StageFacts) -> Resolved:
        slots = self._slots.get(signature, {})
        values.update(slots.items())
        values |= self._widths.values(signature)
        return Resolved(values, interface_with_slots(facts, signature, slots))

    def program_facts(self) -> ProgramFacts:
        has_vertices = any(signature.stage == "vertex" for signature in self.signatures)
        return {"vertex_buffers": list(self._vertex_buffers)} if has_vertices else {}

    def link(self, stages: Mapping[StageName, Artifact]) -> dict[StageName, Linked]:
        linked = super().link(stages)
        if self._for_library:
            # Named after its text, so that equal stages stay equal and are compiled and stored once.
            for stage, artifact in stages.items():
                values, interface, _ = self.resolved(stage, artifact)
                suffix = "_" + linked[stage].sha256[:16]
                code = fill_text(artifact, values, {EntrySuffix(): suffix})
                linked[stage] = Linked(code, artifact.entry + suffix, sha256(code).hexdigest(), interface)
        return linked
