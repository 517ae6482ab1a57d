"""GLSL's dialect of the preprocessor: `#version`, `#extension`, its pragmas and its macros."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from luv_build.compiler import limits
from luv_build.compiler.api import File, Reader, Request
from luv_build.compiler.diagnostics import Diagnostic, suggestion
from luv_build.compiler.front.preprocessor.dialect import Dialect
from luv_build.compiler.front.preprocessor.directives import Preprocessor
from luv_build.compiler.front.preprocessor.lexer import Chunk, Directive, Lexed, start_of
from luv_build.compiler.front.preprocessor.lexicon import Lexicon
from luv_build.compiler.front.preprocessor.macros import Macro
from luv_build.compiler.front.preprocessor.readings import RunGroup
from luv_build.compiler.ir import types as t
from luv_build.compiler.ir.values import fit_scalar
from luv_build.compiler.source import NOWHERE, Span, Trail, diagnostic, error
from luv_build.compiler.stages import STAGE_SUFFIXES, StageName

from ..godot.sections import SectionedFile, has_sections
from ..syntax.keywords import LEXICON
from ..syntax.literals import parse_number
from .language import (
    IMPLIED,
    NOT_PORTABLE,
    SUPPORTED,
    Language,
    make_language,
    parse_version,
    predefined_macros,
)

_STANDARD_MACROS = ("__LINE__", "__FILE__", "__VERSION__")
_SILENT_PRAGMAS = frozenset({"optimize", "debug", "STDGL", "use_storage_buffer", "use_variable_pointers"})
_STAGE_NAMES: dict[str, StageName] = {
    **{stage: stage for stage in STAGE_SUFFIXES},
    **{suffix: stage for stage, suffix in STAGE_SUFFIXES.items()},
    "closest": "closest_hit",
    "anyhit": "any_hit",
    "intersect": "intersection",
    "tesscontrol": "tess_control",
    "tesseval": "tess_evaluation",
}


class Preprocessed(NamedTuple):
    groups: list[RunGroup]  # each run has the `Language` that holds at its end
    pragmas: tuple[str, ...]
    all_invariant: bool
    span: Span  # the main file's `#version`
    language: Language  # as it stands at the end


class GlslDialect(Dialect[Language]):
    """With no `stage`, it only finds the `stages` that the file names."""

    directives: ClassVar[tuple[str, ...]] = ("extension",)
    far_reaching_pragmas: ClassVar[tuple[str, ...]] = ("include_optional", "stage", "shader_stage")
    lexicon: ClassVar[Lexicon] = LEXICON
    int_type: ClassVar[t.Scalar] = t.INT
    has_ternary: ClassVar[bool] = False
    has_variadics: ClassVar[bool] = False
    has_warning: ClassVar[bool] = False
    has_pragma_operator: ClassVar[bool] = False
    has_include_test: ClassVar[bool] = False
    numbers_files: ClassVar[bool] = True

    def __init__(self, stage: StageName | None, trail: Trail) -> None:
        super().__init__(make_language(0, False, frozenset()))
        self.stage, self.trail = stage, trail
        self.stages: list[StageName | None] = []
        self.version_span = NOWHERE
        self.pragmas: list[str] = []
        self.all_invariant = False
        self.portable = False
        self.unsupported: list[Diagnostic] = []  # extensions asked for, should anything else fail
        self.godot: SectionedFile | None = None

    def preprocess(self, request: Request, read: Reader) -> Preprocessed:
        self.portable = request.portable
        groups = Preprocessor(self, request, read, self.trail, directives_only=not self.stage).groups()
        self.trail.has_fallback = not NOT_PORTABLE.isdisjoint(self.trail.macros)
        return Preprocessed(groups, tuple(self.pragmas), self.all_invariant, self.version_span, self.state)

    def start(self, main: Lexed, request: Request, read: Reader) -> Sequence[Chunk | Directive]:
        segments: Sequence[Chunk | Directive] = main.segments
        if _leading_version(segments) is None and has_sections(main):
            self.godot = SectionedFile(main, request, read, self.trail)
            if self.stage is None:
                self.stages += self.godot.stages
                return ()
            segments = self.godot.section(self.stage)
        if (first := _leading_version(segments)) is None:
            message = "a shader must start with its version, such as '#version 450'"
            raise error(
                start_of(segments[0]) if segments else (main.source, 0, 0), message, "missing-version"
            )
        self.state, self.version_span = parse_version(first), first.span
        return segments[1:]

    def given(self, request: Request) -> Sequence[tuple[str, str]]:
        return self.godot.defines if self.godot else request.defines

    def find_include(self, name: str, beside: str | None, request: Request, read: Reader) -> File | None:
        if self.godot:
            return self.godot.find_include(name, beside)
        return super().find_include(name, beside, request, read)

    def skips_include(self, included: str, includer: str) -> bool:
        return self.godot is not None and self.godot.repeats(included, includer)

    def stands_for(self, directive: Directive) -> Sequence[Chunk | Directive] | None:
        return self.godot.stands_for(directive) if self.godot else None

    def predefined(self) -> Mapping[str, Macro]:
        macros = predefined_macros(self.state.version, self.state.es, self.stage)
        return (
            {name: macros[name] for name in macros if name not in NOT_PORTABLE} if self.portable else macros
        )

    def directive(self, directive: Directive) -> Sequence[Diagnostic] | None:
        if directive.name == "version":
            raise error(directive.span, "#version must come first, and only once", "misplaced-version")
        if directive.name == "[":
            message = "in a file with sections, #version belongs below each heading, such as #[compute]"
            raise error(directive.span, message, "misplaced-section")
        return self._extension(directive) if directive.name == "extension" else None

    def _extension(self, directive: Directive) -> Sequence[Diagnostic]:
        match = re.fullmatch(r"(\w+) ?: ?(require|enable|warn|disable)", directive.text)
        if not match or (match[1] == "all" and match[2] in ("require", "enable")):
            message = "write '#extension NAME : enable' (or require, warn, disable)"
            raise error(directive.span, message, "invalid-directive")
        name, behaviour = match.groups()
        enabled = self.state.extensions
        if behaviour == "disable":
            enabled = frozenset() if name == "all" else enabled - {name}
        elif name == "all":
            enabled = SUPPORTED
        elif name in SUPPORTED:
            enabled |= {name, *IMPLIED.get(name, ())}
        elif self.stage:
            message = f"the extension {name} is not supported"
            missing = diagnostic(directive.span, message, "unsupported-extension")
            if behaviour == "require":
                return [missing]
            if len(self.unsupported) < limits.ERRORS:
                self.unsupported.append(missing)
                self.trail.warnings.append(missing._replace(severity="warning"))
        self.state = make_language(self.state.version, self.state.es, enabled)
        return ()

    def pragma(self, directive: Directive) -> None:
        word = directive.word
        if word in ("stage", "shader_stage"):
            name = "".join(directive.body.tokens[1:]).strip("()")
            if name not in _STAGE_NAMES:
                message = f"there is no stage '{name}'{suggestion(name, STAGE_SUFFIXES)}"
                raise error(directive.span, message, "unknown-stage")
            self.stages.append(_STAGE_NAMES[name])
            self.sections += 1
            self.wanted = _STAGE_NAMES[name] == self.stage
        elif not self.wanted:
            return
        elif word == "STDGL" and directive.body.tokens[1:] == ["invariant", "(", "all", ")"]:
            self.all_invariant = True
        elif word and word not in _SILENT_PRAGMAS:
            self.pragmas.append(directive.text)

    def finish(self) -> Sequence[Diagnostic]:
        if self.stage and self.stages and self.stage not in self.stages:
            message = f"the file has no {self.stage} stage, only {', '.join(map(str, self.stages))}"
            return [diagnostic(self.version_span, message, "stage-not-found")]
        return ()

    def is_reserved(self, name: str) -> bool:
        if name.startswith("GL_"):  # a header of SPIR-V instructions defines the extension that it stands for
            return "GL_EXT_spirv_intrinsics" not in self.state.extensions
        return self.state.es and name in _STANDARD_MACROS

    def integer(self, token: str) -> tuple[int, t.Scalar] | None:
        number = parse_number(token)
        if isinstance(number, str) or not number[0].is_integer:
            return None
        return int(fit_scalar(number[1], t.INT)), t.INT

    def objection_to_undefined(self, name: str) -> str | None:
        return f"'{name}' is not defined, which GLSL ES does not take for 0," if self.state.es else None

    def line_after(self, number: int) -> int:
        return number + (not self.state.es and self.state.version < 330)


def _leading_version(segments: Sequence[Chunk | Directive]) -> Directive | None:
    first = segments[0] if segments else None
    return first if isinstance(first, Directive) and first.name == "version" else None
