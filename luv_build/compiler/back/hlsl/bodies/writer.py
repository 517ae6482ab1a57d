"""The state of one function as it is printed in HLSL. What prints each node registers itself here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from luv_build.compiler.analysis.usage import usage_of
from luv_build.compiler.back.text.names import Names
from luv_build.compiler.back.text.printers import Printers
from luv_build.compiler.back.text.statements import C_STATEMENTS
from luv_build.compiler.back.text.writer import FunctionWriter
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Variable
from luv_build.compiler.ir.walk import expressions_in

from ..context.module_text import HlslRecorder
from ..context.names import RESERVED
from ..declarations import helpers
from ..declarations.value_types import PLAIN, dimensions, spell
from ..interface.builtin_inputs import builtin_input
from ..interface.global_variables import bind
from ..interface.handle_types import HandleForm
from ..interface.outline import BoundGlobal
from ..target import HlslTarget

PRINTERS = Printers(C_STATEMENTS)
LOWERINGS = PRINTERS.lowerings
prints = PRINTERS.prints
lowers = PRINTERS.lowers


class Writer(FunctionWriter[HlslTarget]):
    def __init__(
        self, asker: HlslRecorder, function: Function | None = None, avoid: Iterable[str] = ()
    ) -> None:
        body = function.body if function else ()
        super().__init__(asker, PRINTERS, Names(RESERVED, avoid), body, asker.target.debug)
        self._body = body
        self.result = function.signature.result if function else t.VOID
        self.written = usage_of(function).written if function else {}
        self.handles: dict[Variable, BoundGlobal] = {}  # of parameters
        self.unused: n.Expr | None = None  # the call whose result the statement being printed drops
        self.is_entry = False  # printing the author's main function
        self.constant = False  # printing an initializer at program scope
        self.carries = False  # says the entry point's parameter that `interface.outline.carried` names
        self.halts = False  # may end the invocation, so that its callers must return too
        self.called_halting: n.Expr | None = None  # the last call whose callee may have

    def omits(self, statement: n.Stmt) -> bool:
        """DXC writes invalid DXIL for a ray query that nothing uses."""
        if not (isinstance(statement, n.Declare) and statement.variable.type.opaque):
            return False
        return not any(
            type(e) is n.Ref and e.variable is statement.variable for e in expressions_in(self._body)
        )

    def own_names(self) -> list[str]:
        return [
            *self.locals.values(),
            *[handle.sampler for handle in self.handles.values() if handle.sampler],
        ]

    def spell(self, type_: t.Type) -> str:
        return PLAIN.get(type_) or spell(self, type_)

    def initialize(self, type_: t.Type, name: str, value: str) -> None:
        self.declaration(self.spell(t.innermost(type_)), f"{name}{dimensions(self, type_)} = {value}")

    def define_formula(self, name: str, parameters: Sequence[Variable], value: n.Expr) -> str:
        declared = ", ".join([f"{self.spell(parameter.type)} {parameter.name}" for parameter in parameters])
        head = f"{self.spell(value.type)} luv_{name}({declared})"
        helpers.define(self, head, f"return {Writer(self).for_helper(parameters).text(value)};")
        return f"luv_{name}"

    def bound(self, variable: Variable) -> BoundGlobal:
        """How a global, or a parameter that is a handle, is reached."""
        binding = self.handles.get(variable)
        if binding is None:
            binding = self.ask(bind, variable)
            self.mentioned.update((binding.says or binding.name, binding.sampler))
            self.carries = self.carries or binding.is_carried
        return binding

    def builtin_input(self, builtin: str) -> str:
        """The name of a built-in input that a lowering needs, whether or not the author uses it."""
        return self.bound(self.ask(builtin_input, builtin)).name

    def take_handle(self, parameter: Variable, form: HandleForm) -> BoundGlobal:
        name = self.locals[parameter]
        sampler = self.claim(f"{name.removesuffix('_')}_sampler") if form.texture and form.sampler else ""
        self.handles[parameter] = BoundGlobal(name, form, sampler)
        return self.handles[parameter]
