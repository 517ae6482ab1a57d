import pytest

from luv_build.compiler.api import Request, StageEntry
from luv_build.compiler.driver import compile_stage, discover
from luv_build.compiler.front.glsl.dialect.directives import GlslDialect
from luv_build.compiler.source import Trail
from tests.support import compiling


def tokens(text, stage="compute", files=(), defines=(), version="450"):
    read = compiling.memory_reader({**dict(files), "main.glsl": f"#version {version}\n{text}"})
    request = Request("main.glsl", defines=defines, include_dirs=("lib",))
    runs = [
        run for group in GlslDialect(stage, Trail()).preprocess(request, read).groups for run in group.runs
    ]
    return " ".join(token for _, chunks in runs for chunk in chunks for token in chunk.tokens)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#define A A + B\n#define B A\nA", "A + A"),
        ("#define F(x) x * G\n#define G(x) F(x)\nF(2)(9)", "2 * 9 * G"),
        ("#define F(x) [x]\nF F(F(1)) F\n(2)", "F [ [ 1 ] ] [ 2 ]"),
        ("#define F (x) x\nF", "( x ) x"),
        ("#define F() 1\n#define G(a, b) b a\nF() G((1, 2), )", "1 ( 1 , 2 )"),
        ("#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define N 2\nJ(vec, N) K(vec, N)", "vecN vec2"),
        (
            "#define J(a, b, c) x a##b##c\nJ(, p, q) J(p, , q) J(, , ) J(sampler, 2D, )",
            "x pq x pq x x sampler2D",
        ),
        ("#define F(a, b) a b\nF(1,\n#if 0\n2\n#else\n3\n#endif\n)", "1 3"),
        ("#def\\\nine A 1 \\\n + 2\nA fl\\\noat // gone \\\n too\n__LINE__", "1 + 2 float 8"),
        ("#define A /* one\n two */ 1\n  /* c */ # undef B\nA", "1"),
        ("#line 100\n__LINE__\n#line 7 3\n\n__LINE__", "100 8"),
        ("#if 0\n it's # not \"GLSL\n#bogus\n#if 1 / 0\n#endif\n#elif 1\nyes\n#elif 1 / 0\n#endif", "yes"),
        ("#define D defined(X) || defined Y\n#define Y\n#if D\nyes\n#endif", "yes"),
        (
            "#if -7 / 2 == -3 && -7 % 2 == -1 && 1 << 4 == 0x10 && 010 == 8 && !U && ~0 == -1\nyes\n#endif",
            "yes",
        ),
        ("#if 1 || 1 / 0\nyes\n#endif\n#if 2 + 3 * 4 - 1 != 13\nno\n#endif", "yes"),
        (
            "__VERSION__ VULKAN GL_core_profile GL_ES GL_EXT_multiview GL_COMPUTE_SHADER",
            "450 100 1 GL_ES 1 1",
        ),
    ],
)
def test_expansion(text, expected):
    assert tokens(text) == expected


def test_es_predefines_its_own_macros():
    assert tokens("GL_ES __VERSION__ GL_core_profile", version="310 es") == "1 310 GL_core_profile"


def test_defines_keep_their_spelling_and_may_take_parameters():
    assert tokens("A B TWICE(3)", defines=(("A", "1.10"), ("B", ""), ("TWICE(x)", "x x"))) == "1.10 3 3"


def test_quoted_includes_look_beside_the_file_first_and_angled_ones_do_not():
    files = {"a.glsl": "beside", "lib/a.glsl": 'library\n#include "sub\\b.glsl"', "lib/sub/b.glsl": "nested"}
    assert tokens('#include "a.glsl"\n#include <a.glsl>', files=files) == "beside library nested"


def test_pragma_once_and_guards_let_files_include_each_other():
    files = {"a": '#pragma once\n#include "b"\na', "b": '#ifndef B\n#define B\n#include "a"\nb\n#endif'}
    assert tokens('#include "a"\n#include "./a"\n#include "b"', files=files) == "b a"


def test_an_include_cycle_names_its_files():
    files = {"a": '#include "b"', "b": '#include "a"'}
    (error,) = compiling.errors('#version 450\n#include "a"', files=files)
    assert error.reason == "include-cycle"
    assert error.message.endswith(("a -> b -> a", "b -> a -> b"))


def test_an_optional_include_may_be_absent():
    text = '#pragma include_optional "absent"\n#pragma include_optional "a"'
    assert tokens(text, files={"a": "there"}) == "there"


