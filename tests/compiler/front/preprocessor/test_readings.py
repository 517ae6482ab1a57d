"""A paragraph that is replayed gives what walking it does."""

import random

from luv_build.compiler.api import Request
from luv_build.compiler.diagnostics import CompileError
from luv_build.compiler.front.preprocessor.dialect import Dialect
from luv_build.compiler.front.preprocessor.directives import Preprocessor
from luv_build.compiler.kept import KEPT
from luv_build.compiler.source import Trail
from tests.support import compiling

HEADER = """#pragma heard
#ifdef ONCE
#pragma once
#endif
#ifndef A
#define A 1
#endif
#if A > 1 && defined B
#define C 2
wide C;
#elif defined(D)
#warning has D
#endif
#undef E
#define E A
text A E;
#ifdef B
line __LINE__;
#endif
#undef B
#ifdef OPEN
unfinished
#endif
"""
# Each is whole by itself, except the last few.
BLOCKS = [
    *(f"#ifdef {name}\nwith {name};\n#else\nwithout;\n#endif" for name in "ABC"),
    *(f"#undef {name}\n#define {name} {value}" for name in "ABC" for value in (1, 2)),
    *("f() {\n#if A\nA;\n#endif\n}", "plain;", "A B C;", "#undef A", "#pragma heard", "at __LINE__;"),
    *('#include "b.h"', "#line 7", "#if A\n" + "many B;\n" * 70 + "#endif"),
    *("#if B\n#else\n#else\n#endif", "#if 0", "#endif", "open (", ");"),
]
LINES = [
    *(f"#define {name} {value}" for name in "ABCE" for value in (1, 2)),
    *(f"#undef {name}" for name in "ABCDE"),
    *("#define ONCE", "#define OPEN", "#define D", "#define text other", "A B C E;"),
    *['#include "a.h"'] * 8,
]


class Listening(Dialect):
    def __init__(self):
        super().__init__(None)
        self.heard = []

    def pragma(self, directive):
        self.heard.append(directive.text)


class Counting(Listening):
    asked = 0

    def is_reserved(self, name):
        self.asked += 1
        return False


def outcome(text, dialect, header=HEADER, walked=False):
    trail, read = Trail(), compiling.memory_reader({"a.h": header, "b.h": "b A;", "main.c": text})
    preprocessor = Preprocessor(dialect, Request("main.c"), read, trail)
    preprocessor.transcript = [] if walked else None
    try:
        runs = preprocessor.run()
        found = [[token for chunk in chunks for token in chunk.tokens] for _, chunks in runs]
    except CompileError as mistakes:
        found = mistakes.diagnostics
    return found, trail.macros, trail.warnings, dialect.heard


def test_the_second_compile_follows_none_of_its_defines():
    KEPT.forget()
    first, second = Counting(), Counting()
    assert outcome('#include "a.h"\nE;', first) == outcome('\n#include "a.h"\nE;', second)
    assert (first.asked, second.asked) == (4, 0)


def test_any_surroundings_give_what_a_fresh_process_does():
    chance = random.Random(3)
    texts = ["\n".join([*chance.choices(LINES, k=7), "A B C E;"]) for _ in range(400)]
    warm = [outcome(text, Listening()) for text in texts]
    for text, expected in zip(texts, warm, strict=True):
        KEPT.forget()
        assert outcome(text, Listening()) == expected


def test_edits_of_a_long_file_give_what_walking_it_does():
    chance = random.Random(4)
    weights = [40] * (len(BLOCKS) - 8) + [8, 1, 4, 0.3, 0.3, 0.3, 1, 1]
    for _ in range(30):
        blocks = chance.choices(BLOCKS, weights, k=60)
        for _ in range(8):
            at = chance.randrange(len(blocks))
            blocks[at : at + chance.randrange(2)] = chance.choices(BLOCKS, weights, k=chance.randrange(2))
            header = "\n".join(blocks) + "\n"
            text = "\n".join([*chance.choices(LINES[:13], k=1), '#include "a.h"', "A B C;"])
            assert outcome(text, Listening(), header) == outcome(text, Listening(), header, walked=True)


def test_an_edit_leaves_the_other_paragraphs_to_be_replayed():
    KEPT.forget()
    lines = [f"#define M{number} {number}" for number in range(640)]
    first, second = Counting(), Counting()
    outcome('#include "a.h"', first, "\n".join(f"{line}\ntext;" for line in lines))
    lines[300] += " + 1"
    outcome('#include "a.h"', second, "\n".join(f"{line}\ntext;" for line in lines))
    assert first.asked == 640
    assert 0 < second.asked <= 64
