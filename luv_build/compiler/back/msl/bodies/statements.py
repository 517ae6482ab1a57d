"""Declarations, stores and the ways out of a function. `text.statements` prints the rest."""

from luv_build.compiler.analysis import ranges
from luv_build.compiler.analysis.discards import demotes, discard_must_stop, may_stop
from luv_build.compiler.back.text import signed_overflow
from luv_build.compiler.back.text.operators import NAME, NOTHING, lane_letters
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.vocabulary import BinaryOperator

from ..context.module_text import strict_math
from ..context.refusals import require
from ..declarations.address_spaces import IN_THREAD
from ..declarations.ray_types import is_query
from ..interface.entry_point import HELPER, STOPPED, EntryExit
from . import places, query_variables
from .expressions import shift_count
from .places import PlaceText
from .writer import Writer, prints


def leave(w: Writer) -> None:
    """Returns, with no result that matters."""
    w.converged = False
    if w.exit is None:
        value = "" if w.result is t.VOID else "{}"
    else:
        value = w.exit.value
        prepare_exit(w, w.exit)
    w.line(f"return {value};" if value else "return;")


def prepare_exit(w: Writer, exit_: EntryExit) -> None:
    w.mentioned.update(exit_.mentions)
    for line in exit_.lines:
        w.line(line)


def stop(w: Writer) -> None:
    """Ends the invocation. Every caller tests the flag, and returns in turn."""
    if w.exit is None:
        w.line(f"{w.name(STOPPED)} = true;")
        w.halts = True
    leave(w)


def _after(w: Writer, value: n.Expr) -> None:
    if type(value) is n.Call and w.called_halting is value:
        w.halts = True
        w.line(f"if ({w.name(STOPPED)}) {{")
        mark = w.open()
        leave(w)
        w.close(mark)
        w.line("}")


def unless_helper(w: Writer) -> str:
    """The condition on a statement that writes memory. Some GPUs let a demoted thread's stores through."""
    return f"!{w.name(HELPER)}" if w.find(demotes) else ""


@prints(n.Declare)
def _declare(w: Writer, statement: n.Declare) -> None:
    variable, value = statement.variable, statement.value
    if variable.precise:
        w.ask(strict_math)
    if not value and is_query(variable.type):
        query_variables.declare(w, variable)
        return
    if value and variable in w.tables.references:
        table = places.place(w, value).text
        name = w.locals[variable] = w.claim(variable.name)
        w.clause(f"{places.table_reference(w, variable, name)} = {table}")
        return
    type_name = w.spell(variable.type)
    const = variable.immutable and isinstance(value, n.Constant) and not isinstance(variable.type, t.Pointer)
    initializer = ""
    if value and variable.type.scalar.is_integer:
        initializer = f" = {w.code(signed_overflow.loosely(value, w.ranges))[0]}"
        if variable not in w.written:
            w.ranges[variable] = ranges.of(value, w.ranges)
    elif value:
        initializer = f" = {w.code(value)[0]}"
        w.note_copy(variable, value)
    name = w.locals[variable] = w.claim(variable.name)
    if variable.note:
        w.comment(variable.note)
    # A `*` belongs to one name.
    unshared = const or (not variable.type.width and isinstance(t.innermost(variable.type), t.Pointer))
    w.declaration("const " * const + type_name, name + initializer, None if unshared else variable.type)
    if value and w.called_halting:
        _after(w, value)


