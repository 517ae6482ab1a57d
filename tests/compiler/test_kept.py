"""What a process keeps between compiles is bounded."""

import gc
import subprocess
import sys

import pytest

from luv_build.compiler.api import Request
from luv_build.compiler.driver import compile_stage
from luv_build.compiler.kept import KEPT
from tests.support import compiling


def growth_in_blocks(path_of):
    """The most that the process grows while it compiles 30 different shaders."""
    KEPT.forget()
    gc.collect()
    start, most = sys.getallocatedblocks(), 0
    for number in range(30):
        body = "".join(f"gl_Position += vec4(gl_Position.x * {number}.{each});" for each in range(40))
        read = compiling.memory_reader({path_of(number): f"#version 450\nvoid main() {{ {body} }}"})
        assert all(compile_stage(Request(path_of(number)), [compiling.VULKAN], read).artifacts)
        most = max(most, sys.getallocatedblocks() - start)
    return most


@pytest.mark.slow
def test_growth_stops_at_the_allowance(monkeypatch):
    unbounded = growth_in_blocks("{}.vert".format)
    assert growth_in_blocks(lambda _: "edited.vert") < unbounded / 4
    monkeypatch.setattr(KEPT, "interval", 0.0)
    monkeypatch.setattr(KEPT, "allowance", 1 << 20)
    assert growth_in_blocks("{}.vert".format) < unbounded / 3


def test_the_tables_are_emptied_before_python_searches_them_for_cycles_at_its_exit():
    program = """import atexit
atexit.register(lambda: print(table))
from luv_build.compiler.kept import KEPT
table = KEPT.table()
table[1] = 2
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True).stdout.strip() == b"{}"
