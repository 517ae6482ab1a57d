"""A change rebuilds exactly what it touches, and leaves what a clean build would."""

import os
import shutil
import sys

import pytest

from luv_build.pipeline import build as pipeline
from luv_build.pipeline import session
from luv_build.pipeline.disk import stamp
from luv_build.pipeline.execute import schedule
from tests.support.pipeline_project import (
    COMPILES,
    FILES,
    LIT,
    TARGETS,
    VERTEX,
    Project,
    fragment,
    function,
    is_whole,
    many_programs,
    stages,
)


def test_variants_that_a_stage_cannot_tell_apart_share_a_compile(project):
    outcome = project.build()
    assert (outcome.compiled, outcome.cached, outcome.failed) == (COMPILES, 0, 0)
    assert len(stages(outcome.written)) == 2 * (4 * 2 + 2)
    assert sorted(outcome.written) == sorted(project.bundles())
    assert is_whole(project.output / "vulkan") and is_whole(project.output / "macos")


def test_a_second_build_does_nothing(built):
    outcome = built.build()
    assert (outcome.compiled, outcome.cached, outcome.written) == (0, COMPILES, ())
    assert str(built.root / "lib" / "fog.glsl") in outcome.read
    assert str(built.root / "override" / "fog.glsl") in outcome.absent


def test_an_idle_build_imports_neither_yaml_nor_the_compiler(built):
    script = (
        "import sys; from luv_build.pipeline import api, build; assert build.build(api.Settings()).ok;"
        "print([name for name in sys.modules if name.startswith(('yaml', 'luv_build.compiler'))])"
    )
    done = built.run([sys.executable, "-c", script])
    assert done.stdout.strip() == "[]", done.stderr


def test_an_include_rebuilds_only_its_readers(built):
    built.write({"lib/light.glsl": function("light", "5.0")})
    outcome = built.build()
    assert outcome.compiled == 8
    assert all("/lit." in name and ".frag." in name for name in stages(outcome.written))
    built.assert_as_clean()


def test_a_conditional_include_rebuilds_only_the_variants_that_read_it(built):
    built.write({"lib/fog.glsl": function("fog", "5.0")})
    outcome = built.build(targets=("vulkan",))
    assert outcome.compiled == 2
    assert stages(outcome.written) == ["vulkan/lit.FOG.TAPS-16.frag.spv", "vulkan/lit.FOG.frag.spv"]
    assert built.build().compiled == 2
    built.assert_as_clean()


@pytest.mark.parametrize("shadow", ["override/light.glsl", "light.glsl"])
def test_a_file_that_shadows_an_include_is_noticed_coming_and_going(built, shadow):
    before = built.bundles()
    built.write({shadow: function("light", "7.0")})
    assert built.build().compiled == 8
    built.assert_as_clean()
    (built.root / shadow).unlink()
    assert built.build().compiled == 0
    assert built.bundles() == before


