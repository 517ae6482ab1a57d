"""Steps that read a bundle's stage files."""

import os
import shutil
import zipfile

import pytest

from tests.scons.test_scons import BUNDLES, GENERATE
from tests.support.tools import ROOT
from tests.support.user_project import files_below

pytestmark = pytest.mark.slow

COPY = """
def copy(target, source, **more):
    def write(target, source, env):
        with open(target[0].abspath, "wb") as file:
            file.write(b"".join(each.get_contents() for each in source))
    return env.Command(target, source, Action(write, "copied $TARGET.file"), **more)
"""
PACK = """
for stage in env.ShaderFiles(bundles, "*.spv"):
    env.Alias("pack", copy(f"packed/{stage.name}", stage))
"""
TWO_STAGES = """\
#version 450
#pragma stage vertex
void main() { gl_Position = vec4(1); }
#pragma stage fragment
layout(location = 0) out vec4 colour;
void main() { colour = vec4(1); }
"""


def copied(done):
    return sorted(line.split()[1] for line in done.out.splitlines() if line.startswith("copied"))


def assert_packed(project, root="."):
    built = files_below(project / root / "build/vulkan")
    stages = {name.rpartition("/")[2]: data for name, data in built.items() if name.endswith(".spv")}
    assert files_below(project / root / "packed") == stages


def test_the_pack_has_the_signature_of_any_file_with_its_bytes(project):
    project.sconstruct(
        COPY
        + BUNDLES
        + 'pack = File("build/vulkan/shaders.luvpack")\n'
        + "def compare(target, source, env): print('same:', source[0].get_csig() == source[1].get_csig())\n"
        + 'env.Command("compared", [pack, copy("twin", pack)], Action(compare, None))\n'
    )
    assert "same: True" in project.scons("compared").out
    project.edit("lib/tint.glsl", "0.25", "0.75")
    done = project.scons("compared")
    assert copied(done) == ["twin"] and "same: True" in done.out


def test_a_step_runs_when_its_own_stage_changes(project):
    project.sconstruct(
        COPY
        + 'copy("before", "build/vulkan/lit.frag.spv")\n'
        + BUNDLES
        + 'copy("vertex", "build/vulkan/lit.vert.spv")\n'
        + 'env.Depends(copy("depends", "shaders.yaml"), "build/macos/lit.frag.metal")\n'
        + 'env.InstallShaderBundles("dist", bundles)\n'
        + 'copy("installed", "dist/vulkan/lit.frag.spv")\n'
    )
    goals = "before", "vertex", "depends", "installed", "--max-drift=0"
    assert copied(project.scons("-n", *goals)) == ["before", "depends", "installed", "vertex"]
    assert not (project / "build").exists()
    assert len(copied(project.scons("-j3", *goals))) == 4
    project.scons("-q", *goals)

    project.edit("lib/tint.glsl", "0.25", "0.75")
    project.scons("-q", "before", status=1)
    assert copied(project.scons("-j3", *goals)) == ["before", "depends", "installed"]
    good = (project / "build/vulkan/lit.frag.spv").read_bytes()
    assert (project / "before").read_bytes() == (project / "installed").read_bytes() == good

    project.write("build/vulkan/lit.frag.spv", "damaged")
    assert copied(project.scons(*goals)) == []

    (project / "before").unlink()
    project.edit("lib/tint.glsl", "0.75", "broken")
    assert copied(project.scons("-k", *goals, status=2)) == []


def test_a_path_that_no_program_gives_is_an_error(project):
    project.sconstruct(
        COPY
        + 'env.ShaderBundles("build", "shaders.yaml", LUV_TARGETS=ARGUMENTS.get("only"))\n'
        + 'copy("fill", "build/vulkan/fill.comp.spv")\n'
        + 'copy("notes", "build/vulkan/NOTES")\n'
        + 'File("build/vulkan/unused.spv").exists()'
    )
    project.write("build/vulkan/NOTES", "mine")
    project.scons("build")
    assert "did you mean 'lit.frag.spv'?" in project.scons("build/vulkan/lit.farg.spv", status=2).err
    assert copied(project.scons("fill", "notes", "only=macos")) == ["fill", "notes"]

    project.edit("shaders.yaml", "  fill:", "  other:")
    assert "leaves out the target 'vulkan'" in project.scons("fill", "only=macos", status=2).err
    project.write("build/vulkan/fill.comp.spv", "changed, and so kept")
    for _ in range(2):
        assert "gives the file 'fill.comp.spv'" in project.scons("fill", status=2).err


@pytest.mark.parametrize("duplicate", [False, True])
def test_shader_files_in_a_variant_folder_with_a_cache(project, duplicate):
    project.write_small_game("src")
    (project / "src/lib/tint.glsl").unlink()
    project.write("src/post/both.glsl", TWO_STAGES)
    project.edit("src/shaders.yaml", "programs:", "shaders: [post/*.glsl]\nprograms:")
    generate = 'generate("lib/tint.glsl", "vec3 tint() { return vec3(%s); }" % ARGUMENTS["tint"])'
    project.write("src/SConscript", 'Import("env")\n' + COPY + GENERATE + BUNDLES + PACK + generate)
    project.sconstruct(
        f'CacheDir("cache")\nSConscript("src/SConscript", "env", variant_dir="out", duplicate={duplicate})'
    )
    assert "both.vert.spv" in copied(project.scons("-n", "pack", "tint=0.5"))
    assert not (project / "out/build").exists()
    cold = project.scons("-j3", "pack", "tint=0.5")
    assert len(copied(cold)) == 7 and "again" not in cold.out
    assert_packed(project, "out")
    assert copied(project.scons("pack", "tint=0.75")) == ["lit.DIM.frag.spv", "lit.frag.spv"]
    assert project.scons("pack", "tint=0.5").out.count("Retrieved `out/packed".replace("/", os.sep)) == 2
    assert_packed(project, "out")
    project.scons("-c", "pack", "tint=0.5")
    assert files_below(project / "out/build") == files_below(project / "out/packed") == {}


