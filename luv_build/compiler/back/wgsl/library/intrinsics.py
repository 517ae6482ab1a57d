"""The built-in functions that WGSL has, under whatever name, and those that it cannot have."""

from collections.abc import Sequence

from luv_build.compiler.analysis import nan_tests
from luv_build.compiler.back.text.operators import UNARY, Code, called
from luv_build.compiler.back.text.sections import stage
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.builtins import BUILTINS, names_in
from luv_build.compiler.ir.values import flatten

from ..bodies.early_values import at_run_time, is_early
from ..bodies.expressions import warn_of_nan_test
from ..bodies.operators import infix, listed
from ..bodies.writer import LOWERINGS, Writer, lowers, prints
from ..context.module_text import allow_non_uniform
from ..context.refusals import Unsupported

_SAME_NAME = """radians degrees sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh
    pow exp exp2 log log2 sqrt abs sign floor ceil trunc round fract min max mix step fma
    length distance cross transpose determinant"""
_NAMES = {
    **{name: name for name in _SAME_NAME.split()},
    "inversesqrt": "inverseSqrt",
    "roundEven": "round",
    # WGSL promises nothing about a NaN, so these have no other spelling.
    "minNumber": "min",
    "maxNumber": "max",
    "bitfieldReverse": "reverseBits",
    **{
        f"{verb}{kind}{shape}": f"{verb}{shape}{'float' if kind == 'Half' else kind.lower()}"
        for verb in ("pack", "unpack")
        for kind in ("Unorm", "Snorm", "Half")
        for shape in ("2x16", "4x8")
    },
}
# These never fail, and may stand in the value of an `override`.
_TOTAL = ("select", "any", "all")
_COMPARISONS = {
    "lessThan": "<",
    "lessThanEqual": "<=",
    "greaterThan": ">",
    "greaterThanEqual": ">=",
    "equal": "==",
    "notEqual": "!=",
}
_BIT_COUNTS = {"bitCount": "countOneBits", "findLSB": "firstTrailingBit", "findMSB": "firstLeadingBit"}
_WAYS_OUT = {
    "interpolateAtCentroid": "declare the input `centroid`",
    "interpolateAtSample": "declare the input `sample`",
    "interpolateAtOffset": "add the offset times the input's dFdx and dFdy",
    "helperInvocationEXT": "keep a flag of your own that says whether the shader has demoted",
}


@prints(n.Intrinsic)
def _intrinsic(w: Writer, call: n.Intrinsic) -> Code:
    name = call.builtin.name
    if name in LOWERINGS:
        return LOWERINGS[name](w, call)
    if name in _NAMES:
        return library_call(w, _NAMES[name], call.args)
    if name in _TOTAL:
        return w.call(name, call.args)
    if name in _COMPARISONS:
        if nan_tests.in_comparison(_COMPARISONS[name], call.args[0], call.args[1], w.copies):
            warn_of_nan_test(w, call)
        return infix(_COMPARISONS[name], w.code(call.args[0]), w.code(call.args[1]))
    if name.startswith("sparse"):
        raise Unsupported("asking whether a sparse texture's texels are in memory")
    raise Unsupported(name, _WAYS_OUT.get(name, ""))


def _arguments(w: Writer, args: Sequence[n.Expr], late: int | None) -> list[Code]:
    """WGSL computes a call ahead of time if it can, and refuses the shader if the result is undefined.

    GLSL minds only a call that runs. So one argument is kept for run time: that at `late`, or else any.
    """
    if late is None and all(map(is_early, args)):
        late = 0
    return [at_run_time(w, arg) if at == late else w.code(arg) for at, arg in enumerate(args)]


def library_call(w: Writer, name: str, args: Sequence[n.Expr], late: int | None = None) -> Code:
    return w.apply(name, *[listed(code) for code in _arguments(w, args, late)])


def _lanes_of(expr: n.Expr) -> list[n.Value] | None:
    return list(flatten((expr.value,))) if isinstance(expr, n.Constant) else None


@lowers("clamp", "smoothstep")
def _between_bounds(w: Writer, call: n.Intrinsic) -> Code:
    """Bounds in the wrong order are refused as soon as both are known."""
    name = call.builtin.name
    at = 1 if name == "clamp" else 0
    low, high = call.args[at], call.args[at + 1]
    lows, highs = _lanes_of(low), _lanes_of(high)
    in_order = lows and highs and all(a < b for a, b in zip(lows, highs, strict=True))
    return library_call(w, name, call.args, at if is_early(low) and is_early(high) and not in_order else None)


@lowers("ldexp")
def _ldexp(w: Writer, call: n.Intrinsic) -> Code:
    exponents = _lanes_of(call.args[1])
    fits = exponents and max(exponents) <= (16 if call.type.scalar is t.HALF else 128)
    return library_call(w, "ldexp", call.args, 1 if is_early(call.args[1]) and not fits else None)


@lowers("bitfieldExtract", "bitfieldInsert")
def _bit_field(w: Writer, call: n.Intrinsic) -> Code:
    offset, count = [build.convert(arg, t.UINT) for arg in call.args[-2:]]
    fits = (
        isinstance(offset, n.Constant) and isinstance(count, n.Constant) and offset.value + count.value <= 32
    )
    late = len(call.args) - 1 if is_early(offset) and is_early(count) and not fits else None
    name = "extractBits" if call.builtin.name == "bitfieldExtract" else "insertBits"
    return library_call(w, name, [*call.args[:-2], offset, count], late)


@lowers(*_BIT_COUNTS)
def _bit_count(w: Writer, call: n.Intrinsic) -> Code:
    code = library_call(w, _BIT_COUNTS[call.builtin.name], call.args)
    return code if call.args[0].type is call.type else called(w.spell(call.type), code[0])


@lowers(*[name for name, row in BUILTINS.items() if row.spirv == "Bitcast"])
def _bit_cast(w: Writer, call: n.Intrinsic) -> Code:
    result, value = w.spell(call.type), _arguments(w, call.args, None)[0][0]
    # naga casts only between types with as many lanes.
    if call.builtin.name == "packFloat2x16":
        return w.apply("pack2x16float", f"{w.spell(t.VEC2)}({value})")
    if call.builtin.name == "unpackFloat2x16":
        return called(result, w.apply("unpack2x16float", value)[0])
    return called(f"{w.mention('bitcast')}<{result}>", value)


@lowers("fmod")
def _remainder(w: Writer, call: n.Intrinsic) -> Code:
    left, right = _arguments(w, call.args, None)
    return infix("%", left, right)


@lowers("dot")
def _dot(w: Writer, call: n.Intrinsic) -> Code:
    left, right = call.args
    if left.type.width == 1:
        return w.code(n.Binary(call.type, call.span, "*", left, right))
    return library_call(w, "dot", call.args)


@lowers("normalize")
def _normalize(w: Writer, call: n.Intrinsic) -> Code:
    return library_call(w, "sign" if call.type.width == 1 else "normalize", call.args)


@lowers("not")
def _not(w: Writer, call: n.Intrinsic) -> Code:
    return "!" + w.operand(call.args[0]), UNARY


@lowers("nonuniformEXT")
def _unmarked(w: Writer, call: n.Intrinsic) -> Code:
    return w.code(call.args[0])


@lowers(*names_in("derivative"))
def _derivative(w: Writer, call: n.Intrinsic) -> Code:
    if w.ask(stage) != "fragment":
        raise Unsupported(f"{call.builtin} outside a fragment stage", "subtract values from subgroupQuadSwap")
    w.ask(allow_non_uniform, "derivative")
    return w.call(call.builtin.name.replace("dFd", "dpd"), call.args)
