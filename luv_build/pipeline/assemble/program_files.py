"""Linking one program for one target."""

import os
from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import islice
from typing import NamedTuple

from luv_build.bundle.ray_groups import ShaderGroup, groups_of
from luv_build.bundle.records import (
    ProgramRecord,
    PublishedAxis,
    PublishedBinary,
    PublishedStage,
    PublishedVariant,
)
from luv_build.bundle.writer import record_program
from luv_build.compiler.api import Request
from luv_build.compiler.diagnostics import CompileError, Diagnostic
from luv_build.compiler.stages import RAY_STAGES, split_key
from luv_build.targets import api_named
from luv_build.targets.link.linker import Linked
from luv_build.targets.options import LibraryStage
from luv_build.targets.tools import Store, Tools

from ..execute.demands import PendingProgram
from ..explain import recipe
from ..manifest.model import Target
from ..manifest.names import folded
from ..problems import warnings_as_errors
from ..sources.inputs import Inputs, digest
from ..store.results import Record
from ..store.spool import Blob, Spool
from ..toolbox import Toolbox
from .name_claims import NameClaim
from .stage_files import StageFiles
from .uncompiled import Uncompiled
from .variant_linkers import VariantLinker, VariantLinkers

# The stages that go into one file, each with its key and compile: one stage, or all of a variant's.
_Piece = tuple[VariantLinker, tuple[tuple[str, Record], ...]]


class LinkedProgram(NamedTuple):
    """One program of one target, ready to publish. A watch keeps it until the program changes."""

    targets: Sequence[Target]  # with the program's own options, and then with those of some variants
    record: ProgramRecord
    key: str  # of the record
    files: Mapping[str, str]  # each file's SHA-256
    code: Mapping[str, Blob]  # the content of its files, by SHA-256
    stage_code: frozenset[str]  # of those, the stages and their binaries. The rest are C arrays.
    tools: Sequence[Tools]  # for each of `targets`
    for_library: Mapping[str, Uncompiled]  # by SHA-256, where the API links one
    artifacts: frozenset[int]  # the `Record.key` of each
    recipe: str
    warnings: tuple[Diagnostic, ...]
    claims: Mapping[str, NameClaim]  # by folded file name; none if it has only the usual names
    symbols: Mapping[str, str]  # the SHA-256 of the code behind each external C array
    symbol_claims: Mapping[str, NameClaim]

    def folded_names(self) -> Iterator[str]:
        """Of its files, as a file system that ignores case sees them. No two are equal."""
        return map(folded, self.files)


