import cProfile
import pstats
import re
import struct
import unicodedata

import pytest

from luv_build.bundle import Pack, c_header, writer
from luv_build.bundle.c_names import CNamespace, words
from luv_build.bundle.pack_format import name_id
from tests.support import cases, tools
from tests.support.bundles import DIALECTS, METAL, Bundle, link, run_c
from tests.support.sample_bundle import LIT, VERTEX, sample

BOTH_DIALECTS = pytest.mark.parametrize("dialect", DIALECTS)
EMPTY_MAIN = '#include "shaders.h"\n#include "shaders.h"\nint main(void) { return 0; }\n'


def compute(declarations, name="p", **options):
    return link({"a.comp": f"{declarations}\nvoid main() {{}}"}, name=name, **options)


def macros(bundle):
    return dict(re.findall(r"^#define SHADERS_(\w+) (\S+)", bundle.header, re.MULTILINE))


AWKWARD = """#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Odd { double wide; float rest; };
struct Item { vec3 at; bool on; float few[2]; };
layout(buffer_reference) buffer Node;
layout(buffer_reference, std430) buffer Node { Node next; u8vec3 rgb; float16_t h; };
layout(binding = 0, scalar) buffer Tight { Odd one; float after; Odd two[2]; float in_; mat3 m; Node node; };
layout(binding = 1) uniform Loose { Item items[2][3]; layout(row_major) mat2x3 r[2]; vec3 v[2]; };
layout(binding = 2) buffer Open { Item more[]; };
layout(binding = 3) uniform Words {
    float signed, signed_, register, new, near, NULL, linux, _Bool, _pad0, operator, shaders_Item, typeid;
    layout(offset = 64) Item Words;
    int SHADERS_PROGRAM_P, offsetof, size_t, INT32_MAX;
} words;
"""


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@BOTH_DIALECTS
def test_awkward_blocks_and_the_shared_cases_compile_cleanly(tmp_path, dialect, compiler):
    layouts = [case for case in cases.VALUE_CASES if str(case).startswith(("layout", "push", "spec"))]
    texts = {str(case): re.sub("#version.*", "", case.text) for case in layouts}
    bundle = Bundle(compute(AWKWARD), *(link({"a.comp": text}, name=name) for name, text in texts.items()))
    bundle.write(tmp_path)
    assert bundle.header.count("offsetof(") > 50
    assert run_c(tmp_path, EMPTY_MAIN, dialect=dialect, compiler=compiler) == b""


def test_fields_land_where_the_layout_rules_put_them(tmp_path):
    block = """struct Light { vec3 color; float reach[2]; };
        layout(binding = 0) uniform Scene { float time; Light lights[2]; mat3 turn;
            layout(row_major) mat2x3 rows; };"""
    Bundle(compute(block)).write(tmp_path)
    text = """#include <stdio.h>\n#include "shaders.h"
        int main(void) {
            static shaders_Scene scene;
            scene.time = 1, scene.lights[1].color[2] = 2, scene.lights[1].reach[1].value = 3;
            scene.turn[2][1] = 4, scene.rows[2][1] = 5;
            fwrite(&scene, sizeof scene, 1, stdout);
        }"""
    words = struct.unpack("52f", run_c(tmp_path, text))
    assert {4 * index: value for index, value in enumerate(words) if value} == {
        0: 1,
        72: 2,
        96: 3,
        148: 4,
        196: 5,
    }


def test_numbers():
    found = macros(sample("metal"))
    expected = {
        "LIT_SET_ALBEDO": 1,
        "LIT_BINDING_SHADOW": 1,
        "LIT_TEXTURE_SHADOW": 1,
        "LIT_BUFFER_TINT": 1,
        "LIT_ATTRIBUTE_POSITION": 0,
        "LIT_LAST_VERTEX_BUFFER": 30,
        "CULL_WORKGROUP_Y": 4,
    }
    assert {name: int(found[name]) for name in expected} == expected


@BOTH_DIALECTS
def test_blocks_that_share_a_name_are_told_apart(tmp_path, dialect):
    fragment = (
        "layout(binding = 1) uniform UBO { vec4 tint;\n#ifdef FOG\nvec4 fog;\n#endif\n}; void main() {}"
    )
    sources = {"a.vert": "layout(binding = 0) uniform UBO { mat4 m; }; void main() {}", "a.frag": fragment}
    shared = "layout(binding = 0) uniform UBO { vec4 a[3]; }; layout(binding = 1) uniform Same { int n; };"
    programs = (
        link(sources, name="lit", axes={"FOG": [False, True]}),
        compute(shared, "a"),
        compute(shared, "b"),
    )
    Bundle(*programs).write(tmp_path)
    text = """#include <stdio.h>\n#include "shaders.h"
        int main(void) {
            shaders_Same same = {SHADERS_LIT_BINDING_UBO_FRAGMENT, {0}};
            shaders_b_Same *alias = &same;
            printf("%d %d %zu %zu %zu %zu", alias->n, SHADERS_LIT_BINDING_UBO_VERTEX, sizeof(shaders_b_UBO),
                sizeof(shaders_lit_UBO_vertex), sizeof(shaders_lit_UBO_fragment),
                sizeof(shaders_lit_UBO_fragment_FOG));
        }"""
    assert run_c(tmp_path, text, dialect=dialect) == b"1 0 48 64 16 32"
    assert not re.search(r"\bshaders_UBO\b", (tmp_path / "shaders.h").read_text())


