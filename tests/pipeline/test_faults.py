"""Kills, concurrent builds, a hostile environment and bugs of ours."""

import errno
import json
import os
import shlex
import shutil
import signal
import sys

import pytest

from luv_build.pipeline import build as pipeline
from luv_build.pipeline import disk, session
from luv_build.pipeline.execute import backlog, workers
from luv_build.pipeline.store import identity
from tests.support.pipeline_project import (
    COMPILES,
    FILES,
    LUV_BUILD,
    Project,
    eventually,
    fragment,
    function,
    many_programs,
    reasons,
    text_of,
)

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX processes")


@posix_only
def test_ctrl_c_waits_until_every_bundle_is_in_place(built, monkeypatch):
    built.write({"lib/light.glsl": function("light", "6.0")})
    replace = os.replace
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(os, "replace", lambda *paths: (replace(*paths), signal.raise_signal(signal.SIGINT)))
            built.attempt()
    finally:
        signal.signal(signal.SIGINT, before)
    built.assert_as_clean()
    assert pipeline.is_up_to_date(built.settings())


@pytest.mark.slow
def test_a_worker_that_dies_loses_no_work(tmp_path, monkeypatch):
    project = Project(tmp_path, many_programs(44))
    victims = []
    feed, finish = workers._Worker.feed, backlog.Backlog.finish

    def note_and_feed(worker, *arguments):
        victims.append(worker._process)
        feed(worker, *arguments)

    def finish_and_kill(*arguments):
        victims[0].kill()
        monkeypatch.setattr(session.LocalWorkers, "leaves_work_here", True)
        finish(*arguments)

    monkeypatch.setattr(session.LocalWorkers, "leaves_work_here", False)
    monkeypatch.setattr(workers._Worker, "feed", note_and_feed)
    monkeypatch.setattr(backlog.Backlog, "finish", finish_and_kill)
    assert project.build(jobs=2).compiled == 88
    assert victims[0].returncode != 0
    project.assert_as_clean()


@pytest.mark.slow
@posix_only
def test_workers_do_not_outlive_a_killed_build(tmp_path):
    psutil = pytest.importorskip("psutil")
    project = Project(tmp_path, many_programs(200))
    process = project.start([*LUV_BUILD, "build", "-j2"])
    (worker,) = eventually(psutil.Process(process.pid).children)
    process.kill()
    # The worker shares standard error, so this returns only once it has gone too.
    assert "Traceback" not in process.communicate(timeout=60)[1]
    assert worker.pid != process.pid


@pytest.mark.slow
def test_builds_on_one_folder_take_turns_and_builds_on_one_cache_need_not(project, tmp_path):
    command = [*LUV_BUILD, "build", "--json", "--cache", str(tmp_path / "cache")]
    processes = [project.start(command), project.start(command), project.start([*command, "-o", "other"])]
    lines = [json.loads(process.communicate(timeout=120)[0]) for process in processes]
    assert all(line["ok"] for line in lines)
    assert sorted(bool(line["written"]) for line in lines[:2]) == [False, True]
    assert lines[0]["compiled"] + lines[1]["compiled"] <= COMPILES
    project.assert_as_clean()
    project.output = project.root / "other"
    project.assert_as_clean()


@posix_only
def test_a_build_starts_over_if_its_folder_is_removed_under_it(built):
    built.write({"flat.frag": fragment("0.75")})
    removals = [built.output]
    outcome = pipeline.build(built.settings(), lambda *_: removals and shutil.rmtree(removals.pop()))
    assert outcome.ok, text_of(outcome)
    built.assert_as_clean()


@pytest.mark.slow
@posix_only
def test_a_real_write_failure_is_an_error_without_a_traceback(built):
    import resource

    before = built.bundles()
    built.write({"flat.frag": fragment("0.75")})
    done = built.run(
        [*LUV_BUILD, "build"], preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
    )
    assert (
        done.returncode == 1 and "cannot write to 'build'" in done.stderr and "Traceback" not in done.stderr
    )
    assert built.bundles() == before


def test_an_unwritable_target_folder_changes_no_other(built, monkeypatch):
    before = built.bundles()
    built.write({"flat.frag": fragment("0.75")})
    access = os.access  # chmod would not stop root
    monkeypatch.setattr(os, "access", lambda path, mode: access(path, mode) and "macos" not in path)
    outcome = built.attempt()
    assert reasons(outcome) == ["cannot-write"] and "macos" in text_of(outcome)
    assert built.bundles() == before


