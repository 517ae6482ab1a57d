"""One build that has work to do, from a plan to published bundles."""

import os
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import field
from typing import Any, NamedTuple

from ..compiler.diagnostics import CompileError
from ..compiler.slotted import slotted
from .api import Explanation, Progress
from .assemble.bundle_files import BundleAssembler, WriterMemory, products
from .assemble.bundle_parts import BundleParts
from .assemble.program_files import LinkedProgram, ProgramAssembler
from .assemble.sharing import with_shared_files
from .built import BuiltProgram, BuiltPrograms
from .execute.demands import PendingProgram
from .execute.schedule import Group, Groups, Helpers, Scheduler
from .explain import Explainer
from .manifest.model import Target
from .plan.expansion import Plan, missing_sources
from .problems import Problems, read_errors
from .publish.former_targets import former_targets
from .publish.publisher import Publisher
from .review import review_compile
from .sources.inputs import Inputs
from .store.cache import Cache
from .store.identity import code_stamp, compiler_identity
from .store.ledger import BuildLayout, DeclaredTargets, Ledger, PublishedFolder
from .store.results import Record
from .store.spool import Spool
from .toolbox import Toolbox
from .unused_axes import axis_use

_KEPT_PACK_BYTES = 96 << 20  # of all targets together
_MODULES_WORTH_THREADS = 200


class SessionState(NamedTuple):
    """What outlives a build."""

    layout: BuildLayout
    cache: Cache
    helpers: Helpers
    toolbox: Toolbox
    spool: Spool
    built: BuiltPrograms
    is_repeated: bool  # the session has built before, and so is likely to build again


@slotted
class Findings:
    """What a build has learnt so far, which counts however it ends."""

    problems: Problems = field(default_factory=Problems)
    files: dict[str, str] = field(default_factory=dict)  # the token of each path that it depends on
    has_all_files: bool = False
    explanations: list[Explanation] = field(default_factory=list)
    compiled: int = 0
    cached: int = 0
    fresh: set[int] = field(default_factory=set)  # the `Record.key` of each compile, in any pass
    failed: set[int] = field(default_factory=set)  # values of `Record.key`
    written: Sequence[str] = ()
    removed: Sequence[str] = ()


