"""Names, operators, conversions and constructors."""

from luv_build.compiler.analysis import nan_tests, ranges
from luv_build.compiler.back.text import matrices
from luv_build.compiler.back.text.operators import CONSTRUCTOR, NAME, UNARY, Code, constructed
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.values import flatten
from luv_build.compiler.ir.vocabulary import BinaryOperator

from ..context.module_text import warn
from ..declarations.constants import declare_constant, is_finite, literal
from ..declarations.helpers import helper
from ..interface.global_variables import override_name
from . import places
from .early_values import at_run_time, is_early
from .equality import equal
from .operators import infix, listed
from .writer import Writer, lowers, prints

_FLOOR_MOD = """\
fn $F(x: $T, y: $T) -> $T {
    let rest = x - y * (x / y);
    return rest + select($T(0), y, (rest != $T(0)) & ((rest ^ y) < $T(0)));
}"""
_REMAINDER = """\
fn $F(x: $T, y: $T) -> $T {
    return x - y * (x / y);  // some drivers get % of a negative number wrong
}"""
_NOT_FINITE = "WebGPU may assume that no value is infinite or NaN, so a large finite number is safer here"
_NAN_TEST = "WebGPU may assume that no value is infinite or NaN, and drop this test; use isnan or isinf"


@prints(n.Constant)
def _constant(w: Writer, expr: n.Constant) -> Code:
    origin = expr.origin
    if not is_finite(expr.value):
        w.ask(warn, expr.span, _NOT_FINITE, "webgpu-not-finite")
    if origin is not None and origin.type is expr.type:
        if origin in w.locals:
            return w.locals[origin], NAME
        if origin.storage == "constant" and (name := w.ask(declare_constant, origin)):
            return w.mention(name), NAME
    return literal(w, expr.type, expr.value)


@prints(n.Ref)
def _ref(w: Writer, expr: n.Ref) -> Code:
    variable = expr.variable
    if variable.storage != "specialization":
        return places.whole_variable(w, expr)
    if variable.type.width == 1:
        return w.mention(w.ask(override_name, variable)), NAME
    assert variable.initializer is not None
    return w.code(variable.initializer)  # only a scalar can be an override


@prints(n.Unary)
def _unary(w: Writer, expr: n.Unary) -> Code:
    type_ = expr.type
    if expr.op == "-" and not type_.width:
        return infix("*", w.code(expr.operand), literal(w, type_.scalar, -1.0))
    if expr.op == "-" and type_.scalar is t.UINT:
        return infix("-", literal(w, t.UINT, 0), w.code(expr.operand))
    return expr.op + w.operand(expr.operand), UNARY


def _is_within(expr: n.Expr, least: int, most: int) -> bool:
    return isinstance(expr, n.Constant) and all(least <= lane <= most for lane in flatten(expr.value))


def _divisor(w: Writer, dividend: n.Expr, expr: n.Expr) -> Code:
    if isinstance(expr, n.Constant) and all(flatten(expr.value)):
        return w.code(expr)
    if not expr.type.scalar.is_integer and not is_early(dividend):
        return w.code(expr)
    if not w.constant:
        return at_run_time(w, expr)
    code, zero, one = w.code(expr), *[w.code(build.constant(expr.type, n_, expr.span)) for n_ in (0, 1)]
    return w.apply("select", code[0], one[0], infix("==", code, zero)[0])


def _shift_count(w: Writer, shifted: t.Type, count: n.Expr) -> Code:
    """WGSL takes unsigned counts, one for each lane."""
    unsigned, span = t.with_scalar(shifted, t.UINT), count.span
    count = build.splat(build.convert(count, t.with_scalar(count.type, t.UINT)), unsigned, span)
    if is_early(count) and not _is_within(count, 0, 31):
        count = build.binary("&", count, build.constant(unsigned, 31, span), span)
    return w.code(count)


def is_plain_operation(w: Writer, op: BinaryOperator, left: n.Expr, right: n.Expr) -> bool:
    """Whether it is printed as its operator between the left operand and `right_operand`."""
    if op == "%" and left.type.scalar is t.INT:
        return not ranges.may_be_negative((left, right), w.ranges)
    return bool(left.type.width and right.type.width) and left.type.scalar is not t.BOOL


def right_operand(w: Writer, op: BinaryOperator, left: n.Expr, right: n.Expr) -> Code:
    if op in ("<<", ">>"):
        return _shift_count(w, left.type, right)
    if op in ("/", "%"):
        return _divisor(w, left, right)
    if op in ("&", "|", "^") and right.type.width == 1:
        right = build.splat(right, left.type, right.span)
    return w.code(right)


def warn_of_nan_test(w: Writer, test: n.Expr) -> None:
    w.ask(warn, test.span, _NAN_TEST, "webgpu-not-finite")


