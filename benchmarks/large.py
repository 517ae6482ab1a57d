"""The rows that build collections of large, real shaders."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from luv_build.compiler.stages import STAGE_SUFFIXES, StageName
from luv_build.pipeline.api import Settings
from luv_build.pipeline.build import build

from . import peers
from .collection import Program, large_programs, stage_texts
from .measure import CORES, NINJA, Install, Options, Row, faster, mebibytes, medians, timed, timed_with_memory
from .workloads import Compile, write_project

_KEPT_PROGRAMS = 2_000


def cold(options: Options) -> Iterator[Row]:
    for number, collection in enumerate(options.collections):
        folder = options.folder / str(number)
        found = large_programs(collection)
        programs = _built_by_both(found[: options.programs], folder)
        if not programs:
            raise SystemExit(f"no large shader in {collection} builds with both pipelines")
        sources = [source for each in programs.values() for source in each]
        peers.write_in_batches(folder / "batched.ninja", sources)
        installs = filter(None, (options.install, options.compiled))
        ours, *compiled, batched = medians(
            options.runs,
            *(partial(_cold_ours, install, folder, len(sources)) for install in installs),
            partial(peers.cold, folder, "batched.ninja"),
        )
        work = f"Cold, {len(programs):,} of the {len(found):,} large programs in `{collection.name}`"
        yield faster(work, ours, "`glslc` batched, then `spirv-cross`", batched)
        for seconds in compiled:
            yield faster("The same, with the compiled build", seconds, "the same", batched)
        if options.per_file:
            peers.write_per_variant(folder / "each.ninja", [Compile(source) for source in sources])
            each = peers.cold(folder, "each.ninja")
            yield faster(
                "The same, in pure Python" if compiled else "The same",
                ours,
                "Ninja, `glslc` and `spirv-cross` per stage",
                each,
            )


def kept(options: Options) -> Iterator[Row]:
    """One collection after the other, as a long watch would meet them."""
    found = [large_programs(collection) for collection in options.collections]
    share = min(1.0, _KEPT_PROGRAMS / max(1, sum(map(len, found))))
    programs = [program for each in found for program in each[: int(share * len(each))]]
    if not programs:
        return
    stages = [(str(program.source), stage) for program in programs for stage in program.stages]
    (options.folder / "stages.json").write_text(json.dumps(stages))
    command = [options.install.python, str(Path(__file__).with_name("compile_in_turn.py")), "stages.json"]
    _, peak = timed_with_memory(command, options.folder, options.install)
    yield Row(
        f"Peak memory of one process that compiles {len(programs):,} large programs", mebibytes(peak), "", ""
    )


def write_stages(program: Program, folder: Path, name: str) -> dict[StageName, str]:
    """Writes the peers' source of each stage, and gives the names of those files."""
    names = {}
    for stage, text in stage_texts(program, folder).items():
        names[stage] = f"{name}.{STAGE_SUFFIXES[stage]}"
        (folder / names[stage]).write_text(text, "utf-8")
    return names


def _built_by_both(programs: Sequence[Program], folder: Path) -> dict[Program, list[str]]:
    """With the peers' sources of each."""
    folder.mkdir()
    sources = {each: [*write_stages(each, folder, f"p{n}").values()] for n, each in enumerate(programs)}
    every = [source for each in sources.values() for source in each]
    peers.write_in_batches(folder / "trial.ninja", every, despite_errors=True)
    subprocess.run([*NINJA, "-f", "trial.ninja", "-k0"], cwd=folder, capture_output=True)
    built = {source for source in every if (folder / f"peer/{source}.spv.metal").exists()}
    theirs = [program for program in programs if built.issuperset(sources[program])]
    return {program: sources[program] for program in built_by_us(theirs, folder)}


def built_by_us(programs: Sequence[Program], folder: Path) -> list[Program]:
    """Leaves a project of those in the folder. A program may fail to link only once the others compile."""
    named = {f"p{number}": program for number, program in enumerate(programs)}
    while named:
        write_project(folder, {name: {"source": str(program.source)} for name, program in named.items()})
        outcome = build(Settings(str(folder / "shaders.yaml"), jobs=CORES))
        if outcome.ok:
            break
        errors = [problem for problem in outcome.problems if problem.diagnostic.severity == "error"]
        failed = {name for problem in errors for name in problem.programs}
        if not failed:
            raise SystemExit("\n".join(map(str, errors)))
        named = {name: program for name, program in named.items() if name not in failed}
    return list(named.values())


def _cold_ours(install: Install, folder: Path, stages: int) -> float:
    shutil.rmtree(folder / "build", ignore_errors=True)
    (folder / ".sconsign.dblite").unlink(missing_ok=True)
    command = [install.python, "-m", "SCons", "-Q", f"-j{CORES}", "shaders"]
    seconds = timed(command, folder, install)
    for pattern in ("vulkan/*.spv", "macos/*.metal"):
        if (count := len(list((folder / "build").glob(pattern)))) != stages:
            raise SystemExit(f"expected {stages} files {pattern}, but found {count}")
    return seconds
