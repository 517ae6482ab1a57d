"""Literals, and the constants and tables that stand at program scope."""

import math

from luv_build.compiler.back.text.lines import braced, line_directive, noted
from luv_build.compiler.back.text.numbers import is_cleared, shortest
from luv_build.compiler.back.text.operators import (
    CONSTRUCTOR,
    NAME,
    POSTFIX,
    UNARY,
    Code,
    called,
    constructed,
)
from luv_build.compiler.back.text.questions import blaming
from luv_build.compiler.back.text.sections import name_of, own_name
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Variable
from luv_build.compiler.ir.values import resize
from luv_build.compiler.source import Span

from ..context.module_text import MslAsker, MslModule, strict_math
from .address_spaces import IN_CONSTANT
from .buffer_types import Stored, stored
from .memory_styles import TABLE
from .value_types import spell

_SUFFIXES: dict[t.Type, str] = {t.INT: "", t.UINT: "u", t.INT64: "l", t.UINT64: "ul"}


def decimal(number: float, is_half: bool) -> str:
    return shortest(number, 16, "h") if is_half else shortest(number, 32, "f")


def _scalar(asker: MslAsker, scalar: t.Scalar, value: n.Value) -> Code:
    if scalar is t.FLOAT or scalar is t.HALF:
        if value and math.isfinite(value):
            return decimal(value, scalar is t.HALF), UNARY if value < 0 else POSTFIX
        sign = "-" if math.copysign(1, value) < 0 and not math.isnan(value) else ""
        if not value:
            return f"{sign}0.0{'f' if scalar is t.FLOAT else 'h'}", UNARY if sign else POSTFIX
        asker.ask(strict_math)
        word = "NAN" if math.isnan(value) else f"{sign}INFINITY"
        return (word, UNARY if sign else NAME) if scalar is t.FLOAT else called("half", word)
    if scalar is t.BOOL:
        return "true" if value else "false", NAME
    if scalar.bits == 32 and 0 <= value <= 0xFFFFFF:
        return f"{value}{_SUFFIXES[scalar]}", POSTFIX
    name = spell(asker, scalar)
    suffix = _SUFFIXES.get(scalar)
    if suffix is None:
        return called(name, str(value))
    if value == -(1 << scalar.bits - 1):  # its magnitude would make a wider type
        return f"({value + 1}{suffix} - 1)", POSTFIX
    if value > 0xFFFFFF and scalar.kind == "uint":
        return f"0x{value:X}{suffix}", POSTFIX
    return f"{value}{suffix}", UNARY if value < 0 else POSTFIX


def literal(asker: MslAsker, type_: t.Type, value: n.Value) -> Code:
    if type_.width == 1:
        return _scalar(asker, type_.scalar, value)
    name = spell(asker, type_)
    if type_.width:
        if type_.scalar is t.FLOAT and all(value) and math.isfinite(sum(value, 0.0)):
            lanes = [shortest(lane, 32, "f") for lane in value]
        else:
            lanes = [_scalar(asker, type_.scalar, lane)[0] for lane in value]
        return constructed(name, lanes[:1] if len(set(lanes)) == 1 else lanes)
    if isinstance(type_, t.Pointer):
        return called(f"reinterpret_cast<{name}>", f"{value or 0}ul")
    if isinstance(type_, t.Matrix):
        if not value[0][1] and repr(value) == repr(resize(value[0][0], type_)):
            return called(name, _scalar(asker, type_.scalar, value[0][0])[0])
        return constructed(name, _parts(asker, type_, value))
    if isinstance(type_, t.Array):
        asker.mention("array")
    parts = [] if _is_cleared(type_, value) else _parts(asker, type_, value)
    return f"{name}{{{', '.join(parts)}}}", CONSTRUCTOR


def _is_cleared(type_: t.Type, value: n.Value) -> bool:
    """Whether empty braces say it better."""
    return t.scalar_count(type_) > 4 and is_cleared(value)


def _parts(asker: MslAsker, type_: t.Type, value: n.Value) -> list[str]:
    return [literal(asker, part, held)[0] for part, held in zip(t.parts(type_), value, strict=True)]


def _part_initializers(asker: MslAsker, held: Stored, value: n.Value) -> list[str]:
    if held.native:
        return _parts(asker, held.type, value)
    parts = held.parts * len(value) if held.dimensions else held.parts
    return [
        literal(asker, part.type, inner)[0]
        if part.native
        else f"{{{', '.join(_part_initializers(asker, part, inner))}}}"
        for part, inner in zip(parts, value, strict=True)
    ]


def _initializer(asker: MslAsker, held: Stored, value: n.Value) -> str:
    """In rows where one line would be long."""
    if held.type.width:
        return literal(asker, held.type, value)[0]
    if _is_cleared(held.type, value):
        return "{}"
    return braced(_part_initializers(asker, held, value))


def _declaration(asker: MslAsker, name: str, value: n.Constant, span: Span, note: str = "") -> str:
    with blaming(span, asker.target):
        held = stored(asker, value.type, TABLE)
        initializer = asker.traced(value.span, _initializer(asker, held, value.value))
    declaration = (
        f"{IN_CONSTANT.qualify(held.name, held.is_pointer)} {name}{held.dimensions} = {initializer};"
    )
    declaration = noted(note, asker.traced(span, declaration))
    located = asker.target.debug and span[0].text and not value.type.width
    return f"{asker.ask(line_directive, span)}\n{declaration}" if located else declaration


def declare_constant(msl: MslModule, constant: Variable) -> str:
    """Declares a variable that has a constant initializer and is never written. Gives its name."""
    value = constant.initializer
    assert isinstance(value, n.Constant)

    def definition(asker: MslAsker) -> tuple[str, str]:
        if constant.precise:
            asker.ask(strict_math)
        name = asker.ask(name_of, constant, constant.name)
        return name, _declaration(asker, name, value, constant.span, constant.note)

    name, declaration = msl.reuse(constant.memo, None, definition)
    (msl.constants if constant.type.width else msl.tables).append(declaration)
    return name


def _anonymous_tables(msl: MslModule) -> dict[tuple[t.Type, int | str], str]:
    """Their names by value, and by the value's identity, since a long one may be met many times."""
    return {}


def declare_anonymous(msl: MslModule, value: n.Constant, within: Function | None) -> str:
    """Declares a table that the author gave no name, once for all that are equal."""
    names, identity = msl.ask(_anonymous_tables), (value.type, id(value.value))
    if identity not in names:
        memo = within.memo if within else {}
        content = value.type, memo.get(value) or memo.setdefault(value, repr(value.value))

        def definition(asker: MslAsker) -> tuple[str, str]:
            name = asker.ask(own_name, value, "table")
            return name, _declaration(asker, name, value, value.span)

        if content not in names:
            names[content], declaration = msl.reuse(memo, value, definition)
            msl.tables.append(declaration)
        names[identity] = names[content]
    return names[identity]