@BOTH_DIALECTS
def test_users_text_stays_text(tmp_path, dialect):
    names = ["a*/b/*c", "tri??/", "line\nbreak\\", "a-b", "a_b", "A.B", "café", "火", "9", "\u202e"]
    values = ["1", "-1", "1.0", "1_0", '"*/"']
    bundle = Bundle(*(compute("", name, axes={"V": values}) for name in names))
    bundle.write(tmp_path)
    assert len({value for name, value in macros(bundle).items() if name.startswith("PROGRAM")}) == len(names)
    assert {"PROGRAM_CAFE", "CAFE_V_MINUS_1"} <= macros(bundle).keys()
    assert Pack(bundle.pack).programs() == sorted(names)
    assert run_c(tmp_path, EMPTY_MAIN, dialect=dialect) == b""


def test_only_a_change_of_interface_changes_the_header():
    def built(text):
        bundle = Bundle(link({"a.vert": VERTEX, "a.frag": "#define TAPS 1\n" + text}, METAL), api="metal")
        return list(map(writer.header_key, bundle.records)), bundle.header

    key, header = built(LIT)
    assert built("\n\n// A comment\n" + LIT.replace("texture(albedo, uv) *", "")) == (key, header)
    other_key, other_header = built(LIT.replace("float gain;", "float gain; int more;"))
    assert other_key != key
    assert other_header != header


@BOTH_DIALECTS
def test_two_embedded_bundles_share_an_executable(tmp_path, dialect):
    for api in ("vulkan", "metal"):
        Bundle(*sample(api).programs, api=api, header=f"{api}.h", c_prefix=api, embed=True).write(tmp_path)
    text = """#include "luvpack.h"\n#include "vulkan.h"\n#include "metal.h"
        int main(void) {
            luvpack a, b;
            if (luvpack_open(&a, vulkan_pack, vulkan_pack_size)) return 1;
            if (luvpack_open(&b, metal_pack, metal_pack_size)) return 2;
            printf("%d %d %d", (int)a.api, (int)b.api, (int)(((uintptr_t)a.data | (uintptr_t)b.data) % 16));
        }"""
    assert run_c(tmp_path, text, "vulkan.c", "metal.c", dialect=dialect) == b"0 1 0"


def test_a_wrong_struct_fails_its_assertions(tmp_path):
    Bundle(compute("layout(binding = 0) uniform B { float a; vec4 b; };")).write(tmp_path)
    header = tmp_path / "shaders.h"
    header.write_text(header.read_text().replace("_pad4[12]", "_pad4[8]"))
    assert "static" in tools.output(tools.run("clang", "-fsyntax-only", header, check=False))


SCALAR = """#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
struct Draw { uint64_t verts; uint count; };
struct Batch { Draw draws[2]; };
struct Small { uint wide; uint8_t rest; };
layout(push_constant, scalar) uniform Push { Draw draws[2]; uint frame; };
layout(binding = 0, scalar) buffer Mixed {
    Batch batch; vec3 after; Draw grid[2][2]; Small few[2]; uint8_t a, b; double last;
    Batch batches[2]; uint open[];
};
"""


@pytest.mark.parametrize("compiler", ["clang", "gcc"])
@BOTH_DIALECTS
def test_an_array_keeps_its_type_when_a_member_lies_in_its_padding(tmp_path, dialect, compiler):
    Bundle(compute(SCALAR)).write(tmp_path)
    # By the scalar rules: a struct and an array end with their last byte, and a stride is aligned.
    offsets = {
        "Push, draws[1].count": 24,
        "Push, frame": 28,
        "Mixed, batch.draws[1].verts": 16,
        "Mixed, after": 28,
        "Mixed, grid[1][1].count": 96,
        "Mixed, few[1].rest": 112,
        "Mixed, b": 114,
        "Mixed, last": 120,
        "Mixed, batches[1].draws[1].count": 184,
        "Mixed, open": 188,
    }
    prints = "".join(f'printf("%zu ", offsetof(shaders_{member}));' for member in offsets)
    text = f'#include <stdio.h>\n#include "shaders.h"\nint main(void) {{ {prints} }}'
    found = run_c(tmp_path, text, dialect=dialect, compiler=compiler).split()
    assert list(map(int, found)) == list(offsets.values())


