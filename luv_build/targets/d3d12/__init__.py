"""Direct3D 12: HLSL text whose resources have registers and spaces, and DXIL where DXC exists.

options          `D3d12Options`, which leads to the rest
linker           joins the steps below
registers        gives each resource a register and a space
signatures       declares what passes between two stages alike in both
root_constants   their sizes, and whether a root signature has room for them
interface        puts registers, semantics and the profile into the reflection
finding          finds the user's DXC; `dxc` drives it
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from ..api import Api

if TYPE_CHECKING:
    from ..tools import ToolNeed, Tools
    from .options import D3d12Options


class D3d12(Api):
    name = "d3d12"
    title = "Direct3D 12"
    aliases = ("direct3d", "direct3d12", "directx", "directx12", "d3d", "dx12", "hlsl", "dxil")
    pack_number = 2

    versions = tuple(f"6.{minor}" for minor in range(9))
    default_version = (6, 0)
    version_of = "Direct3D's shader model"
    version_label = "SM"

    suffixes = (".hlsl", ".dxil")
    binary_suffix = ".dxil"

    code_title = "HLSL"

    version_flag = "--shader-model"
    version_metavar = "6.N"
    scons_builder = "Hlsl"

    def default_options(self) -> D3d12Options:
        from .options import D3d12Options

        return D3d12Options(self.default_version)

    def find_tools(self, need: ToolNeed) -> Tools:
        from .finding import find_dxc

        return find_dxc(need)

    def may_have_tools(self) -> bool:
        name = "dxc.exe" if os.name == "nt" else "dxc"
        return any(os.path.exists(os.path.join(folder, name)) for folder in os.get_exec_path())


API = D3d12()
