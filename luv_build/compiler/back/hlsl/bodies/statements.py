"""Declarations, stores and the ways out of a function. `text.statements` prints the rest."""

from luv_build.compiler.analysis import ranges
from luv_build.compiler.back.text.operators import NAME, NOTHING
from luv_build.compiler.back.text.statements import C_STATEMENTS
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t

from ..declarations import constants
from ..declarations.value_types import dimensions
from ..interface.mesh import EMITTED
from . import raw_buffers
from .expressions import may_overflow, shift_count
from .writer import Writer, prints

_SMALL_ARRAY = 32  # scalars. Clearing a larger one would cost time


def leave(w: Writer) -> None:
    """Returns, with no result that matters."""
    w.line("return;" if w.result is t.VOID else f"return {constants.zero(w, w.result)[0]};")


def _after(w: Writer, value: n.Expr) -> None:
    if w.called_halting is value:
        w.halts = True
        w.line(f"if ({w.bound(EMITTED).name}) {{")
        mark = w.open()
        leave(w)
        w.close(mark)
        w.line("}")


def _initializer(w: Writer, value: n.Expr) -> str:
    if isinstance(value.type, (t.Array, t.Struct)):
        if isinstance(value, n.Constant) and not value.origin:
            return w.traced(value.span, constants.initializer(w, value.type, value.value))
        if isinstance(value, n.Construct):
            return w.traced(value.span, "{" + ", ".join([_initializer(w, arg) for arg in value.args]) + "}")
    return w.text(value)


@prints(n.Declare)
def _declare(w: Writer, statement: n.Declare) -> None:
    variable, value, type_ = statement.variable, statement.value, statement.variable.type
    modifiers, initializer = "precise " * variable.precise, ""
    if value:
        initializer = f" = {_initializer(w, value)}".replace("\n", "\n" + "    " * w.depth)
        if variable not in w.written and type_.scalar.is_integer:
            w.ranges[variable] = ranges.of(value, w.ranges)
        w.note_copy(variable, value)
        if variable not in w.written and isinstance(value, n.Constant):
            is_table = isinstance(type_, t.Array) and not value.origin and not w.lazy
            modifiers = "static const " if is_table else "const " * variable.immutable + modifiers
    elif not (type_.opaque or (isinstance(type_, t.Array) and t.scalar_count(type_) > _SMALL_ARRAY)):
        # DXC refuses a shader that may store an undefined value, even in one lane.
        initializer = f" = {constants.zero(w, type_)[0]}"
    specifier, suffix = modifiers + w.spell(t.innermost(type_)), dimensions(w, type_)
    name = w.locals[variable] = w.claim(variable.name)
    if variable.note:
        w.comment(variable.note)
    w.declaration(specifier, name + suffix + initializer, None if modifiers else type_)
    if value:
        _after(w, value)


def store(w: Writer, target: n.Expr, value: n.Expr) -> None:
    if raw_buffers.is_raw(w, target):
        raw_buffers.store(w, target, value)
    else:
        w.clause(f"{w.text(target)} = {w.text(value)}")


@prints(n.Assign)
def _assign(w: Writer, statement: n.Assign) -> None:
    target, value, op = statement.target, statement.value, statement.op
    if op is None:
        store(w, target, value)
        _after(w, value)
        return
    whole = n.Binary(target.type, statement.span, op, target, value)
    scalar = target.type.scalar
    is_call = scalar is t.BOOL or (scalar.kind == "int" and (op == "%" or may_overflow(w, whole)))
    if is_call or raw_buffers.is_raw(w, target):
        store(w, target, whole)
    elif op in ("+", "-") and target.type in (t.INT, t.UINT) and _is_one(value):
        w.clause(f"{w.text(target)}{op}{op}")
    else:
        value = shift_count(target.type, value) if op in ("<<", ">>") else value
        w.clause(f"{w.text(target)} {op}= {w.text(value)}")


def _is_one(value: n.Expr) -> bool:
    return isinstance(value, n.Constant) and value.value == 1 and not value.origin


@prints(n.Evaluate)
def _evaluate(w: Writer, statement: n.Evaluate) -> None:
    w.unused = statement.value
    code, rank = w.code(statement.value)
    if rank not in (NAME, NOTHING):
        w.clause(code)
    _after(w, statement.value)


@prints(n.Return)
def _return(w: Writer, statement: n.Return) -> None:
    code, rank = w.code(statement.value) if statement.value else ("", NOTHING)
    if rank != NOTHING and w.result is not t.VOID:
        w.line(f"return {code};")
    else:
        if rank != NOTHING:
            w.clause(code)
        leave(w)
    w.halts = w.halts or (statement.value is not None and w.called_halting is statement.value)


@prints(n.Discard)
def _discard(w: Writer, statement: n.Discard) -> None:
    w.line("discard;")


@prints(n.If)
def _if(w: Writer, statement: n.If) -> None:
    if statement.hint:
        w.line("[flatten]" if statement.hint == "flatten" else "[branch]")
    C_STATEMENTS[n.If](w, statement)
