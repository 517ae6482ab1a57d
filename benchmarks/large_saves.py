"""The rows that time a save within one function of a large, real shader, under `luv-build watch`."""

import json
import random
import re
import shutil
import struct
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from .collection import LARGE, Program, included_by, large_programs, program_of, read, stage_texts
from .large import write_stages
from .measure import CORES, Options, Row, medians, timed, within
from .peers import GLSLC, SPIRV_CROSS
from .workloads import write_project

_FILES = 3  # of each collection
_TRIES = 24
_FIRST_MARK = 7001.25
# Comments, directives and braces, so that only the literals within a function's braces are taken.
_TOKEN = re.compile(r"//.*|/\*(?s:.*?)\*/|#(?:.*\\\n)*.*|[{}]|(?<![\w.])(\d+\.\d+)(?![\deE])")


class Literal(NamedTuple):
    path: Path
    text: str  # of the whole file
    start: int
    end: int

    def changed(self, edit: int, new_lines: int) -> str:
        line = self.text.rfind("\n", 0, self.start) + 1
        before = self.text[:line] + "\n" * new_lines + self.text[line : self.start]
        return f"{before}0.{edit:03}5{self.text[self.end :]}"


def saves(options: Options) -> Iterator[Row]:
    for number, collection in enumerate(options.collections):
        edited: set[Path] = set()
        for attempt, original in enumerate(large_programs(collection)[:_TRIES]):
            folder = options.folder / f"{number}-{attempt}"
            program = copy_program(original, collection, folder)
            literal = live_literal(program, folder)
            if literal and (name := literal.path.relative_to(folder)) not in edited:
                rows = list(_time_saves(options, folder, program, literal))
                edited |= {name} if rows else set()
                yield from rows
            if len(edited) == _FILES:
                break


def copy_program(program: Program, collection: Path, folder: Path) -> Program:
    for path in program.files:
        copy = folder / path.relative_to(collection.anchor)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    return program_of((folder / program.source.relative_to(collection.anchor)).resolve())


def live_literal(program: Program, folder: Path) -> Literal | None:
    """One that reaches the output, in the largest file that has any.

    Most of a large shader may be unused. So each literal gets its own value, and `glslc` says which stay.
    """
    for path in sorted(program.files, key=lambda each: -each.stat().st_size):
        text = read(path)
        if len(text) < LARGE // 4:
            break
        literals = list(literals_in_functions(path, text))
        path.write_text(_marked(text, literals), "utf-8")
        sources = write_stages(program, folder, "marked").values() if literals else ()
        compiles = [[*GLSLC, source, "-o", "-"] for source in sources]
        code = b"".join(subprocess.run(each, cwd=folder, capture_output=True).stdout for each in compiles)
        path.write_text(text, "utf-8")
        words = {code[at : at + 4] for at in range(0, len(code), 4)}
        if live := [each for n, each in enumerate(literals) if struct.pack("<f", _FIRST_MARK + n) in words]:
            return random.Random(1).choice(live)
    return None


def _marked(text: str, literals: list[Literal]) -> str:
    pieces, end = [], 0
    for number, literal in enumerate(literals):
        pieces += [text[end : literal.start], str(_FIRST_MARK + number)]
        end = literal.end
    return "".join(pieces) + text[end:]


def literals_in_functions(path: Path, text: str) -> Iterator[Literal]:
    depth, in_function = 0, False
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            if depth == 0:
                in_function = text[max(0, token.start() - 80) : token.start()].rstrip().endswith(")")
            depth += 1
        elif token[0] == "}":
            depth = max(0, depth - 1)
        elif token[1] and depth and in_function:
            yield Literal(path, text, token.start(), token.end())


def _time_saves(options: Options, folder: Path, program: Program, literal: Literal) -> Iterator[Row]:
    """Gives no rows for a program that either side does not build."""
    before = stage_texts(program, folder)
    literal.path.write_text(literal.changed(0, 0), "utf-8")
    sources = write_stages(program, folder, "peer")
    commands = [
        command
        for stage, text in stage_texts(program, folder).items()
        if text != before[stage] or literal.path in included_by(text, folder)
        for command in (
            [*GLSLC, sources[stage], "-o", "p.spv"],
            [*SPIRV_CROSS, "p.spv", "--output", "p.metal"],
        )
    ]
    if any(subprocess.run(command, cwd=folder, capture_output=True).returncode for command in commands):
        return
    write_project(folder, {"p": {"source": str(program.source)}})
    watch = [options.install.python, "-m", "luv_build", "watch", "--json", f"-j{CORES}"]
    environment, edits, lines = options.install.environment, count(1), 0

    def wrote_both_bundles() -> bool:
        assert process.stdout
        return {"vulkan/bundle.json", "macos/bundle.json"} <= set(
            json.loads(process.stdout.readline())["written"]
        )

    def peer() -> float:
        time.sleep(0.2)  # until the watch has looked round after its build
        return sum(timed(command, folder) for command in commands)

    def save(new_lines: int) -> float:
        nonlocal lines
        lines += new_lines
        text = literal.changed(next(edits), lines)
        start = time.perf_counter()
        literal.path.write_text(text, "utf-8")
        if not wrote_both_bundles():
            raise SystemExit(f"the watch did not write both bundles after a save of {literal.path}")
        return time.perf_counter() - start

    with subprocess.Popen(
        watch, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        try:
            if not wrote_both_bundles():
                return
            theirs, changed, _, inserted = medians(
                options.runs, peer, partial(save, 0), peer, partial(save, 1)
            )
        finally:
            process.terminate()
    sizes = f"{len(literal.text) >> 10} KiB of the program's {program.size >> 10}"
    beside = f"`glslc` and `spirv-cross` on {len(commands) // 2} of {len(sources)} stages"
    yield within(f"Watch, a literal changed in `{literal.path.name}` ({sizes})", changed, beside, theirs)
    yield within("The same, with a line inserted", inserted, "the same", theirs)
