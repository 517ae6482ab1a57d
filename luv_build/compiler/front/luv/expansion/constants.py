"""Named constants, constant expressions and `#.`."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from luv_build.compiler import limits
from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.slotted import slotted
from luv_build.compiler.source import NOWHERE, Source

from ..budget import Budget
from ..quantities.meanings import LITERAL, Meaning
from ..syntax import reader
from ..syntax.forms import Form, List, Numeral, Real, Symbol, identifier, shown, unquoted
from ..syntax.reals import is_too_large
from .defines import Defines

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: a / b if isinstance(a, float) or isinstance(b, float) else Fraction(a, b),
}


@slotted
class NamedConstant:
    name: Symbol
    value: Form  # a number, a list or `t`
    meaning: Meaning = LITERAL
    settled: bool = False  # no define is left to ask about


class Constants:
    def __init__(self, defines: Defines, budget: Budget) -> None:
        self.defines = defines
        self._budget = budget
        pi = NamedConstant(Symbol(NOWHERE, "pi"), Numeral(NOWHERE, math.pi), settled=True)
        self.table = {"pi": pi}

    def define(self, name: Symbol, value: Form, within: Form, meaning: Meaning = LITERAL) -> None:
        self.table[name.name] = NamedConstant(name, self.evaluate(value, within), meaning)

    def find(self, name: str | None) -> NamedConstant | None:
        """Defines are asked only here, so that variants share a stage that never uses the constant."""
        constant = self.table.get(name or "")
        if constant and not constant.settled:
            constant.value = self._overridden(constant)
            constant.settled = True
        return constant

    def number(self, form: Form | None) -> Real | None:
        """A number, written out or named."""
        constant = self.find(identifier(form))
        form = constant.value if constant else form
        return form.value if isinstance(form, Numeral) else None

    def count(self, form: Form | None, least: int = 0) -> int | None:
        """An integer, written out or named, from `least` up to what a signed word holds."""
        value = self.number(form)
        return value if isinstance(value, int) and least <= value < 1 << 31 else None

    def evaluate(self, form: Form, within: Form) -> Form:
        if isinstance(form, Numeral) or (isinstance(form, List) and not form.items):
            return form
        if constant := self.find(identifier(form)):
            value = constant.value
            return Numeral(form.span, value.value) if isinstance(value, Numeral) else value
        if identifier(form) == "t":
            return form
        if not isinstance(form, List):
            raise _invalid(within, f"{shown(form)} is not a constant defined above")
        if (quoted := unquoted(form)) is not form and isinstance(quoted, List | Numeral):
            return quoted
        if form.head not in ARITHMETIC:
            raise _invalid(form, "a constant expression is a number, a constant, a quoted list, or + - * /")
        return Numeral(form.span, self._arithmetic(form.head, form))

    def _arithmetic(self, op: str, form: List) -> Real:
        operands = [self.evaluate(item, form) for item in form.items[1:]]
        numbers = [operand.value for operand in operands if isinstance(operand, Numeral)]
        if len(numbers) < len(operands) or (op in ("-", "/") and not numbers):
            raise _invalid(form, f"{op} needs numbers")
        if len(numbers) < 2:
            numbers.insert(0, 0 if op in ("+", "-") else 1)
        total = numbers[0]
        for number in numbers[1:]:
            try:
                total = ARITHMETIC[op](total, number)
            except ZeroDivisionError:
                raise _invalid(form, "this constant expression divides by zero") from None
            except OverflowError:
                total = math.inf
            if is_too_large(total):
                raise form.error("this constant is too large to compute", "number-too-large")
        return int(total) if isinstance(total, Fraction) and total.denominator == 1 else total

    def substitute(self, form: Form, depth: int = 0) -> Form:
        """The form with each `#.` replaced by its value."""
        if not (isinstance(form, List) and form.pending):
            return form
        items = [self.substitute(item, depth + 1) for item in form.items]
        if form.head != "#.":
            return List(form.span, tuple(items))
        value = self.evaluate(items[1], form)
        self._measure(value, depth, form)
        return Numeral(form.span, value.value) if isinstance(value, Numeral) else value

    def _measure(self, value: Form, depth: int, use: Form) -> None:
        if isinstance(value, List):
            if depth >= limits.NESTING:
                raise use.error(f"this nests forms more than {limits.NESTING} deep", "nesting-too-deep")
            self._budget.spend(len(value.items), use)
            for item in value.items:
                self._measure(item, depth + 1, use)

    def _overridden(self, constant: NamedConstant) -> Form:
        given = self.defines.matching(constant.name)
        if not given:
            return constant.value
        name = constant.name
        if len(set(given.values())) > 1:
            message = f"the defines {' and '.join(given)} give '{name.name}' different values"
            raise name.error(message, "invalid-define")
        macro, text = next(iter(given.items()))
        value = self._read_define(macro, text)
        is_truth = not isinstance(constant.value, Numeral) and not _has_items(constant.value)
        if is_truth and isinstance(value, Numeral):
            return Symbol(name.span, "t") if value.value else List(name.span, ())
        if value is None or not (is_truth or type(value) is type(constant.value)):
            wanted = "true or false" if is_truth else "a list" if _has_items(constant.value) else "a number"
            raise name.error(
                f"the define {macro} is '{text}', but '{name.name}' needs {wanted}", "invalid-define"
            )
        return value

    def _read_define(self, macro: str, text: str) -> Form | None:
        try:
            forms = reader.read(Source(f"<define {macro}>", text)).forms
            if len(forms) != 1:
                return None
            # It sees no constant of the source, so that its value is the same wherever it is used.
            bare = Constants(self.defines, self._budget)
            form = bare.substitute(forms[0])
            is_data = isinstance(form, List) and form.head not in {*ARITHMETIC, "quote"}
            return form if is_data else bare.evaluate(form, form)
        except CompileError:
            return None


def _has_items(form: Form) -> bool:
    return isinstance(form, List) and bool(form.items)


def _invalid(form: Form, message: str) -> CompileError:
    return form.error(message, "invalid-constant-expression")
