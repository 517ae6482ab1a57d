"""`tools/debug_corpus.py` finds its outside programs as the tests do."""

import os
import subprocess
import sys

import pytest

from tests.support import tools

pytestmark = pytest.mark.slow


def judged(folder, *flags):
    (folder / "a.comp").write_text("#version 450\nshared int total;\nvoid main() { int a = 1; total = a; }\n")
    command = [sys.executable, tools.ROOT / "tools/debug_corpus.py", folder, *flags]
    return subprocess.run(command, capture_output=True, text=True, env={**os.environ, "PATH": ""})


def test_the_oracles_need_not_be_on_the_path(tmp_path):
    tools.need_recent("glslang")
    tools.need_recent("spirv-val")
    done = judged(tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert "1 files compared" in done.stdout


def test_a_missing_program_is_named(tmp_path):
    done = judged(tmp_path, "--validator", tools.need("spirv-val"), "--glslang", "absent")
    assert done.returncode == 1 and done.stderr.startswith("cannot find absent;")
