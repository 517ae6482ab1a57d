"""The rows that time `luv-build watch`."""

import hashlib
import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import psutil

from .measure import CORES, ENVIRONMENT, LUV_BUILD, Options, Row, duration, mebibytes, medians, timed, within
from .peers import GLSLC, SPIRV_CROSS
from .workloads import generate, shader

_PROGRAMS = 100


def latency(options: Options) -> Iterator[Row]:
    folder = options.folder
    with _watching(folder) as (_, save):

        def peer() -> float:
            time.sleep(0.4)  # until the watch has looked round after its build
            commands = ([*GLSLC, "p0.frag", "-o", "p0.spv"], [*SPIRV_CROSS, "p0.spv", "--output", "p0.metal"])
            return sum(timed(command, folder) for command in commands)

        theirs, ours = medians(7 * options.runs, peer, save)
    work = f"Watch, from a save among {_PROGRAMS} programs to both bundles written"
    yield within(work, ours, "one `glslc` and one `spirv-cross`", theirs)


def crowd(options: Options) -> Iterator[Row]:
    for calls in (0, 6):
        yield from _crowd(options.folder / str(calls), calls, 5 * options.runs)


def _crowd(folder: Path, calls: int, runs: int) -> Iterator[Row]:
    with (
        _watching(folder / "few", 500, calls) as (_, few),
        _watching(folder / "many", 5_000, calls) as (_, many),
    ):

        def after_a_pause(save: Callable[[], float]) -> float:
            time.sleep(1.5)  # until both watches have looked round after their builds
            return save()

        small, large = medians(runs, partial(after_a_pause, few), partial(after_a_pause, many))
    yield within(
        f"Watch, from a save among 5,000 programs that call {calls} functions", large, "among 500", small
    )
    packs = [path.read_bytes() for path in (folder / "many").glob("build/*/shaders.luvpack")]
    (floor,) = medians(5, partial(_hashing_time, max(packs, key=len)))
    yield within(
        "The same", large, f"SHA-256 of the larger pack alone, {mebibytes(max(map(len, packs)))}", floor
    )


def _hashing_time(pack: bytes) -> float:
    """`bundle.json` holds that hash, so no save can take less."""
    start = time.perf_counter()
    hashlib.sha256(pack)
    return time.perf_counter() - start


def memory(options: Options) -> Iterator[Row]:
    with _watching(options.folder) as (process, save):
        sizes = []
        for _ in range(11):
            for _ in range(100):
                save()
            sizes.append(process.memory_info().rss)
    early, late = sizes[0], sizes[-1]
    beside, ratio = f"before them: {mebibytes(early)}", f"{late / early:.2f} times"
    yield Row("Watch, memory after 1,000 more edits", mebibytes(late), beside, ratio)


def patrol(options: Options) -> Iterator[Row]:
    for files in (100, 5_000):
        folder = options.folder / str(files)
        included = [folder / f"lib/{number % 50}/part{number}.glsl" for number in range(files)]
        for path in included:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("")
        lines = "".join(f'#include "{path.parent.name}/{path.name}"\n' for path in included)
        (folder / "a.comp").write_text(f"#version 450\n{lines}void main() {{}}\n")
        manifest = "targets: {vulkan: {api: vulkan}}\ninclude_dirs: [override, lib]\nshaders: ['**/*.comp']"
        (folder / "shaders.yaml").write_text(manifest)
        os.link(included[0], alias := options.folder / f"alias{files}")
        with _watch_process(folder) as process:
            process.stdout.readline()
            time.sleep(6)
            # New files are read once more when their times can be trusted, which takes a round of them all.
            early, share = _idle_share(process, 20), _idle_share(process, 20)
            delays = []
            for edit in range(options.runs):
                start = time.perf_counter()
                alias.write_text(f"// {edit}")
                seconds = json.loads(process.stdout.readline())["seconds"]
                delays.append(time.perf_counter() - start - seconds)
                time.sleep(3)
        work = f"Watch, idle for 20 s over {files:,} files"
        yield Row(work, f"{share:.1%} of a core", f"in the 20 s before, its files being new: {early:.1%}", "")
        work = "The same, from a write through a hard link to the rebuild's start"
        yield Row(work, duration(max(delays)), "", "")


def _idle_share(process: psutil.Process, seconds: float) -> float:
    before: float = sum(process.cpu_times()[:2])
    time.sleep(seconds)
    after: float = sum(process.cpu_times()[:2])
    return (after - before) / seconds


@contextmanager
def _watch_process(folder: Path) -> Iterator[psutil.Process]:
    command = [*LUV_BUILD, "watch", "--json", f"-j{CORES}"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = psutil.Popen(command, cwd=folder, env=ENVIRONMENT, **pipes)
    try:
        yield process
    finally:
        process.terminate()
        process.wait()


@contextmanager
def _watching(
    folder: Path, programs: int = _PROGRAMS, calls: int = 6
) -> Iterator[tuple[psutil.Process, Callable[[], float]]]:
    """Gives the process, and a function that saves a new edit and times the rebuild."""
    generate(folder, programs, switches=(), always=calls)
    edits = count(2)

    def await_bundles() -> None:
        line = json.loads(process.stdout.readline())
        if not {"vulkan/bundle.json", "macos/bundle.json"} <= set(line["written"]):
            raise SystemExit(f"the watch did not write both bundles: {line}")

    def save() -> float:
        text = shader(0, macros_inside=False, always=calls, gain=f"{next(edits)}.0")
        start = time.perf_counter()
        (folder / "p0.frag").write_text(text)
        await_bundles()
        return time.perf_counter() - start

    with _watch_process(folder) as process:
        await_bundles()
        yield process, save
