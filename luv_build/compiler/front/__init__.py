"""The front ends, which turn a source into IR, and the list of their languages.

    glsl/, luv/, …   one folder for each language
    preprocessor/    C's preprocessor, which a language adapts through a dialect
    integer_bits     the bit functions on integers of every width
    token_reader     what a parser starts from
    c_operators      the nodes and the parser of C's operators
    parsing          parses the preprocessor's runs in turn
    builder          puts the effects of expressions in order
    control_flow     the same for statements
    specialization   expressions of specialization constants
    symbols/         what names mean, for the editor
    memo             remembers an answer under the names that it consulted

To add a language, make a folder whose `__init__.py` sets `LANGUAGE` to a `SourceLanguage`, and add its name
to the list below. That file must import nothing of its front end, since every build reads the list.
"""

import re
from importlib import import_module

from ..api import GENERATED_NOTICE
from ..options import Option
from ..source_language import SourceLanguage
from ..stages import StageName

_FOLDERS = [
    "glsl",  # the first also takes the files that have no language's suffix
    "hlsl",
    "luv",
    "spirv",
    "slang",
]

LANGUAGES: list[SourceLanguage] = [import_module(f"{__name__}.{name}").LANGUAGE for name in _FOLDERS]
DEFAULT_LANGUAGE: SourceLanguage = LANGUAGES[0]

# The axes that a program may have although its manifest declares none of that name.
OWN_AXES: frozenset[str] = frozenset([each.own_axis.name for each in LANGUAGES if each.own_axis])

# The target options that a front end reads.
LANGUAGE_OPTIONS: dict[str, Option] = {
    key: option for each in LANGUAGES if each.options for key, option in each.options.table.items()
}

_BY_NAME = {language.name: language for language in LANGUAGES}
_BY_SUFFIX = {language.suffix: language for language in LANGUAGES if language.is_picked_by_suffix}

# The first release read a file with any other suffix as GLSL, which starts with `#version` or `#[section]`.
_FIRST_SUFFIXES = (".glsl", ".luv")
_BLANKS = rb"(?>(?:\s|\\(?=[\r\n])|//(?>(?:\\\r?\n|[^\r\n])*)|/\*.*?\*/)*)"
_GLSL_OPENING = rb"(?s)(?:\xef\xbb\xbf)?" + _BLANKS + rb"#" + _BLANKS + rb"(?:version\b|\[)"


def _suffix(path: str) -> str:
    return path[path.rfind(".") :].lower()


def parse_language(text: str) -> str:
    """A language's name, as a user gives it. Raises `ValueError`."""
    if text not in _BY_NAME:
        raise ValueError(f"unknown language '{text}'; expected one of {', '.join(_BY_NAME)}")
    return text


def language_of(path: str, stated: str | None = None) -> SourceLanguage:
    """The language of that name, or else the one that the suffix picks."""
    return _BY_NAME[stated] if stated else _BY_SUFFIX.get(_suffix(path), DEFAULT_LANGUAGE)


def has_later_suffix(path: str) -> bool:
    """Whether the suffix picks a language that came after the first release."""
    return _suffix(path) in _BY_SUFFIX and _suffix(path) not in _FIRST_SUFFIXES


def may_be_generated(path: str) -> bool:
    """Whether the suffix is that of a language which a back end may print too."""
    return has_later_suffix(path) and language_of(path).is_text


def is_generated(data: bytes | None) -> bool:
    return (data or b"").removeprefix(b"\xef\xbb\xbf").startswith(GENERATED_NOTICE.encode())


def language_despite_suffix(path: str, data: bytes | None) -> str | None:
    """The language to state for a source that the first release built, and whose suffix now picks another."""
    is_as_before = has_later_suffix(path) and re.match(_GLSL_OPENING, data or b"")
    return DEFAULT_LANGUAGE.name if is_as_before else None


def likelier_language(path: str, data: bytes) -> SourceLanguage | None:
    """For a file that only the lack of a suffix makes GLSL, and that does not start as GLSL does."""
    if _suffix(path) in _BY_SUFFIX or re.match(_GLSL_OPENING, data):
        return None
    likely = [each for each in LANGUAGES if each.telltale and re.search(each.telltale, data)]
    own = [each for each in LANGUAGES if likely and each.suffix == _suffix(path)]
    return next(iter(own + likely), None)


def stage_from_path(path: str, stated: str | None = None) -> StageName | None:
    """The stage that a name such as `lit.frag` or `lit.frag.glsl` states."""
    return language_of(path, stated).stage_from_path(path)


def looks_like_shader(path: str) -> bool:
    """Whether a name ends in a stage's suffix or a language's."""
    return _suffix(path) in _BY_SUFFIX or stage_from_path(path) is not None


def without_language_suffix(path: str, stated: str | None = None) -> str:
    """`lit.frag.glsl` gives `lit.frag`. A name that is nothing but the suffix keeps it."""
    stem = path.rpartition(".")[0]
    is_own = _suffix(path) == language_of(path, stated).suffix
    return stem if is_own and stem[-1:] not in ("", "/") else path
