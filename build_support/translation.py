"""Which modules are compiled, and their way to C."""

import re
import shutil
import sys
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path

from mypyc.build import mypycify
from setuptools import Extension

from . import LIBRARY, stack_guard
from .shortcuts import with_shortcuts

ROOT = Path(__file__).resolve().parents[1]
COMPILER = Path("luv_build/compiler")

# Patterns for the files under `COMPILER` that stay Python. A class in one cannot extend a compiled class.
INTERPRETED = [
    # A build reads these before it knows whether it has anything to compile. They are plain data.
    "*__init__.py",
    "*options.py",
    "*/target.py",
    "api.py",
    "diagnostics.py",
    "holes.py",
    "limits.py",
    "reflection/facts.py",
    "slotted.py",
    "source_language.py",
    "stages.py",
    # Users may subclass what this defines.
    "spv/errors.py",
    # No build spends long in these.
    "analysis/verifier/*",
    "front/luv/*",
    "front/*symbols/*",
    "ir/dump.py",
    "spv/assembler.py",
    "spv/disassembler.py",
    "spv/merge.py",
    "spv/text_parser.py",
]

# Every C file reads the declarations of all modules, so few files are quick. Many keep all cores busy.
_C_FILES = 16

# A module's top level runs once, but is a third of the C and would take most of the optimizer's time.
_TOP_LEVEL = re.compile(r"^(?=char CPyDef_\w+__top_level__\(void\) \{)", re.M)
_UNOPTIMIZED = """\
#if defined(__clang__)
__attribute__((optnone))
#elif defined(__GNUC__)
__attribute__((optimize("O0")))
#endif
"""


def compiled_files() -> list[Path]:
    found = sorted(path.relative_to(ROOT / COMPILER) for path in (ROOT / COMPILER).rglob("*.py"))
    return [COMPILER / path for path in found if not any(fnmatch(path.as_posix(), p) for p in INTERPRETED)]


def module_name(path: Path) -> str:
    return ".".join(path.with_suffix("").parts)


def translate(optimization: str) -> list[Extension]:
    """Writes C into the current folder. Gives the library, and then a stub that imports each module."""
    files = compiled_files()
    _copy_sources(files)
    extensions: list[Extension] = mypycify(
        ["--config-file=", *map(str, files)],
        opt_level=optimization,
        debug_level="0",
        multi_file=True,
        group_name=LIBRARY,
        target_dir="c",
    )
    library = extensions[0]
    generated = [Path(name) for name in library.sources if Path(name).name.startswith("__native")]
    runtime = [name for name in library.sources if Path(name) not in generated]
    for path in generated:
        code = stack_guard.guarded(path.read_text(encoding="utf-8"))
        path.write_text(_TOP_LEVEL.sub(_UNOPTIMIZED, code), encoding="utf-8")
    for extension in extensions:
        # A newer C compiler's warnings are no reason to refuse a user.
        extension.extra_compile_args = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
    library.sources = [*_gathered(generated), *runtime, shutil.copy(stack_guard.C_FILE, "c")]
    return extensions


def _copy_sources(compiled: list[Path]) -> None:
    shutil.copytree(ROOT / COMPILER, COMPILER, ignore=shutil.ignore_patterns("__pycache__"))
    Path("luv_build/__init__.py").touch()  # the real one would lead mypy to the rest, and to its libraries
    sys.path.insert(0, str(ROOT))
    modules = {
        path: import_module(module_name(path)) for path in compiled
    }  # all first, to know every subclass
    for path, module in modules.items():
        path.write_text(with_shortcuts(path.read_text(encoding="utf-8"), module), encoding="utf-8")


def _gathered(files: list[Path]) -> list[str]:
    """A few C files of like size that include the given ones. Neighbours stay together, for inlining."""
    share = sum(path.stat().st_size for path in files) // _C_FILES + 1
    parts: dict[str, str] = {}
    size = 0
    for path in files:
        name = f"c/part{size // share}.c"
        parts[name] = parts.get(name, "") + f'#include "{path.relative_to("c").as_posix()}"\n'
        size += path.stat().st_size
    for name, text in parts.items():
        Path(name).write_text(text, encoding="utf-8")
    return list(parts)
