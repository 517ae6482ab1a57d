"""The server as a process: how it starts and ends, counts columns, and shares its time."""

import os
import subprocess
import sys

import pytest

from luv_build.pipeline.api import Settings
from luv_build.pipeline.publish.lock import locked
from luv_build.pipeline.store.ledger import BuildLayout
from tests.editor.editing import FRAGMENT, GAME, MANIFEST, Editing
from tests.support.language_client import LanguageClient, Refused

pytestmark = pytest.mark.slow

CONTENT_MODIFIED, CANCELLED, INVALID_REQUEST, INVALID_PARAMS = -32801, -32800, -32600, -32602
AXES = 12


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=["LF", "CRLF", "CR"])
def test_line_ends_a_byte_order_mark_and_what_only_python_calls_a_line_end(game, line_end):
    game.open("lit.frag", "\ufeff" + FRAGMENT.replace("é", "é\f\u2028\x85").replace("\n", line_end))
    game.type("lit.frag", "450", "460")
    game.type("lit.frag", "scene.exposure", "oops")
    assert game.only("lit.frag")["range"] == game.range("lit.frag", "oops")
    game.type("lit.frag", "460", "461")
    assert game.settled()["lit.frag"][0]["range"]["start"]["line"] == 0


def test_a_plain_editor_with_flags_beside_a_running_build(tmp_path):
    """It counts bytes, has no semantic tokens and no related places. A build holds the lock throughout."""
    capabilities = {
        "general": {"positionEncodings": ["utf-8"]},
        "textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1]}}},
    }
    root = tmp_path / "a gàme #1"
    root.mkdir()
    flags = ["gpu.txt", "-DGAIN=2.0", "-I", "generated", "--target", "mac", "--stdio"]
    layout = BuildLayout(Settings(str(root / "gpu.txt")))
    with locked(layout.lock):
        files = {
            **GAME,
            "gpu.txt": MANIFEST.replace("GAIN", "OTHER"),
            "generated/limits.glsl": "#if 0\na\n#endif\n",
        }
        for name, text in files.items():
            (root / name).parent.mkdir(exist_ok=True)
            (root / name).write_bytes(text.encode())
        before = sorted(root.rglob("*"))
        with LanguageClient(root, capabilities, flags) as client:
            game = Editing(client, root)
            assert client.capabilities["positionEncoding"] == "utf-8"
            game.open("lit.frag", FRAGMENT.replace("void", '#include "limits.glsl"\nvoid'))
            assert game.settled() == {}
            game.type("lit.frag", "scene.exposure", "oops")
            assert game.only("lit.frag")["range"] == game.range("lit.frag", "oops")

            game.type("lit.frag", "oops", "1.0")
            game.open("generated/limits.glsl")
            hint = game.only("generated/limits.glsl")
            assert (hint["severity"], hint["tags"], hint["range"]["start"]["line"]) == (4, [1], 1)
            game.type("generated/limits.glsl", "#if 0", "#if 1")
            assert "lit.frag:6:1: included from here" in game.only("generated/limits.glsl")["message"]

            assert client.request("shutdown") is None
            client.notify("exit")
            assert client.process.wait(60) == 0
        assert sorted(root.rglob("*")) == before


@pytest.mark.parametrize("params", [{}, {"textDocument": 1, "position": "top"}])
def test_a_request_with_malformed_parameters_is_refused(tmp_path, params):
    with LanguageClient(tmp_path) as client:
        with pytest.raises(Refused) as refusal:
            client.request("textDocument/hover", **params)
        assert refusal.value.args[0] == INVALID_PARAMS
        assert client.request("shutdown") is None


def test_a_request_after_shutdown_is_invalid(tmp_path):
    document = {"uri": (tmp_path / "a.frag").as_uri()}
    with LanguageClient(tmp_path) as client:
        assert client.request("shutdown") is None
        asked = [
            client.ask("textDocument/hover", textDocument=document, position={"line": 0, "character": 0}),
            client.ask("shutdown"),
            client.ask("no/suchMethod"),
        ]
        client.notify("textDocument/didClose", textDocument=document)
        client.notify("exit")
        for number in asked:
            with pytest.raises(Refused) as refusal:
                client.answer(number)
            assert refusal.value.args[0] == INVALID_REQUEST
        assert client.process.wait(60) == 0


def test_only_the_protocol_reaches_standard_output(tmp_path):
    """The client refuses any other bytes."""
    noise = (
        "import os, sys, threading\n"
        "def hook(event, arguments):\n"
        "    if event == 'os.scandir' and threading.current_thread() is not threading.main_thread():\n"
        "        print('noise', flush=True)\n"
        "        os.makedirs('printed', exist_ok=True)\n"
        "sys.addaudithook(hook)\n"
    )
    (tmp_path / "sitecustomize.py").write_text(noise)
    with LanguageClient(tmp_path, environment={**os.environ, "PYTHONPATH": str(tmp_path)}) as client:
        assert Editing(client, tmp_path).settled() == {}
    assert (tmp_path / "printed").exists()
    assert client.process.returncode == 1  # the editor left without asking for a shutdown


def test_without_the_extra_it_says_what_to_install():
    start = "import sys; sys.modules['pygls'] = None; from luv_build.cli import main; sys.exit(main(['lsp']))"
    done = subprocess.run(
        [sys.executable, "-c", start], capture_output=True, text=True, stdin=subprocess.DEVNULL
    )
    assert (done.returncode, done.stdout) == (1, "")
    assert 'pip install "path/to/luv-build[editor]"' in done.stderr and "Traceback" not in done.stderr


@pytest.fixture
def crowded(game):
    """Its 16,384 variants all differ, so no test waits for them all."""
    axes = "".join(f"      A{number}: [0, 1]\n" for number in range(AXES))
    total = " + ".join(f"A{number}" for number in range(AXES))
    game.write({"shaders.yaml": MANIFEST + axes, "lit.frag": FRAGMENT.replace("GAIN", f"GAIN * ({total})")})
    game.open("lit.frag")
    return game


def test_keystrokes_and_questions_overtake_thousands_of_variants(crowded):
    client, uri = crowded.client, crowded.uri("lit.frag")
    crowded.type("lit.frag", "#endif", "#endif\n#if A7\noops;\n#endif")
    client.wait_until(lambda: client.diagnostics.get(uri))
    assert "A7=1" in client.diagnostics[uri][0]["message"]
    finished = client.ask("workspace/executeCommand", command="luv-build.finishChecking")
    assert crowded.about("documentSymbol", "lit.frag")
    version = crowded.type("lit.frag", "oops", "")
    assert client.next_published(uri, version) == []
    client.notify("$/cancelRequest", id=finished)
    with pytest.raises(Refused) as refusal:
        client.answer(finished)
    assert refusal.value.args[0] == CANCELLED


def test_a_keystroke_outdates_a_question_that_waits(crowded):
    client, document = crowded.client, {"uri": crowded.uri("lit.frag")}
    client.next_published(document["uri"], 1)
    outcomes = []
    for number in range(20):
        crowded.type("lit.frag", "void main", f"const int k{number} = 1;\nvoid main")
        outcomes.append(client.ask("textDocument/semanticTokens/full", textDocument=document))
    with pytest.raises(Refused) as refusal:
        for each in outcomes[:-1]:
            client.answer(each)
    assert refusal.value.args[0] == CONTENT_MODIFIED
    assert client.answer(outcomes[-1]) == {"data": []}