def test_an_edit_that_keeps_size_and_mtime_is_noticed(built):
    path = built.root / "lib/light.glsl"
    status = path.stat()
    path.write_text(function("light", "9.0"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert built.build().written
    built.assert_as_clean()


@pytest.mark.parametrize("added", ["// a comment\n\n", function("unused", "1.5")])
def test_a_comment_or_an_unused_function_writes_no_file(built, added):
    built.write({"lib/light.glsl": added + FILES["lib/light.glsl"]})
    assert built.build().written == ()
    assert pipeline.is_up_to_date(built.settings())


def test_editing_a_body_leaves_the_header_alone(built):
    built.write({"flat.frag": fragment("0.25")})
    assert [name for name in built.build().written if name.startswith("vulkan")] == [
        "vulkan/flat.frag.spv",
        "vulkan/shaders.luvpack",
        "vulkan/bundle.json",
    ]


def test_a_define_rebuilds_only_the_stages_that_consult_it(built):
    assert built.build(defines=(("UNHEARD_OF", "1"),)).compiled == 0
    outcome = built.build(defines=(("FOG", "1"),))
    assert outcome.compiled == 0 and "vulkan/lit.frag.spv" in outcome.written
    assert built.build(defines=(("TAPS", "3"),)).compiled == 4
    built.assert_as_clean(defines=(("TAPS", "3"),))


def test_a_function_like_define_is_a_dependency(project):
    project.write({"flat.frag": fragment("SCALE(2.0)")})
    project.build(defines=(("SCALE(x)", "x * 2.0"),))
    assert "vulkan/flat.frag.spv" in project.build(defines=(("SCALE(x)", "x * 3.0"),)).written


def test_a_luv_constant_follows_its_axis_in_any_case(project):
    source = (
        "(defconstant gain 1)\n"
        "(define-shader s (:stage :fragment :outputs ((color :vec4 :location 0)))\n"
        "  (set-output color (vec4 (* 1.0 gain) 0.0 0.0 1.0)))\n"
    )
    program = "programs: {s: {source: s.luv, variants: {GAIN: [true, false, 3]}}}"
    project.write({"s.luv": source, "shaders.yaml": TARGETS + program})
    project.build()
    modules = [code for name, code in project.bundles().items() if name.endswith(".spv")]
    assert len(set(modules)) == 3


def test_another_compiler_rebuilds_everything(built, monkeypatch):
    monkeypatch.setattr("luv_build.pipeline.store.ledger.code_stamp", lambda: "touched")
    assert built.build().written == ()
    for module in ("store.cache", "store.ledger", "rebuild", "explain"):
        monkeypatch.setattr(f"luv_build.pipeline.{module}.compiler_identity", lambda: "another")
    outcome = built.build(explain=True)
    assert outcome.compiled == COMPILES
    assert {each.reason for each in outcome.explanations} == {"luv-build itself changed"}


@pytest.mark.slow
def test_the_identity_follows_the_code_and_not_its_place(tmp_path, project):
    import luv_build

    shutil.copytree(
        luv_build.__path__[0], tmp_path / "luv_build", ignore=shutil.ignore_patterns("__pycache__")
    )
    command = [
        sys.executable,
        "-c",
        "from luv_build.pipeline.store.identity import *; print(compiler_identity())",
    ]
    elsewhere = {**os.environ, "PYTHONPATH": str(tmp_path)}
    here = project.run(command).stdout
    assert project.run(command, env=elsewhere).stdout == here != ""
    with open(tmp_path / "luv_build/compiler/limits.py", "a") as file:
        file.write("ERRORS = 51\n")
    assert project.run(command, env=elsewhere).stdout not in (here, "")
    build = [sys.executable, "-m", "luv_build", "build", "--explain"]
    project.run(build, env=elsewhere)
    with open(tmp_path / "luv_build/compiler/limits.py", "a") as file:
        file.write("ERRORS = 52\n")
    assert "luv-build itself changed" in project.run(build, env=elsewhere).stdout


def test_a_save_during_a_build_is_not_filed_under_the_old_text(project, monkeypatch):
    original = project.clean_bundles()
    run_job = schedule.run_job

    def save_first(job, lookup):
        lookup("lib/light.glsl")
        project.write({"lib/light.glsl": function("light", "8.0"), "flat.frag": fragment("0.75")})
        return run_job(job, lookup)

    with monkeypatch.context() as patch:
        patch.setattr(schedule, "run_job", save_first)
        project.build()
    assert project.bundles() == original
    project.build()
    project.assert_as_clean()
    project.write(FILES)
    assert project.build().compiled == 0
    assert project.bundles() == original


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("  flat: {vertex: lit.vert, fragment: flat.frag}\n", ""),
        ("[4, 16]", "[4]"),
        (", macos: {api: metal, metallib: false}", ""),
        ("{api: vulkan}", "{api: vulkan, header: other.h}"),
        ("{api: vulkan}", "{api: vulkan, single_module: true}"),
        ("  flat:", "  deep/in/flat:"),
    ],
)
def test_what_is_dropped_leaves_no_file(built, old, new):
    manifest = FILES["shaders.yaml"]
    for text in (manifest.replace(old, new), manifest):
        built.write({"shaders.yaml": text})
        built.build()
        built.assert_as_clean()


