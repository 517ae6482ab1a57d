"""`#[versions]` as an axis of a program."""

import json

import pytest

from luv_build.cli import main
from luv_build.pipeline.plan.expansion import load, make_plan
from luv_build.pipeline.session import Session
from luv_build.pipeline.store.cache import LIMIT_VARIABLE
from luv_build.pipeline.store.ledger import BuildLayout
from tests.support.compiling import compile_text
from tests.support.pipeline_project import Project, reasons, stages, text_of

VULKAN = "targets: {vulkan: {api: vulkan}}\n"
BODY = "layout(binding = 0) buffer Out { int n; };\nvoid main() { n = N; }\n"


def shader(**versions):
    lines = "".join(f'{name} = "#define N {value}";\n' for name, value in versions.items())
    return f"// A note.\n#[versions]\n{lines}#[compute]\n#version 450\n#VERSION_DEFINES\n{BODY}"


def storing(value):
    return compile_text(f"#version 450\n{BODY}", defines={"N": value}).code


def project_with(folder, manifest, **more):
    files = {
        "a.glsl": shader(low=1, high="K", off=3),
        **{f"{name}.glsl": text for name, text in more.items()},
    }
    return Project(folder, {**files, "shaders.yaml": f"{VULKAN}defines: {{K: 2}}\n{manifest}"})


def modules(project):
    bundles = project.bundles()
    return {name.removeprefix("vulkan/").removesuffix(".comp.spv"): bundles[name] for name in stages(bundles)}


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        ("programs: {a: {source: a.glsl}}", {"a": 1, "a.version-high": 2, "a.version-off": 3}),
        ("programs: {a: {compute: a.glsl, exclude: [{version: off}]}}", {"a": 1, "a.version-high": 2}),
        ("programs: {a: {source: a.glsl, variants: {version: [high, low]}}}", {"a": 2, "a.version-low": 1}),
        ("programs: {a: {source: a.glsl, variants: {version: {high: {K: 9}}}}}", {"a": 9}),
        (
            "programs: {a: {source: a.glsl, variants: {K: [4, 5]}, exclude: [{K: 5, version: [low, off]}]}}",
            {"a": 1, "a.version-high": 4, "a.version-off": 3, "a.K-5.version-high": 5},
        ),
        (
            "shaders: [{glob: '*.glsl', per_target: {vulkan: {exclude: [{version: [high, off]}]}}}]",
            {"a": 1, "b": 6, "b.version-more": 7},
        ),
    ],
)
def test_versions_are_an_axis(tmp_path, manifest, expected):
    project = project_with(tmp_path, manifest, b=shader(some=6, more=7))
    project.build()
    assert modules(project) == {name: storing(value) for name, value in expected.items()}


def test_the_bundle_lists_the_axis_of_a_file_as_windows_saves_it(tmp_path):
    text = b"\xef\xbb\xbf" + shader(some=6, more=7).replace("\n", "\r\n").encode()
    project = project_with(tmp_path, "programs: {b: {source: b.glsl}}", b=text)
    assert not project.build().problems
    index = json.loads((project.output / "vulkan/bundle.json").read_text())
    assert index["programs"]["b"]["axes"] == {"version": ["some", "more"]}


def test_options_for_one_version(tmp_path):
    rule = "{vulkan: {version: 1.0, per_variant: [{when: {version: high}, version: 1.1}]}}"
    project = project_with(tmp_path, f"programs: {{a: {{source: a.glsl, per_target: {rule}}}}}")
    project.build()
    minors = {name: code[5] for name, code in modules(project).items()}
    assert minors == {"a": 0, "a.version-high": 3, "a.version-off": 0}


