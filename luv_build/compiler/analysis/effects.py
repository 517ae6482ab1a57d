"""What calls and stores may change, and which values stay the same across them."""

from collections.abc import Iterable

from ..ir import nodes as n
from ..ir.module import LOCAL_STORAGE, Function, Module, Variable
from ..ir.walk import expressions_in, operands, statements_in
from .memo import remembered
from .usage import module_usage


@remembered
def calls_in(function: Function) -> list[n.Call | n.Intrinsic]:
    return [expr for expr in expressions_in(function.body) if isinstance(expr, (n.Call, n.Intrinsic))]


def written_by(calls: Iterable[n.Call | n.Intrinsic]) -> set[Variable]:
    """The variables that the calls may change through their arguments."""
    places: list[n.Expr] = []
    for call in calls:
        if isinstance(call, n.Call):
            pairs = zip(call.args, call.signature.parameters, strict=True)
            places += [argument for argument, parameter in pairs if parameter.direction != "in"]
        else:
            places += [call.args[at] for at in call.builtin.writes]
    return _variables_of(places)


def assigned_in(body: n.Body) -> set[Variable]:
    """The variables that the statements assign, or pass as outputs.

    In the IR, a call with outputs is always a statement's whole value, so no expression need be walked.
    """
    places: list[n.Expr] = []
    calls: list[n.Call | n.Intrinsic] = []
    for statement in statements_in(body):
        if type(statement) is n.Assign:
            places.append(statement.target)
        if isinstance(statement, (n.Declare, n.Assign, n.Evaluate, n.Return)):
            value = statement.value
            if isinstance(value, (n.Call, n.Intrinsic)):
                calls.append(value)
    return written_by(calls) | _variables_of(places)


def _variables_of(places: list[n.Expr]) -> set[Variable]:
    return {root.variable for root in map(n.root_of, places) if isinstance(root, n.Ref)}


def is_untouched(expr: n.Expr, written: set[Variable]) -> bool:
    """Whether it has one value before and after code that may write any memory, and those locals."""
    if isinstance(expr, n.Ref):
        variable = expr.variable
        if variable.storage in LOCAL_STORAGE:
            return variable not in written
        is_read_only = variable.storage in ("uniform", "push_constant", "specialization", "input")
        return is_read_only and not variable.builtin
    if isinstance(expr, (n.Call, n.TextureOp, n.Deref)):
        return False
    if isinstance(expr, n.Intrinsic) and (expr.builtin.effects or expr.builtin.convergent):
        return False
    return all(is_untouched(operand, written) for operand in operands(expr))


def writes_memory(module: Module) -> bool:
    """Whether the stage stores to a buffer or an image, or has any atomic operation."""
    usage = module_usage(module)
    return (
        any(variable.storage == "buffer" for variable in usage.written)
        or any(op.op == "store" for op in usage.textures)
        or any(builtin.family == "atomic" for builtin in usage.builtins)
        or any(map(_stores_by_pointer, module.functions.values()))
    )


@remembered
def _stores_by_pointer(function: Function) -> bool:
    return any(
        isinstance(statement, n.Assign) and isinstance(n.root_of(statement.target), n.Deref)
        for statement in statements_in(function.body)
    )
