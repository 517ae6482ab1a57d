"""How cost grows with a shader or a project: ten times the input should cost ten times as much."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from luv_build.pipeline.api import Settings, StageSettings
from luv_build.pipeline.build import build
from luv_build.pipeline.execute.jobs import warm_up
from luv_build.pipeline.garbage import rare_collections
from luv_build.pipeline.single_stage import compile_one

from .manifests import SHAPES
from .measure import Options, Row, duration, mebibytes


def _long_function(size: int) -> tuple[str, str]:
    lines = [f"float t{n + 1} = sin(t{n}) * {n}.5 + v[{n % 64}];" for n in range(size)]
    return "", "\n".join(["float t0 = v[0];", *lines, f"v[0] = t{size};"])


def _long_sum(size: int) -> tuple[str, str]:
    return "", "v[0] = " + "\n + ".join(f"v[{n % 64}] * {n}.5" for n in range(size)) + ";"


def _long_chain(size: int) -> tuple[str, str]:
    return "", "\nelse ".join(f"if (v[1] < {n}.0) v[0] = {n}.5;" for n in range(size))


def _large_array(size: int) -> tuple[str, str]:
    values = ",\n".join(f"{n}.5" for n in range(size))
    return f"const float table[{size}] = float[]({values});", "v[0] = table[int(v[1])];"


_SHAPES: dict[str, tuple[Callable[[int], tuple[str, str]], int]] = {
    "A function of {:,} statements": (_long_function, 500),
    "A sum of {:,} terms": (_long_sum, 500),
    "An `else if` chain of {:,} arms": (_long_chain, 200),
    "A constant array of {:,} floats": (_large_array, 4_000),
}


def growth(options: Options) -> Iterator[Row]:
    # A process for each compile, so that none finds another's work in the compiler's caches.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for title, (make, usual) in _SHAPES.items():
            paths = []
            for size in (usual, 10 * usual):
                path = options.folder / f"{size}.comp"
                declarations, body = make(size)
                buffer = "layout(binding = 0) buffer Values { float v[64]; };"
                path.write_text(f"#version 450\n{buffer}\n{declarations}\nvoid main() {{\n{body}\n}}\n")
                paths.append(str(path))
            # In turn, and often, since a shared machine's speed drifts.
            times = [list(pool.map(_cost, paths, [False, False])) for _ in range(3 * options.runs)]
            small_time, seconds = map(min, zip(*times, strict=True))
            small_memory, memory = pool.map(_cost, paths, [True, True])
            ratios = (seconds / small_time, memory / small_memory)
            yield Row(
                title.format(10 * usual),
                f"{duration(seconds)}, {mebibytes(memory)}",
                f"a tenth of it: {duration(small_time)}, {mebibytes(small_memory)}",
                "{:.1f} times the time, {:.1f} times the memory".format(*ratios),
            )


def projects(options: Options) -> Iterator[Row]:
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for name in SHAPES:
            measure = partial(_build_time, name, options.folder)
            times = [list(pool.map(measure, (100, 1_000))) for _ in range(options.runs)]
            small, large = map(min, zip(*times, strict=True))
            beside = f"100: {duration(small)}"
            yield Row(f"1,000 {name}", duration(large), beside, f"{large / small:.1f} times")


def _build_time(name: str, parent: Path, size: int) -> float:
    """Processor seconds for a cold build, after a tiny one has paid for the imports."""
    shape = SHAPES[name]
    for count in (2, size):
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            settings = Settings(shape.write(Path(folder), count), jobs=1)
            start = time.process_time()
            outcome = build(settings)
            seconds = time.process_time() - start
        if outcome.ok != shape.builds:
            raise RuntimeError("\n".join(map(str, outcome.problems)))
    return seconds


def _cost(path: str, in_memory: bool) -> float:
    """Processor seconds, or peak bytes, for one compile to both APIs."""
    warm_up()
    if in_memory:
        tracemalloc.start()
    start = time.process_time()
    with rare_collections():
        outcome = compile_one(StageSettings(path, (f"{path}.spv", f"{path}.metal")))
    if not outcome.ok:
        raise RuntimeError("\n".join(map(str, outcome.problems)))
    return tracemalloc.get_traced_memory()[1] if in_memory else time.process_time() - start
