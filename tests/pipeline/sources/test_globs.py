"""Globs against Python's own, and what a build does when it cannot tell what is there."""

import errno
import glob
import os
import random
import sys

import pytest

from luv_build import cli
from luv_build.pipeline.session import Session
from luv_build.pipeline.sources.inputs import Inputs
from tests.support.pipeline_project import FILES, TARGETS, fragment, function, reasons, stages, text_of

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")


def test_globs_that_share_a_walk_match_what_python_matches(project):
    choose = random.Random(1)
    folders, names = ["fx", "post", "post2", ".old"], ["a.frag", "ab.frag", "b_1_x.vert", ".a.frag"]
    paths = (
        "/".join([*choose.choices(folders, k=choose.randrange(4)), choose.choice(names)]) for _ in range(90)
    )
    project.write(dict.fromkeys(paths, ""))
    inputs, matched = Inputs(project.root), 0
    for _ in range(400):
        parts = choose.choices(
            [*folders, "**", "**", "*", "po?t*", ".*", "[fp]*", "no"], k=choose.randrange(4)
        )
        last = choose.choice([*names, "**", "*", "*.frag", "a?.frag", "*_1_*", "[!a]*.vert", ".*", "fx"])
        pattern = "/".join([*parts, last])
        expected = {
            path.replace(os.sep, "/") for path in glob.glob(pattern, recursive=True) if os.path.isfile(path)
        }
        assert inputs.glob("", pattern).matches == tuple(sorted(expected)), pattern
        matched += bool(expected)
    assert matched > 100


def test_many_ignore_patterns_leave_out_just_their_own(project):
    ignored = {
        "old": "old/a",
        "**/wip": "x/y/wip/a",
        "x/**/t.frag": "x/t",
        "[k]*": "k1",
        "x/y/?.frag": "x/y/q",
    }
    patterns = [*(f"unused{n}" for n in range(10)), *ignored]
    project.write({f"fx/{name}.frag": fragment() for name in [*ignored.values(), "older/a", "x/y/qq"]})
    entry = f"{{glob: '**', root: fx, ignore: {patterns}}}"
    project.write({"shaders.yaml": f"targets: {{v: {{api: vulkan}}}}\nshaders: [{entry}]"})
    assert stages(project.build().written) == ["v/older/a.frag.spv", "v/x/y/qq.frag.spv"]


def test_a_misspelt_source_among_many_gets_its_suggestion(project):
    project.write({f"fx/material_{n}.frag": "" for n in range(300)})
    project.write({"shaders.yaml": TARGETS + "programs: {p: {fragment: fx/materail_217.frag}}"})
    assert "did you mean 'material_217.frag'" in text_of(project.attempt())


@pytest.fixture
def deny(monkeypatch):
    """Makes a folder behave as one of mode 000 does, which root would read regardless."""
    denied = {}

    def guarded(call, is_listing):
        def guard(path, *arguments, **named):
            if not isinstance(path, int):
                real = os.path.realpath(path) + os.sep * is_listing
                for folder, number in denied.items():
                    if real.startswith(f"{folder}{os.sep}"):
                        raise OSError(number, os.strerror(number), os.fspath(path))
            return call(path, *arguments, **named)

        return guard

    for name in ("open", "stat", "scandir"):
        monkeypatch.setattr(os, name, guarded(getattr(os, name), name == "scandir"))

    def deny(folder, number=errno.EACCES):
        denied.clear()
        denied.update({folder.resolve(): number} if folder else {})

    return deny


def with_glob(project, entry):
    project.write(
        {"fx/a.frag": fragment(), "fx/sub/b.frag": fragment("1.0"), "fx/top/c.frag": fragment("2.0")}
    )
    project.write({"shaders.yaml": f"{TARGETS}shaders: [{entry}]"})
    project.build()
    return project.bundles()


@pytest.mark.slow
@pytest.mark.parametrize("number", [errno.EACCES, errno.EIO, errno.EMFILE])
@pytest.mark.parametrize(
    "entry", ["fx/**/*.frag", "fx/*/*.frag", "fx/sub/*", "'**/sub/*'", "{glob: '*', root: fx/sub}"]
)
def test_a_folder_that_a_glob_cannot_read_is_an_error(project, deny, entry, number):
    before = with_glob(project, entry)
    deny(project.root / "fx/sub", number)
    outcome = project.attempt()
    assert reasons(outcome) == ["cannot-read"]
    assert f"'{os.path.join('fx', 'sub')}': {os.strerror(number)}" in text_of(outcome)
    assert project.bundles() == before
    deny(None)
    assert project.build().written == ()


def test_a_new_folder_that_cannot_be_read_ends_an_idle_build(project, deny):
    with_glob(project, "fx/**/*.frag")
    project.write({"fx/new/d.frag": fragment()})
    deny(project.root / "fx/new")
    assert reasons(project.attempt()) == ["cannot-read"]


