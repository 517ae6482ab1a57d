"""Judges `debug: variables` over folders of shaders, and compares GLSL's variables with `glslang -gVS`.

    python tools/debug_corpus.py FOLDER... [--glslang PROGRAM] [--validator PROGRAM]...

Each module must pass a validator, and every one that takes the shader without `debug`. It must have a scope
and a line for each instruction, and name each variable that glslang's names, in the same function. Types and
lines are compared too.
Exits with 1 if a module is invalid or lacks a name. Files that we refuse without `debug` are left out.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from luv_build.compiler.api import Request
from luv_build.compiler.back.spirv.target import VulkanTarget
from luv_build.compiler.driver import compile_stage
from luv_build.compiler.front import language_of, stage_from_path
from tests.support.compiling import disk_reader
from tests.support.debug_info import DebugInfo, Described
from tests.support.tools import find
from tools import corpus

_FAILURES = ("refused", "invalid", "name missing")
# A kind of outcome, and what to show of it.
Finding = tuple[str, str]


def judge(path: Path, options: argparse.Namespace) -> Iterator[Finding]:
    request = Request(path.as_posix(), language=options.language)
    targets = [VulkanTarget(), VulkanTarget(debug=True, variables=True)]
    plain, described = compile_stage(request, targets, disk_reader).artifacts
    if plain is None:
        yield "files left out", ""
    elif described is None:
        yield "refused", "only with debug information"
    elif complaint := _invalidity(described.code, plain.code, options.validator or [_oracle("spirv-val")]):
        yield "invalid", complaint
    else:
        yield "files valid", ""
        is_glsl = language_of(request.source, request.language).name == "glsl"
        if is_glsl and (theirs := _glslang(path, options.glslang)):
            yield "files compared", ""
            yield from _compare(DebugInfo(described.code).variables(), DebugInfo(theirs).variables())


def _oracle(name: str) -> str:
    """The one that the tests would use."""
    return find(name) or name


def _run(command: list[str], stdin: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    if not shutil.which(command[0]):
        sys.exit(
            f"cannot find {command[0]}; `python3 tests/run.py` installs the oracles (see docs/testing.md)"
        )
    return subprocess.run(command, input=stdin, capture_output=True, check=False)


def _complaint(code: bytes, validator: str) -> str:
    command = [validator, "--target-env", "vulkan1.2", "--scalar-block-layout", "-"]
    done = _run(command, code)
    return f"{validator}: {done.stderr.decode(errors='replace')[:300]}" if done.returncode else ""


def _invalidity(code: bytes, plain: bytes, validators: Sequence[str]) -> str:
    complaints = {validator: _complaint(code, validator) for validator in validators}
    for validator, complaint in complaints.items():
        # One may be too old for the shader itself.
        if complaint and (all(complaints.values()) or not _complaint(plain, validator)):
            return complaint
    try:
        DebugInfo(code).stops()
    except AssertionError as broken:
        return str(broken) or "a function or an entry point is not described once"
    return ""


def _glslang(path: Path, program: str) -> bytes | None:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "out.spv")
        command = [program, "-V", "-gVS", "--target-env", "vulkan1.2", "-o", str(module), str(path)]
        done = _run(command)
        return None if done.returncode else module.read_bytes()


def _compare(ours: list[Described], theirs: list[Described]) -> Iterator[Finding]:
    by_name: defaultdict[tuple[str, str], list[Described]] = defaultdict(list)
    for our in ours:
        by_name[our.function, our.name].append(our)
    for their in theirs:
        of_built_ins = bool(re.match(r"gl_(Mesh)?Per(Vertex|Primitive)", their.type))
        if of_built_ins and not their.name:
            yield "nameless blocks of built-ins, whose members we name one by one", ""
            continue
        left = by_name[their.function, their.name]
        if not left:
            yield "name missing", str(their)
            continue
        our = min(left, key=lambda each: (each.type != their.type, abs(each.line - their.line)))
        left.remove(our)
        yield "variables named by both", ""
        if of_built_ins:  # ours has only the members in use, and each of those has the value
            continue
        if our.type != their.type:
            kind = "type differs, by EXT" if our.type.replace("EXT", "") == their.type else "type differs"
            yield kind, f"{our.name}: ours {our.type}, theirs {their.type}"
        if our.line != their.line:
            kind = "line differs, of a built-in" if our.name.startswith("gl_") else "line differs"
            yield kind, f"{our.name}: ours {our.line}, theirs {their.line}"
        if their.has_value and not our.has_value:
            yield f"no value, of a {'local' if our.function else 'global'}", f"{our.name} at line {our.line}"


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path, help="folders or single files")
    parser.add_argument("--language", help="of every file, where its suffix does not say")
    parser.add_argument("--glslang", default=_oracle("glslang"), metavar="PROGRAM")
    parser.add_argument("--validator", action="append", metavar="PROGRAM", help="in place of spirv-val")
    parser.add_argument("--examples", type=int, default=5, metavar="N", help="shown of each kind of finding")
    options = parser.parse_args()
    tally: Counter[str] = Counter()
    for path in corpus.files_in(options.folders):
        if path.suffix != ".spv" and stage_from_path(path.name):
            for kind, detail in judge(path, options):
                tally[kind] += 1
                if detail and tally[kind] <= options.examples:
                    print(f"{path}: {kind}: {detail}")
    for kind, count in sorted(tally.items()):
        print(f"{count:7,} {kind}")
    return 1 if any(tally[kind] for kind in _FAILURES) else 0


if __name__ == "__main__":
    sys.exit(main())
