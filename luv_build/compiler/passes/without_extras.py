"""Stands before every back end but SPIR-V's, so that none of them needs to know of `ir.spirv_level`."""

from dataclasses import replace

from ..analysis.memo import remembered
from ..analysis.spirv_parts import spirv_parts
from ..analysis.usage import module_usage, reached_functions
from ..diagnostics import CompileError, Diagnostic
from ..ir import nodes as n
from ..ir.module import Function, Module
from ..ir.rewrite import rewrite_expressions
from ..source import diagnostic


def without_extras(module: Module) -> Module:
    """Calls an instruction's equivalent where it has one, and refuses all else at the author's line."""
    errors: dict[str, Diagnostic] = {}
    for part in spirv_parts(module):
        if not part.has_equivalent and part.what not in errors:
            message = (
                f"{part.what} can be built only for Vulkan; "
                "leave this program out of the other targets with `targets:` in the manifest"
            )
            errors[part.what] = diagnostic(part.span, message, "vulkan-only")
    if errors:
        raise CompileError(*errors.values())
    functions = {
        signature: _calling(function) or function for signature, function in module.functions.items()
    }
    for builtin, span in module_usage(module).builtins.items():
        if builtin.instruction and builtin.instruction.equivalent:
            equivalent = builtin.instruction.equivalent(span)
            functions[equivalent.signature] = equivalent
    entry = functions[module.entry.signature]
    return replace(module, entry=entry, functions=reached_functions([entry], functions), extras=None)


@remembered
def _calling(function: Function) -> Function | None:
    """None where it stays the same: a function in its own memo would not be freed with its last user."""
    result = rewrite_expressions(function, _as_call)
    return None if result is function else result


def _as_call(expr: n.Expr) -> n.Expr:
    if isinstance(expr, n.Intrinsic) and expr.builtin.instruction and expr.builtin.instruction.equivalent:
        return n.Call(
            expr.type, expr.span, expr.builtin.instruction.equivalent(expr.span).signature, expr.args
        )
    return expr
