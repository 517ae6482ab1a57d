"""The row that gives a watch over large, real shaders a working day's saves."""

import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

import psutil

from luv_build.pipeline.api import Settings
from luv_build.pipeline.build import build

from .collection import large_programs, read
from .large import built_by_us
from .large_saves import copy_program, literals_in_functions
from .measure import CORES, Options, Row, mebibytes

_PROGRAMS = 10  # of each collection
_SAVES = 2_000  # one in each 15 seconds of eight hours


def day(options: Options) -> Iterator[Row]:
    folder = options.folder
    copies = [
        copy_program(program, collection, folder)
        for collection in options.collections
        for program in large_programs(collection)[:_PROGRAMS]
    ]
    programs = built_by_us(copies, folder)
    if not programs:
        return
    were_read = sorted(map(Path, build(Settings(str(folder / "shaders.yaml"))).read))
    paths = [path for path in were_read if any(literals_in_functions(path, read(path)))]
    watch = [options.install.python, "-m", "luv_build", "watch", "--json", f"-j{CORES}"]
    chance, peak = random.Random(1), 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with psutil.Popen(watch, cwd=folder, env=options.install.environment, **pipes) as process:
        try:
            process.stdout.readline()
            for save in range(_SAVES):
                path = chance.choice(paths)
                literal = chance.choice(list(literals_in_functions(path, read(path))))
                path.write_text(literal.changed(save, chance.randrange(2)), "utf-8")
                process.stdout.readline()
                peak = max(peak, *(each.memory_info().rss for each in (process, *process.children())))
        finally:
            process.terminate()
    work = f"A watch's largest process, over {_SAVES:,} saves among {len(programs)} large programs"
    yield Row(work, mebibytes(peak), "", "")
