import os
import shutil
import signal
import zipfile

import pytest

from tests.support import oracles
from tests.support.tools import ROOT
from tests.support.user_project import SCONS, files_below, running

BUNDLES = 'bundles = env.ShaderBundles("build", "shaders.yaml")\n'
LONG_AGO = (1_000_000_000, 1_000_000_000)
GENERATE = """
def generate(name, text):
    def write(target, source, env):
        with open(target[0].abspath, "w") as file:
            file.write(source[0].read())
    return env.Command(name, env.Value(text), write)
"""


def test_build_idle_dry_run_and_clean(project):
    project.sconstruct(BUNDLES + "print(*[node.path for node in bundles])")
    dry = project.scons("-n", "shaders").out
    assert dry.replace(os.sep, "/").splitlines() == [
        "build/vulkan/bundle.json build/macos/bundle.json",
        "Building shaders: shaders.yaml -> build",
    ]
    assert not (project / "build").exists()

    assert "8 compiled" in project.scons("-j2", "shaders").out
    assert "`shaders' is up to date" in project.scons("shaders").out
    project.build("-o", "direct")
    assert files_below(project / "build") == files_below(project / "direct")

    project.edit("lib/tint.glsl", "0.25", "0.75")
    project.scons("-q", "shaders", status=1)
    assert f"lit.frag.spv: lib{os.sep}tint.glsl changed" in project.scons("--debug=explain", "shaders").out

    project.write("build/vulkan/notes.txt", "mine")
    project.scons("-c", "shaders")
    assert [path.name for path in (project / "build").rglob("*")] == ["vulkan", "notes.txt"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("builder", "output"),
    [
        (BUNDLES, "build/macos/lit.frag.metal"),
        ('env.Msl("out/lit.metal", "shaders/lit.frag", LUV_INCLUDE_DIRS=["lib"])', "out/lit.metal"),
    ],
)
def test_sconss_signatures_hide_nothing(project, builder, output):
    project.sconstruct(f'env.Decider("content-timestamp")\nCacheDir("cache")\n{builder}')
    flags = "--implicit-cache", "--max-drift=0"
    os.utime(project / "lib/tint.glsl", LONG_AGO)
    project.scons(*flags)

    project.edit("lib/tint.glsl", "0.25", "0.75")
    os.utime(project / "lib/tint.glsl", LONG_AGO)
    project.scons(*flags)
    good = project.read(output)
    assert "0.75" in good

    project.edit(output, "0.75", "0.99")
    project.scons(*flags)
    assert project.read(output) == good

    project.write("shaders/tint.glsl", "vec3 tint() { return vec3(broken); }")
    assert "tint.glsl:1:27: error:" in project.scons(*flags, status=2).err
    assert project.read(output) == good


@pytest.mark.slow
def test_variables_win_and_count_even_if_set_later(project):
    project.sconstruct(
        """
        env.ShaderBundles("build", "shaders.yaml", LUV_TARGETS="macos", LUV_CACHE="shared")
        env.Append(LUV_DEFINES={"VALUE": ARGUMENTS["value"]}, LUV_OPTIONS={"embed": True})
        """
    )
    for value in ("2222", "3333"):
        assert project.scons("-s", f"value={value}").out == ""
        assert value in project.read("build/macos/fill.comp.metal")
    assert (project / "build/macos/shaders.c").exists()
    assert any((project / "shared").iterdir())
    assert not (project / "build/vulkan").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('ShaderBundles("build", "shaders.yaml", LUV_DEFINE={})', "did you mean 'LUV_DEFINES'?"),
        ('ShaderBundles("build", "shaders.yaml", LUV_OPTIONS={"debgu": 1})', "did you mean 'debug'?"),
        ('SpirV("a.metal", "shaders/fill.comp")', "must end in .spv"),
    ],
)
def test_a_wrong_call_is_explained(project, call, words):
    project.sconstruct(f"env.{call}")
    assert words in project.scons(status=2).err


@pytest.mark.slow
@pytest.mark.parametrize(("old", "new"), [("variants:", "varaints:"), ("DIM: [false, true]}", "*}")])
def test_a_broken_manifest_fails_with_its_line(project, old, new):
    project.sconstruct('vulkan, macos = env.ShaderBundles("build", "shaders.yaml")')
    project.edit("shaders.yaml", old, new)
    errors = project.scons("shaders", status=2).err
    assert errors.startswith("shaders.yaml:9:") and errors.count("error:") == 1


@pytest.mark.slow
def test_a_call_takes_any_variable_and_adds_a_missing_suffix(project):
    project.sconstruct(
        """
        shared = {"OUT": "out", "LUV_CACHE": "cache", "LUV_COMSTR": "SH $TARGET.file"}
        env.Msl("$OUT/fill", "shaders/fill.comp", LUV_DEFINES={"VALUE": 2222, "TEXT": "$TEXT"}, **shared)
        """
    )
    assert project.scons().out == "SH fill.metal\n"
    assert "2222" in project.read("out/fill.metal")