class Rebuild:
    def __init__(
        self, state: SessionState, plan: Plan, inputs: Inputs, findings: Findings, progress: Progress | None
    ) -> None:
        self._layout, self._cache, helpers, self._toolbox, self._spool, self._built, self._is_repeated = state
        self._plan = plan
        self._manifest = plan.loaded.manifest
        self._inputs = inputs
        self._findings = findings
        self._problems, self._files = findings.problems, findings.files
        self._scheduler = Scheduler(inputs, self._cache, self._spool, helpers, progress)
        self._staging = True
        self._fresh: set[int] = set()  # those of `Findings.fresh` that are artifacts which this pass needs
        self._linked: set[str] = set()  # the programs of this build, as opposed to earlier ones
        self._explainers: dict[str, Explainer] = {}
        self._explained: set[tuple[str, str]] = set()  # several programs may have one file
        self._origins: dict[str, dict[str, Record]] = {}  # by target and file, while offers wait

    def abandon(self) -> None:
        """Leaves the next build to link this one's programs again, and so to report on them."""
        for name in self._linked:
            self._built.drop(name)

    def published(self, ledger: Ledger) -> None:
        """Lets the next build take the files of unchanged programs from this ledger."""
        for target, bundle in self._built.bundles.items():
            bundle.published, bundle.replaced = ledger.entries.get(target), set()

    def build_programs(self, ledger: Ledger, publisher: Publisher, stage: bool) -> None:
        """Links and stages each changed program as soon as its compiles are in."""
        self._staging = stage
        if self._layout.settings.explain:
            self._explainers = {
                name: Explainer(ledger.entries.get(name), self._inputs) for name in self._plan.targets
            }
        groups = Groups()
        awaited: dict[PendingProgram, int] = {}
        users: dict[Group, list[PendingProgram]] = {}
        for pending in self._pending_programs():
            pending.want_artifacts(groups)
            awaited[pending] = len(needed := pending.groups())
            for group in needed:
                users.setdefault(group, []).append(pending)
            if not needed:
                self._finish(pending, publisher)
        with closing(self._scheduler.run(groups)) as complete:
            for group in complete:
                for pending in users.pop(group):
                    awaited[pending] -= 1
                    if not awaited[pending]:
                        del awaited[pending]
                        self._finish(pending, publisher)
        self._findings.has_all_files = True
        self._findings.fresh |= self._scheduler.compiled
        self._findings.compiled = len(self._fresh)
        artifacts = self._built.artifacts
        self._findings.cached = len(artifacts) - sum(key in artifacts for key in self._fresh)
        self._problems.add(read_errors(self._inputs, self._inputs.unreadable & self._files.keys()))
        self._problems.add(self._built.check_together(self._plan, self._inputs))

    def stage_bundles(self, ledger: Ledger, publisher: Publisher) -> Ledger:
        """Returns the ledger to save once they are published. Raises `CompileError`."""
        layout, entries = self._layout, dict(ledger.entries)
        suspects = former_targets(layout, layout, ledger, self._manifest.targets, lambda: self._plan.programs)
        dropped = publisher.ownership.dropped(self._manifest.targets, suspects)
        for target in dropped:
            publisher.folder(target)
            entries.pop(target, None)
        assemblers = []
        for target in self._plan.targets:
            entries[target], assembler = self._stage_bundle(target, ledger.entries.get(target), publisher)
            assemblers.append(assembler)
        self._write_spanning_files(assemblers)
        targets = {name: products(target) for name, target in self._manifest.targets.items()}
        before = ledger.declared.get(self._layout.manifest)
        former = {*dropped, *((*before.former, *before.targets) if before else ())}.difference(targets)
        declared = DeclaredTargets(
            self._plan.loaded.files, self._layout.options_key(), targets, sorted(former)
        )
        in_use = {entry.manifest for entry in entries.values()}
        others = {manifest: kept for manifest, kept in ledger.declared.items() if manifest in in_use}
        return Ledger({**others, self._layout.manifest: declared}, entries)

    def _pending_programs(self) -> list[PendingProgram]:
        """The programs that have to be built, with their stages known."""
        unbuilt = self._built.keep_current(self._plan, self._inputs)
        self._files.update(self._built.files)
        all_pending = []
        for program in unbuilt:
            self._files.update(
                (source.path, self._inputs.lookup(source.path).token) for source in program.sources
            )
            if missing := list(missing_sources(program, self._inputs)):
                self._problems.add(missing)
            else:
                all_pending.append(PendingProgram(program, self._manifest, self._plan.targets))
        searches = Groups()
        for pending in all_pending:
            pending.want_entries(searches)
        for _ in self._scheduler.run(searches):
            pass
        return all_pending

    def _finish(self, pending: PendingProgram, publisher: Publisher) -> None:
        files: dict[str, str] = {}
        parts: dict[str, LinkedProgram] = {}
        name = pending.program.name
        for diagnostic, variant, target in pending.errors:
            self._problems.add([diagnostic], str(variant), target, name)
        for target in pending.variants:
            if self._review(pending, target, files) and not pending.errors:
                try:
                    maker = ProgramAssembler(
                        pending, target, self._toolbox, self._cache, self._spool, self._inputs
                    )
                    parts[target] = maker.make()
                except CompileError as mistakes:
                    self._problems.add(mistakes.diagnostics, target=target, program=name)
                else:
                    self._problems.add(parts[target].warnings, target=target, program=name)
                    if pending.targets[target].shared.options.share_files:
                        # Only the whole bundle shows which files it needs.
                        self._origins.setdefault(target, {}).update(maker.origins)
                    else:
                        self._offer(target, parts[target], publisher, maker.origins)
        self._files.update(files)
        if len(parts) == len(pending.variants):
            self._built.add(BuiltProgram(pending.program, files, parts, axis_use(pending, files)))
            self._linked.add(pending.program.name)

    def _review(self, pending: PendingProgram, target: str, files: dict[str, str]) -> bool:
        """Takes note of a program's compiles for one target, and says whether all succeeded."""
        succeeded = True
        last_files = None
        for variant, compiles, record in pending.results(target):
            if record.files is not last_files:
                files.update(last_files := record.files)
            if (record.failed or record.diagnostics) and not review_compile(
                pending, target, variant, compiles, self._inputs, self._problems
            ):
                succeeded = False
                self._findings.failed.add(record.key)
            elif record.outline and (record.fresh or record.key in self._findings.fresh):
                record.fresh = True
                self._fresh.add(record.key)
        return succeeded

    def _offer(
        self, target: str, part: LinkedProgram, publisher: Publisher, origins: Mapping[str, Record]
    ) -> None:
        folder, explainer = publisher.folder(target), self._explainers.get(target)
        for file, sha256 in part.files.items():
            staged = (
                self._staging and not self._problems.failed and folder.offer(file, sha256, part.code[sha256])
            )
            if explainer:
                record = origins.get(file)
                if (staged or (record and record.fresh)) and (target, file) not in self._explained:
                    self._explained.add((target, file))
                    reason = explainer.why(part.record.name, part.recipe, file, sha256, record)
                    self._findings.explanations.append(Explanation(f"{target}/{file}", reason))

    def _stage_bundle(
        self, name: str, before: PublishedFolder | None, publisher: Publisher
    ) -> tuple[PublishedFolder, BundleAssembler]:
        """The assembler fills in the entry's `keys`, and the publisher its `outputs`."""
        target, folder = self._manifest.targets[name], publisher.folder(name)
        bundle = self._built.bundles[name]
        if target.options.share_files:
            bundle = BundleParts(with_shared_files(bundle.parts))
        if before and before is bundle.published and folder.is_trusted:
            folder.keep_all_but(before.keys)
            unoffered, tools, recipes = bundle.replaced - self._linked, before.tools, before.recipes
        else:
            unoffered = bundle.parts.keys() - (() if target.options.share_files else self._linked)
            tools, recipes = self._tools_and_recipes(target, bundle.parts)
        for program in sorted(unoffered):
            self._offer(name, bundle.parts[program], publisher, self._origins.get(name, {}))
        memory = WriterMemory()
        if self._is_repeated:
            memory = self._built.memories.setdefault(name, memory)
            memory.runs.room = _KEPT_PACK_BYTES // len(self._plan.targets)
        keys_before = before.keys if before else {}
        assembler = BundleAssembler(
            target, self._toolbox.tools_for(target), bundle, memory, folder, keys_before
        )
        assembler.link_library(self._cache, self._inputs)
        entry = PublishedFolder(
            self._layout.manifest,
            {},
            compiler_identity(),
            self._layout.settings_key(self._inputs),
            self._files,
            [(root, pattern, token) for (root, pattern), token in self._plan.globs.items()],
            tools,
            len(bundle.artifacts),
            assembler.keys,
            recipes,
            code_stamp(),
        )
        return entry, assembler

    def _tools_and_recipes(
        self, target: Target, parts: Mapping[str, LinkedProgram]
    ) -> tuple[list[Mapping[str, Any]], dict[str, list[str]]]:
        recipes: dict[str, list[str]] = {}
        for program, part in parts.items():
            recipes.setdefault(part.recipe, []).append(program)
        users = [target, *(own for names in recipes.values() for own in parts[names[0]].targets)]
        found = (*map(self._toolbox.noted, users), *self._plan.outside_versions.noted())
        tools = {repr(noted): noted for noted in found if noted}
        return list(tools.values()), recipes

    def _write_spanning_files(self, assemblers: Sequence[BundleAssembler]) -> None:
        """Large packs are mostly hashed and copied, which threads can do at the same time."""
        if len(assemblers) > 1 and len(self._built.artifacts) >= _MODULES_WORTH_THREADS:
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(BundleAssembler.write, assemblers))
        else:
            for assembler in assemblers:
                assembler.write()
