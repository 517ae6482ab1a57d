"""What a language adds to C's preprocessor, or changes in it."""

import re
from collections.abc import Mapping, Sequence
from typing import ClassVar, Final, Generic, TypeVar

from mypy_extensions import mypyc_attr

from luv_build.compiler.api import File, Reader, Request
from luv_build.compiler.diagnostics import Diagnostic
from luv_build.compiler.ir import types as t
from luv_build.compiler.source import find_include

from .lexer import Chunk, Directive, Lexed
from .lexicon import C_TOKENS, Lexicon, character_code
from .macros import FILE, LINE, Macro, given_macro

State = TypeVar("State")

HAS_INCLUDE: Final = "__has_include"
_INTEGER = r"(?:0x([0-9a-f]{1,64})|(0[0-7]{0,64})|([1-9][0-9]{0,64}))(u?l{0,2}|ll?u)"


@mypyc_attr(allow_interpreted_subclasses=True)
class Dialect(Generic[State]):
    """C's own rules, for a language to override. One object serves one run of the preprocessor."""

    directives: ClassVar[tuple[str, ...]] = ()  # its own, to suggest for a misspelt one
    # The pragmas that change which text follows. `paragraphs` cuts at them, which only saves time.
    far_reaching_pragmas: ClassVar[tuple[str, ...]] = ("include_optional",)
    lexicon: ClassVar[Lexicon] = Lexicon(C_TOKENS)
    int_type: ClassVar[t.Scalar] = t.INT64  # in which `#if` computes
    has_ternary: ClassVar[bool] = True  # `#if` knows `?:`
    has_variadics: ClassVar[bool] = True  # a macro's parameters may end in `...`
    has_warning: ClassVar[bool] = True  # `#warning`
    has_pragma_operator: ClassVar[bool] = True  # `_Pragma("once")`
    has_include_test: ClassVar[bool] = True  # `#if __has_include("a file")`
    is_lenient: ClassVar[bool] = False  # it only warns of a redefined macro, and of text after a directive
    true_words: ClassVar[tuple[str, ...]] = ()  # the names that are 1 in an `#if`, and not 0
    numbers_files: ClassVar[bool] = False  # `#line 1 2` makes `__FILE__` 2

    def __init__(self, state: State) -> None:
        # What its directives have set so far, as a value that is replaced and never changed.
        # Each declaration comes out with the state in which it ended.
        self.state = state
        # A language may part a file into sections, such as one for each stage. In a section that
        # is not wanted, only conditionals, includes and pragmas count.
        self.sections = 0
        self.wanted = True

    def start(self, main: Lexed, request: Request, read: Reader) -> Sequence[Chunk | Directive]:
        """Reads what the main file must start with, and gives the rest."""
        return main.segments

    def predefined(self) -> Mapping[str, Macro]:
        macros = {"__LINE__": LINE, "__FILE__": FILE}
        if self.has_include_test:  # it stands for itself, so that `#ifdef` finds it
            macros.update([given_macro(HAS_INCLUDE, HAS_INCLUDE, self.lexicon)])
        return macros

    def given(self, request: Request) -> Sequence[tuple[str, str]]:
        """The build's defines that become macros. It is asked after `start`."""
        return request.defines

    def find_include(self, name: str, beside: str | None, request: Request, read: Reader) -> File | None:
        return find_include(name, beside, request.include_dirs, read)

    def skips_include(self, included: str, includer: str) -> bool:
        return False

    def stands_for(self, directive: Directive) -> Sequence[Chunk | Directive] | None:
        """The text to read in place of a directive that C lacks. None: it is no such marker."""
        return None

    def directive(self, directive: Directive) -> Sequence[Diagnostic] | None:
        """Follows a directive that C lacks, and gives its errors. None: the language lacks it too."""
        return None

    def pragma(self, directive: Directive) -> None:
        """Follows any pragma but `once` and `include_optional`, even in a section that is not wanted."""

    def finish(self) -> Sequence[Diagnostic]:
        """The errors that show only once everything has been read."""
        return ()

    def is_reserved(self, name: str) -> bool:
        """Whether a source may not define or undefine this macro."""
        return False

    def integer(self, token: str) -> tuple[int, t.Scalar] | None:
        """The value and type of a literal in an `#if`. None: it is no integer."""
        if token[0] == "'":
            code = character_code(token)
            return None if code is None else (code, t.INT64)
        match = re.fullmatch(_INTEGER, token.lower())
        if not match:
            return None
        hexadecimal, octal, decimal, suffix = match.groups()
        value = int(hexadecimal, 16) if hexadecimal else int(octal, 8) if octal else int(decimal)
        return None if value >> 64 else (value, t.UINT64 if "u" in suffix or value >> 63 else t.INT64)

    def objection_to_undefined(self, name: str) -> str | None:
        """Why a name that is no macro cannot count as 0 in an `#if`."""
        return None

    def line_after(self, number: int) -> int:
        """The number of the line that follows `#line number`."""
        return number
