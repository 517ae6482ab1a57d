"""The options of a Direct3D 12 target."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

from luv_build.compiler.diagnostics import Diagnostic
from luv_build.compiler.options import AUTO_OR_BOOLEAN, BOOLEAN, Option, choice

from ..link.linker import ProgramLinker
from ..options import FLIP_Y, LibraryStage, TargetOptions
from ..tools import Store, ToolNeed, Tools, unless_refused
from .finding import FOR_SDL, FOR_SDL_ARRAYS, OPTIONAL, REQUIRED

if TYPE_CHECKING:
    from luv_build.compiler.back.hlsl.target import HlslTarget


@dataclass(frozen=True)
class D3d12Options(TargetOptions):
    OPTIONS: ClassVar[Mapping[str, Option]] = {
        "flip_y": FLIP_Y,
        "base_vertex": Option(
            BOOLEAN, "Add a draw's first vertex and instance to their indices, as Vulkan does."
        ),
        "push_constants": Option(
            choice("root_constants", "buffer"), "How an engine gives Direct3D the push constants."
        ),
        "dxil": Option(
            AUTO_OR_BOOLEAN,
            "Compile each stage with your DXC; auto does so where it exists.",
            per_program=False,
        ),
    }

    flip_y: bool | None = None  # None: unless the preset is SDL's, whose clip space is Direct3D's
    base_vertex: bool = True
    push_constants: str = "root_constants"
    dxil: bool | None = None  # None: where DXC exists

    def for_compiler(self) -> HlslTarget:
        from luv_build.compiler.back.hlsl.target import HlslTarget

        return HlslTarget(
            self.version,
            bool(self.debug),
            self.auto_locations,
            flip_y=not self.for_sdl if self.flip_y is None else self.flip_y,
            mediump=self.mediump,
            # SDL supplies no such buffer, and asks that a draw which needs the indices start at 0.
            base_vertex=self.base_vertex and not self.for_sdl,
            sdl_gpu=self.for_sdl,
        )

    def compile_options(self) -> dict[str, object]:
        target, options = self.for_compiler(), super().compile_options()
        if self.for_sdl:
            return options | {"preset": self.preset, "flip_y": target.flip_y}
        return options | {name: False for name in ("flip_y", "base_vertex") if not getattr(target, name)}

    def new_linker(self, program: str, tools: Tools, store: Store | None) -> ProgramLinker:
        from .linker import D3d12Linker

        return D3d12Linker(program, self.version, self.push_constants == "root_constants")

    def variant_linker(self, shared: ProgramLinker, tools: Tools) -> ProgramLinker:
        from .linker import D3d12Linker

        assert isinstance(shared, D3d12Linker)
        return shared.for_variants(self.version)

    def tool_need(self) -> ToolNeed | None:
        if self.dxil is not None:
            return REQUIRED if self.dxil else None
        if self.for_sdl:
            return FOR_SDL if self.c_arrays == "none" else FOR_SDL_ARRAYS
        return OPTIONAL

    def tools_for_version(self, found: Tools) -> Tools:
        from .dxc import refusal_of_version

        fallback = "so `dxil: auto` ships HLSL, and no DXIL"
        if self.for_sdl:
            fallback += "; SDL cannot load such a bundle"
        if self.tool_need() == FOR_SDL_ARRAYS:
            message = "SDL cannot load this target's C arrays, which hold DXIL only under `dxil: true`"
            found = found._replace(diagnostics=(Diagnostic(message, "sdl-needs-dxil", severity="warning"),))
        return unless_refused(found, refusal_of_version(found, self.version), None if self.dxil else fallback)

    @property
    def requires_binaries(self) -> bool:
        return self.dxil is True

    def with_binaries(self) -> Self:
        return replace(self, dxil=True)

    def compile_binaries(
        self, stages: Mapping[str, LibraryStage], tools: Tools, store: Store | None
    ) -> dict[str, bytes]:
        from .dxc import compile_dxil

        return compile_dxil(tools, stages, self, store)
