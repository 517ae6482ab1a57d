"""Leaves out the inputs that the author's function never reads.

Stages often share one struct, and DXC drops the members that a stage leaves alone. So an engine does not
supply such an attribute, and the stage before may not write it.
"""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Final

from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Signature, Variable
from luv_build.compiler.ir.rewrite import rewrite_function, with_children, with_operands
from luv_build.compiler.ir.walk import children, operands

# The members that lead from a parameter to a part of it. Indices into arrays are left out.
Path = tuple[int, ...]
Functions = Mapping[Signature, Function]
_WHOLE: Final[tuple[Path, ...]] = ((),)


def without_unread_inputs(entry: Function, functions: Functions) -> Function:
    return rewrite_function(entry, partial(_pruned_statement, _Reads(functions)))


def _pruned_statement(reads: "_Reads", statement: n.Stmt) -> list[n.Stmt]:
    if type(statement) is n.Assign and type(n.root_of(statement.value)) is n.Ref:  # it copies an output
        return [statement]
    inner = [each if isinstance(each, tuple) else _pruned_calls(each, reads) for each in children(statement)]
    return [with_children(statement, inner)]


def _pruned_calls(expr: n.Expr, reads: "_Reads") -> n.Expr:
    if not isinstance(expr, n.Call):
        return with_operands(expr, [_pruned_calls(operand, reads) for operand in operands(expr)])
    return with_operands(
        expr,
        [
            _pruned(arg, reads.of(expr.signature, at)) if parameter.direction == "in" else arg
            for at, (arg, parameter) in enumerate(zip(expr.args, expr.signature.parameters, strict=True))
        ],
    )


def _pruned(value: n.Expr, paths: set[Path]) -> n.Expr:
    if not paths:
        return build.zero(value.type, value.span)
    if () in paths or not isinstance(value, n.Construct):
        return value
    if isinstance(value.type, t.Array):
        return with_operands(value, [_pruned(element, paths) for element in value.args])
    members = [
        arg if (at,) in paths else _pruned(arg, {path[1:] for path in paths if path[0] == at})
        for at, arg in enumerate(value.args)
    ]
    return with_operands(value, members)


class _Reads:
    """Walks each function once, backwards, so that a local's uses come before its declaration."""

    def __init__(self, functions: Functions) -> None:
        self.functions = functions
        self.parts: dict[Variable, set[Path]] = {}  # of each parameter of the functions walked so far
        self.named: set[Variable] = set()

    def of(self, signature: Signature, position: int) -> set[Path]:
        """The parts of a parameter that a function names. It may only write some, which does no harm."""
        function = self.functions[signature]
        if function.parameters[position] not in self.parts:
            for parameter in function.parameters:
                self.parts[parameter] = set()
            self.statements(function.body)
        return self.parts[function.parameters[position]]

    def statements(self, body: n.Body) -> None:
        for statement in reversed(body):
            if type(statement) is n.Declare:
                value = statement.value
                if value and (statement.variable in self.named or n.has_effects(value)):
                    self.visit(value)
            else:
                for child in reversed(children(statement)):
                    if isinstance(child, tuple):
                        self.statements(child)
                    else:
                        self.visit(child)

    def visit(self, expr: n.Expr, wanted: Iterable[Path] = _WHOLE) -> None:
        """`wanted` has the parts of `expr` that are used."""
        while type(expr) is n.Binary:  # most operators lean to the left
            if type(expr.right) is not n.Constant:
                self.visit(expr.right)
            expr, wanted = expr.left, _WHOLE
        path: Path = ()
        while type(expr) is n.Member or type(expr) is n.Swizzle or type(expr) is n.Index:
            if type(expr) is n.Member:
                path = (expr.index, *path)
            elif type(expr) is n.Index:
                self.visit(expr.index)
            expr = expr.base
        if type(expr) is n.Ref:
            self.named.add(expr.variable)
            if expr.variable in self.parts:
                for rest in wanted:
                    self.parts[expr.variable].add(path + rest)
        elif type(expr) is n.Call:
            for at, arg in enumerate(expr.args):
                self.visit(arg, self.of(expr.signature, at) if self.is_handed_on(arg) else _WHOLE)
        elif type(expr) is not n.Constant:
            for operand in operands(expr):
                self.visit(operand)

    def is_handed_on(self, arg: n.Expr) -> bool:
        """Whether it is a struct that lies in a parameter, so that the callee settles what is read of it."""
        root = n.root_of(arg)
        is_parameter = isinstance(root, n.Ref) and root.variable in self.parts
        return is_parameter and isinstance(t.innermost(arg.type), t.Struct)
