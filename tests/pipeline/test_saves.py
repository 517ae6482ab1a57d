"""A save under watch: its work follows the edit, and its bundles equal a clean build's."""

import gc
import os
import random
import sys
import zlib
from functools import partial

import pytest

from luv_build.bundle import Pack, pack_writer
from luv_build.pipeline import build as pipeline
from luv_build.pipeline import rebuild
from luv_build.pipeline.publish import large_files
from luv_build.pipeline.session import Session
from luv_build.pipeline.store import ledger, spool
from tests.support.pipeline_project import TARGETS, Project, fragment, is_whole, many_programs, reasons

BLOCK = "layout(binding = {}) uniform Block {{ vec4 tint; }};"


def save(session, project, files, **options):
    project.write(files)
    return session.build(changed=[str(project.root / name) for name in files], **options)


def work_of(action):
    """The lines that ran, which unlike calls count the turns of a loop, and the modules that were read."""
    lines = reads = 0

    def count_line(*_):
        nonlocal lines
        lines += 1
        return count_line

    def enter(frame, *_):
        nonlocal reads
        module, name = frame.f_globals["__name__"], frame.f_code.co_qualname
        reads += name == "Blob.read"
        # Copying the pack takes a few lines for each run of modules.
        is_copying = module.endswith((".pack_writer", ".checksums", ".large_files"))
        is_reading = name in ("Blob.read", "_InMemory.__getitem__", "BundleAssembler._read")
        return count_line if module.startswith("luv_build") and not (is_copying or is_reading) else None

    sys.settrace(enter)
    try:
        assert action().written
    finally:
        sys.settrace(None)
    return lines, reads


@pytest.mark.slow
def test_the_work_of_a_save_does_not_grow_with_the_project(tmp_path, monkeypatch):
    monkeypatch.setattr(rebuild, "_MODULES_WORTH_THREADS", 10**6)  # which the trace would not follow
    monkeypatch.setattr(pack_writer, "_RUN_BYTES", 2048)  # in proportion to these tiny shaders
    work = []
    for size in (10, 210):
        project = Project(tmp_path / str(size), many_programs(size))
        with Session(project.settings()) as session:
            assert session.build().ok
            for digit in (1, 2):
                save(session, project, {"many/p3.frag": fragment(f"{size}.{digit}")})
            work.append(work_of(partial(save, session, project, {"many/p3.frag": fragment(f"{size}.3")})))
    (few_lines, _), (lines, reads) = work
    assert reads < 100  # of 420
    assert lines - few_lines < 100


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("LUV_SAVE_SEQUENCES", "2"))))
def test_saves_that_keep_the_plan_end_equal_to_a_clean_build(tmp_path, monkeypatch, seed):
    """With limits so low that a small project has many runs, threads, a full spool and a long ledger."""
    monkeypatch.setattr(pack_writer, "_RUN_BYTES", 2048)
    monkeypatch.setattr(rebuild, "_KEPT_PACK_BYTES", 6000)
    monkeypatch.setattr(rebuild, "_MODULES_WORTH_THREADS", 0)
    monkeypatch.setattr(large_files, "_LARGE", 2000)
    monkeypatch.setattr(spool, "_MEMORY_BYTES", 5000)
    monkeypatch.setattr(ledger, "_AMENDED_BYTES", 16_000)
    rng = random.Random(seed)
    project = Project(tmp_path, many_programs(8))

    def shader():
        value = rng.choice(["1.0", "2.0", f"{rng.random():.3f}", f"sin(gl_FragCoord.x) * {rng.random():.3f}"])
        head = rng.choice(["", "", "", BLOCK.format(rng.randrange(2)), '#include "../lib/light.glsl"'])
        return fragment(value, head)

    with Session(project.settings()) as session:
        assert session.build().ok
        for _ in range(20):
            first, second = (f"many/p{number}.frag" for number in rng.sample(range(8), 2))
            if (trouble := rng.random()) < 0.2:
                assert not save(session, project, {first: fragment("mistake"), second: shader()}).ok
            elif trouble < 0.4:
                assert not save(session, project, {second: shader()}, publish=lambda: False).written
            outcome = save(session, project, {first: shader()})
            idle = pipeline.idle_outcome(project.settings())
            assert outcome.ok and idle
            assert (set(outcome.read), outcome.cached + outcome.compiled) == (set(idle.read), idle.cached)
            project.assert_as_clean()
            pack = (project.output / "vulkan/shaders.luvpack").read_bytes()
            assert pack[-4:] == zlib.crc32(pack[:-4]).to_bytes(4, "little")
            assert len(Pack(pack).programs()) == 8 and is_whole(project.output / "vulkan")