STAGED = """shared
#pragma stage vertex
#define NAME v
#include "guarded"
NAME
#include "switch"
#define NAME f
#include "guarded"
NAME
#pragma stage vertex
again"""
STAGED_FILES = {
    "guarded": "#ifndef G\n#define G\nguarded\n#endif",
    "switch": "last\n#pragma stage fragment\nfirst",
}


def test_each_stage_sees_the_shared_text_and_its_own():
    assert tokens(STAGED, "vertex", STAGED_FILES) == "shared guarded v last again"
    assert tokens(STAGED, "fragment", STAGED_FILES) == "shared first guarded f"


def test_discovery_finds_a_stage_that_an_include_names():
    read = compiling.memory_reader({**STAGED_FILES, "crt.glsl": "#version 450\n" + STAGED})
    assert discover(Request("crt.glsl"), read).entries == (
        StageEntry("vertex", None),
        StageEntry("fragment", None),
    )


def test_glslc_stage_pragma_names_the_stage():
    text = "#version 450\n#pragma shader_stage(fragment)\nvoid main() { discard; }"
    assert compiling.compile_text(text, "shader.glsl").interface["stage"] == "fragment"


def test_unknown_pragmas_reach_reflection():
    text = """#version 450
    #pragma optimize(on)
    #pragma parameter GAIN "The  gain" 1.0 -2.0 // why
    void main() {}"""
    assert compiling.compile_text(text).interface["pragmas"] == ['parameter GAIN "The  gain" 1.0 -2.0']


def test_line_directives_move_messages():
    (error,) = compiling.errors('#version 450\n#line 40 "made/from.txt"\n\nint x = y;\nvoid main() {}')
    assert (error.site.path, error.site.line, error.site.excerpt) == ("made/from.txt", 41, "int x = y;")


def test_only_the_macros_that_could_matter_are_recorded():
    text = """#version 450
    #define PICK(x) LEVEL_##x
    #ifdef ASKED
    int hidden = IN_DEAD_TEXT;
    #endif
    #define UNUSED IN_UNUSED_MACRO
    const int LEVEL_2 = 1;
    void main() { int i = PICK(2); }"""
    for _ in ("cold", "warm"):
        result = compile_stage(
            Request("a.comp"), (compiling.VULKAN,), compiling.memory_reader({"a.comp": text})
        )
        assert {"ASKED", "LEVEL_2", "PICK", "UNUSED", "main"} <= result.macros
        assert not {"IN_DEAD_TEXT", "IN_UNUSED_MACRO"} & result.macros


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"\n", b"\r"),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"note", b"caf\xe9"),
    ],
)
def test_files_as_people_save_them(saved):
    main = (
        b'#version 450\n// note\n#include "a"\nlayout(location = 0) out vec4 c;\nvoid main() { c = TINT; }\n'
    )
    include = b"/* note */\n#define TINT \\\n  vec4(0.5)\n"
    clean = compiling.compile_text(main, "a.frag", files={"a": include})
    assert compiling.compile_text(saved(main), "a.frag", files={"a": saved(include)}) == clean


def test_utf_16_is_named():
    (error,) = compiling.errors("#version 450\nvoid main() {}".encode("utf-16"))
    assert "UTF-16" in error.message


def test_macros_may_open_and_close_declarations():
    structs = "".join(f"BEGIN(S{i}) {{ int a; }}\nEND(S{i})\n" for i in range(9))
    text = f"#version 450\n#define BEGIN(name) struct name\n#define END(name) ;\n{structs}"
    block = "#define BUFFER(name) layout(binding = 0) buffer name\nBUFFER(B) { S8 s; } b;\n"
    assert compiling.spirv(text + block + "void main() { b.s = S8(1); }")


@pytest.mark.parametrize(
    ("name", "defines", "ending"),
    [
        ("VULKAN", (), "something else"),
        ("VULKAN", (("VULKAN", "100"),), "by the build's defines; put this under #ifndef"),
        ("F", (("F(x)", "x"),), "by the build's defines; put this under #ifndef"),
    ],
)
def test_a_redefinition_blames_the_build_only_for_its_own_defines(name, defines, ending):
    (error,) = compiling.errors(f"#version 450\n#define {name} 7\nvoid main() {{}}", defines=defines)
    assert error.reason == "macro-redefined" and error.message.endswith(ending)
