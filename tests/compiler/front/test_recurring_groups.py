"""Declarations that a compile takes as one group give what they give one by one, in a fresh process."""

import random
from dataclasses import fields

import pytest

from luv_build.compiler.api import Request
from luv_build.compiler.driver import compile_stage, discover
from luv_build.compiler.front.glsl import context as glsl
from luv_build.compiler.front.hlsl.model import context as hlsl
from luv_build.compiler.kept import KEPT
from tests.support import compiling

GLSL = """layout(location = 0) out vec4 place;
float seed = BASE;
float later(float x);
float first(float x) { return x + seed + SCALE; }
float second(float x) { place = vec4(x); return first(x) * early(x); }
float third(float x) { return later(x) + table[3]; }
float fourth(float x) { return third(x) + second(x); }
const float unused = 1.0;
"""
GLSL_MAIN = """#version 450
const float BASE = {};
const {} SCALE = 2;
float table[{}];
float early({} x) {{ return 1.0; }}
#include "common.h"
{}
float later(float x) {{ return {}; }}
void main() {{ gl_Position = vec4(fourth(1.0)); }}
"""
GLSL_CHOICES = (
    ["1.0", "2.0"],
    ["int", "float"],
    ["4", "4", "", "2"],
    ["float", "float", "int"],
    ["", "", "invariant place;"],
    ["x", "x", "fourth(x)"],
)
HLSL = """static float seed = BASE;
RWStructuredBuffer<float> results;
struct Pair { Number a; float b; };
template<typename T> T twice(T x) { return x + x; }
float first(float x) { Pair p = { 1, x }; return twice(p.a) + p.b + seed; }
void put(RWStructuredBuffer<float> into, float x) { into[0] = early(x); }
float second(float x) { float2 cut = float3(x, x, x); put(results, cut.x); return first(x); }
float third(float x) { return other(x) + second(x); }
"""
HLSL_MAIN = """static const float BASE = {};
typedef {} Number;
float early({} x) {{ return x; }}
float other(float x){}
#include "common.h"
{}
[numthreads(1, 1, 1)] void main() {{ results[1] = third(1.0); }}
"""
HLSL_CHOICES = (
    ["1.0", "2.0"],
    ["int", "float", "float"],
    ["float", "int"],
    [" { return x; }", " { return x; }", " { return 2; }", ";"],
    ["", "", "float early(half x) { return 3; }", "float other(float x) { return third(x); }"],
)


@pytest.mark.parametrize(
    ("name", "common", "main", "choices"),
    [("main.vert", GLSL, GLSL_MAIN, GLSL_CHOICES), ("main.hlsl", HLSL, HLSL_MAIN, HLSL_CHOICES)],
    ids=["glsl", "hlsl"],
)
def test_any_surroundings_give_what_a_fresh_process_does(name, common, main, choices):
    def outcome(text):
        read = compiling.memory_reader({name: text, "common.h": common})
        stages = discover(Request(name), read)
        return stages, compile_stage(Request(name), [compiling.VULKAN, compiling.METAL], read)

    chance = random.Random(5)
    texts = [main.format(*map(chance.choice, choices)) for _ in range(60)]
    warm = [outcome(text) for text in texts for _ in range(2)]
    assert {all(result.artifacts) for _, result in warm} == {True, False}
    for text, *expected in zip(texts, warm[::2], warm[1::2], strict=True):
        KEPT.forget()
        assert [outcome(text)] * 2 == expected


def test_runs_that_had_to_be_joined_are_not_kept_as_a_group():
    common = "float a;\nfloat b;\nfloat c;\nstruct Q { int64_t a; }\n#pragma x\nq = { 1 }\n#pragma x\n;\n"
    start = '#version 450\n#extension GL_ARB_gpu_shader_int64 : enable\n#include "common.h"\n'
    longer = start + "#extension GL_ARB_gpu_shader_int64 : disable\nvoid main() {}\n"

    def outcome(text):
        read = compiling.memory_reader({"main.vert": text, "common.h": common})
        return compile_stage(Request("main.vert"), [compiling.VULKAN], read)

    KEPT.forget()
    fresh = outcome(longer)
    KEPT.forget()
    assert [outcome(text) for text in (start, start, longer)][-1] == fresh


@pytest.mark.parametrize(
    ("kind", "as_one", "not_carried"),
    [
        (glsl.CheckedDeclaration, glsl.as_one, {"errors"}),  # which come with `failed`
        (hlsl.Outcome, hlsl.as_one, {"errors", "bodies", "instances"}),
    ],
)
def test_a_group_carries_each_field_of_its_parts_or_is_refused(kind, as_one, not_carried):
    def filled(empty):
        if isinstance(empty, int):
            return not empty if isinstance(empty, bool) else 1
        return {"name": 1} if isinstance(empty, dict) else type(empty)(["name"])

    lost = set()
    for name in (field.name for field in fields(kind)):
        whole = as_one([kind(**{name: filled(getattr(kind(), name))})])
        if whole is not None and not getattr(whole, name):
            lost.add(name)
    assert lost == not_carried
