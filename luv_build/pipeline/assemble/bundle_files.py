"""The files of a bundle that span its programs: the pack, the C header, the API's library and the index."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field

from luv_build.bundle import writer
from luv_build.bundle.c_header import HeaderMemory
from luv_build.bundle.pack_writer import ModuleRuns
from luv_build.bundle.records import INDEX_NAME, PACK_NAME, BundleInfo
from luv_build.compiler.slotted import slotted
from luv_build.targets import api_named
from luv_build.targets.tools import Store, Tools

from ..manifest.model import Target
from ..publish.publisher import StagedFolder
from ..sources.inputs import Inputs, digest_of
from ..store.identity import compiler_identity
from .bundle_parts import BundleParts
from .stage_files import array_style


def products(target: Target) -> list[str]:
    """The files besides the index that a target's bundle has, whatever its programs."""
    info = bundle_info(target)
    return [PACK_NAME, info.header, *[writer.embedded_name(info)] * _has_c_file(info)]


def _has_c_file(info: BundleInfo) -> bool:
    return info.embed or bool(info.arrays and not info.arrays.form.suffix)


def bundle_info(target: Target) -> BundleInfo:
    options, number = target.options, api_named(target.api).pack_number
    runs_on = {key: getattr(options, key) for key, option in options.OPTIONS.items() if option.with_version}
    return BundleInfo(
        target.name,
        target.api,
        number,
        options.version,
        runs_on,
        options.header,
        options.c_prefix,
        options.embed,
        array_style(target),
    )


@slotted
class WriterMemory:
    """What the writers of one target's files keep from one build to the next. It changes no byte."""

    runs: ModuleRuns = field(default_factory=ModuleRuns)
    header: HeaderMemory = field(default_factory=HeaderMemory)


class BundleAssembler:
    """Offers one target's spanning files to its folder, and makes none that would come out the same."""

    def __init__(
        self,
        target: Target,
        tools: Tools,
        bundle: BundleParts,
        memory: WriterMemory,
        folder: StagedFolder,
        keys_before: Mapping[str, str],
    ) -> None:
        self.keys: dict[str, str] = {}  # what each file was made from
        self._target = target
        self._bundle = bundle
        self._linked = bundle.parts.values()
        self._memory = memory
        self._folder = folder
        self._keys_before = keys_before
        self._hashes: dict[str, str] = {}
        self._code = bundle.code
        info = bundle_info(target)
        self._with_arrays = self._linked if info.arrays else ()
        self._symbols = {
            name: code for program in self._with_arrays for name, code in program.symbols.items()
        }
        self._info = info._replace(symbols=tuple(sorted(self._symbols)))
        self._content = digest_of(self._info, tools.identity, bundle.key)
        self._library_code: bytes | None = None

    def link_library(self, store: Store, inputs: Inputs) -> None:
        """Comes before `write`."""
        name = api_named(self._target.api).library_file
        # Some stage's own `version` may be more than the tools know, and a library must hold them all.
        if name and self._code and self._bundle.can_link_library:
            self._content = digest_of(self._content, list(self._bundle.parts))  # their order may show in it
            self._offer(name, self._content, lambda: [self._library(store, inputs)])
            self._library_code = b"".join(self._folder.read(name))

    def write(self) -> None:
        """Touches nothing of another target's, so several can run at once."""
        info, content, bundle, memory = self._info, self._content, self._bundle, self._memory
        self._offer(
            PACK_NAME, content, lambda: bundle.pack.chunks(info, self._read, self._library_code, memory.runs)
        )
        records = (program.record for program in self._linked)
        declared = digest_of(info, bundle.header_key)
        self._offer(info.header, declared, lambda: [writer.header_text(info, records, memory.header)])
        if _has_c_file(info):
            self._offer(writer.embedded_name(info), content, lambda: self._c_file(info, self._symbols))
        files = dict(self._hashes)
        for program in self._with_arrays:
            files.update(pair for pair in program.files.items() if pair[1] not in program.stage_code)
        self._offer(INDEX_NAME, digest_of(content, files), lambda: bundle.index.chunks(info, files))

    def _c_file(self, info: BundleInfo, symbols: Mapping[str, str]) -> Iterator[bytes]:
        """The pack for `embed`, and the arrays that have no files of their own."""
        if info.embed:
            yield from writer.embedded_chunks(info, self._folder.read(PACK_NAME))
        if info.arrays and not info.arrays.form.suffix:
            yield info.arrays.opening(info.symbols).encode()
            for symbol in info.symbols:
                yield info.arrays.definition(symbol, self._read(symbols[symbol])).encode()

    def _offer(self, name: str, made_from: str, make: Callable[[], Iterable[bytes]]) -> None:
        key = self.keys[name] = digest_of(compiler_identity(), made_from)
        kept = self._folder.keep(name) if self._keys_before.get(name) == key else None
        self._hashes[name] = kept or self._folder.offer_chunks(name, make())

    def _read(self, sha256: str) -> bytes:
        return self._code[sha256].read()

    def _library(self, store: Store, inputs: Inputs) -> bytes:
        offered = [item for program in self._linked for item in program.for_library.items()]
        offered.sort(key=lambda item: item[1].target.options.version)  # of equal stages, the newest is kept
        stages = {sha256: one.for_tools(self._code[sha256].read, inputs) for sha256, one in offered}
        return self._target.options.link_library(stages, next(iter(self._linked)).tools[0], store)