@prints(n.Assign)
def _assign(w: Writer, statement: n.Assign) -> None:
    target, value, op = statement.target, statement.value, statement.op
    if target.type.scalar is t.FLOAT and (own := places.own_place(w, target)):
        w.clause(f"{own} {op or ''}= {w.code(value)[0]}")
        if w.called_halting:
            _after(w, value)
        return
    wraps = op in ("+", "-", "*") and _may_overflow(w, statement)
    if op and (target.type.width > 1 if wraps else op == "%" and target.type.scalar.kind == "int"):
        # Such an operation becomes a cast or a call, which has no compound form.
        value, op = build.binary(op, target, value, statement.span), None
    if (
        type(value) is n.Call
        and not value.signature.pure
        and _outlives_invocation(target)
        and w.find(may_stop)
    ):
        value = w.named(value, "returned")  # the callee may end or demote the invocation
        _after(w, statement.value)

    swizzled = isinstance(target, n.Swizzle) and len(target.lanes) > 1
    place = places.place(w, target.base if isinstance(target, n.Swizzle) and swizzled else target)
    if place.column or (swizzled and (place.stored or place.space != IN_THREAD)):
        _assign_lanes(w, target, build.binary(op, target, value, statement.span) if op else value)
        return
    if isinstance(target, n.Swizzle) and swizzled:
        place = PlaceText(f"{place.text}.{lane_letters(target.lanes)}")

    if op and place.stored is None:
        line = _compound(
            w, place.lvalue, target.type, op, signed_overflow.update(value, w.ranges) if wraps else value
        )
    else:
        result = build.binary(op, target, value, statement.span) if op else value
        line = places.store(w, place, w.text(signed_overflow.loosely(result, w.ranges)))
    w.clause(line, unless_helper(w) if place.space.name == "device" else "")
    _after(w, value)


def _outlives_invocation(target: n.Expr) -> bool:
    root = n.root_of(target)
    return not isinstance(root, n.Ref) or root.variable.storage == "buffer"


def _may_overflow(w: Writer, update: n.Assign) -> bool:
    target = update.target
    assert update.op
    return target.type in signed_overflow.WRAPS_AS and signed_overflow.may_overflow(
        n.Binary(target.type, update.span, update.op, target, update.value), w.ranges
    )


def _compound(w: Writer, target: str, type_: t.Type, op: BinaryOperator, value: n.Expr) -> str:
    by_one = type(value) is n.Constant and value.value == 1 and not value.origin
    if by_one and op in ("+", "-") and type_ in (t.INT, t.UINT) and value.type is type_:
        return f"{target}{op}{op}"
    return f"{target} {op}= {w.text(shift_count(type_, value) if op in ('<<', '>>') else value)}"


def _assign_lanes(w: Writer, target: n.Expr, value: n.Expr) -> None:
    """One store a lane, for lanes that lie apart or whose neighbours another invocation may be writing."""
    if not (isinstance(value, n.Constant) or (isinstance(value, n.Ref) and value.variable in w.locals)):
        source, value = value, w.named(value, "lanes")
        _after(w, source)
    vector = target.base if isinstance(target, n.Swizzle) else target
    lanes = target.lanes if isinstance(target, n.Swizzle) else range(target.type.width)
    place = places.place(w, _pinned(w, vector))
    guard = unless_helper(w) if place.space.name == "device" else ""
    for position, at in enumerate(lanes):
        lane = w.text(build.swizzle(value, (position,), value.span))
        w.clause(places.store(w, places.lane(place, at, target.type.scalar), lane), guard)


def _pinned(w: Writer, place: n.Expr) -> n.Expr:
    """The same place, by indices and pointers that no store to it can change."""
    if isinstance(place, n.Deref) and not isinstance(place.pointer, n.Ref):
        return n.Deref(place.type, place.span, w.named(place.pointer, "pointer"))
    if isinstance(place, n.Member):
        return n.Member(place.type, place.span, _pinned(w, place.base), place.index)
    if not isinstance(place, n.Index):
        return place
    base, index = _pinned(w, place.base), place.index
    if not isinstance(index, (n.Ref, n.Constant)):
        index = w.named(index, "index")
    return n.Index(place.type, place.span, base, index)


@prints(n.Evaluate)
def _evaluate(w: Writer, statement: n.Evaluate) -> None:
    code, rank = w.code(statement.value)
    if rank not in (NAME, NOTHING):
        w.clause(code)
    _after(w, statement.value)


@prints(n.Return)
def _return(w: Writer, statement: n.Return) -> None:
    if statement.value is None:
        leave(w)
        return
    code, rank = w.code(statement.value)
    if rank != NOTHING:
        w.line(f"return {code};")
    else:
        leave(w)
    w.halts = w.halts or w.called_halting is statement.value


@prints(n.Discard)
def _discard(w: Writer, statement: n.Discard) -> None:
    if statement.kind == "demote":
        require(w.target, "demote", (2, 3))
        w.line(f"{w.name(HELPER)} = true;")
    w.clause(w.apply("discard_fragment")[0])
    if statement.kind != "demote" and w.find(discard_must_stop):
        stop(w)