def test_files_that_we_did_not_write_stay(built):
    theirs = {"build/macos/notes.txt": "mine", "build/vulkan/extra.frag.spv": "mine", "build/game.o": "mine"}
    built.write(theirs)
    built.replace("shaders.yaml", ", macos: {api: metal, metallib: false}", "")
    built.build()
    pipeline.clean(built.settings())
    assert built.bundles() == {name.removeprefix("build/"): b"mine" for name in theirs}
    assert not (built.output / ".luv").exists()


def test_clean_can_be_tried_first_and_can_pick_a_target(built):
    listed = pipeline.clean(built.settings(targets=("macos",)), dry_run=True)
    assert listed and all(map(os.path.exists, listed))
    assert pipeline.clean(built.settings(targets=("macos",))) == listed
    assert sorted(os.listdir(built.output)) == [".luv", "vulkan"]
    assert pipeline.is_up_to_date(built.settings(targets=("vulkan",)))
    pipeline.clean(built.settings())
    assert not built.output.exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lit.frag.spv", "shaders.luvpack", "shaders.h", "bundle.json"])
@pytest.mark.parametrize("damage", ["remove", "overwrite"])
def test_a_missing_or_damaged_output_is_repaired(built, name, damage):
    before, path = built.bundles(), built.output / "vulkan" / name
    status = path.stat()
    if damage == "remove":
        path.unlink()
    while damage == "overwrite" and stamp(path.stat()) == stamp(status):
        path.write_bytes(bytes(status.st_size))
        if os.name != "nt":  # where only the mtime can tell
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    outcome = built.build()
    assert (outcome.compiled, outcome.written) == (0, (f"vulkan/{name}",))
    assert built.bundles() == before


def test_a_copied_checkout_rewrites_nothing(built, tmp_path):
    shutil.copytree(built.root, tmp_path / "copy")
    outcome = Project(tmp_path / "copy", {}).build()
    assert (outcome.compiled, outcome.written) == (0, ())


@pytest.mark.parametrize("ledger", [b"", b"1 00000000 {}\n", None])
def test_a_lost_ledger_still_leaves_no_stale_file(built, ledger):
    if ledger is None:
        shutil.rmtree(built.output / ".luv")
    else:
        built.write({"build/.luv/ledger": ledger})
    built.replace("shaders.yaml", "[4, 16]", "[4]")
    assert not stages(built.build().written)
    built.assert_as_clean()


def test_clean_needs_no_ledger(built):
    (built.output / ".luv/ledger").unlink()
    pipeline.clean(built.settings())
    assert not built.output.exists()


def test_an_output_never_replaces_a_source(project):
    manifest = "targets: {lib: {api: vulkan, header: own.h}}\nshaders: [flat.frag]"
    source = fragment("OWN", '#include "lib/own.h"')
    project.write({"shaders.yaml": manifest, "flat.frag": source, "lib/own.h": "#define OWN 1"})
    (problem,) = project.attempt(output=str(project.root)).problems
    assert problem.diagnostic.reason == "output-is-input"
    assert (project.root / "lib/own.h").read_text() == "#define OWN 1"


def test_two_manifests_can_share_an_output_folder(built):
    built.write({"ui.yaml": "targets: {ui: {api: vulkan}}\nshaders: [flat.frag]"})
    other = {"manifest": str(built.root / "ui.yaml")}
    built.build(**other)
    assert pipeline.is_up_to_date(built.settings()) and pipeline.is_up_to_date(built.settings(**other))
    pipeline.clean(built.settings(**other))
    built.assert_as_clean()


def test_adding_an_axis_renames_nothing_and_excludes_are_not_built(built):
    before = stages(built.bundles())
    built.replace("shaders.yaml", "16]}", "16], RAIN: [false, true]}\n    exclude: [{RAIN: true, FOG: true}]")
    outcome = built.build()
    assert (outcome.compiled, outcome.removed) == (0, ())
    added = set(stages(built.bundles())) - set(before)
    assert len(added) == 8 and all("RAIN" in name and "FOG" not in name for name in added)


def test_an_edit_in_one_stage_moves_the_metal_slots_of_another(project):
    block = "layout(set = 0, binding = {}) uniform {} {{ vec4 tint; }};"
    project.write({"flat.frag": fragment("tint", block.format(5, "Late"))})
    project.build()
    project.write({"lit.vert": VERTEX.replace("void", block.format(1, "Early") + "\nvoid")})
    outcome = project.build(explain=True)
    assert (
        "macos/flat.frag.metal",
        "its slots or locations moved with another stage",
    ) in outcome.explanations
    project.assert_as_clean()


