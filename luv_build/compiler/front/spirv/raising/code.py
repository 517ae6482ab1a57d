"""The statements of a function so far, and what each of its ids stands for."""

from collections.abc import Callable, Sequence
from typing import Final

from luv_build.compiler.analysis.verifier.expression_types import need
from luv_build.compiler.ir import build
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Signature, Variable
from luv_build.compiler.slotted import slotted
from luv_build.compiler.spv.grammar import Decoration, Op, Storage

from ..declarations import Declarations
from ..parsed import Words
from . import typed
from .refusals import FAST_MATH_MODE, Refused, check_decorations

# The names that compilers give to what they made up themselves.
_MADE_UP_NAMES: Final = ("param", "indexable", "ResType", "tempReturn", "tempArg", "flattenTemp")
_MADE_UP_PREFIXES: Final = ("param.var.", "temp.var.")


@slotted
class Place:
    """What a pointer points to. Its indices are values, so it names one place wherever it is used."""

    expr: n.Expr


@slotted
class BuiltIns:
    """A pointer to a block of built-ins, or to an array of such blocks. In the IR each stands alone."""

    members: tuple[n.Expr, ...]
    arrayed: bool


# An expression here is a constant, a handle, or a path into what cannot change while it is needed.
Meaning = n.Expr | Place | BuiltIns
# Gives the signature of a function as it is raised for these arguments, and the values to call it with.
Caller = Callable[[int, Sequence[Meaning]], tuple[Signature, list[n.Expr]]]


class Code:
    """Its methods raise `Refused`, `ForeignType` and `MalformedIR`, for the caller to say where."""

    def __init__(self, declared: Declarations, outer: Callable[[int], Meaning], call: Caller) -> None:
        self.declared = declared
        self.module = declared.module
        self.span = declared.module.span
        self.call = call
        self.statements: list[n.Stmt] = []  # the body that is being written
        self.meanings: dict[int, Meaning] = {}
        self.order: dict[int, int] = {}  # in which the ids were defined
        self.handle_variables: set[int] = set()  # which the IR cannot hold
        self._outer = outer

    def meaning(self, id_: int) -> Meaning:
        if id_ in self.meanings:
            return self.meanings[id_]
        if id_ in self.handle_variables:
            raise Refused("a variable that holds handles")
        return self._outer(id_)

    def type(self, type_id: int) -> t.Type:
        if self.is_logical_pointer(type_id):
            raise Refused("a variable pointer")
        return self.declared.types.of(type_id)

    def is_logical_pointer(self, type_id: int) -> bool:
        words = self.module.definitions.get(type_id, (0,))
        return words[0] == Op.TypePointer and words[2] != Storage.PhysicalStorageBuffer

    def value(self, id_: int) -> n.Expr:
        found = self.meaning(id_)
        if not isinstance(found, n.Expr):
            raise Refused("a variable pointer")
        return found

    def values(self, ids: Words) -> list[n.Expr]:
        return [self.value(id_) for id_ in ids]

    def number(self, id_: int) -> int:
        """Of an operand that must be a constant, such as a scope."""
        found = self.value(id_)
        if not isinstance(found, n.Constant):
            raise Refused("a scope or mode that is not a plain constant")
        need(found.type.width == 1 and found.type.scalar.is_integer, "a scope or mode is an integer")
        return int(found.value)

    def name(self, id_: int) -> str:
        """The author's name for a result, if it has one."""
        name = self.module.name(id_)
        return "" if name in _MADE_UP_NAMES or name.startswith(_MADE_UP_PREFIXES) else name

    def local(self, type_: t.Type, name: str = "") -> n.Ref:
        """One without a name is a temporary, which tidying may remove."""
        if not (typed.is_value_type(type_) or t.innermost(type_) is t.RAY_QUERY):
            raise Refused(f"a {type_} as the value of a local")
        return build.ref(Variable(name, type_, "local", self.span, temporary=not name), self.span)

    def assign(self, target: n.Expr, value: n.Expr) -> None:
        self.statements.append(n.Assign(self.span, target, typed.as_type(value, target.type)))

    def held(self, value: n.Expr, name: str = "") -> n.Ref:
        """A local with the value that the expression has now."""
        local = self.local(value.type, name)
        self.assign(local, value)
        return local

    def shared(self, value: n.Expr) -> n.Expr:
        """The value of an expression over values, in a form that may be used many times."""
        return value if _is_path(value) else self.held(value)

    def do(self, action: n.Expr) -> None:
        self.statements.append(n.Evaluate(self.span, action))

    def nested(self, write: Callable[[], None]) -> n.Body:
        """What that function writes, as a body of its own."""
        outer, self.statements = self.statements, []
        write()
        inner, self.statements = self.statements, outer
        return tuple(inner)

    def bind(self, id_: int, meaning: Meaning) -> None:
        if id_ in self.meanings:
            raise self.module.damaged(f"it defines %{id_} twice")
        check_decorations(self.module, self.module.decorations(id_))
        self.meanings[id_] = meaning
        self.order[id_] = len(self.order)

    def define(self, words: Words, value: n.Expr) -> None:
        """Makes the value an instruction's result."""
        result = words[2]
        if not value.type.opaque:
            value = typed.as_type(self.held(value) if n.has_effects(value) else value, self.type(words[1]))
            said, name = self.module.decorations(result), self.name(result)
            if name or not _is_path(value):
                value = self.held(value, name)
                value.variable.precise = Decoration.NoContraction in said or FAST_MATH_MODE in said
        self.bind(result, value)


def _is_path(expr: n.Expr) -> bool:
    """A scalar's change of signedness counts as one too, and folding gives each use a node of its own."""
    if isinstance(expr, n.Convert) and expr.type.width == 1:
        return typed.signless(expr.operand.type) is typed.signless(expr.type) and _is_path(expr.operand)
    while isinstance(expr, n.Member | n.Swizzle | n.Index):
        if isinstance(expr, n.Index) and not isinstance(expr.index, n.Constant):
            return False
        expr = expr.base
    return isinstance(expr, n.Ref | n.Constant)


# Raises one instruction. It gives the result's value, unless there is none or it has bound the result itself.
Raiser = Callable[[Code, Words], n.Expr | None]