class ProgramAssembler:
    """For a program whose compiles for this target have all succeeded."""

    def __init__(
        self,
        pending: PendingProgram,
        target: str,
        toolbox: Toolbox,
        store: Store,
        spool: Spool,
        inputs: Inputs,
    ) -> None:
        self._store = store
        self._inputs = inputs
        self._pending = pending
        self._program = pending.program
        self._target = pending.targets[target].shared
        self._spool = spool
        self._linkers = VariantLinkers(pending.program, pending.targets[target], toolbox, store)
        self._variants = list(zip(pending.variants[target], pending.stages[target], strict=True))
        self._pieces: list[Sequence[_Piece]] = []  # of each variant
        self._stages: dict[_Piece, dict[str, PublishedStage]] = {}  # as yet without a file
        self._code: dict[str, Blob] = {}
        self._files = StageFiles(pending.program, pending.manifest, self._target, spool)
        self.origins = self._files.origins
        self._for_library: dict[str, Uncompiled] = {}
        self._own_targets: dict[str, Target] = {}  # by file, where a variant has options of its own

    def make(self) -> LinkedProgram:
        """Raises `CompileError`."""
        program, target = self._program, self._target
        version, linker = target.options.version, self._linkers.shared.linker
        for variant, slots in self._variants:
            self._pending.pause()
            compiled = tuple([(stage, slot.record(variant)) for stage, slot in slots.items()])
            how = self._linkers.of(variant)
            outlines = {key: one.outline for key, one in compiled if one.outline}
            if groups := self._groups(outlines):
                how.linker.add_ray_pipeline(outlines, groups, variant.choices)
            else:
                how.linker.add({split_key(key)[0]: one for key, one in outlines.items()}, variant.choices)
            self._pieces.append([(how, compiled)] if how.together else [(how, (pair,)) for pair in compiled])
        facts = linker.finish()
        if target.options.werror and linker.warnings:
            raise CompileError(*warnings_as_errors(linker.warnings))
        if version != self._pending.manifest.targets[target.name].options.version:
            facts = {"version": "{}.{}".format(*version), **facts}
        self._link(list(dict.fromkeys(piece for own in self._pieces for piece in own)))
        if api_named(target.api).binary_suffix:
            self._compile_binaries()

        axes = [
            PublishedAxis(axis.name, tuple(value.label for value in axis.values)) for axis in program.axes
        ]
        record = record_program(program.name, axes, self._named(), facts)
        used = self._linkers.all()
        return LinkedProgram(
            [how.target for how in used],
            record,
            digest(record.to_bytes()),
            self._files.files,
            self._code | self._files.arrays,
            frozenset(self._code),
            [how.tools for how in used],
            self._for_library,
            frozenset(one.key for _, compiled in self._stages for _, one in compiled),
            recipe(self._pending.manifest, program, target, self._own_targets),
            (*(found for how in used for found in how.tools.diagnostics), *linker.warnings),
            self._files.lasting_claims(),
            self._files.symbols,
            self._files.symbol_claims,
        )

    def linked_stages(self, number: int) -> dict[str, tuple[PublishedStage, Blob]]:
        """After `make`: a variant's stages by key, each with its code. Empty if the target lacks it."""
        return {
            key: (stage, self._code[stage.sha256])
            for (variant, _), own in zip(self._variants, self._pieces, strict=True)
            if variant.number == number
            for piece in own
            for key, stage in self._stages[piece].items()
        }

    def _groups(self, shaders: Mapping[str, object]) -> list[ShaderGroup]:
        """Empty, unless it is a ray tracing program."""
        is_of_rays = any(split_key(key)[0] in RAY_STAGES for key in islice(shaders, 1))
        return groups_of(shaders, self._program.hit_groups) if is_of_rays else []

    def _link(self, distinct: Sequence[_Piece]) -> None:
        for piece, linked in zip(distinct, self._linked(distinct), strict=True):
            self._pending.pause()
            self._stages[piece] = {
                stage: PublishedStage("", one.entry, one.sha256, len(one.code), one.interface)
                for stage, one in linked.items()
            }
            for one in linked.values():
                if one.sha256 not in self._code:
                    self._code[one.sha256] = self._spool.add(one.code)

    def _linked(self, pieces: Sequence[_Piece]) -> Iterator[Mapping[str, Linked]]:
        def link(piece: _Piece) -> Mapping[str, Linked]:
            how, compiled = piece
            linked = how.linker.link({split_key(key)[0]: record.artifact() for key, record in compiled})
            return {key: linked[split_key(key)[0]] for key, _ in compiled}

        if any(how.linker.waits_for_tools for how in self._linkers.all()):
            from concurrent.futures import ThreadPoolExecutor

            with ThreadPoolExecutor(os.cpu_count()) as pool:
                yield from pool.map(link, pieces)
        else:
            yield from map(link, pieces)

    def _compile_binaries(self) -> None:
        wanted: dict[VariantLinker, dict[str, LibraryStage]] = {}
        for (variant, slots), own in zip(self._variants, self._pieces, strict=True):
            for how, compiled in own:
                for key, stage in self._stages[how, compiled].items() if how.tools.commands else ():
                    if stage.sha256 not in wanted.setdefault(how, {}):
                        named = stage._replace(file=self._files.file_of(variant, key, how.together))
                        one = Uncompiled(named, slots[key].request(variant), how.target)
                        wanted[how][stage.sha256] = one.for_tools(self._code[stage.sha256].read, self._inputs)
        made = {
            how: how.target.options.compile_binaries(stages, how.tools, self._store)
            for how, stages in wanted.items()
        }
        for (how, _), stages in self._stages.items():
            for key, stage in stages.items() if how in made else ():
                code = made[how][stage.sha256]
                binary = PublishedBinary("", sha256(code).hexdigest(), len(code))
                stages[key] = stage._replace(binary=binary)
                if binary.sha256 not in self._code:
                    self._code[binary.sha256] = self._spool.add(code)

    def _named(self) -> Iterator[PublishedVariant]:
        api, shared = api_named(self._target.api), self._linkers.shared
        for (variant, slots), own in zip(self._variants, self._pieces, strict=True):
            self._pending.pause()
            how = self._linkers.of(variant)
            version = how.target.options.version
            stages: dict[str, PublishedStage] = {}
            for piece in own:
                for stage, record in piece[1]:
                    linked = self._stages[piece][stage]
                    stages[stage] = named = self._files.add(
                        variant, stage, linked, self._code, record, how.together
                    )
                    if how is not shared:
                        array = self._files.array_files.get(named.file, named.file)
                        for file in (named.file, (named.binary or named).file, array):
                            self._own_targets[file] = how.target
                    if api.library_file and how.tools.commands:
                        self._add_to_library(named, slots[stage].request(variant), how.target)
            own_version = None if version == shared.target.options.version else version
            yield PublishedVariant(variant.labels, stages, own_version, self._groups(stages))

    def _add_to_library(self, stage: PublishedStage, request: Request, target: Target) -> None:
        """Two versions may give one text, and the library must then know of the newer."""
        earlier = self._for_library.get(stage.sha256)
        if not earlier or earlier.target.options.version <= target.options.version:
            self._for_library[stage.sha256] = Uncompiled(stage, request, target)
