"""The notifications that say what is open, typed and saved. Each becomes an edit for the worker."""

import os
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from .documents import Document, Text, file_key
from .worker import Worker
from .workspace import Workspace


class Synchronization:
    def __init__(self, server: LanguageServer, workspace: Workspace, worker: Worker) -> None:
        self._server = server
        self._workspace = workspace
        self._worker = worker
        self._on(types.INITIALIZED, self._take_folders)
        self._on(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS, self._take_folders)
        self._on(types.TEXT_DOCUMENT_DID_OPEN, self._open)
        self._on(types.TEXT_DOCUMENT_DID_CHANGE, self._change, outdates_questions=True)
        self._on(types.TEXT_DOCUMENT_DID_CLOSE, self._close, outdates_questions=True)
        self._on(types.TEXT_DOCUMENT_DID_SAVE, lambda params: self._written([params.text_document.uri]))
        self._on(
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            lambda params: self._written([change.uri for change in params.changes]),
        )

    def _on(self, method: str, apply: Callable[[Any], None], outdates_questions: bool = False) -> None:
        def handle(params: Any) -> None:
            self._worker.tell(params.text_document.uri if outdates_questions else "", lambda: apply(params))

        self._server.feature(method)(handle)

    def _take_folders(self, _: object) -> None:
        known = self._server.workspace
        uris = list(known.folders) or [known.root_uri or ""]
        self._workspace.set_folders([os.path.abspath(path) for uri in uris if (path := to_fs_path(uri))])

    def _open(self, params: types.DidOpenTextDocumentParams) -> None:
        item, workspace = params.text_document, self._workspace
        # A text that is no file, such as `untitled:1`, is taken to lie at the top of the workspace.
        made_up = os.path.join(next(iter(workspace.folders), ""), quote(item.uri, safe="")[-100:])
        path = os.path.abspath(to_fs_path(item.uri) or made_up)
        text = Text(item.text, workspace.encoding)
        workspace.put(Document(item.uri, path, file_key(path), item.language_id, item.version, text))
        self._worker.look_first()

    def _change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self._workspace.document(params.text_document.uri):
            text = document.text
            for change in params.content_changes:
                if isinstance(change, types.TextDocumentContentChangePartial):
                    text = text.edited(change.range, change.text)
                else:
                    text = Text(change.text, self._workspace.encoding)
            self._workspace.put(document._replace(version=params.text_document.version, text=text))

    def _close(self, params: types.DidCloseTextDocumentParams) -> None:
        self._workspace.close(params.text_document.uri)

    def _written(self, uris: list[str]) -> None:
        for path in filter(None, map(to_fs_path, uris)):
            self._workspace.note_file(path)
        self._worker.look_first()