@pytest.mark.parametrize("obstacle", ["build", "build/macos", "build/macos/flat.frag.metal/theirs"])
def test_something_in_the_way_is_reported_and_kept(project, obstacle):
    project.write({obstacle: "mine"})
    assert reasons(project.attempt()) == ["cannot-write"]
    assert (project.root / obstacle).read_text() == "mine"
    assert not (project.output / "vulkan").exists()


def test_an_unreadable_include_is_not_taken_for_a_missing_one(built, monkeypatch):
    built.write({"override/light.glsl": FILES["lib/light.glsl"]})
    real = os.open

    def deny(path, *arguments, **named):
        if "override" in str(path) and "light" in str(path):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **named)

    monkeypatch.setattr(os, "open", deny)
    assert reasons(built.attempt()) == ["cannot-read"]


def test_a_bug_of_ours_comes_with_a_command_that_reproduces_it(built, monkeypatch, capsys):
    from luv_build import cli
    from luv_build.compiler import driver

    compile_stage = driver.compile_stage

    def buggy(request, targets, read):
        if dict(request.defines) == {"FOG": "1", "TAPS": "16"} and "frag" in request.source:
            raise KeyError("oops")
        return compile_stage(request, targets, read)

    before = built.bundles()
    built.write({"lib/light.glsl": function("light", "6.0")})
    with monkeypatch.context() as patch:
        patch.setattr(driver, "compile_stage", buggy)
        (problem,) = built.attempt().problems
        assert "a bug in luv-build" in str(problem) and problem.where == "in lit (FOG=true, TAPS=16)"
        assert built.bundles() == before
        command = shlex.split(problem.diagnostic.notes[-1].message.removeprefix("to reproduce it: "))
        assert cli.main(command[1:]) == 1
        assert "KeyError: 'oops'" in capsys.readouterr().err
    assert built.build().compiled == 2


def test_a_bug_outside_the_compiler_is_reported_too(project, monkeypatch):
    monkeypatch.setattr("luv_build.pipeline.assemble.program_files.record_program", lambda *_: 1 / 0)
    outcome = project.attempt()
    assert reasons(outcome) == ["internal-error"] and "to reproduce it" in text_of(outcome)
    assert not pipeline.is_up_to_date(project.settings())


@pytest.mark.slow
def test_workers_serve_an_scons_whose_launcher_has_no_main_guard(tmp_path):
    sconstruct = (
        "import luv_build\nfrom luv_build.pipeline.execute.workers import LocalWorkers\n"
        "LocalWorkers.leaves_work_here = False  # so that only a worker can finish the build\n"
        "Environment(tools=[luv_build.generate]).ShaderBundles('build', 'shaders.yaml')\n"
    )
    launcher = "import SCons.Script\nSCons.Script.main()\n"
    project = Project(tmp_path, {**many_programs(24), "SConstruct": sconstruct, "launch.py": launcher})
    done = project.run([sys.executable, "launch.py", "-j2", "shaders"])
    assert done.returncode == 0, done.stderr
    project.assert_as_clean()


def test_a_file_that_windows_keeps_refusing_is_replaced_in_the_first_gap(built, monkeypatch):
    built.write({"flat.frag": fragment("0.75")})
    replace, refusals = os.replace, iter(range(50))

    def while_a_game_reads(temporary, path):
        if path.endswith("bundle.json") and next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(temporary, path)

    monkeypatch.setattr(disk, "_RETRIES", 60)
    monkeypatch.setattr(os, "replace", while_a_game_reads)
    built.build()
    built.assert_as_clean()


def test_no_worker_is_started_from_code_that_was_installed_since(monkeypatch):
    identity.compiler_identity()
    monkeypatch.setattr(identity, "_FRESH_SECONDS", -1)
    assert not identity.has_been_replaced()
    monkeypatch.setattr(identity, "_hash_of_code", lambda files: "another")
    assert not workers.LocalWorkers(1).prepare(1000)


@pytest.mark.parametrize("is_touched", [False, True])
def test_a_rebuild_reads_our_own_code_only_if_it_was_touched(built, monkeypatch, is_touched):
    expected, readings = identity.compiler_identity(), []
    monkeypatch.setattr(identity, "_remembered", {})
    monkeypatch.setattr(identity, "_hash_of_code", lambda files: readings.append(files) or expected)
    if is_touched:
        monkeypatch.setattr(identity, "code_stamp", lambda: "touched")
    identity.compiler_identity.cache_clear()
    built.write({"flat.frag": fragment("0.75")})
    assert built.build().compiled == 2
    assert len(readings) == is_touched
