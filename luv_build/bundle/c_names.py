"""Turns users' text into C identifiers and comments."""

import json
import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

_RESERVED = re.compile(
    # C and C++ keywords
    "alignas|alignof|and|and_eq|asm|auto|bitand|bitor|bool|break|case|catch|char|class|co_await|co_return"
    "|co_yield|compl|concept|const|const_cast|consteval|constexpr|constinit|continue|decltype|default|delete"
    "|do|double|dynamic_cast|else|enum|explicit|export|extern|false|float|for|friend|goto|if|inline|int|long"
    "|mutable|namespace|new|noexcept|not|not_eq|nullptr|operator|or|or_eq|private|protected|public|register"
    "|reinterpret_cast|requires|restrict|return|short|signed|sizeof|static|static_assert|static_cast|struct"
    "|switch|template|this|thread_local|throw|true|try|typedef|typeid|typename|typeof|typeof_unqual|union"
    "|unsigned|using|virtual|void|volatile|while|xor|xor_eq|(w?char|u?int)[0-9]*_t|_[A-Z_].*"
    # Macros of compilers, the C library and `windows.h`
    "|linux|unix|i386|NULL|errno|stdin|stdout|stderr|complex|imaginary|noreturn|I|EOF|NAN|INFINITY|M_[0-9A-Z_]+"
    "|(U?INT|FLT|DBL|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)[0-9A-Z_]*_(MIN|MAX|WIDTH|EPSILON)"
    "|near|far|small|interface|pascal|cdecl"
)
_RESERVED_GLOBALS = "main|std|offsetof|(size|ptrdiff|max_align|nullptr|u?int(ptr|max|_(fast|least)[0-9]+))_t"


@lru_cache(maxsize=4096)
def words(*parts: str) -> str:
    """Joins the parts with `_`, without their punctuation. `é` becomes `e`, and `火` the word `U706B`."""
    text = re.sub("[^\0-\x7f]", _in_ascii, unicodedata.normalize("NFC", " ".join(parts)))
    return "_".join(re.findall("[0-9A-Za-z]+", text))


def _in_ascii(character: re.Match[str]) -> str:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", character[0]))
    return plain if plain.isascii() else f" U{ord(character[0]):04X} "


def quoted(text: str) -> str:
    """Text that cannot end a comment, open another or form a trigraph."""
    return json.dumps(text).replace("*", r"\052").replace("?", r"\077")


class CNamespace:
    """Hands out identifiers, numbering those that would repeat."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = dict.fromkeys(taken, 1)  # each name's last number, so that none is tried twice

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._taken:
            self._taken[wanted] += 1
            name = f"{wanted}_{self._taken[wanted]}"
        self._taken[name] = 1
        return name

    def fresh_for_each(self, wanted: list[str]) -> list[str]:
        new = dict.fromkeys(wanted, 1)
        if len(new) < len(wanted) or not new.keys().isdisjoint(self._taken):
            return list(map(self.fresh, wanted))
        self._taken |= new
        return wanted


def member_name(name: str, prefix: str) -> str:
    """The author's name where C and C++ allow it. One that is reserved, or could be ours, gains a `_`."""
    if not re.fullmatch("[A-Za-z_][0-9A-Za-z_]*", name):
        name = words(name)
        name = name if name[:1].isalpha() else f"m{name}"
    ours = name.startswith((f"{prefix}_", f"{prefix.upper()}_"))
    return f"{name}_" if ours or _RESERVED.fullmatch(name) else name


def identifier_part(text: str) -> str:
    """With `_` for each character that an identifier cannot hold, as `xxd -i` has it."""
    plain = re.sub("[^\0-\x7f]", lambda found: _in_ascii(found).strip(), unicodedata.normalize("NFC", text))
    return re.sub("[^0-9A-Za-z_]", "_", plain)


def symbol_problem(name: str, prefix: str) -> str | None:
    """Why a name made of `identifier_part`s cannot be a global of a bundle, or None if it can."""
    if not name or name[0].isdigit():
        return "it starts with a digit" if name else "it is empty"
    if _RESERVED.fullmatch(name) or re.fullmatch(_RESERVED_GLOBALS, name):
        return "C or C++ reserves it"
    return "the bundle's header has that name" if name in own_names(prefix) else None


def own_names(prefix: str) -> tuple[str, ...]:
    """Those that a bundle's header may have, whatever its programs."""
    upper = prefix.upper()
    return f"{upper}_GENERATED_H", f"{upper}_STATIC_ASSERT", f"{prefix}_pack", f"{prefix}_pack_size"
