"""SDL itself runs what `preset: sdl_gpu` builds, on lavapipe and under Vulkan's validation layer."""

import os
import shutil
import signal
import struct
from functools import partial

import pytest

from tests.support import tools
from tests.support.bundles import VULKAN, Bundle, compile_c, link
from tests.support.user_project import ENVIRONMENT, SCONS, Project, run, running
from tests.support.vulkan.client import lavapipe_manifest


@pytest.fixture(scope="module")
def sdl():
    """The prefix that holds SDL 3."""
    found = [prefix for prefix in tools.prefixes() if (prefix / "include/SDL3/SDL_gpu.h").exists()]
    return found[0] if found else tools.missing("conda-forge's sdl3, which takes micromamba on PATH")


@pytest.fixture(scope="module")
def environment():
    layer = tools.need_file("share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json")
    return {
        **ENVIRONMENT,
        "VK_ICD_FILENAMES": str(lavapipe_manifest()),
        "VK_LAYER_PATH": str(layer.parent),
        "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
        "SDL_ASSERT": "abort",
    }


def pixel(path, x, y):
    """The red, green and blue of a pixel in a BMP of 32 bits, counting from the top left."""
    data = path.read_bytes()
    start, _, width, height = struct.unpack_from("<4I", data, 10)
    blue, green, red, _ = struct.unpack_from("4B", data, start + 4 * ((height - 1 - y) * width + x))
    return red, green, blue


def test_the_example_client_draws_and_follows_edits(tmp_path, sdl, environment):
    tools.need("cc")
    ignore = shutil.ignore_patterns("build", ".sconsign*")
    project = Project(shutil.copytree(tools.ROOT / "example_sdl", tmp_path / "example", ignore=ignore))
    built = run([*SCONS, "-Q", "shaders", "client"], project.root, env={**ENVIRONMENT, "SDL_DIR": str(sdl)})
    assert built.err.count("[sdl-needs-dxil]") == built.err.count("warning:") == (not shutil.which("dxc"))
    pack, at = project / "build/vulkan/shaders.luvpack", partial(pixel, project / "picture.bmp")

    with running([project / "build/client", pack, "picture.bmp"], project.root, environment) as client:
        client.wait_for("saved")
        assert at(8, 8) == at(40, 40) == (255, 153, 51)
        assert at(40, 8) == at(8, 40) == pytest.approx((51, 31, 10), abs=1)

        project.write("cut", pack.read_bytes()[:-1])
        os.replace(project / "cut", pack)
        assert "truncated" in client.wait_for("kept the old shaders")

        project.edit("shaders/screen.frag", "* tint", "* tint.bgra")
        project.edit("shaders/checks.comp", "SQUARE = 32", "SQUARE = 64")
        project.edit("shaders/checks.comp", "local_size_x = 8", "local_size_x = 4")
        project.scons()
        client.wait_for("saved")
        assert at(8, 8) == at(40, 8) == at(200, 200) == (51, 153, 255)
        assert at(72, 8) == pytest.approx((10, 31, 51), abs=1)
        assert client.stop(signal.SIGINT) == 0
    assert "VUID" not in "".join(client.seen)


# A kind's declaration, how to read its number, and the number that `host.c` puts in its slot 0.
KINDS = {
    "t": ("uniform sampler2D {0}", "textureLod({0}, vec2(0), 0).r * 255 + 0.5", 10),
    "p": ("uniform texture2D {0}", "texelFetch({0}, ivec2(0), 0).r * 255 + 0.5", 20),
    "i": ("layout(rgba8) uniform readonly image2D {0}", "imageLoad({0}, ivec2(0)).r * 255 + 0.5", 20),
    "r": ("readonly buffer {0} {{ uint {0}_; }}", "{0}_", 30),
    "u": ("uniform {0} {{ uint {0}_; }}", "{0}_", 40),
}
FRAME = """#extension GL_EXT_samplerless_texture_functions : require
#if WITHOUT != 100
layout(set = 1, binding = 0, rgba8) uniform writeonly image2D spare;
#endif
layout(set = 1, binding = 1) buffer Results {{ uint results[16]; }};
{}
void main() {{
{}
}}"""


def run_variants(folder, sdl, environment, names, choices):
    """Variant N lacks the Nth resource. Gives the build's warnings, and the host's finished process."""
    declarations, reads = [], []
    for index, name in enumerate(names):
        declaration, read, _ = KINDS[name[0]]
        place = "layout(set = {}, binding = {})".format(*name[1:].split("_"))
        declarations.append(f"#if WITHOUT != {index}\n{place} {declaration.format(name)};\n#endif")
        reads.append(f"#if WITHOUT != {index}\nresults[{index}] = uint({read.format(name)});\n#endif")
    sources = {"a.comp": FRAME.format("\n".join(declarations), "\n".join(reads))}
    axes = {"WITHOUT": list(map(str, choices))}
    program = link(sources, VULKAN._replace(version=(1, 0)), name="sum", axes=axes, preset="sdl_gpu")
    Bundle(program).write(folder)
    flags = ["-I", sdl / "include", "-L", sdl / "lib", f"-Wl,-rpath,{sdl / 'lib'}", "-lSDL3"]
    host = compile_c(folder, tools.ROOT / "tests/targets/sdl/host.c", flags=flags)
    arguments = [f"WITHOUT={choice}" for choice in choices]
    windowless = {**environment, "SDL_VIDEO_DRIVER": "offscreen"}
    return program.warnings, tools.run(str(host), *arguments, cwd=folder, env=windowless, check=False)


def test_in_every_variant_each_resource_gets_what_is_bound_to_its_slot(tmp_path, sdl, environment):
    names = ["t0_0", "t0_1", "p0_2", "p0_3", "r0_4", "r0_5", "u2_0", "u2_1"]
    choices = [*range(len(names)), 100]
    warnings, done = run_variants(tmp_path, sdl, environment, names, choices)
    expected = []
    for without in choices:
        numbers = [(KINDS[name[0]][2] + index % 2) * (index != without) for index, name in enumerate(names)]
        expected.append(" ".join(map(str, numbers + [0] * 8)))
    assert (warnings, done.returncode) == ((), 0)
    assert done.stdout.decode().splitlines() == expected  # the validation layer prints here too


def test_the_validation_layer_objects_to_the_image_that_we_warn_of(tmp_path, sdl, environment):
    (warning,), done = run_variants(tmp_path, sdl, environment, ["i0_0"], [99])
    assert "sampled image" in warning.message
    assert "VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE" in tools.output(done)