@prints(n.Binary)
def _binary(w: Writer, expr: n.Binary) -> Code:
    op, left, right, type_ = expr.op, expr.left, expr.right, expr.type
    if op in ("&&", "||"):
        if nan_tests.in_chain(expr, w.copies):
            warn_of_nan_test(w, expr)
        return infix(op, w.code(left), w.lazily(right))
    if op in build.COMPARISONS:
        if nan_tests.in_comparison(op, left, right, w.copies):
            warn_of_nan_test(w, expr)
        return _comparison(w, op, left, right)
    if isinstance(type_, t.Matrix) and op != "*" and (op == "/" or left.type is not right.type):
        return matrices.lanewise(w, expr, op, left, right)
    if op == "%" and type_.scalar is t.INT and ranges.may_be_negative((left, right), w.ranges):
        return _signed_remainder(w, expr, left, right, "floor_mod")
    if op in ("&", "|", "^"):
        left = build.splat(left, type_, left.span)
    if op == "<<" and w.constant:
        return _shifted_early(w, expr)
    first = at_run_time(w, left) if op == "<<" and is_early(expr) else w.code(left)
    return infix(
        "!=" if op == "^" and type_.scalar is t.BOOL else op, first, right_operand(w, op, left, right)
    )


def _shifted_early(w: Writer, expr: n.Binary) -> Code:
    """An override's value may neither lose a set bit nor change its sign, so those bits go first."""
    unsigned = t.with_scalar(expr.type, t.UINT)
    count = _shift_count(w, expr.type, expr.right)
    bits = w.code(build.convert(build.splat(expr.left, expr.type, expr.span), unsigned))
    kept = infix("&", bits, infix(">>", w.code(build.constant(unsigned, 0xFFFFFFFF, expr.span)), count))
    shifted = infix("<<", kept, count)
    return shifted if expr.type is unsigned else w.apply(w.spell(expr.type), shifted[0])


def _comparison(w: Writer, op: BinaryOperator, left: n.Expr, right: n.Expr) -> Code:
    type_, first, second = left.type, w.code(left), w.code(right)
    if type_.width == 1:
        return infix(op, first, second)
    if type_.width and op == "!=":
        return w.apply("any", infix(op, first, second)[0])
    same = equal(w, type_, first, second)
    return same if op == "==" else ("!" + same[0], UNARY)


def _signed_remainder(w: Writer, expr: n.Expr, left: n.Expr, right: n.Expr, name: str) -> Code:
    x, y = build.splat(left, expr.type, left.span), build.splat(right, expr.type, right.span)
    if not w.constant:
        return w.call(helper(w, name, _REMAINDER if name == "rem" else _FLOOR_MOD, expr.type), (x, y))
    divisor = _divisor(w, x, y)  # an override's value can call no helper
    rest = infix("%", w.code(x), divisor)
    if name == "rem":
        return rest
    zero = w.code(build.zero(expr.type, expr.span))
    opposed = infix(
        "&&" if expr.type.width == 1 else "&",
        infix("!=", rest, zero),
        infix("<", infix("^", rest, divisor), zero),
    )
    return infix("+", rest, w.apply("select", zero[0], divisor[0], opposed[0]))


@lowers("floorMod")
def _floor_mod(w: Writer, expr: n.Intrinsic) -> Code:
    return _binary(w, n.Binary(expr.type, expr.span, "%", expr.args[0], expr.args[1]))


@lowers("rem")
def _remainder(w: Writer, expr: n.Intrinsic) -> Code:
    if not ranges.may_be_negative(expr.args, w.ranges):
        return _floor_mod(w, expr)
    return _signed_remainder(w, expr, expr.args[0], expr.args[1], "rem")


@lowers("matrixCompMult")
def _lane_product(w: Writer, expr: n.Intrinsic) -> Code:
    return matrices.lanewise(w, expr, "*", expr.args[0], expr.args[1])


@lowers("outerProduct")
def _outer_product(w: Writer, expr: n.Intrinsic) -> Code:
    return matrices.outer_product(w, expr)


@prints(n.Select)
def _select(w: Writer, expr: n.Select) -> Code:
    """Both sides are evaluated. The pass `branching_selections` has taken those where that would matter."""
    return w.call("select", (expr.other, expr.chosen, expr.condition))


@prints(n.Convert)
def _convert(w: Writer, expr: n.Convert) -> Code:
    if expr.type is expr.operand.type:
        return w.code(expr.operand)
    return w.call(w.spell(expr.type), (expr.operand,))


@prints(n.Construct)
def _construct(w: Writer, expr: n.Construct) -> Code:
    type_, first = expr.type, expr.args[0]
    if isinstance(type_, t.Matrix) and isinstance(first.type, t.Matrix):
        return matrices.reshaped(w, expr, first)
    if isinstance(type_, t.Matrix) and first.type.width == 1:
        return matrices.diagonal(w, expr)
    if not (type_.width or w.constant) and is_early(expr):  # naga cannot make these from overrides
        parts = [listed(at_run_time(w, first)), *[w.text(arg) for arg in expr.args[1:]]]
        return constructed(w.spell(type_), parts)
    return w.call(w.spell(type_), expr.args)[0], CONSTRUCTOR
