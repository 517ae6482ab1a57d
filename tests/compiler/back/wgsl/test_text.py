"""What the text looks like, what WebGPU refuses or warns of, and what the link step is told."""

import pytest

from luv_build.compiler.api import Request
from luv_build.compiler.driver import compile_stage
from tests.compiler.back.spirv.running.against_glslang import source
from tests.support import compiling, webgpu

OUT = "layout(location = 0) out vec4 color;"
LIT = source(f"""
struct Light {{ vec3 direction; bool on; }};
layout(binding = 0) uniform Scene {{ Light lights[2]; float gains[2]; }} scene;
layout(binding = 1) uniform sampler2D albedo;
layout(constant_id = 3) const int COUNT = 2;
const float AMBIENT = 0.25;
layout(location = 0) in vec3 normal;
{OUT}
void add(Light light, inout float total) {{ if (light.on) total += dot(light.direction, normal); }}
vec4 look(sampler2D map, vec2 at) {{ return texture(map, at); }}
void main() {{
    float total = AMBIENT;
    for (int i = 0; i < COUNT; i++) add(scene.lights[i], total);
    color = look(albedo, normal.xy) * total * scene.gains[1];
}}""")


def test_the_authors_names_functions_and_loops_stay():
    text = compiling.wgsl(LIT, "lit.frag")
    webgpu.validate(text)
    for line in (
        "const AMBIENT: f32 = 0.25;",
        "@id(3) override COUNT: i32 = 2;",
        "fn add(light: Light, total: ptr<function, f32>) {",
        "fn look(map: texture_2d<f32>, map_sampler: sampler, at: vec2f) -> vec4f {",
        "for (var i = 0; i < COUNT; i++) {",
        "out.color = look(albedo, albedo_sampler, normal.xy) * total * scene.gains[1].value;",
    ):
        assert line in text


def test_provenance_leads_from_source_to_text_and_changes_no_byte():
    read, trace = compiling.memory_reader({"lit.frag": LIT}), []
    (traced,) = compile_stage(Request("lit.frag"), [webgpu.WGSL], read, [trace]).artifacts
    (plain,) = compile_stage(Request("lit.frag"), [webgpu.WGSL], read).artifacts
    assert (traced.code, traced.holes) == (plain.code, plain.holes)
    pairs = {(file.text[a:b], traced.code[start:end].decode()) for (file, a, b), start, end in trace}
    assert ("i < COUNT", "i < COUNT") in pairs
    assert ("texture(map, at)", "textureSample(map, map_sampler, at)") in pairs
    assert any("albedo" in said and "var albedo: texture_2d" in text for said, text in pairs)


def test_text_that_is_kept_between_variants_follows_each_one():
    text = source(f"""{OUT}
        layout(binding = 0) uniform texture2D map; layout(binding = 1) uniform sampler plain;
        layout(binding = 2) uniform samplerShadow comparing;
        vec4 look() {{ return texture(sampler2D(map, plain), gl_FragCoord.xy); }}
        void main() {{
            color = look();
        #if SHADOW
            color *= texture(sampler2DShadow(map, comparing), gl_FragCoord.xyz);
        #endif
        }}""")
    first, other, again = (compiling.wgsl(text, "a.frag", defines={"SHADOW": on}) for on in (0, 1, 0))
    assert first == again and "texture_depth_2d" in other and "texture_depth_2d" not in first
    webgpu.validate(first)
    webgpu.validate(other)


# The fault is on the second line of each.
REFUSED = [
    ("comp", "\nlayout(binding = 0) buffer B { int x; } b[99]; void main() { b[0].x = 1; }", "at most 32"),
    (
        "comp",
        "layout(binding = 0) buffer B { float x; };\nvoid main() { x = float(sqrt(double(x))); }",
        "32-bit",
    ),
    ("vert", "layout(binding = 0) buffer B { int x; };\nvoid main() { x = 1; }", "in a compute stage"),
    ("vert", "\nvoid main() { gl_Position = vec4(gl_DrawID); }", "push constant"),
    ("vert", "\nvoid main() { gl_CullDistance[0] = 1; }", "clip distance"),
    ("frag", f"{OUT}\nvoid main() {{ color = gl_PointCoord.xyxy; }}", "instanced quads"),
    ("frag", "layout(early_fragment_tests) in;\nvoid main() { discard; }", "depth texture"),
    ("geom", "layout(points) in; layout(points, max_vertices = 1) out;\nvoid main() {}", "geometry stage"),
    (
        "comp",
        "\nlayout(binding = 0) writeonly uniform image2D a;void main() { imageStore(a, ivec2(0), vec4(1)); }",
        "no format",
    ),
    (
        "comp",
        "\nlayout(binding = 0, rg32f) uniform image2D a;"
        "void main() { ivec2 p; imageStore(a, p, imageLoad(a, p)); }",
        "two images",
    ),
    (
        "frag",
        f"{OUT}\nlayout(binding = 0) uniform samplerBuffer a; void main() {{ color = texelFetch(a, 0); }}",
        "storage buffer",
    ),
    (
        "comp",
        "layout(binding = 0) buffer A { int a; };\n"
        "layout(binding = 0) buffer B { int b; }; void main() { a = b; }",
        "binding of 'A'",
    ),
]


