"""Builds of one manifest by one process. What a build learns makes the next one cheap."""

import os
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing
from itertools import takewhile
from typing import Any

from ..compiler.diagnostics import CompileError, Diagnostic
from .api import Outcome, Progress, Settings
from .built import BuiltPrograms
from .disk import stamp
from .execute.cluster import Cluster
from .execute.workers import LocalWorkers, core_count
from .garbage import rare_collections
from .plan.expansion import Plan, load, make_plan
from .problems import internal_error, refuse_to_overwrite, shown_path, write_error
from .publish.lock import locked
from .publish.publisher import Publisher
from .rebuild import Findings, Rebuild, SessionState
from .sources.inputs import ABSENT, Input, Tokens
from .store.cache import DEFAULT_LIMIT, LIMIT_VARIABLE, Cache, parse_size
from .store.identity import remember_identity
from .store.ledger import BuildLayout, Ledger, listings, places
from .store.spool import Spool
from .toolbox import Toolbox


class Session:
    def __init__(self, settings: Settings, builds_once: bool = False) -> None:
        self.layout = BuildLayout(settings)
        self.files: Tokens = {}  # what the last build depended on
        self.globs: dict[tuple[str, str], str] = {}
        self._settings = settings
        self._builds_once = builds_once
        self._inputs = self.layout.new_inputs()
        self._helpers = (
            Cluster(settings.scheduler)
            if settings.scheduler
            else LocalWorkers((settings.jobs or core_count()) - 1)
        )
        self._toolbox = Toolbox()
        self.plan: Plan | None = None
        self._spool = Spool(self.layout.state)
        self._built = BuiltPrograms()
        self._has_all_files = False  # whether `files` has all that the plan was checked against
        self._places: dict[str, Any] = {}  # of `files`
        self._ledger = Ledger({}, {})
        self._ledger_stamp = ""  # as we left it. Empty when the outputs have to be looked at.

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *_: object) -> None:
        self._helpers.close()

    def build(
        self,
        progress: Progress | None = None,
        changed: Collection[str] | None = None,
        publish: Callable[[], bool] | None = lambda: True,
        compiled: set[int] | None = None,
    ) -> Outcome:
        """Given `changed`, it takes the outputs, and the other paths of the last outcome, to be as they were.

        `publish` has the last word before any bundle is touched. With None, nothing is even staged.
        `compiled` has the `Record.key`s that earlier passes of the same build compiled, and gains this one's.
        """
        start = time.perf_counter()
        findings = Findings(fresh=set() if compiled is None else compiled)
        problems = findings.problems
        forgotten = None
        if changed is None:
            self._inputs, self._ledger_stamp = self.layout.new_inputs(), ""
        else:
            forgotten = self._inputs.keep(self.files, changed)
        self._built.doubt(self.files if forgotten is None else forgotten)
        doubted = forgotten if self._has_all_files else None
        try:
            with rare_collections():
                try:
                    self._build(findings, doubted, progress, publish)
                except FileNotFoundError:  # someone removed the output folder under us
                    self._ledger_stamp = ""
                    self._build(findings, doubted, progress, publish)
        except CompileError as mistakes:
            problems.add(mistakes.diagnostics)
        except OSError as error:
            problems.add([write_error(error, self.layout.output, self.layout.staging)])
        except Exception as error:
            problems.add_bug(internal_error(error), [os.path.basename(sys.argv[0]), *sys.argv[1:]])
        problems.add(self._helpers.take_warnings())
        self._note_dependencies(findings, forgotten)
        targets = self.plan.targets if self.plan else ()
        return Outcome(
            not problems.failed,
            findings.compiled,
            findings.cached,
            len(findings.failed),
            tuple(findings.written),
            tuple(findings.removed),
            problems.collected(self._inputs, targets),
            tuple(sorted(findings.explanations)),
            targets,
            **self._places,
            seconds=time.perf_counter() - start,
        )

    def changes_since(self, files: Tokens) -> set[str]:
        """The paths that have come, gone or changed since `self.files` was this."""
        return self._inputs.compare(files, self.files)

    def is_stale(self, targets: Collection[str], gives_way: Callable[[], bool] = lambda: False) -> bool:
        """Looks at the disk for a change to the last build's sources, or to the outputs of `targets`.

        Whole bundles from another build do not count, or two watches would take turns for ever.
        Once `gives_way` says so, it stops looking and answers no.
        """
        return any(takewhile(lambda _: not gives_way(), self._differences(targets)))

    def _differences(self, targets: Collection[str]) -> Iterator[bool]:
        inputs = self.layout.new_inputs()
        yield from (inputs.lookup(path).token != token for path, token in self.files.items())
        yield from (inputs.glob(*glob).token != token for glob, token in self.globs.items())
        ledger = Ledger.load(self.layout)
        yield from (not ledger.is_untouched(self.layout, target) for target in targets)

    def _note_dependencies(self, findings: Findings, forgotten: Mapping[str, Input] | None) -> None:
        """`forgotten` has what was found before at the paths that were read again. None: they all were."""
        inputs, before = self._inputs, self.files
        self._has_all_files = findings.has_all_files
        if findings.has_all_files:
            self.files = findings.files
        else:
            paths = [self.layout.manifest_name, *findings.files, *before]
            self.files = {path: inputs.lookup(path).token for path in paths}
        self.globs = dict(self.plan.globs) if self.plan else {}
        if (
            forgotten is not None
            and all(path in before and path in self.files for path in self.changes_since(before))
            and all(then.lies_as(inputs.lookup(path)) for path, then in forgotten.items())
        ):
            self._places |= listings(inputs, self.globs)
        else:
            self._places = places(inputs, self.files, self.globs)

    def _build(
        self,
        findings: Findings,
        doubted: Collection[str] | None,
        progress: Progress | None,
        publish: Callable[[], bool] | None,
    ) -> None:
        layout, manifest = self.layout, self._settings.manifest
        if not os.path.isfile(manifest) and self._inputs.lookup(layout.manifest_name).token == ABSENT:
            self.plan = None
            message = f"the manifest '{manifest}' does not exist; `luv-build init` writes one"
            raise CompileError(Diagnostic(message, "manifest-not-found"))
        cache = Cache(layout.cache, self._cache_limit())
        # Sources are read under the lock, so the build that publishes last has the newest.
        with locked(layout.lock), closing(cache):
            trusted = self._load_ledger()
            plan = self._current_plan(doubted)
            findings.files[layout.manifest_name] = self._inputs.lookup(layout.manifest_name).token
            findings.files.update(plan.loaded.files)
            findings.problems.add(plan.diagnostics)
            is_repeated = bool(self.files)
            state = SessionState(
                layout, cache, self._helpers, self._toolbox, self._spool, self._built, is_repeated
            )
            rebuild = Rebuild(state, plan, self._inputs, findings, progress)
            with Publisher(layout, self._ledger, trusted) as publisher:
                rebuild.build_programs(self._ledger, publisher, stage=publish is not None)
                if self._builds_once:
                    self._helpers.dismiss()  # their memory is better spent on writing the bundles
                if publish and not findings.problems.failed:
                    ledger = rebuild.stage_bundles(self._ledger, publisher)
                    if publish():
                        self._commit(ledger, publisher, findings)
                        rebuild.published(ledger)
                    else:
                        rebuild.abandon()
        if cache.error:
            message = f"cannot add to the cache in '{shown_path(layout.cache)}': {cache.error.strerror}"
            findings.problems.add([Diagnostic(message, "cache-not-written", severity="warning")])

    def _commit(self, ledger: Ledger, publisher: Publisher, findings: Findings) -> None:
        self._ledger_stamp = ""
        changes = publisher.commit(
            ledger,
            lambda paths: refuse_to_overwrite(paths, self._inputs, findings.files),
            self._inputs.compare,
        )
        findings.written, findings.removed = changes.written, changes.removed
        findings.problems.add(changes.warnings)
        if not changes.unfinished:
            self._ledger, self._ledger_stamp = ledger, stamp(os.stat(self.layout.ledger))

    def _cache_limit(self) -> int:
        if self._settings.cache_limit is not None:
            return self._settings.cache_limit
        text = os.environ.get(LIMIT_VARIABLE)
        limit = parse_size(text) if text else DEFAULT_LIMIT
        if limit is None:
            message = f"{LIMIT_VARIABLE} must be a size such as 500M or 4G, not '{text}'"
            raise CompileError(Diagnostic(message, "invalid-option"))
        return limit

    def _load_ledger(self) -> bool:
        """Says whether it is still the one that we saved, in which case no other build has run."""
        try:
            if self._ledger_stamp == stamp(os.stat(self.layout.ledger)):
                return True
        except FileNotFoundError:
            pass
        self._ledger, self._ledger_stamp = Ledger.load(self.layout), ""
        for entry in self._ledger.entries.values():
            remember_identity(entry.code_stamp, entry.identity)
        return False

    def _current_plan(self, doubted: Collection[str] | None) -> Plan:
        plan, inputs = self.plan, self._inputs
        if plan is None or not plan.is_current(inputs, doubted):
            if plan and inputs.unchanged(plan.loaded.files):
                loaded = plan.loaded
            else:
                loaded = load(self._settings, self.layout.manifest_name, inputs)
                self._built = BuiltPrograms()
                inputs.forget_listings()  # it may glob a folder that nobody has watched since we listed it
            plan = self.plan = make_plan(loaded, self._settings.targets, inputs)
        return plan
