from luv_build.compiler.passes.without_extras import without_extras
from tests.compiler.analysis.sources import stage

ABOVE = """#extension GL_AMD_shader_trinary_minmax : require
layout(location = 0) out float result;
float twice(float x) { return 2 * x; }"""


def test_a_function_that_stays_the_same_is_not_in_its_own_memo():
    module = stage("result = min3(twice(gl_FragCoord.x), gl_FragCoord.y, 1.0);", ABOVE)
    (twice,) = [function for function in module.functions.values() if function is not module.entry]
    plain = without_extras(module)
    assert plain.functions[twice.signature] is twice
    assert not any(kept is twice for kept in twice.memo.values())
    assert without_extras(module).entry is plain.entry is not module.entry