@pytest.mark.parametrize(("suffix", "text", "advice"), REFUSED, ids=[advice for _, _, advice in REFUSED])
def test_what_webgpu_lacks_is_an_error_at_its_line(suffix, text, advice):
    (error,) = compiling.errors(source(text), f"a.{suffix}", webgpu.WGSL)
    assert (error.reason, error.site.line) == ("webgpu-unsupported", 3)
    assert advice in error.message and "`targets:`" in error.message


def test_registers_that_share_a_number_are_told_of_the_shifts():
    text = """StructuredBuffer<float> src : register(t0);
        RWStructuredBuffer<float> sums : register(u0);
        [numthreads(1, 1, 1)] void main() { sums[0] = src[1]; }"""
    (error,) = compiling.errors(text, "a.comp.hlsl", webgpu.WGSL)
    assert "`hlsl_u_shift`" in error.message


def test_a_buffer_that_is_read_by_offset_gives_whole_vectors():
    text = source("""layout(push_constant) uniform P { mat4 m; float gains[2]; ivec2 at; } p;
        void main() { gl_Position = p.m * vec4(p.at, p.gains[1], 1); }""")
    written = compiling.wgsl(text, "a.vert")
    webgpu.validate(written)
    assert "mat4x4f(bitcast<vec4f>(p[0]), bitcast<vec4f>(p[1])," in written
    assert "bitcast<vec2i>(p[4].zw)" in written


def test_a_resource_that_webgpu_lacks_does_no_harm_while_unused():
    text = "layout(binding = 0) uniform samplerBuffer a; layout(binding = 1) uniform U { double d; };"
    resources = webgpu.compiled(source(text + "void main() {}"), "a.frag").interface["resources"]
    assert len(resources) == 2 and not any("webgpu" in each for each in resources)


@pytest.mark.parametrize(
    ("body", "reasons"),
    [
        ("gl_PointSize = 1;", []),
        ("precise float x = gl_VertexIndex * 0.5 + 1; gl_Position.x = x;", ["webgpu-not-precise"]),
        ("gl_PointSize = N;", ["webgpu-point-size"]),
        ("gl_Position.x = min(gl_VertexIndex, 1.0 / 0.0);", ["webgpu-not-finite"]),
        ("float x = 0.0 / gl_VertexIndex; if (x != x) gl_Position.x = 1;", ["webgpu-not-finite"]),
        ("vec2 v = vec2(0) / gl_VertexIndex; gl_Position.xy = vec2(equal(v, v));", ["webgpu-not-finite"]),
        (
            "float x = 0.0 / gl_VertexIndex, y = x, z = y; if (x != z) gl_Position.x = 1;",
            ["webgpu-not-finite"],
        ),
        (
            "float x = 0.0 / gl_VertexIndex, y = x; gl_Position.x = float(x < 0 || y >= 0);",
            ["webgpu-not-finite"],
        ),
        (
            "vec2 v = vec2(0) / gl_VertexIndex, u = v; gl_Position.xy = vec2(equal(u, v));",
            ["webgpu-not-finite"],
        ),
        (
            "vec2 v = vec2(0) / gl_VertexIndex; float y = v.y; gl_Position.x = float(y != v.y);",
            ["webgpu-not-finite"],
        ),
        ("float x = gl_VertexIndex, y = x; x *= 2; if (x != y) gl_Position.x = 1;", []),
        ("float x = gl_VertexIndex, y = x; y *= 2; if (x != y) gl_Position.x = 1;", []),
        ("if (isnan(0.0 / gl_VertexIndex)) gl_Position.x = 1;", []),
        ("float list[N]; list[gl_VertexIndex] = 1; gl_Position.x = list[0];", ["webgpu-fixed-constant"]),
    ],
)
def test_what_would_differ_is_a_warning(body, reasons):
    stage = webgpu.compiled(
        source(f"layout(constant_id = 0) const int N = 2; void main() {{ {body} }}"), "a.vert"
    )
    webgpu.validate(stage.text)
    assert [each.reason for each in stage.warnings] == reasons
    assert stage.interface["webgpu"]["overrides"] == [0] * ("= N" in body)


@pytest.mark.parametrize(
    ("suffix", "text", "feature"),
    [
        ("vert", "void main() { gl_ClipDistance[1] = 1; }", "clip-distances"),
        ("frag", f"{OUT} void main() {{ color = vec4(gl_PrimitiveID); }}", "primitive-index"),
        (
            "frag",
            "layout(location = 0, index = 1) out vec3 c; void main() { c = vec3(1); }",
            "dual-source-blending",
        ),
        (
            "comp",
            "layout(binding = 0, r8) uniform image2D a; void main() { imageStore(a, ivec2(0), vec4(1)); }",
            "texture-formats-tier1",
        ),
    ],
)
@pytest.mark.heavy
def test_optional_features_are_named(suffix, text, feature):
    stage = webgpu.compiled(source(text), f"a.{suffix}")
    assert stage.interface["webgpu"]["features"] == [feature]
    webgpu.validate(stage.text, webgpu.TINT)
