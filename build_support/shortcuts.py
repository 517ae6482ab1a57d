"""Spells out, in a copy of a module, what mypyc would otherwise leave to the interpreter.

Each shortcut means the same as what it replaces, so the source can stay idiomatic Python. No line moves, so
mypyc's errors and a traceback still point into the real file.
"""

import ast
import dataclasses
import inspect
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple, TypeGuard

Position = tuple[int, int]  # a line from 1, and an offset in its bytes


class Edit(NamedTuple):
    start: Position
    end: Position
    text: str


def with_shortcuts(text: str, module: ModuleType) -> str:
    """`module` is the text once imported, which says what its names mean."""
    tree = ast.parse(text)
    edits = [edit for shortcut in _SHORTCUTS for edit in shortcut(tree, module)]
    lines = text.encode().split(b"\n")
    for (first, start), (last, end), new in sorted(edits, reverse=True):
        # What spans lines stands within brackets, so empty lines can keep its place.
        replaced = lines[first - 1][:start] + new.encode() + b"\n" * (last - first) + lines[last - 1][end:]
        lines[first - 1 : last] = replaced.split(b"\n")
    return b"\n".join(lines).decode()


def _start(node: ast.expr | ast.stmt | ast.pattern) -> Position:
    return node.lineno, node.col_offset


def _end(node: ast.expr | ast.stmt | ast.pattern) -> Position:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return node.end_lineno, node.end_col_offset


def _insert(position: Position, text: str) -> Edit:
    return Edit(position, position, text)


def _replace(node: ast.expr | ast.pattern, text: str) -> Edit:
    return Edit(_start(node), _end(node), text)


def _meaning(node: ast.expr, module: ModuleType) -> object:
    """What a name such as `Binary` or `n.Binary` stands for in the module, or None."""
    if isinstance(node, ast.Attribute):
        return getattr(_meaning(node.value, module), node.attr, None)
    return getattr(module, node.id, None) if isinstance(node, ast.Name) else None


def _is_call(node: ast.AST, name: str) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name


def _imports_in_order(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`from . import types` also imports a name from there, so that mypy infers its constants first.

    mypyc has mypy check all modules as one circle of imports, in which only imported names set the order.
    """
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            for name in (alias.asname or alias.name for alias in node.names):
                imported = getattr(module, name)
                if isinstance(imported, ModuleType) and imported.__name__.startswith("luv_build."):
                    yield _insert(_end(node), f"; from {imported.__name__} import __name__ as _after_{name}")


def _object_as_a_global(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """For a field that is annotated `object`, mypyc looks that name up in the module alone."""
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    fields = [node for node in ast.walk(tree) if isinstance(node, ast.AnnAssign)]
    if imports and any(ast.unparse(field.annotation) == "object" for field in fields):
        yield _insert(_end(imports[0]), "; from builtins import object")


def _final_constants(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`LIMIT = 1` becomes `LIMIT: Final = 1`, which C reads from a variable and not from a dictionary."""
    stores = Counter(n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    edits = []
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name(name) as target], value) if name.isupper() and stores[name] == 1:
                # mypyc would build a constant tuple anew for each use.
                if type(getattr(module, name)) is not tuple and not _is_call(value, "TypeVar"):
                    edits.append(_insert(_end(target), ": Final"))
            case ast.AnnAssign(ast.Name(name), annotation, ast.expr()) if stores[name] == 1:
                if not ast.unparse(annotation).startswith(("Final", "TypeAlias")):
                    edits += [_insert(_start(annotation), "Final["), _insert(_end(annotation), "]")]
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    if edits and imports:
        yield _insert(_end(imports[0]), "; from typing import Final")
        yield from edits


