"""`luv-build lsp`: puts the parts together, on standard input and output."""

import gc
import logging
import os
import sys
from importlib.metadata import version
from typing import BinaryIO

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from ..pipeline.api import Settings
from .checker import Checker
from .connection import Connection
from .protocol import Protocol
from .requests import answer_requests
from .synchronization import Synchronization
from .workspace import Workspace

# pygls hands a message between threads several times, and each time waits this long for a compile to yield.
_SWITCH_SECONDS = 0.001


def serve(settings: Settings) -> bool:
    """Returns when the editor is done, and says whether it asked for a shutdown first."""
    server = LanguageServer("luv-build", version("luv-build"), protocol_cls=Protocol)
    workspace, connection = Workspace(settings), Connection(server)
    checker = Checker(workspace, connection)
    Synchronization(server, workspace, checker.worker)
    answer_requests(server, workspace, checker, connection)
    was_shut_down = False

    @server.feature(types.INITIALIZE)
    def initialize(_: types.InitializeParams) -> None:
        workspace.encoding = types.PositionEncodingKind(server.workspace.position_encoding).value
        checker.worker.start()

    @server.feature(types.SHUTDOWN)
    def shut_down(_: None) -> None:
        nonlocal was_shut_down
        was_shut_down = True
        checker.worker.stop()

    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs each outdated request as an error
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # so that no collection visits the protocol's many classes
    try:
        server.start_io(*_private_streams())
    finally:
        checker.worker.stop()
    return was_shut_down


def _private_streams() -> tuple[BinaryIO, BinaryIO]:
    """Takes standard input and output for the protocol, so that no `print` or child process can touch it."""
    streams = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return streams