def test_an_idle_build_needs_no_plan_and_makes_no_other_nodes(project):
    project.sconstruct(
        BUNDLES
        + 'env.Alias("one", env.ShaderFiles(bundles, ["fill.*.spv", "*.nothing"]))\n'
        + "import atexit, sys\n"
        + 'atexit.register(lambda: print("yaml" in sys.modules, *sorted(bundles[0].dir.entries)[2:]))'
    )
    project.scons("one")
    assert (
        project.scons("one").out.splitlines()[-1]
        == "False bundle.json fill.comp.spv shaders.h shaders.luvpack"
    )


def test_stages_that_only_a_generator_can_tell_are_found_in_one_command(project):
    project.sconstruct(
        COPY
        + GENERATE
        + 'bundles = env.ShaderBundles("build", "made.yaml", LUV_TARGETS=["vulkan"])\n'
        + PACK
        + 'generate("made.yaml", "{targets: {vulkan: {api: vulkan}}, shaders: [made/*.comp]}")\n'
        + 'for name in ARGUMENTS["names"]: generate(f"made/{name}.comp", "#version 450\\nvoid main() {}")'
    )
    assert copied(project.scons("-j2", "pack", "names=a")) == ["a.comp.spv"]
    assert copied(project.scons("-j2", "pack", "names=ab")) == ["b.comp.spv"]
    assert_packed(project)
    assert "again" not in project.scons("pack", "names=ab").out


def test_shader_files_that_an_error_hides_still_fail_the_build(project):
    project.write("both.glsl", TWO_STAGES.replace("fragment", "fargment"))
    project.write("shaders.yaml", "{targets: {vulkan: {api: vulkan}}, shaders: [both.glsl]}")
    project.sconstruct(COPY + BUNDLES + 'env.Alias("pack")\n' + PACK)
    assert "both.glsl:4:" in project.scons("pack", status=2).err


@pytest.mark.parametrize("manifest", ['"shaders.yaml"', 'copy("made.yaml", "shaders.yaml")'])
def test_a_scanner_finds_a_stage_that_is_yet_to_be_built(project, manifest):
    project.write("main.c", '#include <stdio.h>\n#include "macos/lit.frag.metal"\n')
    project.sconstruct(
        COPY
        + 'env["CPPPATH"] = ["build"]\n'
        + 'copy("main.o", "main.c", source_scanner=CScanner)\n'
        + f'env.ShaderBundles("build", {manifest}, LUV_TARGETS=["macos"])'
    )
    assert copied(project.scons("-j2", "main.o"))[-1] == "main.o"
    assert (project / "build/macos/lit.frag.metal").exists()
    project.edit("shaders/fill.comp", "1111", "2222")
    assert copied(project.scons("main.o")) == []
    project.edit("lib/tint.glsl", "0.25", "0.75")
    assert copied(project.scons("--implicit-cache", "main.o")) == ["main.o"]


def test_c_arrays_and_shared_files_have_nodes(project):
    project.edit("shaders.yaml", "{api: vulkan}", "{api: vulkan, share_files: true, c_arrays: sources}")
    project.edit(
        "shaders.yaml", "    variants:", '    names: {file: "{stage}/{program}{variant}.spv"}\n    variants:'
    )
    project.sconstruct(
        COPY
        + BUNDLES
        + PACK.replace("stage.name", "stage.dir.name}{stage.name").replace("bundles", "bundles[0]")
        + 'copy("c", env.ShaderFiles(bundles, "fill*.c"))'
    )
    assert copied(project.scons("-j2")) == [
        "c",
        "fraglit.DIM.spv",
        "fraglit.spv",
        "vertlit.spv",
        "vulkanfill.comp.spv",
    ]
    project.edit("shaders/fill.comp", "1111", "2222")
    edited = project.scons()
    assert copied(edited) == ["c", "vulkanfill.comp.spv"] and "again" not in edited.out
    project.edit("shaders/lit.vert", "= position;", "= position\n#ifdef DIM\n* 2.0\n#endif\n;")
    assert copied(project.scons()) == ["vertlit.DIM.spv"]


def test_a_step_may_take_a_folder_of_a_bundle(project):
    project.edit("shaders.yaml", "  fill:", "  post/fill:")
    project.sconstruct('env.Zip("post.zip", "build/vulkan/post")\n' + BUNDLES, 'luv_build.generate, "zip"')
    project.scons("post.zip")
    project.scons("-q", "post.zip")
    project.edit("shaders.yaml", "programs:", "programs:\n  post/more: {compute: shaders/fill.comp}")
    project.scons("-j2", "post.zip")
    with zipfile.ZipFile(project / "post.zip") as archive:
        assert len(archive.namelist()) == 2


def test_the_sources_tell_their_stages_and_versions(project):
    shutil.copytree(ROOT / "example_project/shaders", project / "luv")
    versions = '#[versions]\nplain = "";\nwide = "#define WIDE";\n'
    project.write("godot.glsl", versions + "#[compute]\n#version 450\n#VERSION_DEFINES\nvoid main() {}\n")
    manifest = "include_dirs: [luv/lib]\ntargets: {vulkan: {api: vulkan}}\nshaders: [godot.glsl, luv/sky.luv]"
    project.write("shaders.yaml", manifest)
    project.sconstruct(COPY + BUNDLES + PACK)
    cold = project.scons("pack")
    assert len(copied(cold)) == 4 and "again" not in cold.out
    assert_packed(project)
