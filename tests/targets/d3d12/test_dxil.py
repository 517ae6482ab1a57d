"""The option `dxil`, against a recording stand-in. The last test has the real DXC."""

import json
import os
import shutil
import sys
from pathlib import Path

import jsonschema
import pytest

from luv_build.bundle import Pack, schema_path
from tests.support import user_project
from tests.support.d3d import dxc
from tests.support.user_project import LUV_BUILD, SCONS, Project, files_below
from tests.targets import stand_ins

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the stand-in starts through a #! line")


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Puts the stand-in alone on the PATH, and gives a function that takes the compiles of stages so far."""
    take = stand_ins.install(Path(__file__).with_name("fake_dxc.py"), tmp_path / "dxc", monkeypatch)
    return lambda: sorted(" ".join(call[:-3]) for call in take() if "probe" not in " ".join(call))


@pytest.fixture
def game(tmp_path, capsys):
    project = Project(tmp_path / "game", capsys)
    project.write_small_game()
    project.edit(
        "shaders.yaml", "vulkan: {api: vulkan}\n  macos: {api: metal, metallib: false}", "win: {api: d3d12}"
    )
    return project


def stages_of(game):
    index = json.loads(game.read("build/win/bundle.json"))
    jsonschema.validate(index, json.loads(Path(schema_path()).read_text()))
    variants = [variant for program in index["programs"].values() for variant in program["variants"]]
    return [stage for variant in variants for stage in variant["stages"].values()]


def packed(game):
    return bytes(Pack.load(game / "build/win/shaders.luvpack").find("fill", "compute").code)


def test_dxil_stands_beside_the_hlsl_and_fills_the_pack(calls, game, monkeypatch):
    game.build()
    assert calls() == [f"-T {stage}_6_0 -E main -HV 2021" for stage in ("cs", "ps", "ps", "vs")]
    for stage in stages_of(game):
        assert stage["binary"]["file"] == stage["file"].replace(".hlsl", ".dxil")
        assert (game / "build/win" / stage["binary"]["file"]).read_bytes().startswith(b"DXBC")
    assert packed(game) == (game / "build/win/fill.comp.dxil").read_bytes()

    assert (game.build()["written"], calls()) == ([], [])
    game.edit("shaders/fill.comp", "1111", "2222")
    assert "win/fill.comp.dxil" in game.build()["written"]
    assert len(calls()) == 1
    monkeypatch.setenv("FAKE_VERSION", "2")
    game.build()
    assert len(calls()) == 4

    monkeypatch.setenv("PATH", "")
    assert "win/fill.comp.dxil" in game.build()["removed"]
    assert packed(game) == (game / "build/win/fill.comp.hlsl").read_bytes()
    assert not any("binary" in stage for stage in stages_of(game))


def test_a_variant_is_compiled_with_its_own_options(calls, game):
    rule = "per_target: {win: {per_variant: [{when: {DIM: true}, version: 6.6, debug: true}]}}"
    game.edit("shaders.yaml", "[false, true]}", f"[false, true]}}\n    {rule}")
    game.build()
    assert [call for call in calls() if "vs_" in call] == [
        "-T vs_6_0 -E main -HV 2021",
        "-T vs_6_6 -E main -HV 2021 -Zi -Qembed_debug",
    ]


def test_an_error_is_traced_to_the_authors_line(calls, game):
    game.edit("shaders/fill.comp", "value = VALUE;", "\n  int unwelcome = value;\n  value += unwelcome;")
    (error,) = game.build(status=1)["diagnostics"]
    assert (error["path"], error["line"], error["reason"]) == ("shaders/fill.comp", 8, "dxc-failed")
    assert error["message"] == "DXC: this is unwelcome"


@pytest.mark.parametrize(
    ("variable", "value", "reasons"),
    [("FAKE_NEWEST", "6_5", ["dxc-too-old"]), ("FAKE_UNSIGNED", "1", ["dxc-cannot-sign"]), ("PATH", "", [])],
)
def test_without_a_usable_dxc_auto_ships_hlsl_and_true_fails(
    calls, game, monkeypatch, variable, value, reasons
):
    monkeypatch.setenv(variable, value)
    found = game.build("--option", "version=6.6")["diagnostics"]
    assert [(one["reason"], one["severity"]) for one in found] == [(one, "warning") for one in reasons]
    assert b"numthreads" in packed(game)
    (error,) = game.build("--option", "version=6.6", "--option", "dxil=true", status=1)["diagnostics"]
    assert (error["path"], [error["reason"]]) == ("shaders.yaml", reasons or ["tool-not-found"])


def test_text_for_sdl_is_a_warning_unless_it_was_asked_for(calls, game, monkeypatch):
    game.write("shaders/plain.comp", "#version 450\nvoid main() {}\n")
    game.write(
        "shaders.yaml",
        "targets:\n  plain: {api: d3d12}\n  win: {api: d3d12, preset: sdl_gpu, version: 6.6}\n"
        "programs: {a: {compute: shaders/plain.comp}, b: {compute: shaders/plain.comp}}\n",
    )
    with monkeypatch.context() as without_dxc:
        without_dxc.setenv("PATH", "")
        (found,) = game.build()["diagnostics"]
        assert (found["reason"], found["severity"], found["line"]) == ("sdl-needs-dxil", "warning", 3)
        assert "`dxc`" in found["message"] and "`dxil: false`" in found["message"]
        assert game.build("--option", "dxil=false")["diagnostics"] == []
        assert len(game.build()["diagnostics"]) == 1
    assert game.build()["diagnostics"] == []

    monkeypatch.setenv("FAKE_VERSION", "2")
    monkeypatch.setenv("FAKE_NEWEST", "6_5")
    said = game.luv("build", "-j1").err
    assert "[dxc-too-old]" in said and "SDL cannot load" in said


def test_arrays_of_text_for_sdl_are_a_warning_even_with_dxc(calls, game):
    game.write("shaders/plain.comp", "#version 450\nvoid main() {}\n")
    game.write(
        "shaders.yaml",
        "targets:\n  pack: {api: d3d12, preset: sdl_gpu}\n"
        "  arrays: {api: d3d12, preset: sdl_gpu, c_arrays: headers}\n"
        "programs: {a: {compute: shaders/plain.comp}}\n",
    )
    (found,) = game.build()["diagnostics"]
    assert (found["reason"], found["severity"], found["line"]) == ("sdl-needs-dxil", "warning", 3)
    assert game.build("--option", "dxil=true")["diagnostics"] == []


def test_false_never_runs_it(calls, game):
    game.build("--option", "dxil=false")
    assert calls() == []


def test_equal_stages_share_their_dxil_too(calls, game):
    game.build("--option", "share_files=true")
    listed = {one["file"] for stage in stages_of(game) for one in (stage, stage["binary"])}
    assert listed == {name for name in files_below(game / "build/win") if name.endswith((".hlsl", ".dxil"))}
    assert len(listed) == 8


def test_clean_finds_dxil_without_the_ledger(calls, game):
    game.build()
    shutil.copytree(game / "build/win", game / "other/win")
    game.luv("clean", "-o", "other")
    assert files_below(game / "other") == {}


@pytest.mark.parametrize(
    ("dxil", "array", "start"), [("auto", "hlsl", "0x2f,0x2f"), ("true", "dxil", "0x44,0x58")]
)
def test_c_arrays_hold_dxil_only_where_every_machine_has_it(calls, game, dxil, array, start):
    game.build("--option", "c_arrays=headers", "--option", f"dxil={dxil}")
    assert f"fill_comp_{array}[] = {{\n{start}" in game.read(f"build/win/fill_comp_{array}.h")


def test_compile_runs_dxc_only_for_a_dxil_output(calls, game, monkeypatch):
    game.luv("compile", "shaders/fill.comp", "-o", "a.hlsl", "-o", "a.json")
    assert calls() == []
    game.luv("compile", "shaders/fill.comp", "--shader-model", "6.5", "-o", "a.dxil")
    assert (game / "a.dxil").read_bytes().endswith(b"cs_6_5")
    monkeypatch.setenv("PATH", "")
    assert (
        "tool-not-found"
        in game.luv("compile", "shaders/fill.comp", "-o", "b.dxil", "-o", "b.hlsl", status=1).err
    )
    assert not (game / "b.hlsl").exists()


@pytest.mark.slow
def test_scons_knows_the_dxil_files_before_the_first_build(calls, game):
    game.sconstruct("""
        bundles = env.ShaderBundles("build", "shaders.yaml")
        print(*[node.name for node in env.ShaderFiles(bundles, "fill*")])
        env.Install("tools", env.ShaderFiles(bundles, "*.dxil"))
        env.InstallShaderBundles("dist", bundles)
    """)
    done = user_project.run([*SCONS, "-Q", "."], game.root, env={**user_project.ENVIRONMENT, **os.environ})
    assert done.out.splitlines()[0] == "fill.comp.dxil fill.comp.hlsl"
    assert len(files_below(game / "tools")) == 5
    assert files_below(game / "dist/win") == files_below(game / "build/win")


@pytest.mark.slow
def test_a_watch_replaces_the_dxil_in_the_pack(calls, game):
    environment = {**user_project.ENVIRONMENT, **os.environ}
    with user_project.running([*LUV_BUILD, "watch", "--json", "-j1"], game.root, environment) as watch:
        watch.wait_for('"ok": true')
        before = packed(game)
        calls()
        game.edit("shaders/fill.comp", "1111", "2222")
        watch.wait_for("fill.comp.dxil")
    assert before != packed(game) == (game / "build/win/fill.comp.dxil").read_bytes()
    assert len(calls()) == 1


@pytest.mark.heavy
def test_the_real_dxc_takes_our_arguments(game, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{dxc.install_command(tmp_path).parent}{os.pathsep}{os.environ['PATH']}")
    game.edit("shaders/fill.comp", "value = VALUE;", "mediump float f = value; value = int(f * f);")
    options = ("dxil=true", "debug=true", "mediump=half", "version=6.2")
    assert game.build(*[f"--option={option}" for option in options])["diagnostics"] == []
    assert packed(game).startswith(b"DXBC")
    assert b"ILDB" in packed(game)  # the part that holds debug information