@pytest.mark.parametrize("pattern", ["sub", "sub/**", "sub/*", "**/su?"])
def test_an_ignored_folder_need_not_be_readable(project, deny, pattern):
    before = with_glob(project, f"{{glob: '**', root: fx, ignore: ['{pattern}']}}")
    deny(project.root / "fx/sub")
    project.build()
    assert project.bundles() == before


@posix_only
@pytest.mark.parametrize(("link", "target"), [("fx/d.frag", "far/d.frag"), ("fx/more", "far/deep")])
def test_a_link_that_a_glob_cannot_follow_is_an_error(project, deny, link, target):
    project.write({"far/d.frag": fragment(), "far/deep/e.frag": fragment(), "fx/a.frag": ""})
    (project.root / link).symlink_to(project.root / target)
    with_glob(project, "fx/**/*.frag")
    deny(project.root / "far")
    assert reasons(project.attempt()) == ["cannot-read"]


def test_an_include_folder_that_cannot_be_searched_is_not_passed_over(project, deny):
    project.write({"override/light.glsl": function("light", "9.0")})
    project.build()
    before = project.bundles()
    deny(project.root / "override")
    assert set(reasons(project.attempt())) == {"cannot-read"}
    assert project.bundles() == before


@pytest.mark.parametrize("text", ["imports: [far/more.yaml]", "programs: {p: {fragment: far/a.frag}}"])
def test_a_file_that_cannot_be_read_is_not_called_missing(project, deny, text):
    project.write({"far/more.yaml": FILES["shaders.yaml"], "far/a.frag": "", "shaders.yaml": TARGETS + text})
    deny(project.root / "far")
    outcome = project.attempt()
    assert reasons(outcome) == ["cannot-read"], text_of(outcome)


def test_a_session_sees_a_folder_turn_readable(project, deny):
    with_glob(project, "fx/**/*.frag")
    with Session(project.settings()) as session:
        deny(project.root / "fx/sub")
        assert not session.build().ok and not session.is_stale(())
        deny(None)
        assert session.is_stale(())


def test_init_writes_no_manifest_that_lacks_a_folder(project, deny, capsys):
    (project.root / "shaders.yaml").unlink()
    deny(project.root / "lib")
    assert cli.main(["init"]) == 1
    assert "lib: Permission denied" in capsys.readouterr().err
    assert not (project.root / "shaders.yaml").exists()


def test_a_listing_is_kept_until_its_folder_holds_something_else(project):
    project.write({"g/a.frag": "", "g/b.frag": "", "g/c.frag/d.txt": ""})
    folder, inputs = project.root / "g", Inputs(str(project.root))

    def listing():
        inputs.keep({}, [str(folder)])
        return inputs.glob("g", "*.frag")

    first = listing()
    project.write({"g/draft": "saved"})
    os.replace(folder / "draft", folder / "a.frag")
    assert listing() is first and first.matches == ("a.frag", "b.frag")
    os.replace(folder / "b.frag", folder / "b")  # a file and a folder change names
    os.replace(folder / "c.frag", folder / "b.frag")
    os.replace(folder / "b", folder / "c.frag")
    assert listing().matches == ("a.frag", "c.frag")


@posix_only
def test_a_listing_follows_a_link_that_is_repointed_under_its_name(project):
    project.write({"g/a.frag": "", "real.frag": ""})
    link, inputs = project.root / "g/b.frag", Inputs(str(project.root))
    link.symlink_to("../real.frag")
    assert inputs.glob("g", "*.frag").matches == ("a.frag", "b.frag")
    link.unlink()
    link.symlink_to("../gone.frag")
    inputs.keep({}, [str(link.parent)])
    assert inputs.glob("g", "*.frag").matches == ("a.frag",)


@pytest.mark.parametrize("is_told", [True, False])
def test_files_that_come_while_the_manifest_is_broken_are_found_once_it_is_mended(project, is_told):
    """A watch hears nothing of a folder that no glob names."""
    sound = f"{TARGETS}shaders: [g/*.frag]"
    project.write({"shaders.yaml": sound, "g/a.frag": fragment()})
    manifest, folder = str(project.root / "shaders.yaml"), str(project.root / "g")
    with Session(project.settings()) as session:
        assert session.build().ok
        project.write({"shaders.yaml": "targets: [", "g/b.frag": fragment("1.0")})
        assert not session.build(changed=[manifest, folder] if is_told else [manifest]).ok
        project.write({"g/c.frag": fragment("2.0")})
        assert not session.build(changed=[folder] if is_told else []).ok
        project.write({"shaders.yaml": sound})
        assert "vulkan/g/c.frag.spv" in session.build(changed=[manifest]).written
    project.assert_as_clean()
