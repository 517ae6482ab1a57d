"""Ctrl-C while the command is still importing."""

import os
import sys

import pytest

from luv_build.pipeline.execute import workers
from tests.support.pipeline_project import Project

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")

SCRIPT = "from luv_build.cli import script; sys.exit(script())"  # what pip installs
MODULE = "import runpy; runpy.run_module('luv_build', run_name='__main__')"
PRELUDE = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it

def plainly():
    signal.raise_signal(signal.SIGINT)

def in_a_finaliser():
    type("Garbage", (), {{"__del__": lambda _: plainly()}})()

def in_a_class_definition():
    type("Owner", (), {{"field": type("Field", (), {{"__set_name__": lambda *_: plainly()}})()}})

sys.addaudithook(lambda event, details: event == "import" and details[0] == "{module}" and {how}())
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "command", "module", "how", "status"),
    [
        (MODULE, "build", "luv_build.cli", "plainly", 130),
        (MODULE, "build", "argparse", "plainly", 130),
        (SCRIPT, "build", "luv_build.pipeline.api", "plainly", 130),
        (SCRIPT, "watch", "luv_build.terminal", "plainly", 0),
        (SCRIPT, "build", "argparse", "in_a_finaliser", 130),
        (SCRIPT, "build", "argparse", "in_a_class_definition", 130),
        (SCRIPT, "build", "yaml", "in_a_class_definition", 130),
        (SCRIPT, "build", "luv_build.compiler.driver", "in_a_class_definition", 130),
    ],
)
def test_it_ends_quietly(tmp_path, start, command, module, how, status):
    project = Project(tmp_path)
    done = project.run([sys.executable, "-c", PRELUDE.format(module=module, how=how) + start, command])
    assert (done.returncode, done.stderr) == (status, "")
    assert project.bundles() == {}


def test_nothing_slow_is_imported_before_main_can_answer(tmp_path):
    script = (
        "import os, sys; old = set(sys.modules); import luv_build.cli; print(*sorted(set(sys.modules) - old))"
    )
    done = Project(tmp_path).run([sys.executable, "-S", "-c", script])
    assert done.stdout.split() == ["__future__", "luv_build", "luv_build.cli"]


def test_a_worker_is_outside_the_group_that_a_terminal_signals():
    worker = workers._Worker()
    try:
        assert os.getpgid(worker._process.pid) != os.getpgrp()
    finally:
        worker.stop()