@pytest.mark.parametrize(
    ("program", "reason", "words"),
    [
        ("source: a.glsl, exclude: [{version: hihg}]", "unknown-value", "'high'"),
        ("source: a.glsl, exclude: [{version: low}]", "excludes-default", "default"),
        ("source: a.glsl, variants: {version: [low, hihg]}", "unknown-version", "'high'"),
        ("source: plain.glsl, exclude: [{version: low}]", "unknown-axis", "no axis 'version'"),
        ("source: broken.glsl, exclude: [{version: low}]", "invalid-version", "broken.glsl:3"),
        ("source: absent.glsl, exclude: [{version: low}]", "source-not-found", "absent.glsl"),
    ],
)
def test_a_mistake_is_one_message(tmp_path, program, reason, words):
    more = {"plain": shader().replace("= N", "= 1"), "broken": shader(low=1).replace('";', '"')}
    outcome = project_with(tmp_path, f"programs: {{a: {{{program}}}}}", **more).attempt()
    assert reasons(outcome) == [reason]
    assert words in text_of(outcome)


def test_the_stages_of_a_program_must_list_the_same_versions(tmp_path):
    project = project_with(tmp_path, "programs: {a: {vertex: a.glsl, fragment: b.glsl}}", b=shader(low=1))
    assert "conflicting-axes" in reasons(project.attempt())


def test_only_an_edit_to_the_versions_makes_a_new_plan(tmp_path):
    project = project_with(tmp_path, "programs: {a: {source: a.glsl}}")
    with Session(project.settings()) as session:

        def after(text):
            project.write({"a.glsl": text})
            assert session.build(changed=[str(tmp_path / "a.glsl")]).ok
            return modules(project)

        assert after(shader().replace("= N", "= 8")) == {"a": storing(8)}
        assert after(shader(x=4, y=5)) == {"a": storing(4), "a.version-y": storing(5)}
        plan = session.plan
        assert after(shader(x=4, y=6)) == {"a": storing(4), "a.version-y": storing(6)}
        assert session.plan is plan
    project.write({"a.glsl": shader(y=6, z=7)})
    project.build()
    assert modules(project) == {"a": storing(6), "a.version-z": storing(7)}


def test_a_version_saved_during_a_build_that_stopped_early_is_seen_by_the_next(tmp_path, monkeypatch):
    project = project_with(tmp_path, "programs: {a: {source: a.glsl}}")
    with Session(project.settings()) as session:
        assert session.build().ok
        project.write({"a.glsl": shader(x=4, y=5)})
        with monkeypatch.context() as patch:
            patch.setenv(LIMIT_VARIABLE, "much")
            assert reasons(session.build(changed=[str(tmp_path / "a.glsl")])) == ["invalid-option"]
        assert session.build(changed=[]).ok
    assert modules(project) == {"a": storing(4), "a.version-y": storing(5)}


def test_a_plan_does_not_read_the_sources_of_other_targets(tmp_path):
    project = project_with(tmp_path, "", b=shader(some=6))
    programs = "programs: {a: {source: a.glsl}, b: {source: b.glsl, targets: [y]}}"
    project.write({"shaders.yaml": "targets: {x: {api: vulkan}, y: {api: vulkan}}\n" + programs})
    layout = BuildLayout(project.settings())
    inputs = layout.new_inputs()
    make_plan(load(layout.settings, layout.manifest_name, inputs), ["x"], inputs)
    assert (inputs.has_read("a.glsl"), inputs.has_read("b.glsl")) == (True, False)


def test_compile_picks_a_version_by_a_define(tmp_path, monkeypatch):
    project_with(tmp_path, "")
    monkeypatch.chdir(tmp_path)
    assert main(["compile", "a.glsl", "-D", "version=off", "-o", "a.spv"]) == 0
    assert (tmp_path / "a.spv").read_bytes() == storing(3)


def test_a_template_may_name_the_axis_and_a_source_can_mend_the_template(tmp_path):
    project = project_with(tmp_path, "names: {file: '{version}.spv'}\nprograms: {a: {source: a.glsl}}")
    project.write({"a.glsl": shader().replace("= N", "= 1")})
    with Session(project.settings()) as session:
        outcome = session.build()
        assert reasons(outcome) == ["unknown-placeholder"]
        assert str(tmp_path / "a.glsl") in outcome.read
        project.write({"a.glsl": shader(x=4, y=5)})
        assert session.build(changed=[str(tmp_path / "a.glsl")]).ok
    assert modules(project) == {"x.spv": storing(4), "y.spv": storing(5)}
