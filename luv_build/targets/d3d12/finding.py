"""Finds DXC. An idle build asks too, so this imports nothing that compiles."""

import os
import shutil

from luv_build.compiler.diagnostics import CompileError, Diagnostic

from ..tools import NO_TOOLS, ToolNeed, Tools, version_of

REQUIRED, OPTIONAL = ("required",), ("optional",)
FOR_SDL = ("for SDL",)  # optional, but the bundle is of no use to SDL without it
FOR_SDL_ARRAYS = ("for SDL", "with C arrays")  # which DXC does not help while it is optional


def find_dxc(need: ToolNeed) -> Tools:
    if (dxc := shutil.which("dxc")) and (version := version_of([dxc])):
        return Tools(version, {"dxc": (os.path.abspath(dxc),)})  # it runs in another folder
    if need == OPTIONAL:
        return NO_TOOLS
    missing = (
        "DXIL needs Microsoft's compiler, `dxc`, on the PATH; it comes with the Windows SDK and the Vulkan "
        "SDK"
    )
    if need in (FOR_SDL, FOR_SDL_ARRAYS):
        message = (
            f"SDL cannot load this target's bundle, which holds HLSL text and no DXIL. {missing}. "
            "Install it, or state `dxil: false` if you want the text"
        )
        return Tools(diagnostics=(Diagnostic(message, "sdl-needs-dxil", severity="warning"),))
    raise CompileError(
        Diagnostic(f"{missing}. `dxil: auto` ships HLSL where there is none", "tool-not-found")
    )
