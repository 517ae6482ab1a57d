"""Holds the package's imports to the shape in docs/architecture.md. Takes the package's folder.

Imports point down the layers, only the lists of languages and APIs lead to any one of them, and no modules
import each other in a circle unless a grammar's own recursion needs it. Imports within functions count too.
"""

import ast
import sys
from collections.abc import Iterator, Mapping
from importlib.util import resolve_name
from pathlib import Path

# From the top down. A module may import its own part, and any part of a lower layer. What is not listed is
# a door, which stands above them all.
LAYERS = [
    ["pipeline"],
    ["outside"],
    ["targets"],
    ["bundle"],
    ["compiler.driver"],
    ["compiler.front", "compiler.back", "compiler.reflection"],
    ["compiler.passes"],
    ["compiler.analysis"],
    ["compiler.ir", "compiler.spv"],
    ["compiler", "compiler.reflection.facts"],
]

# Each folder in these is one language, back end or API, except those that they all share.
SHARED = {
    "compiler.front": [
        "preprocessor",
        "builder",
        "control_flow",
        "specialization",
        "memo",
        "token_reader",
        "parsing",
        "symbols",
        "c_operators",
        "integer_bits",
    ],
    "compiler.back": ["text"],
    "targets": ["api", "options", "tools", "stage_compiler", "link"],
}

# The public module whose functions are documented in terms of SPIR-V and MSL.
NAMES_BOTH_APIS = "provenance"

# The modules that may import each other, because what they describe is recursive.
RECURSIVE = [
    # An array's type may name the constant that sizes it, whose value is an expression, which has a type.
    "compiler.ir.types compiler.ir.module compiler.ir.nodes compiler.ir.spirv_level",
    # The same recursion, where SPIR-V declares such a type and computes its length.
    "compiler.back.spirv.declarations.types compiler.back.spirv.declarations.specialization"
    " compiler.back.spirv.operators",
]

COMPILER_LIBRARIES = {*sys.stdlib_module_names, "mypy_extensions"}
DOOR_LIBRARIES = {"SCons", "watchdog", "rich"}


def within(module: str, part: str) -> bool:
    return f"{module}.".startswith(f"{part}.")


def imports(path: Path, root: Path) -> Iterator[tuple[int, str]]:
    """Each module that a file imports, with the line."""
    package = ".".join(path.parent.relative_to(root).parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                inner = root.joinpath(*base.split("."), alias.name)
                is_module = inner.is_dir() or inner.with_suffix(".py").is_file()
                yield node.lineno, f"{base}.{alias.name}" if is_module else base


def place_of(module: str) -> tuple[str, int]:
    """The narrowest part that holds a module, and how many layers lie above it."""
    holders = [
        (part, depth) for depth, layer in enumerate(LAYERS, 1) for part in layer if within(module, part)
    ]
    return max(holders, key=lambda holder: len(holder[0]), default=("", 0))


def plug_in_of(module: str) -> str | None:
    """The folder of the language, back end or API that a module belongs to."""
    for folder, shared in SHARED.items():
        name = module.removeprefix(f"{folder}.").partition(".")[0]
        if module.startswith(f"{folder}.") and name not in shared:
            return f"{folder}.{name}"
    return None


def objection(module: str, imported: str) -> str | None:
    """Why one of our modules may not import another."""
    (part, depth), (other_part, other_depth) = place_of(module), place_of(imported)
    if imported and part != other_part and other_depth <= depth and not (depth == other_depth == len(LAYERS)):
        return "imports point down the layers"
    own, other = plug_in_of(module), plug_in_of(imported)
    if other is None or other == own or module == NAMES_BOTH_APIS:
        return None
    if own and within(own, "targets") and within(other, "compiler.back"):
        return None
    if within(module, "outside") and within(other, "compiler.front"):
        return None
    return "shared code names no language or API, and none of those names another"


def may_use(module: str, library: str) -> bool:
    if within(module, "compiler"):
        return library in COMPILER_LIBRARIES
    return not place_of(module)[0] or library not in DOOR_LIBRARIES


def circles(graph: Mapping[str, set[str]]) -> set[frozenset[str]]:
    """The groups of modules in which each leads to all the others."""
    reached: dict[str, set[str]] = {}
    for start in graph:
        seen = reached[start] = set()
        pending = [start]
        while pending:
            new = graph.get(pending.pop(), set()) - seen
            seen |= new
            pending += new
    groups = {frozenset(b for b in reached[a] if a in reached.get(b, ())) for a in graph}
    return {group for group in groups if len(group) > 1}


def violations(package: Path) -> list[str]:
    found = []
    graph: dict[str, set[str]] = {}
    for path in sorted(package.rglob("*.py")):
        module = ".".join(
            part for part in path.relative_to(package).with_suffix("").parts if part != "__init__"
        )
        graph[module] = set()
        for line, imported in sorted(set(imports(path, package.parent))):
            library, _, inner = imported.partition(".")
            if library == package.name:
                graph[module] |= {inner} - {""}
                reason = objection(module, inner)
            else:
                reason = None if may_use(module, library) else "this layer does without that library"
            if reason:
                found.append(f"{path}:{line}: may not import {imported}: {reason}")
    for circle in sorted(map(sorted, circles(graph))):
        if not any(set(circle) <= set(allowed.split()) for allowed in RECURSIVE):
            found.append(f"these import each other in a circle: {' '.join(circle)}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(violations(Path(sys.argv[1]))) or None)