@pytest.mark.parametrize(
    ("shapes", "expected"),
    [
        (["[4]", "[4]"], {"": 4}),
        (["[]", "[]"], {}),
        (["[4]", "[8]"], {"": 4, "_B": 8}),
        (["[4]", "[]"], {"_DEFAULT": 4, "_B": 0}),
        (["", "[4]"], {"_DEFAULT": 1, "_B": 4}),
    ],
)
def test_counts_that_differ_are_all_stated(shapes, expected):
    first, second = (f"layout(binding = 0) uniform sampler2D t{shape};" for shape in shapes)
    program = compute(f"#ifndef B\n{first}\n#else\n{second}\n#endif", axes={"B": [False, True]})
    found = macros(Bundle(program))
    assert {name[9:]: int(found[name]) for name in found if name.startswith("P_COUNT_T")} == expected


def test_stages_that_swap_values_between_variants_are_told_apart():
    shader = "#ifdef B\n#define N {}\n#else\n#define N {}\n#endif\n"
    shader += "layout(binding = N) uniform sampler2D t; void main() {{}}"
    sources = {"a.vert": shader.format(1, 0), "a.frag": shader.format(0, 1)}
    found = macros(Bundle(link(sources, axes={"B": [False, True]})))
    assert {name[12:]: int(found[name]) for name in found if name.startswith("P_BINDING_T")} == {
        "VERTEX": 0,
        "VERTEX_B": 1,
        "FRAGMENT": 1,
        "FRAGMENT_B": 0,
    }


def renamed(names):
    """A header for programs that differ only in name, and in that each has its own layout of `B`."""
    program = compute("layout(binding = 0) uniform B { float x; };", axes={"V": ["1", "水"]})
    record, info = program.record(), Bundle(program).info
    records = [
        record._replace(
            name=name,
            id=name_id(name),
            declarations=record.declarations.replace('\\"x\\"', f'\\"x{name_id(name)}\\"'),
        )
        for name in names
    ]
    return lambda: writer.header_text(info, records).decode()


def meanings(names):
    """Each identifier of the header, with the program whose section defines it."""
    sections = re.findall(r"/\* Program (.*?) \*/(.*?)(?=/\* Program|\Z)", renamed(names)(), re.DOTALL)
    return {
        identifier: program
        for program, text in sections
        for identifier in re.findall(r"(?:#define|typedef struct) (\w+)", text)
    }


def test_names_beyond_ascii_stay_put_when_a_program_is_added():
    names = ["火", "水", "火.frag", "水.frag", "frag", "か", "が", "мой", "мои", "한글", "a火", "a", "🔥"]
    everything = meanings(names)
    assert {"SHADERS_PROGRAM_U706B_FRAG", "SHADERS_A_V_U6C34", "shaders_U706B_B"} <= everything.keys()
    for name in names:
        assert meanings(set(names) - {name}).items() < everything.items()
    assert meanings([unicodedata.normalize("NFD", name) for name in names]).keys() == everything.keys()


def test_a_name_that_programs_contest_never_passes_from_one_to_another():
    before, after = meanings(["a_b", "c"]), meanings(["a-b", "a_b", "c"])
    assert before.keys() & after.keys() == {name for name, program in before.items() if program == '"c"'}
    assert after[f"SHADERS_PROGRAM_A_B_{name_id('a_b') % 2**32:08X}"] == '"a_b"'
    assert after.items() < meanings(["a+b", "a-b", "a_b", "c"]).items()


@pytest.mark.parametrize(
    "name", [lambda n: chr(0x4E00 + n), lambda n: "a" + f"{n:010b}".replace("0", "-").replace("1", "+")]
)
def test_the_header_takes_linear_work(name):
    def calls(count):
        for remembering in (words, c_header._declared):  # or the second count would gain from the first
            remembering.cache_clear()
        profile = cProfile.Profile()
        profile.runcall(renamed(map(name, range(count))))
        return pstats.Stats(profile).total_calls

    calls(1)
    assert calls(300) <= 12 * calls(30)


def test_numbering_a_repeated_name_takes_linear_work():
    class Counted(str):
        tries = 0

        def __format__(self, _):
            Counted.tries += 1
            return str(self)

    scope = CNamespace(["a_3"])
    assert [scope.fresh(Counted("a")) for _ in range(100)] == ["a", "a_2", *(f"a_{n}" for n in range(4, 102))]
    assert Counted.tries <= 101