def test_the_changes_of_a_save_are_the_paths_that_came_went_or_differ(built):
    rng = random.Random(1)
    built.write({f"lib/{number}.glsl": "" for number in range(4)})
    with Session(built.settings()) as session:
        session.build()
        for step in range(30):
            before = session.files
            head = "\n".join(f'#include "{number}.glsl"' for number in rng.sample(range(5), rng.randrange(3)))
            edits = {"flat.frag": fragment("1.0", head), f"lib/{rng.randrange(4)}.glsl": f"// {step}"}
            save(session, built, dict(rng.sample(sorted(edits.items()), rng.randrange(3))))
            now = session.files
            expected = {path for path in {*before, *now} if before.get(path) != now.get(path)}
            assert session.changes_since(before) == expected


def test_a_save_that_makes_a_shared_file_differ_is_refused(tmp_path):
    program = "{{fragment: {}.frag, names: {{file: both.bin}}}}"
    manifest = f"{TARGETS}programs: {{a: {program.format('a')}, b: {program.format('b')}}}"
    manifest = manifest.replace(", macos: {api: metal, metallib: false}", "")
    project = Project(tmp_path, {"shaders.yaml": manifest, "a.frag": fragment(), "b.frag": fragment()})
    with Session(project.settings()) as session:
        assert reasons(session.build()) == []
        assert reasons(save(session, project, {"a.frag": fragment("2.0")})) == ["output-collision"]
        assert save(session, project, {"b.frag": fragment("2.0")}).ok
    project.assert_as_clean()


def test_a_ledger_without_its_last_amendment_is_only_out_of_date(built):
    path = built.output / ".luv/ledger"
    with Session(built.settings()) as session:
        save(session, built, {"flat.frag": fragment("1.0")})
        save(session, built, {"flat.frag": fragment("2.0")})
    assert path.read_bytes().count(b"\n") == 3 and pipeline.is_up_to_date(built.settings())
    path.write_bytes(path.read_bytes()[:-9])
    built.write({"flat.frag": fragment("1.0")})
    assert "vulkan/flat.frag.spv" in built.build().written
    built.assert_as_clean()


def test_the_look_after_a_build_gives_way_to_a_save(built):
    with Session(built.settings()) as session:
        targets = session.build().targets
        (built.output / "vulkan/flat.frag.spv").unlink()
        assert session.is_stale(targets) and not session.is_stale(targets, gives_way=lambda: True)


@pytest.mark.slow
def test_edits_leave_nothing_behind_in_the_pipeline(built):
    def objects_after(edits):
        for number in edits:
            files = {
                f"lib/{number}.glsl": "",
                "flat.frag": fragment(f"{number}.0", f'#include "{number}.glsl"'),
            }
            assert save(session, built, files).ok
        seen, pending = {}, [session]
        while pending:
            if id(one := pending.pop()) not in seen and not callable(one):
                seen[id(one)] = one
                pending += [*gc.get_referents(one), *(one if isinstance(one, dict) else ())]
        return len(seen)

    with Session(built.settings()) as session:
        early = objects_after(range(1000, 1010))
        assert objects_after(range(1010, 1050)) - early < 20


def test_a_spool_reuses_the_room_of_blobs_that_have_gone(tmp_path, monkeypatch):
    monkeypatch.setattr(spool, "_MEMORY_BYTES", 10)
    store = spool.Spool(str(tmp_path / "missing"))  # so that nothing can overflow
    for _ in range(3):
        assert store.add(b"12345678").part(1, 2).read() == b"23"
    kept = store.add(b"12345678")
    with pytest.raises(FileNotFoundError):
        store.add(kept.read())
