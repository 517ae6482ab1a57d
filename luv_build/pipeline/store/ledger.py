"""The ledger: the files in an output folder that are ours, and what they were built from.

It alone decides that a build has nothing to do, so it imports nothing heavy.

Its file has a line for the manifests, a line for the folders, and then any *amendments*: lines that a watch
has appended, each with what one build changed. Without the last amendments it is merely an older ledger.
"""

import json
import os
import zlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from luv_build.targets import api_named

from ..api import Settings
from ..disk import replace_content, stamp, statuses
from ..sources.inputs import Comparison, Inputs, Tokens, digest_of
from .identity import code_stamp, compiler_identity

FORMAT = 1
_SHA256_LENGTH = 64
_AMENDED_BYTES = 64 << 10  # at most
_AMENDED_BY_ITEM = ("outputs", "files")
_NONE: Mapping[str, Any] = {}


class Destination:
    """A folder that we publish to, and where its bookkeeping is."""

    def __init__(self, output: str, manifest: str, state: str, records: str) -> None:
        """Files move from `state` into `output` by renaming. The folder `records` can be anywhere."""
        self.output = output
        self.state = state
        self.lock = os.path.join(state, "lock")
        self.ledger = os.path.join(records, "ledger")
        # These two outlive a publisher only when it cannot finish.
        self.staging = os.path.join(state, "staging")
        self.claims = os.path.join(records, "claims")
        self.manifest = Inputs(output).name_of(manifest)  # as the ledger knows it

    def was_interrupted(self) -> bool:
        return os.path.lexists(self.staging) or os.path.lexists(self.claims)


class BuildLayout(Destination):
    """Where things are for one manifest and one output folder."""

    def __init__(self, settings: Settings) -> None:
        state = os.path.join(settings.output_dir, ".luv")
        super().__init__(settings.output_dir, settings.manifest, state, state)
        self.settings = settings
        self.root, self.manifest_name = os.path.split(os.path.abspath(settings.manifest))
        self.own_cache = os.path.join(self.state, "cache")
        self.cache = os.path.abspath(settings.cache or self.own_cache)

    def new_inputs(self) -> Inputs:
        return Inputs(self.root, self.settings.overlays, (self.output, self.cache))

    def settings_key(self, inputs: Inputs) -> str:
        settings = self.settings
        folders = [*settings.include_dirs, *(folder for pair in settings.overlays for folder in pair)]
        names = [inputs.name_of(folder) for folder in folders]
        return digest_of(sorted(dict(settings.defines).items()), names, self.options_key())

    def options_key(self) -> str:
        return digest_of(json.dumps(dict(self.settings.options), sort_keys=True, default=str))


class DeclaredTargets(NamedTuple):
    """The targets that a manifest had."""

    files: Tokens  # the manifest and its imports
    options: str  # `BuildLayout.options_key`
    targets: Mapping[str, list[str]]  # each with the names of its pack and its C files
    former: Sequence[str] = ()  # the targets that it has dropped, for an install that has lost its own ledger


class PublishedFolder(NamedTuple):
    """One folder, as it was last published."""

    manifest: str
    outputs: Mapping[str, str]  # each file's `stamp` and then its SHA-256
    identity: str = ""
    settings: str = ""
    files: Tokens = _NONE
    globs: Iterable[tuple[str, str, str]] = ()  # root, pattern and token
    tools: Iterable[Mapping[str, Any]] = ()  # from `Toolbox.noted`
    artifacts: int = 0
    keys: Mapping[str, str] = _NONE  # what the pack and the header were made from
    recipes: Mapping[str, list[str]] = _NONE  # programs by `explain.recipe`
    code_stamp: str = ""  # of the code that had that `identity`

    def is_from_this_code(self) -> bool:
        return self.code_stamp == code_stamp() or self.identity == compiler_identity()

    def has_these_sources(self, inputs: Inputs) -> bool:
        listings = (inputs.glob(root, pattern).token == token for root, pattern, token in self.globs)
        return inputs.unchanged(self.files) and all(listings)


def sha256_in(output: str) -> str:
    return output[-_SHA256_LENGTH:]


