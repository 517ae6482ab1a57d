"""Walks a shader's top-level declarations, reusing those that have been checked in a like setting."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from luv_build.compiler import limits
from luv_build.compiler.analysis.usage import reached_functions
from luv_build.compiler.diagnostics import CompileError, Diagnostic, suggestion
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.module import Function, Modes, Module, Signature, Variable
from luv_build.compiler.source import Span, diagnostic, error, warning
from luv_build.compiler.stages import StageName

from ..control_flow import with_prologue
from ..memo import Memo
from ..parsing import ParsedGroup, parse_groups
from . import LANGUAGE, statements
from .builtins.ray_tracing import MICROMAP_FLAG
from .context import CheckedDeclaration, Context, Entity, TooManyErrors, as_one, is_extended, settings_of
from .declarations import stage_modes, transform_feedback
from .dialect import versions
from .dialect.directives import Preprocessed
from .dialect.language import Language
from .parsed_runs import TopLevel, parse_run
from .rules import open_arrays
from .syntax.tree import Node


def check(text: Preprocessed, stage: StageName, entry: str, warnings: list[Diagnostic]) -> Module:
    groups = parse_groups(text.groups, parse_run)
    settings: dict[str, Entity] = {"$stage": stage, "$invariant": text.all_invariant or None}
    if "promote_uint32_indices" in text.pragmas:
        settings["$promotes indices"] = True
    shader = _ShaderPass(groups, settings)
    while findings := shader.findings(text.language):
        settings |= findings
        shader = _ShaderPass(groups, settings)
    warnings += [warning(*found) for checked in shader.declarations for found in checked.warnings]
    errors = [*shader.errors, *shader.whole_shader_errors(stage, text)]
    if "transform_feedback" in shader.modes.flags:
        for found in transform_feedback.diagnostics(shader.declarations):
            (errors if found.severity == "error" else warnings).append(found)
    if errors or any(checked.failed for checked in shader.declarations):
        assert errors, "a declaration failed, and none said why"
        raise CompileError(*errors)
    return shader.module(stage, entry, text)


class _ShaderPass:
    def __init__(self, groups: list[ParsedGroup[TopLevel]], settings: dict[str, Entity]) -> None:
        self.globals = dict(settings)
        self.declarations: list[CheckedDeclaration] = []
        self.errors: list[Diagnostic] = []
        self.used: set[str] = set()  # the names that declarations consult; only a redeclaration asks
        self.searched = 0  # how many declarations `used` covers
        self.extended = False
        self.in_force: Language | None = None
        for group in groups:
            if group.outcomes is None:
                self._walk(group)
            else:
                self._walk_or_reuse(group, group.outcomes)

    def _walk_or_reuse(self, group: ParsedGroup[TopLevel], outcomes: Memo[CheckedDeclaration]) -> None:
        self._put_in_force(group.runs[0][0])  # a group that recurs has just one
        if (known := outcomes.get(self.globals)) is not None:
            self.globals.update(known.declared)
            self.declarations.append(known)
            return
        first = len(self.declarations)
        self._walk(group)
        if (whole := as_one(self.declarations[first:])) is not None:
            outcomes.put(whole.consulted, whole)

    def _walk(self, group: ParsedGroup[TopLevel]) -> None:
        globals_ = self.globals
        for language, run in group.runs:
            if language is not self.in_force:
                self._put_in_force(language)
            self.errors += run.errors
            for node, memo in run.declarations:
                checked = memo.get(globals_) or self._check(node, memo, language)
                if checked.redeclared:
                    self._refuse_earlier_uses(checked)
                globals_.update(checked.declared)
                self.declarations.append(checked)

    def _put_in_force(self, language: Language) -> None:
        if language is not self.in_force:
            for key in settings_of(self.in_force) if self.in_force else ():
                del self.globals[key]
            self.globals.update(settings_of(language))
            self.in_force = language
            self.extended |= is_extended(language)

    def _check(self, node: Node, memo: Memo[CheckedDeclaration], language: Language) -> CheckedDeclaration:
        cx = Context(self.globals, language)
        with suppress(TooManyErrors):
            if cx.extended:
                from .extensions import declarations

                declarations.top_level(cx, node)
            else:
                statements.statement(cx, node)
        checked = cx.finish()
        self.errors += checked.errors
        if len(self.errors) >= limits.ERRORS:
            raise CompileError(*self.errors)
        # A reference that is declared ahead is completed later, so it cannot be shared.
        if not checked.failed and not checked.promised:
            memo.put(checked.consulted, checked)
        return checked

    def _refuse_earlier_uses(self, checked: CheckedDeclaration) -> None:
        for earlier in self.declarations[self.searched :]:
            for part in earlier.parts or [earlier]:
                self.used |= part.consulted.keys() - part.declared.keys()
        self.searched = len(self.declarations)
        for name, span, _, _ in checked.redeclared:
            if name in self.used:
                message = f"'{name}' must be redeclared before it is used"
                self.errors.append(diagnostic(span, message, "redeclared"))

    def findings(self, language: Language) -> dict[str, Entity]:
        """The settings that call for another pass: what a declaration needs to know of those after it."""
        found = {key: value for checked in self.declarations for key, value in checked.next_pass.items()}
        if any(checked.open_arrays for checked in self.declarations):
            found |= open_arrays.settings(self.declarations, open_arrays.vertex_counts(self.modes), language)
        return found or transform_feedback.settings(
            self.declarations
        )  # once the sizes of the outputs are known

    @property
    def modes(self) -> Modes:
        declared = self.globals.get("$modes")
        return declared if isinstance(declared, Modes) else Modes()

    def whole_shader_errors(self, stage: StageName, text: Preprocessed) -> Iterator[Diagnostic]:
        if stage in versions.STAGES and not versions.STAGES[stage].holds(text.language):
            yield from (
                versions.STAGES[stage].missing(text.language, f"a {stage} shader", text.span).diagnostics
            )
        if not self.errors:
            yield from stage_modes.mistakes(self.modes, stage, text.span)

    def module(self, stage: StageName, entry_name: str, text: Preprocessed) -> Module:
        for pointer, span in (promise for checked in self.declarations for promise in checked.promised):
            if not hasattr(pointer, "block"):  # it is only passed on in this stage
                pointer.block = t.Struct(pointer.name, t.UNDEFINED_FIELDS, span, True, "std430")
                pointer.align = 16
        functions: dict[Signature, Function] = {}
        calling_ahead = _gather_functions(self.declarations, functions)
        reached_functions(calling_ahead, functions, must_exist=False)  # which refuses recursion
        entry = _entry(functions, entry_name, text.span)
        prologue = tuple(made for checked in self.declarations for made in checked.prologue)
        entry = with_prologue(entry, prologue)
        modes = stage_modes.with_defaults(self.modes, stage, entry.span)
        if "GL_EXT_opacity_micromap" in text.language.extensions and self._names(MICROMAP_FLAG):
            modes = modes._replace(flags=modes.flags | {"opacity_micromap"})
        module = Module(
            stage,
            LANGUAGE,
            entry,
            reached_functions([entry], functions),
            self._variables(),
            modes,
            text.pragmas,
        )
        if self.extended:
            from .extensions import declarations

            module.extras = declarations.stage_extras(text, self.globals, module.variables)
        return module

    def _names(self, name: str) -> bool:
        return any(name in checked.consulted for checked in self.declarations)

    def _variables(self) -> tuple[Variable, ...]:
        """In order of declaration, each as it was last redeclared."""
        replaced = {
            redeclared.old: redeclared.new
            for checked in self.declarations
            for redeclared in checked.redeclared
            if redeclared.old
        }
        variables = []
        for variable in (variable for checked in self.declarations for variable in checked.variables):
            while variable in replaced:
                variable = replaced[variable]
            variables.append(variable)
        return tuple(variables)


def _gather_functions(
    declarations: Sequence[CheckedDeclaration], functions: dict[Signature, Function]
) -> list[Function]:
    """Gives those that call one whose body has not ended yet. Every circle of calls has one."""
    calling_ahead: list[Function] = []
    for checked in declarations:
        if checked.calls and not functions.keys() >= checked.calls:
            calling_ahead += (
                _gather_functions(checked.parts, functions) if checked.parts else checked.functions.values()
            )
        functions.update(checked.functions)
    return calling_ahead


def _entry(functions: dict[Signature, Function], name: str, span: Span) -> Function:
    named = [function for function in functions.values() if function.signature.name == name]
    for function in named:
        if function.parameters or function.signature.result is not t.VOID:
            raise error(function.span, f"the entry point must be 'void {name}()'", "invalid-entry-point")
    if not named:
        hint = suggestion(name, (signature.name for signature in functions))
        raise error(span, f"the shader has no 'void {name}()'{hint}", "missing-entry-point")
    return named[0]