def _spans_as_objects(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`Span` loses its length. mypyc would take each span apart, and build it anew to store it in a list."""
    for node in tree.body:
        match node:
            case ast.Assign([ast.Name("Span")], ast.Subscript() as value):
                yield _insert(_start(node), "from typing import Any; ")
                yield _replace(value, "tuple[Any, ...]")


def _unions_as_tuples(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`isinstance(x, A | B)` becomes `isinstance(x, (A, B))`, which builds no union."""

    def members(node: ast.expr) -> list[str]:
        if isinstance(node, ast.BinOp):
            return members(node.left) + members(node.right)
        return ["type(None)" if isinstance(node, ast.Constant) else ast.unparse(node)]

    for node in ast.walk(tree):
        if _is_call(node, "isinstance") and isinstance(node.args[1], ast.BinOp):
            yield _replace(node.args[1], f"({', '.join(members(node.args[1]))})")


def _exact_type_tests(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`type(x) is n.Leaf` becomes `isinstance(x, n.Leaf)`, which for such a class compares two addresses."""
    for node in ast.walk(tree):
        match node:
            case ast.Compare(call, [ast.Is() | ast.IsNot() as test], [named]) if _is_call(call, "type"):
                leaf = _meaning(named, module)
                if isinstance(leaf, type) and dataclasses.is_dataclass(leaf) and not leaf.__subclasses__():
                    question = f"isinstance({ast.unparse(call.args[0])}, {ast.unparse(named)})"
                    yield _replace(node, question if isinstance(test, ast.Is) else f"(not {question})")


def _class_patterns(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """`case A() | B():` becomes `case _ if isinstance(x, (A, B)):`, likewise."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Match) and isinstance(node.subject, ast.Name):
            for case in node.cases:
                pattern = case.pattern
                choices = pattern.patterns if isinstance(pattern, ast.MatchOr) else [pattern]
                bare = [
                    c for c in choices if isinstance(c, ast.MatchClass) and not c.patterns + c.kwd_patterns
                ]
                unbracketed = pattern.col_offset == node.col_offset + len("    case ")
                if bare == choices and case.guard is None and unbracketed:
                    classes = "".join(f"{ast.unparse(each.cls)}, " for each in bare)
                    yield _replace(pattern, f"_ if isinstance({node.subject.id}, ({classes}))")


def _dataclass_initializers(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """A dataclass gets its `__init__` as source, on the empty line that follows it."""
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            cls = getattr(module, node.name)
            options = vars(cls).get("__dataclass_params__")
            written = any(isinstance(each, ast.FunctionDef) and each.name == "__init__" for each in node.body)
            if options and not options.frozen and not written:
                yield _insert((_end(node)[0] + 1, 0), _initializer(cls))
                for decorator in node.decorator_list:  # or each import would still generate one
                    if _is_call(decorator, "dataclass") and options.init and decorator.keywords:
                        yield _insert(_end(decorator.keywords[-1].value), ", init=False")


def _slotted_as_dataclasses(tree: ast.Module, module: ModuleType) -> Iterator[Edit]:
    """mypyc makes a native class only under the decorators that it knows."""
    classes = [node for node in tree.body if isinstance(node, ast.ClassDef)]
    marks = [each for node in classes for each in node.decorator_list if ast.unparse(each) == "slotted"]
    if marks:
        first_import = next(node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom))
        yield _insert(_end(first_import), "; from dataclasses import dataclass")
        yield from (_replace(each, "dataclass(slots=True, eq=False, init=False)") for each in marks)


def _initializer(cls: Any) -> str:
    parameters, statements = ["self"], []
    for field in dataclasses.fields(cls):
        name = field.name
        owner = next(base for base in cls.__mro__ if name in _fields_of(base))
        annotation, default = _declaration(_fields_of(owner)[name])
        if owner.__module__ != cls.__module__:
            annotation = ""  # its names may mean nothing here; the assignment still checks the type
        if field.kw_only and "*" not in parameters:
            parameters.append("*")
        if not field.init:
            statements += [f"self.{name} = {default}"] if default else []
        elif field.default_factory is not dataclasses.MISSING:
            parameters.append(f"{name}{annotation and f': {annotation} | None'} = None")
            statements.append(f"self.{name} = {default} if {name} is None else {name}")
        else:
            parameters.append(f"{name}{annotation and f': {annotation}'}{default and f' = {default}'}")
            statements.append(f"self.{name} = {name}")
    if hasattr(cls, "__post_init__"):
        statements.append("self.__post_init__()")
    return f"    def __init__({', '.join(parameters)}) -> None: {'; '.join(statements) or 'pass'}"


def _declaration(field: ast.AnnAssign) -> tuple[str, str]:
    """The source of a field's type, and of its default if it has one."""
    annotation, value = field.annotation, field.value
    default = ast.unparse(value) if value else ""
    if value and _is_call(value, "field"):
        given = {keyword.arg: ast.unparse(keyword.value) for keyword in value.keywords}
        factory = given.get("default_factory")
        default = f"({factory})()" if factory else given.get("default", "")
        default = {"(list)()": "[]", "(dict)()": "{}"}.get(default, default)
    return (
        str(annotation.value) if isinstance(annotation, ast.Constant) else ast.unparse(annotation)
    ), default


@cache
def _fields_of(cls: type) -> dict[str, ast.AnnAssign]:
    """Those that a class itself declares."""
    body = (
        _classes_in(sys.modules[cls.__module__])[cls.__name__].body if dataclasses.is_dataclass(cls) else []
    )
    return {ast.unparse(each.target): each for each in body if isinstance(each, ast.AnnAssign)}


@cache
def _classes_in(module: ModuleType) -> dict[str, ast.ClassDef]:
    body = ast.parse(inspect.getsource(module)).body
    return {node.name: node for node in body if isinstance(node, ast.ClassDef)}


_SHORTCUTS = [
    _imports_in_order,
    _object_as_a_global,
    _final_constants,
    _spans_as_objects,
    _unions_as_tuples,
    _exact_type_tests,
    _class_patterns,
    _dataclass_initializers,
    _slotted_as_dataclasses,
]
