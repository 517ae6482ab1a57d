"""The state of one function as it is printed in MSL. What prints each node registers itself here."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence

from luv_build.compiler.analysis.barriers import merge_barriers
from luv_build.compiler.analysis.tables.contents import Passed, Tables
from luv_build.compiler.analysis.usage import usage_of
from luv_build.compiler.back.text.names import Names
from luv_build.compiler.back.text.operators import Code
from luv_build.compiler.back.text.printers import Printers
from luv_build.compiler.back.text.statements import C_STATEMENTS
from luv_build.compiler.back.text.writer import FunctionWriter
from luv_build.compiler.ir import nodes as n
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Variable

from ..context.module_text import MslRecorder
from ..context.names import RESERVED
from ..declarations import helper_functions
from ..declarations.value_types import PLAIN, spell
from ..interface.entry_point import BoundGlobal, EntryExit, HandleType
from ..interface.global_variables import bind
from ..target import MetalTarget

PRINTERS = Printers(C_STATEMENTS, renamed=("abs", "mix"))
LOWERINGS = PRINTERS.lowerings
prints = PRINTERS.prints
lowers = PRINTERS.lowers


class Writer(FunctionWriter[MetalTarget]):
    def __init__(
        self,
        asker: MslRecorder,
        function: Function | None = None,
        avoid: Iterable[str] = (),
        exit_: EntryExit | None = None,
        passed: Passed = (),
    ) -> None:
        """`exit_` is given for the entry point."""
        body = function.body if function else ()
        super().__init__(asker, PRINTERS, Names(RESERVED, avoid), body, asker.target.debug)
        self.function = function
        self.result = function.signature.result if function else t.VOID
        self.written = usage_of(function).written if function else {}
        self._has_barriers = not function or any(
            each.name == "barrier" for each in usage_of(function).builtins
        )
        self.exit = exit_
        self.tables = Tables(asker, function, passed)
        self.handles: dict[Variable, tuple[HandleType, str]] = {}  # of parameters, with the sampler's name
        self.query_flags: dict[Variable, str] = {}  # the name of each ray query's, where they are kept
        self.needs: dict[str, tuple[Variable, BoundGlobal]] = {}  # the globals that it must be given
        self.loads: dict[Hashable, Code] = {}  # of globals and their members, which are named over and over
        self._bound: dict[Variable, tuple[str, BoundGlobal]] = {}
        self.halts = False  # may end the invocation
        self.called_halting: n.Expr | None = None  # the last call whose callee may have
        self.converged = exit_ is not None  # no invocation can have left yet
        self.constant = False  # printing an initializer at program scope

    def regrouped(self, body: n.Body) -> Sequence[n.Stmt]:
        return merge_barriers(body) if self._has_barriers else body

    def omits(self, statement: n.Stmt) -> bool:
        return self.tables.replaces(statement)

    def own_names(self) -> list[str]:
        samplers = [sampler for _, sampler in self.handles.values() if sampler]
        return [*self.locals.values(), *samplers, *self.query_flags.values()]

    def spell(self, type_: t.Type) -> str:
        if plain := PLAIN.get(type_):
            return plain
        if isinstance(type_, t.Array):
            self.mention("array")
        return spell(self, type_)

    def define_formula(self, name: str, parameters: Sequence[Variable], value: n.Expr) -> str:
        declared = ", ".join([f"{self.spell(parameter.type)} {parameter.name}" for parameter in parameters])
        head = f"{self.spell(value.type)} luv_{name}({declared})"
        helper_functions.define(self, head, f"return {Writer(self).for_helper(parameters).text(value)};")
        return f"luv_{name}"

    def bound(self, variable: Variable) -> tuple[str, BoundGlobal]:
        """A global's name here, and how it is held."""
        found = self._bound.get(variable)
        if found is None:
            binding = self.ask(bind, variable)
            if binding.name not in self.needs:
                self.needs[binding.name] = variable, binding
                self.mentioned |= binding.mentions
            found = self._bound[variable] = binding.name if self.exit is None else binding.in_entry, binding
        return found

    def name(self, variable: Variable) -> str:
        return self.bound(variable)[0]