@pytest.mark.slow
def test_a_folder_may_share_its_name_with_the_alias(project):
    project.sconstruct(
        BUNDLES + 'env.InstallShaderBundles("shaders", bundles)\nenv["LUV_COMSTR"] = "SH $TARGET"'
    )
    assert f"SH {os.path.join('shaders', 'macos', 'bundle.json')}" in project.scons("-n").out


def test_the_shim_gives_the_tool_a_name(project):
    shutil.copytree(ROOT / "site_scons", project / "site_scons")
    project.write("SConstruct", 'Environment(tools=["luv"]).SpirV(Glob("shaders/*.comp"))')
    project.scons()
    oracles.validate((project / "shaders/fill.comp.spv").read_bytes())
    assert "is up to date" in project.scons().out
    project.scons("-c")
    assert not (project / "shaders/fill.comp.spv").exists()


@pytest.mark.slow
def test_later_steps_run_only_when_their_input_changes(project):
    project.sconstruct(
        BUNDLES
        + 'env.Command("index.copy", bundles[0], Copy("$TARGET", "$SOURCE"))\n'
        + 'env.Command("header.copy", "build/vulkan/shaders.h", Copy("$TARGET", "$SOURCE"))'
    )
    project.scons("-j2", "header.copy", "index.copy")
    project.edit("lib/tint.glsl", "0.25", "0.75")
    copied = [line for line in project.scons().out.splitlines() if line.startswith("Copy")]
    assert len(copied) == 1
    assert project.read("index.copy") == project.read("build/vulkan/bundle.json")


@pytest.mark.slow
def test_install_and_zip_take_whole_bundles(project):
    body = 'env.Zip("game.zip", env.InstallShaderBundles("dist", bundles), ZIPROOT="dist")'
    project.sconstruct(BUNDLES + body, tools='luv_build.generate, "zip"')

    def check():
        project.scons("-j2", "game.zip")
        with zipfile.ZipFile(project / "game.zip") as archive:
            zipped = {name: archive.read(name) for name in archive.namelist()}
        assert zipped == files_below(project / "dist") == files_below(project / "build")

    check()
    project.edit("shaders.yaml", "  fill:", "  renamed/fill:")
    project.edit("shaders.yaml", "{api: vulkan}", "{api: vulkan, header: renamed.h}")
    project.edit("lib/tint.glsl", "0.25", "0.75")
    check()
    project.write("dist/vulkan/lit.vert.spv", "damaged")
    check()
    assert "is up to date" in project.scons("game.zip").out
    project.write("dist/macos/notes.txt", "mine")
    project.scons("-c")
    assert list(files_below(project / "dist")) == ["macos/notes.txt"]


@pytest.mark.slow
@pytest.mark.parametrize("next_run", [["-j2", "dist"], ["-c", "dist"]], ids=["install", "clean"])
def test_an_install_loses_a_dropped_target_but_not_one_that_is_left_out(project, next_run):
    project.edit("shaders.yaml", "programs:", "  old: {api: vulkan}\nprograms:")
    project.sconstruct(
        'bundles = env.ShaderBundles("build", "shaders.yaml", LUV_TARGETS=ARGUMENTS.get("only"))\n'
        'env.InstallShaderBundles("dist", bundles)'
    )
    project.scons("-j2", "dist")
    shutil.rmtree(project / ".sconsign.luv")  # which the next install makes good
    project.scons("dist")
    project.write("dist/old/notes.txt", "mine")
    before = files_below(project / "dist")
    project.edit("shaders.yaml", "  old: {api: vulkan}\n", "")
    project.scons(*next_run, "only=vulkan")
    gone = ("old/", "vulkan/") if "-c" in next_run else ("old/",)
    kept = {name: data for name, data in before.items() if not name.startswith(gone)}
    assert "macos/bundle.json" in kept
    assert files_below(project / "dist") == {**kept, "old/notes.txt": b"mine"}


