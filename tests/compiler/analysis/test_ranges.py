import pytest

from luv_build.compiler.analysis import ranges
from luv_build.compiler.analysis.loop_counters import counter_range
from luv_build.compiler.analysis.module_view import PlainView
from tests.compiler.analysis.sources import NoView, stage

LEAST, GREATEST = -(1 << 31), (1 << 31) - 1
ABOVE = "layout(binding = 0) uniform Settings { int k; }; void reset(out int n) { n = k; }"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("(k & 15) * 2 - 1", (-1, 29)),
        ("k % 8", (0, 7)),
        ("clamp(k, -2, 5)", (-2, 5)),
        ("k > 0 ? 3 : -4", (-4, 3)),
        ("(k & 255) >> 4", (0, 15)),
        ("max(k, 0) + 1", (LEAST, GREATEST)),  # it may wrap
    ],
)
def test_the_range_of_an_expression(value, expected):
    assert ranges.of(stage(f"int x = {value};", ABOVE).entry.body[0].value, {}) == expected


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("for (int i = 2; i < 10; i++) {}", [(2, 9)]),
        ("for (int i = 9; 0 <= i; i -= 3) { if (k > 0) break; }", [(0, 9)]),
        ("for (int i = 0; i < k; i++) {}", [(0, GREATEST - 1)]),
        ("for (int i = 0; i < k; i += 2) {}", [(LEAST, GREATEST - 1)]),  # it may wrap
        ("for (int i = 0; i <= k; i++) { if (i > 5) break; }", [(LEAST, GREATEST)]),
        ("for (int i = 0; i < 10; i++) { i += k; }", []),
        ("for (int i = 0; i < 10; i++) { if (k > 0) { while (k > 1) i = 0; } }", []),
        ("for (int i = 0; i < 10; i++) { gl_FragDepth = 1.0 + frexp(float(k), i); }", []),
        ("for (int i = 0; i < 10; i++) { switch (k) { case 1: reset(i); } }", []),
        ("for (int i = 0; i < 10; reset(i), i++) {}", []),
        ("for (int i = 0; i < 10; i++) { int j = i; reset(j); }", [(0, 9)]),
        ("for (int i = 0; i != 10; i++) {}", []),
    ],
)
def test_the_range_of_a_counter(loop, expected):
    assert list(counter_range(stage(loop, ABOVE).entry.body[0], {}, NoView()).values()) == expected


@pytest.mark.parametrize(
    ("callee", "expected"),
    [("", (0, GREATEST - 1)), ("while (k > 0) discard;", (LEAST, GREATEST))],
)
def test_a_loop_that_only_its_test_can_end_stops_short_of_the_types_end(callee, expected):
    module = stage("for (int i = 0; i <= k; i++) work();", f"{ABOVE} void work() {{ {callee} }}")
    assert list(counter_range(module.entry.body[0], {}, PlainView(module)).values()) == [expected]
