"""Prints the table of docs/performance.md."""

import argparse
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from . import builds, growth, keystrokes, large, large_saves, long_watch, watching
from .measure import CHECKOUT, CORES, Options, install_at

ROWS = {
    "cold": builds.cold,
    "corpus": builds.corpus,
    "hlsl": builds.hlsl,
    "large": large.cold,
    "saves": large_saves.saves,
    "typing": keystrokes.keystrokes,
    "kept": large.kept,
    "day": long_watch.day,
    "idle": builds.idle,
    "watch": watching.latency,
    "crowd": watching.crowd,
    "edits": watching.memory,
    "patrol": watching.patrol,
    "scale": builds.scale,
    "growth": growth.growth,
    "projects": growth.projects,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS), help="default: all")
    parser.add_argument(
        "--corpus", type=Path, metavar="DIR", help="real shaders; without them that row is left out"
    )
    parser.add_argument(
        "--pair", type=Path, nargs=2, default=[], metavar=("GLSL", "HLSL"), help="folders of the same shaders"
    )
    parser.add_argument("--runs", type=int, default=3, help="runs of each short measurement (default: 3)")
    group = parser.add_argument_group("the rows `large`, `saves`, `typing`, `kept` and `day`")
    group.add_argument(
        "--large", type=Path, nargs="+", default=[], metavar="DIR", help="collections of large shaders"
    )
    group.add_argument("--programs", type=int, default=200, help="the most to try from each (default: 200)")
    group.add_argument(
        "--per-file", action="store_true", help="also time the peers with a process for each file"
    )
    group.add_argument(
        "--install", type=Path, metavar="PATH", help="measure another luv-build: its Python, or its folder"
    )
    group.add_argument("--compiled", type=Path, metavar="PATH", help="for `large`, time this install as well")
    arguments = parser.parse_args()
    if missing := [tool for tool in ("ninja", "glslc", "spirv-cross") if not shutil.which(tool)]:
        parser.error(f"the peers need {', '.join(missing)} on the PATH")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    # An installed package has its bytecode; a checkout may not yet.
    subprocess.run([sys.executable, "-m", "compileall", "-q", str(Path(__file__).parents[1] / "luv_build")])

    print(f"{_machine()}\n\n| Work | luv-build | Beside | Ratio |\n|---|---|---|---|")
    for name in arguments.rows:
        with tempfile.TemporaryDirectory(prefix="luv-benchmark-") as folder:
            options = Options(
                Path(folder).resolve(),
                arguments.runs,
                arguments.corpus,
                [collection.resolve() for collection in arguments.large],
                arguments.programs,
                arguments.per_file,
                install_at(arguments.install) if arguments.install else CHECKOUT,
                install_at(arguments.compiled) if arguments.compiled else None,
                [folder.resolve() for folder in arguments.pair],
            )
            for row in ROWS[name](options):
                print(row, flush=True)


def _machine() -> str:
    processor = platform.processor() or platform.machine()
    if (info := Path("/proc/cpuinfo")).exists():
        names = (
            line.partition(":")[2].strip() for line in info.read_text().splitlines() if "model name" in line
        )
        processor = next(names, processor)
    glslc = subprocess.run(["glslc", "--version"], capture_output=True, text=True).stdout.partition("\n")[0]
    software = f"{platform.system()}, Python {platform.python_version()}, glslc from {glslc}"
    return f"{CORES} cores of {processor}, {software}."


if __name__ == "__main__":
    main()