class Ledger(NamedTuple):
    declared: dict[str, DeclaredTargets]  # by manifest, since several may share an output folder
    entries: dict[str, PublishedFolder]  # by target

    @classmethod
    def load(cls, destination: Destination, entries: bool = True) -> "Ledger":
        """Empty if there is none, or it is damaged."""
        try:
            with open(destination.ledger, "rb") as file:
                declared = {
                    name: DeclaredTargets(*fields) for name, fields in _decode(file.readline()).items()
                }
                found = _decode(file.readline()) if entries else {}
                with suppress(ValueError):  # one that is still being written, or never was
                    for line in file if found else ():
                        _amend(found, _decode(line))
            return cls(declared, {target: PublishedFolder(**fields) for target, fields in found.items()})
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return cls({}, {})

    def save(self, destination: Destination) -> None:
        entries = {target: entry._asdict() for target, entry in self.entries.items()}
        replace_content(destination.ledger, *_encode(self.declared), *_encode(entries))

    def save_as_amendment(
        self,
        destination: Destination,
        on_disk: "Ledger",
        outputs: Mapping[str, Mapping[str, str]],
        compare: Comparison,
    ) -> bool:
        """Says whether it could. `outputs` has, by target, at least those that differ. None may have gone."""
        if self.declared != on_disk.declared or self.entries.keys() != on_disk.entries.keys():
            return False
        amendment = {}
        for target, entry in self.entries.items():
            old = on_disk.entries[target]
            paths = compare(old.files, entry.files)
            if not paths <= entry.files.keys():  # an amendment cannot say that one has gone
                return False
            amendment[target] = {
                field: now
                for field, then, now in zip(entry._fields, old, entry, strict=True)
                if field not in _AMENDED_BY_ITEM and then is not now and then != now
            } | {
                "outputs": outputs.get(target, {}),
                "files": {path: entry.files[path] for path in sorted(paths)},
            }
        with open(destination.ledger, "ab") as file:
            line = b"".join(_encode(amendment))
            return file.tell() % _AMENDED_BYTES + len(line) < _AMENDED_BYTES and file.write(line) > 0

    def current_targets(self, layout: BuildLayout, inputs: Inputs) -> tuple[str, ...] | None:
        """The targets to build, if all of them are up to date."""
        declared, wanted = self.declared.get(layout.manifest), layout.settings.targets
        if not (declared and inputs.unchanged(declared.files) and set(wanted) <= set(declared.targets)):
            return None
        if layout.was_interrupted():
            return None
        targets = tuple(target for target in declared.targets if not wanted or target in wanted)
        expected = (layout.manifest, layout.settings_key(inputs))
        for target in targets:
            entry = self.entries.get(target)
            if not (
                entry
                and (entry.manifest, entry.settings) == expected
                and entry.is_from_this_code()
                and entry.has_these_sources(inputs)
                and self.is_untouched(layout, target)
                and all(map(tools_unchanged, entry.tools))
            ):
                return None
        return targets

    def is_untouched(self, destination: Destination, target: str) -> bool:
        """Whether a target's files are all as we left them."""
        try:
            outputs = self.entries[target].outputs
            with statuses(os.path.join(destination.output, target), outputs) as found:
                return all(map(str.startswith, outputs.values(), map(stamp, found)))
        except (OSError, KeyError):
            return False


def tools_unchanged(noted: Mapping[str, Any]) -> bool:
    if "language" in noted:
        from luv_build.outside import compiler_version

        return bool(compiler_version(noted["language"]) == noted["identity"])
    api = api_named(noted["api"])
    if not noted["identity"] and not api.may_have_tools():
        return True
    from luv_build.compiler.diagnostics import CompileError

    try:
        return bool(api.find_tools(tuple(noted["need"])).identity == noted["identity"])
    except CompileError:
        return False


def _amend(entries: dict[str, dict[str, Any]], amendment: Mapping[str, Mapping[str, Any]]) -> None:
    for target, fields in amendment.items():
        for field, value in fields.items():
            if field in _AMENDED_BY_ITEM:
                entries[target][field].update(value)
            else:
                entries[target][field] = value


def _encode(value: object) -> tuple[bytes, ...]:
    """One line, in pieces, since it can be many megabytes."""
    body = json.dumps(value, separators=(",", ":"), check_circular=False).encode()
    return b"%d %08x " % (FORMAT, zlib.crc32(body)), body, b"\n"


def _decode(line: bytes) -> Any:
    version, checksum, body = line.removesuffix(b"\n").split(b" ", 2)
    if int(version) != FORMAT or int(checksum, 16) != zlib.crc32(body):
        raise ValueError("not a ledger that we can read")
    return json.loads(body)


def places(inputs: Inputs, paths: Iterable[str], globs: Collection[tuple[str, str]]) -> dict[str, Any]:
    """The fields of an `Outcome` that say what a build depends on."""
    read: dict[str, None] = {}
    absent: dict[str, None] = {}
    for found in map(inputs.lookup, paths):
        *passed, last = found.places
        absent.update(dict.fromkeys(passed))
        (read if found.token else absent)[last] = None
    return {"read": tuple(read), "absent": tuple(absent), **listings(inputs, globs)}


def listings(inputs: Inputs, globs: Collection[tuple[str, str]]) -> dict[str, Any]:
    """Those of `places` that come from globs."""
    patterns = tuple(dict.fromkeys(pattern for _, pattern in globs))
    return {"listed": inputs.searched(globs), "patterns": patterns}
