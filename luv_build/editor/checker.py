"""The order in which the workspace is checked, and what the editor is told along the way."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from lsprotocol import types

from ..pipeline.garbage import rare_collections
from ..pipeline.problems import internal_error
from .dimming import never_compiled
from .documents import Document
from .findings import SOURCE, diagnostics_by_uri
from .sights import Regions
from .tracked import Depth, TrackedProgram
from .worker import Superseded, Worker
from .workspace import Workspace

_QUIET_SECONDS = 0.15  # after a keystroke, before the other variants have their turn
_REPORT_SECONDS = 0.05  # between two reports, while many programs are checked
_REPORTING_SHARE = 0.1


class Editor(Protocol):
    """The other end of the connection."""

    @property
    def shows_related(self) -> bool: ...

    @property
    def dims_by_diagnostic(self) -> bool: ...

    def publish(self, uri: str, diagnostics: list[types.Diagnostic], version: int | None) -> None: ...

    def refresh_dimming(self) -> None: ...

    def show_error(self, message: str) -> None: ...


class Checker:
    def __init__(self, workspace: Workspace, editor: Editor) -> None:
        self.worker = Worker(self)
        self._workspace = workspace
        self._editor = editor
        self._published: dict[str, tuple[Document | None, list[types.Diagnostic]]] = {}  # by URI
        self._dimmed: dict[str, tuple[Document, Regions]] = {}  # by URI
        self._next_report = 0.0
        self._failures: set[str] = set()

    def dimmed(self, document: Document) -> Regions | None:
        """None until it is known for this version."""
        then, regions = self._dimmed.get(document.uri, (None, None))
        return regions if then is document else None

    def catch_up(self) -> None:
        self._workspace.catch_up(self.worker.give_way)

    def look_at_disk(self) -> bool:
        return self._workspace.look_at_disk(self.worker.give_way)

    def fail(self, error: Exception) -> None:
        if (message := str(internal_error(error))) not in self._failures:
            self._failures.add(message)
            self._editor.show_error(message)

    def check(self) -> None:
        """The default variants come first, and the programs that read no open file last."""
        workspace, worker = self._workspace, self.worker
        with rare_collections():
            self._check_open_files(Depth.DEFAULT, worker.pause)
        self._report()
        worker.rest(_QUIET_SECONDS)
        with rare_collections():
            for depth in (Depth.NEAR, Depth.ALL):
                if self._check_open_files(depth, self._pause_and_look) or depth == Depth.NEAR:
                    self._report()
                    self._dim()
            for project in workspace.projects:
                for depth in (Depth.DEFAULT, Depth.ALL):
                    self._check_each(workspace.shown(project), depth, self._pause_and_look)
                project.compare_programs()
        self._report()

    def _pause_and_look(self) -> None:
        self.worker.pause()
        if self.worker.look_if_due():
            raise Superseded

    def _check_open_files(self, depth: Depth, pause: Callable[[], None]) -> bool:
        """Says whether there was anything to do."""
        had_work = False
        for batch in filter(None, self._workspace.batches(depth, pause)):
            had_work = True
            self._check_each(batch, depth, pause)
            self._report(is_partial=True)
        return had_work

    def _check_each(
        self, programs: Iterable[TrackedProgram], depth: Depth, pause: Callable[[], None]
    ) -> None:
        self._next_report = time.monotonic() + _REPORT_SECONDS
        is_first = True
        for tracked in programs:
            if tracked.depth < depth:
                if not is_first and time.monotonic() > self._next_report:
                    self._report(is_partial=True)
                pause()
                tracked.check(depth, pause)
                is_first = False

    def _dim(self) -> None:
        documents = list(self._workspace.documents.values())
        find = partial(never_compiled, self._workspace, pause=self._pause_and_look)
        for document in reversed(documents):
            before = self.dimmed(document)
            self._dimmed[document.uri] = document, find(document)
            if before is not None and before != self.dimmed(document):
                self._editor.refresh_dimming()
        self._dimmed = {document.uri: self._dimmed[document.uri] for document in documents}
        if self._editor.dims_by_diagnostic:
            self._report()

    def _report(self, is_partial: bool = False) -> None:
        """A partial report calls no open file clean until one of its programs has been checked."""
        start, workspace = time.monotonic(), self._workspace
        found = diagnostics_by_uri(workspace, self._editor.shows_related)
        opened = {document.uri: document for document in reversed(workspace.documents.values())}
        # An editor may take two spellings for one URI, so the one that we drop is emptied first.
        dropped = [uri for uri in self._published if uri not in opened and uri not in found]
        for uri in dict.fromkeys([*dropped, *opened, *found]):
            document, diagnostics = opened.get(uri), found.get(uri, [])
            if document and self._editor.dims_by_diagnostic:
                diagnostics += [_hint(document, *region) for region in self.dimmed(document) or ()]
            state = (document, diagnostics)
            if state == self._published.get(uri, (None, [])):
                continue
            if is_partial and document and not any(each.depth for each in workspace.users(document)):
                continue
            self._editor.publish(uri, diagnostics, document.version if document else None)
            self._published[uri] = state
            if state == (None, []):
                del self._published[uri]
        now = time.monotonic()
        self._next_report = now + max(_REPORT_SECONDS, (now - start) / _REPORTING_SHARE)


def _hint(document: Document, start: int, end: int) -> types.Diagnostic:
    return types.Diagnostic(
        document.text.range(start, end),
        "no variant compiles this text",
        types.DiagnosticSeverity.Hint,
        "inactive-text",
        source=SOURCE,
        tags=[types.DiagnosticTag.Unnecessary],
    )