@pytest.mark.slow
def test_an_installed_target_may_move_to_another_manifest(project):
    other = "targets: {NAME: {api: vulkan}}\nshaders: [shaders/fill.comp]"
    project.write("other.yaml", other.replace("NAME", "tools"))
    project.sconstruct(
        'for name in ("shaders", "other"):\n'
        '    env.InstallShaderBundles("dist", env.ShaderBundles(f"build/{name}", f"{name}.yaml"))'
    )
    project.scons("dist")
    project.edit("shaders.yaml", "  macos: {api: metal, metallib: false}\n", "")
    project.write("other.yaml", other.replace("NAME", "macos"))
    project.scons("dist")
    built = files_below(project / "build/shaders") | files_below(project / "build/other")
    assert files_below(project / "dist") == built
    assert "Installing" not in project.scons("dist").out


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [False, True])
def test_generated_files_in_variant_folders_are_built_first(project, duplicate):
    project.write_small_game("src")
    (project / "src/lib/tint.glsl").unlink()
    project.edit("src/shaders.yaml", "programs:", "shaders: [made/*.comp]\nprograms:")
    project.write(
        "src/SConscript",
        'Import("env", "level")\n'
        + BUNDLES
        + 'env.Alias("shaders", env.Msl("lit.metal", "shaders/lit.frag", LUV_INCLUDE_DIRS=["lib"]))\n'
        + GENERATE
        + """generate("lib/tint.glsl", '#include "level.h"\\nvec3 tint() { return vec3(LEVEL); }')\n"""
        + """generate("lib/level.h", f"#define LEVEL {level}")\n"""
        + """generate("made/empty.comp", "#version 450\\nvoid main() {}")\n"""
        + """generate("lib/unused.h", "")\n""",
    )
    project.sconstruct(
        f"""
        for name, level in [("a", ARGUMENTS["level"]), ("b", 0.125)]:
            SConscript("src/SConscript", "env level", variant_dir=f"out/{{name}}", duplicate={duplicate})
        """
    )
    for level, jobs in (("0.375", "-j3"), ("0.625", "-j1")):
        printed = project.scons(jobs, "--debug=explain", "shaders", f"level={level}").out
        assert "vulkan/lit.frag.spv: " in printed
        assert ": 0 compiled" not in printed
        for output in ("build/macos/lit.frag.metal", "lit.metal"):
            assert level in project.read(f"out/a/{output}")
            assert "0.125" in project.read(f"out/b/{output}")
    assert (project / "out/a/build/vulkan/made/empty.comp.spv").exists()
    assert not (project / "out/a/lib/unused.h").exists()
    assert not (project / "src/build").exists()
    assert "is up to date" in project.scons("shaders", "level=0.625").out

    project.edit("src/shaders/lit.frag", "colour *=", "color *=")
    failed = project.scons("shaders", "level=0.625", status=2)
    assert failed.err.replace(os.sep, "/").startswith("src/shaders/lit.frag:7:")


def test_a_generated_manifest_and_source(project):
    manifest = "{targets: {vulkan: {api: vulkan}}, programs: {p: {compute: p.comp}}}"
    project.sconstruct(
        GENERATE
        + f'env.ShaderBundles("build", generate("made.yaml", "{manifest}"), LUV_TARGETS=["vulkan"])\n'
        + 'generate("p.comp", "#version 450\\nvoid main() {}")'
    )
    project.scons("-n", "shaders")
    assert not (project / "build").exists()
    project.scons("shaders")
    oracles.validate((project / "build/vulkan/p.comp.spv").read_bytes())


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("goal", ["watch", "play"])
def test_watch_outlives_errors_and_serves_every_bundle(project, goal):
    (project / "lib/tint.glsl").unlink()
    project.sconstruct(
        GENERATE
        + 'generate("lib/tint.glsl", "vec3 tint() { return vec3(0.5); }")\n'
        + 'for name in ("vulkan", "macos"): env.ShaderBundles(name, "shaders.yaml", LUV_TARGETS=[name])\n'
        + 'env.Alias("play", "watch")'
    )
    project.edit("shaders/fill.comp", "1111", "broken")
    with running([*SCONS, "-Q", "-j2", goal], project.root) as watcher:
        for _ in range(2):
            watcher.wait_for("failed with 1 error")
        project.edit("shaders/fill.comp", "broken", "2222")
        for _ in range(2):
            watcher.wait_for("written")
        assert "2222" in project.read("macos/macos/fill.comp.metal")
        assert watcher.stop(signal.SIGINT) == 0
    assert "Traceback" not in "".join(watcher.seen)
    assert "compiled" not in project.scons("shaders").out


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
def test_ctrl_c_ends_a_build_that_is_under_way(project, jobs):
    project.sconstruct(
        BUNDLES
        + "import os, signal\n"
        + "from luv_build.scons.interrupts import interruption\n"
        + "from luv_build.terminal import Terminal\n"
        + "Terminal.progress = lambda *_: (os.kill(os.getpid(), signal.SIGINT), interruption().wait())"
    )
    project.scons(jobs, "shaders", status=2)
    assert files_below(project / "build") == {}


@pytest.mark.slow
def test_an_outputs_folder_is_made_as_for_any_other_target(project):
    project.write("a.frag", "#version 450\nvoid main() {}\n")
    project.sconstruct("""\
        env.AddPreAction(env.SpirV("plain/inner/a.spv", "a.frag"), Touch("${TARGET}.started"))
        env.Command(Dir("own"), [], [Mkdir("$TARGET"), Touch("$TARGET/marker")])
        env.SpirV("own/a.spv", "a.frag")
        """)
    project.scons("plain/inner/a.spv", "own/a.spv")
    assert set(files_below(project / "plain/inner")) == {"a.spv", "a.spv.started"}
    assert set(files_below(project / "own")) == {"a.spv", "marker"}


@pytest.mark.slow
def test_no_build_loads_the_default_tools_and_an_idle_one_no_installer(project):
    project.write_small_game()
    project.sconstruct("""\
        import atexit, sys
        env.ShaderBundles("build", "shaders.yaml")
        atexit.register(lambda: print(*sys.modules))
        """)
    assert "SCons.Tool.default" not in project.scons("shaders").out.split()
    loaded = project.scons("shaders").out.split()
    assert "luv_build.pipeline.build" in loaded
    assert not {"SCons.Tool.default", "luv_build.pipeline.install"}.intersection(loaded)
