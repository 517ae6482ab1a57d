"""Function prototypes and definitions."""

from collections.abc import Callable

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Parameter, Signature, Variable, signature
from luv_build.compiler.ir.nodes import Body
from luv_build.compiler.ir.vocabulary import Direction, InliningHint, ModeFlag
from luv_build.compiler.source import error

from ..context import Context, Unusable
from ..dialect import versions
from ..expressions import calls, tree_walk
from ..rules import sizes, storage_only
from ..syntax import tree as s
from ..syntax.keywords import NONUNIFORM, PRECISIONS
from . import variables, written_types
from .qualifiers import MEMORY, Qualifiers

_PARAMETER = PRECISIONS | MEMORY | {"const", "in", "out", "inout", "precise", NONUNIFORM}
_INLINING = "GL_EXT_function_control_attributes"
_FLAGS: frozenset[ModeFlag] = frozenset({"maximally_reconverges", "subgroup_uniform_control_flow"})

# Statements hold declarations, prototypes among them, so `statements` hands itself in for the body.
BodyChecker = Callable[[Context, list[s.Node]], Body]


def function(cx: Context, node: s.FunctionDeclaration, check_body: BodyChecker) -> None:
    try:
        words = Qualifiers(cx, node.qualifiers)
        words.only({*PRECISIONS, "precise", NONUNIFORM}, "a function's result")
        result = written_types.resolve(cx, node.result)
        if result is not t.VOID:
            sizes.require_sized(result, node.span)
        if result.opaque:
            raise error(node.span, f"a function cannot return {result}", "opaque-variable")
        pairs = [_parameter(cx, parameter) for parameter in node.parameters]
        parameters = tuple(parameter for parameter, _ in pairs)
        # Until its body is known, and for good if it is declared ahead, a function counts as impure.
        fresh = signature(
            node.name,
            parameters,
            result,
            False,
            written_types.is_relaxed(cx, words, result, node.span),
            NONUNIFORM in words,
        )
    except CompileError:
        if cx.lookup(node.name) is None:
            cx.bind(node.name, Unusable())
        raise
    if cx.scopes:
        versions.DESKTOP.require(cx.language, "a prototype within a function", node.span)
    others = _overloads(cx, node)
    earlier = _earlier(node, others, fresh)
    if earlier is None:
        _set_overloads(cx, node.name, (*others, fresh))
    cx.add_flags(_FLAGS.intersection(node.attributes))
    if node.attributes and (hint := _inlining(cx, node)):
        cx.bind(f"$inlining of {node.name}{fresh.types}", hint)
    if node.body is None:
        return
    key = f"body of {node.name}{fresh.types}"
    if cx.setting(key):
        raise error(node.span, f"'{node.name}' already has a body for these parameters", "redeclared")
    cx.bind("$" + key, True)
    own = tuple(variable for _, variable in pairs)
    body = _body(cx, node, node.body, result, own, check_body)
    final = earlier or fresh
    if not (earlier or cx.has_effects or any(p.direction != "in" for p in parameters)):
        final = signature(node.name, parameters, result, True, fresh.relaxed, fresh.nonuniform)
        _set_overloads(cx, node.name, (*others, final))
    made = cx.checked.functions[final] = Function(final, own, body, node.span, "precise" in words)
    if cx.extended:
        made.inlining = cx.setting(f"inlining of {node.name}{fresh.types}")


def _inlining(cx: Context, node: s.FunctionDeclaration) -> InliningHint | None:
    words = {"inline", "noinline"}.intersection(node.attributes)
    if not words:
        return None
    cx.language.require(_INLINING, f"[[{min(words)}]]", node.span)
    if len(words) > 1:
        raise error(node.span, "a function cannot be both [[inline]] and [[noinline]]", "invalid-qualifier")
    return "inline" if "inline" in words else "dont_inline"


def _overloads(cx: Context, node: s.FunctionDeclaration) -> tuple[Signature, ...]:
    cx.check_name(node.name, node.span)
    if cx.language.es:
        calls.refuse_redeclaration(cx, node.name, node.span)
    entity = cx.lookup(node.name)
    if entity is None or isinstance(entity, Unusable):
        return ()
    if not isinstance(entity, tuple):
        raise error(node.span, f"'{node.name}' is already declared, and not as a function", "redeclared")
    return entity


def _set_overloads(cx: Context, name: str, overloads: tuple[Signature, ...]) -> None:
    # Global even for a prototype within a function, since the definition must find it.
    cx.visible[name] = cx.checked.declared[name] = overloads


def _earlier(
    node: s.FunctionDeclaration, others: tuple[Signature, ...], fresh: Signature
) -> Signature | None:
    for other in others:
        if other.types == fresh.types:
            if other.result is not fresh.result:
                raise error(node.span, f"'{node.name}' was declared to return {other.result}", "redeclared")
            if [p.direction for p in other.parameters] != [p.direction for p in fresh.parameters]:
                raise error(
                    node.span, f"'{node.name}' was declared with other in and out qualifiers", "redeclared"
                )
            if [p.relaxed for p in other.parameters] != [p.relaxed for p in fresh.parameters]:
                raise error(node.span, f"'{node.name}' was declared with other precisions", "redeclared")
            return other
    return None


def _parameter(cx: Context, node: s.VariableDeclaration) -> tuple[Parameter, Variable]:
    words, declarator = Qualifiers(cx, node.qualifiers), node.declarators[0]
    type_ = tree_walk.with_dimensions(cx, written_types.resolve(cx, node.type), declarator.dimensions)
    sizes.require_sized(type_, node.span)
    words.only(_PARAMETER, "a parameter")
    if cx.stored_only:
        storage_only.require_arithmetic(cx, "a parameter that holds", node.span, type_)
    # A ray query is a handle, which is never copied.
    direction: Direction = _direction(words) if words.spans and not t.is_own_handle(type_) else "in"
    if direction != "in" and ("const" in words or type_.opaque):
        raise error(node.span, f"a const or opaque parameter cannot be {direction}", "invalid-qualifier")
    if not type_.width:
        sizes.within_limit(type_, node.span, limits.CONSTANT_SCALARS)
    variable = Variable(declarator.name, type_, "parameter", node.span, immutable="const" in words.spans)
    variables.qualify(cx, words, variable)
    if type_.opaque:
        variable.access = words.access
    return Parameter(type_, direction, variable.relaxed, variable.access), variable


def _direction(words: Qualifiers) -> Direction:
    if "inout" in words and (other := words.last(("in", "out"))):
        raise words.mistake(other, "cannot stand beside 'inout'")
    if "inout" in words or ("in" in words and "out" in words):
        return "inout"
    return "out" if "out" in words else "in"


def _body(
    cx: Context,
    node: s.FunctionDeclaration,
    body: s.Compound,
    result: t.Type,
    parameters: tuple[Variable, ...],
    check_body: BodyChecker,
) -> Body:
    cx.function, cx.result = node.name, result
    cx.open_scope()
    try:
        for variable in parameters:
            if variable.name:
                cx.declare(variable.name, variable, variable.span)
        checked = check_body(cx, body.statements)
    finally:
        cx.close_scope()
    if result is not t.VOID and not cx.has_return and not cx.checked.failed:
        raise error(node.span, f"'{node.name}' must return a {result}", "missing-return")
    return checked