def test_explanations_name_the_cause(project):
    def why(**given):
        return dict(project.build(explain=True, targets=("vulkan",), **given).explanations)

    assert set(why().values()) == {"the target has not been built before"}
    assert why() == {}
    project.write({"lib/fog.glsl": function("fog", "4.0")})
    changed = f"{os.path.join('lib', 'fog.glsl')} changed"
    assert why() == {"vulkan/lit.FOG.frag.spv": changed, "vulkan/lit.FOG.TAPS-16.frag.spv": changed}
    project.write({"light.glsl": function("light", "4.0")})
    assert why()["vulkan/lit.frag.spv"] == "light.glsl appeared"
    (project.output / "vulkan/flat.frag.spv").unlink()
    assert why() == {"vulkan/flat.frag.spv": "the output was missing or damaged"}
    project.replace("shaders.yaml", "[4, 16]", "[2, 16, 8]")
    found = why()
    assert found["vulkan/lit.frag.spv"] == "the define TAPS changed"
    assert found["vulkan/lit.TAPS-8.frag.spv"] == "it is new"
    assert why(options=(("strip", True),))["vulkan/flat.frag.spv"] == "the option strip changed"


def test_a_large_group_compiles_each_distinct_variant_once(project):
    axes = ", ".join(f"IDLE{n}: [false, true]" for n in range(5))
    project.replace("shaders.yaml", "{FOG: [false, true],", f"{{FOG: [false, true], {axes},")
    steps = []
    outcome = pipeline.build(project.settings(), lambda done, total: steps.append((done, total)))
    assert outcome.compiled == COMPILES
    assert steps == sorted(steps) and steps[-1][0] == steps[-1][1]
    bundles = project.bundles()
    assert bundles["vulkan/lit.FOG.IDLE3.TAPS-16.frag.spv"] == bundles["vulkan/lit.FOG.TAPS-16.frag.spv"]
    assert bundles["vulkan/lit.IDLE0.frag.spv"] == bundles["vulkan/lit.frag.spv"]
    assert bundles["vulkan/lit.FOG.frag.spv"] != bundles["vulkan/lit.frag.spv"]


@pytest.mark.slow
@pytest.mark.parametrize(("order", "jobs"), [("ABCDGH", 2), ("AGBCHD", 1)])
@pytest.mark.parametrize("gate", ["G", "!G", "G || H"])
def test_variants_share_a_compile_where_they_skip_a_macro(project, gate, order, jobs):
    value = f"\n#if {gate}\nA + B + C + D\n#else\nH\n#endif\n"
    axes = ", ".join(f"{name}: [0, 1]" for name in order)
    program = f"programs: {{p: {{fragment: flat.frag, variants: {{{axes}}}}}}}"
    project.write({"flat.frag": fragment(value), "shaders.yaml": TARGETS + program})
    expected = 3 * 16 + 1 if "H" in gate else 16 + 2
    assert project.build(targets=("vulkan",), jobs=jobs).compiled == expected


def test_a_macro_that_only_some_variants_consult_still_tells_them_apart(project):
    value = (
        "\n#ifdef A\n#ifdef B\n#ifdef C\n3.0\n#else\n2.0\n#endif\n#else\n1.0\n#endif\n#else\n0.0\n#endif\n"
    )
    axes = ", ".join(f"{name}: [false, true]" for name in "AUVBWC")
    program = f"programs: {{p: {{fragment: flat.frag, variants: {{{axes}}}}}}}"
    project.write({"flat.frag": fragment(value), "shaders.yaml": TARGETS + program})
    project.build(targets=("vulkan",))
    by_value = {}
    for name in stages(bundles := project.bundles()):
        depth = next((n for n, macro in enumerate("ABC") if f".{macro}." not in name), 3)
        by_value.setdefault(depth, set()).add(bundles[name])
    assert [len(codes) for codes in by_value.values()] == [1] * 4
    assert len(set().union(*by_value.values())) == 4


