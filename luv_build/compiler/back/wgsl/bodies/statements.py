"""Declarations, stores, branches, `return` and `discard`."""

from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t

from ..declarations.constants import literal
from . import places
from .early_values import must_be_held_in_var
from .expressions import is_plain_operation, right_operand
from .writer import Writer, prints

# WGSL counts each `else if` as a level of nesting, and promises only 127 levels.
_LONGEST_CHAIN = 24


@prints(n.Declare)
def _declare(w: Writer, statement: n.Declare) -> None:
    variable = statement.variable
    given = f" = {w.whole(statement.value)}" if statement.value else f": {w.spell(variable.type)}"
    if statement.value:
        w.note_copy(variable, statement.value)
    if variable.note:
        w.comment(variable.note)
    name = w.locals[variable] = w.claim(variable.name)
    is_var = statement.value is None or variable in w.written or must_be_held_in_var(w, statement.value)
    w.declaration("var" if is_var else "let", name + given)


@prints(n.Assign)
def _assign(w: Writer, statement: n.Assign) -> None:
    target, value, op = statement.target, statement.value, statement.op
    if op is None:
        places.store(w, target, value)
    elif is_plain_operation(w, op, target, value) and (text := places.target_text(w, target)):
        counts = target.type in (t.INT, t.UINT) and isinstance(value, n.Constant) and not value.origin
        if counts and op in ("+", "-") and isinstance(value, n.Constant) and value.value == 1:
            w.clause(f"{w.operand(target)}{op}{op}")
        else:
            w.clause(f"{text} {op}= {right_operand(w, op, target, value)[0]}")
    else:
        places.store(w, target, build.binary(op, target, value, statement.span))


@prints(n.Evaluate)
def _evaluate(w: Writer, statement: n.Evaluate) -> None:
    value = statement.value
    if text := w.whole(value):
        w.clause(text if value.type is t.VOID or isinstance(value, n.Call) else f"_ = {text}")


def leave(w: Writer) -> None:
    """Returns where the author gave no value."""
    if w.exit is None:
        w.line("return;" if w.result is t.VOID else f"return {w.spell(w.result)}();")
        return
    for line in w.exit.lines:
        w.line(line)
    w.line(f"return {w.exit.value};" if w.exit.value else "return;")


@prints(n.Return)
def _return(w: Writer, statement: n.Return) -> None:
    if statement.value is None:
        leave(w)
    else:
        w.line(f"return {w.whole(statement.value)};")


def ends_in_return(body: n.Body) -> bool:
    """Whether its text plainly does, on every path."""
    for statement in body:
        if isinstance(statement, n.Return):
            return True
    last = body[-1] if body else None
    if isinstance(last, n.If) and len(last.arms) <= _LONGEST_CHAIN:
        return ends_in_return(last.otherwise) and all(ends_in_return(arm) for _, arm in last.arms)
    return isinstance(last, n.Block) and ends_in_return(last.body)


@prints(n.Discard)
def _discard(w: Writer, statement: n.Discard) -> None:
    w.line("discard;")


@prints(n.If)
def _if(w: Writer, statement: n.If) -> None:
    if len(statement.arms) > _LONGEST_CHAIN:
        _long_chain(w, statement)
        return
    for position, (condition, body) in enumerate(statement.arms):
        w.line(f"}} else if {w.lazily(condition)[0]} {{" if position else f"if {w.whole(condition)} {{")
        w.nested(body)
    if statement.otherwise:
        w.line("} else {")
        w.nested(statement.otherwise)
    w.line("}")


def _long_chain(w: Writer, statement: n.If) -> None:
    searching = w.claim("searching")
    w.further_names.append(searching)
    w.declaration("var", f"{searching} = true")
    for condition, body in statement.arms:
        w.line(f"if {searching} && ({w.lazily(condition)[0]}) {{")
        mark = w.open()
        w.clause(f"{searching} = false")
        w.statements(body)
        w.close(mark)
        w.line("}")
    if statement.otherwise:
        w.line(f"if {searching} {{")
        w.nested(statement.otherwise)
        w.line("}")


@prints(n.Switch)
def _switch(w: Writer, statement: n.Switch) -> None:
    """No case falls through any more, and none needs a `break` at its end."""
    type_ = statement.selector.type
    w.line(f"switch {w.whole(statement.selector)} {{")
    mark = w.open()
    for case in statement.cases:
        labels = [literal(w, type_, value)[0] for value in case.values]
        w.line(f"case {', '.join(labels + ['default'] * case.is_default)}: {{" if labels else "default: {")
        w.nested(case.body[:-1] if case.body and isinstance(case.body[-1], n.Break) else case.body)
        w.line("}")
    if not any(case.is_default for case in statement.cases):
        w.line("default: {}")
    w.close(mark)
    w.line("}")
