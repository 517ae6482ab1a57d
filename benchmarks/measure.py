"""Running a command against the clock, and a row of the table."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

CORES = 2
SCONS = [sys.executable, "-m", "SCons", "-Q", f"-j{CORES}"]
LUV_BUILD = [sys.executable, "-m", "luv_build"]
NINJA = ["ninja", f"-j{CORES}"]
# So that the checkout is what gets measured, whatever is installed.
ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[1])}


class Install(NamedTuple):
    """The luv-build that is measured."""

    python: str = sys.executable
    environment: Mapping[str, str] = ENVIRONMENT


CHECKOUT = Install()


def install_at(path: Path) -> Install:
    """From the Python that has it, or from a folder that holds `luv_build`."""
    if path.is_dir():
        return Install(sys.executable, {**os.environ, "PYTHONPATH": str(path.resolve())})
    return Install(str(path.absolute()), {**os.environ, "PYTHONPATH": ""})


class Options(NamedTuple):
    folder: Path  # empty, and ours to fill
    runs: int
    corpus: Path | None
    # For the rows of large shaders:
    collections: Sequence[Path] = ()
    programs: int = 0  # the most to try from one collection
    per_file: bool = False
    install: Install = CHECKOUT
    compiled: Install | None = None  # a second one, for the row `large`
    pair: Sequence[Path] = ()  # a folder of GLSL, and one with the same shaders in HLSL


class Row(NamedTuple):
    work: str
    ours: str
    beside: str
    ratio: str

    def __str__(self) -> str:
        return f"| {' | '.join(self)} |"


def faster(work: str, ours: float, peer_name: str, peer: float) -> Row:
    return Row(work, duration(ours), f"{peer_name}: {duration(peer)}", f"{peer / ours:.1f} times as fast")


def within(work: str, ours: float, peer_name: str, peer: float) -> Row:
    return Row(work, duration(ours), f"{peer_name}: {duration(peer)}", f"{ours / peer:.2f} of its time")


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def mebibytes(size: float) -> str:
    return f"{size / 2**20:.1f} MiB"


def timed(command: Sequence[str], folder: Path, install: Install = CHECKOUT) -> float:
    """Wall-clock seconds. A command that fails ends the benchmark, since it did not do the work."""
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=install.environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise SystemExit(f"`{' '.join(command)}` failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return seconds


def medians(runs: int, *measurements: Callable[[], float]) -> list[float]:
    """Takes the measurements in turn, so that a busy spell on the machine hits all alike."""
    rounds = [[measure() for measure in measurements] for _ in range(runs)]
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


def timed_with_memory(command: Sequence[str], folder: Path, install: Install = CHECKOUT) -> tuple[float, int]:
    """Also the peak of the resident memory of all its processes together, sampled ten times a second."""
    start = time.perf_counter()
    process = psutil.Popen(command, cwd=folder, env=install.environment, stdout=subprocess.DEVNULL)
    peak = 0
    while True:
        with suppress(psutil.Error):
            peak = max(
                peak, sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
            )
        with suppress(psutil.TimeoutExpired):
            if process.wait(0.1):
                raise SystemExit(f"`{' '.join(command)}` failed")
            return time.perf_counter() - start, peak