def test_workers_give_the_same_bundles_even_with_includes_that_cannot_be_foreseen(tmp_path, monkeypatch):
    files = many_programs(44)
    for n in range(0, 44, 3):
        files[f"many/p{n}.frag"] = fragment(f"light({n}.0)", '#include /* which */ "../lib/light.glsl"')
    project = Project(tmp_path, files)
    # This process then only waits, so the worker gets all the work however slowly it starts.
    monkeypatch.setattr(session.LocalWorkers, "leaves_work_here", False)
    assert project.build(jobs=2).compiled == 88
    monkeypatch.undo()
    project.assert_as_clean()


def test_code_that_overflows_memory_gives_the_same_bundles(project, monkeypatch):
    expected = project.clean_bundles()
    monkeypatch.setattr("luv_build.pipeline.store.spool._MEMORY_BYTES", 3000)
    project.build()
    assert project.bundles() == expected


def test_a_file_of_several_stages_follows_its_pragmas(project):
    both = VERTEX.replace("layout", "#pragma stage vertex\nlayout", 1) + "#pragma stage fragment\n"
    both += fragment().removeprefix("#version 450")
    project.write({"crt.glsl": both, "shaders.yaml": TARGETS + "programs: {crt: {source: crt.glsl}}"})
    assert stages(project.build(targets=("vulkan",)).written) == [
        "vulkan/crt.frag.spv",
        "vulkan/crt.vert.spv",
    ]
    project.write({"crt.glsl": both.partition("#pragma stage fragment")[0]})
    assert project.build(targets=("vulkan",)).removed == ("vulkan/crt.frag.spv",)


def test_an_overlay_supplies_generated_files(project, tmp_path):
    expected = project.clean_bundles()
    (tmp_path / "variant/lib").mkdir(parents=True)
    (project.root / "lib/light.glsl").rename(tmp_path / "variant/lib/light.glsl")
    outcome = project.build(overlays=((str(project.root), str(tmp_path / "variant")),))
    assert str(tmp_path / "variant/lib/light.glsl") in outcome.read
    assert project.bundles() == expected


def test_files_as_people_save_them_give_the_same_bundles(project, tmp_path):
    saved = {
        name: b"\xef\xbb\xbf" + text.rstrip().replace("\n", "\r\n").encode() for name, text in FILES.items()
    }
    saved["lit.frag"] = LIT.replace('"fog.glsl"', '"..\\lib\\fog.glsl"').encode() + b"// caf\xe9"
    other = Project(tmp_path / "my gämé $HOME", saved)
    other.build()
    assert other.bundles() == project.clean_bundles()


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_linked_folder_changes_nothing_and_dot_dot_leaves_it_as_the_system_does(project, tmp_path):
    debug = {"options": (("debug", True),)}
    expected = project.clean_bundles(**debug)
    (tmp_path / "sdk").mkdir()
    (project.root / "lib").rename(tmp_path / "sdk/lib")
    (project.root / "lib").symlink_to(tmp_path / "sdk/lib")
    assert project.clean_bundles(**debug) == expected
    (tmp_path / "sdk/real.glsl").write_text(FILES["lib/fog.glsl"])
    project.write({"lib/fog.glsl": '#include "../real.glsl"\n', "real.glsl": "#error the wrong one\n"})
    project.build()


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in starts through a #! line")
def test_an_outside_tool_runs_once_per_module_and_its_version_is_an_input(project, monkeypatch):
    script = '#!/bin/sh\n[ "$1" = --version ] && exec echo "$VERSION"\necho >> "$0.log"\ncp "$2" "$4"\n'
    project.write({"bin/spirv-opt": script})
    (project.root / "bin/spirv-opt").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project.root / 'bin'}{os.pathsep}{os.environ['PATH']}")

    def runs_so_far(version):
        monkeypatch.setenv("VERSION", version)
        project.build(options=(("spirv_opt", ["-O"]),))
        return len((project.root / "bin/spirv-opt.log").read_text())

    assert [runs_so_far("1"), runs_so_far("1")] == [6, 6]
    project.write({"flat.frag": fragment("0.1")})
    assert [runs_so_far("1"), runs_so_far("2")] == [7, 13]
