"""Why a bundle or a stage is rebuilt: the differences between what it depends on and what the ledger has."""

import json
import os
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import fields
from functools import lru_cache
from typing import Any

from ..compiler.stages import STAGE_SUFFIXES
from .api import Settings
from .disk import stamp
from .manifest.model import Defines, Manifest, Program, Target
from .problems import shown_path
from .sources.inputs import ABSENT, Inputs
from .store.identity import compiler_identity
from .store.ledger import BuildLayout, Destination, Ledger, PublishedFolder, tools_unchanged
from .store.results import Record

_BUNDLE_OPTIONS = ("header", "c_prefix", "embed", "share_files")
_BY_FILE = "files"


def recipe(manifest: Manifest, program: Program, target: Target, own_targets: Mapping[str, Target]) -> str:
    """All that the manifest says of a program but its sources, as JSON that many programs share.

    `own_targets` has the files of the variants that have options of their own.
    """
    facts = _option_facts(target)
    if own_targets:
        distinct = {id(own): own for own in own_targets.values()}
        changes = {key: _changes(facts, _option_facts(own)) for key, own in distinct.items()}
        facts[_BY_FILE] = {file: changes[id(own)] for file, own in own_targets.items()}
    facts["the include path"] = manifest.include_dirs_for(program, target.name)
    if names := manifest.names_for(program, target.name).meaning():
        facts["the key names"] = names
    facts["the entry point"] = [source.entry for source in program.sources if source.entry]
    if program.hit_groups or any(source.name for source in program.sources):
        facts["the shader groups"] = [source.name for source in program.sources], program.hit_groups
    if languages := [source.language for source in program.sources if source.language]:
        facts["the language"] = languages
    if versions := [source.outside_version for source in program.sources if source.outside_version]:
        facts["the version of its compiler"] = versions
    common = manifest.defines_for(program, target.name, None)
    stages = manifest.stages_with_defines(program, target.name)
    by_stage = (
        manifest.defines_for(program, target.name, stage) for stage in STAGE_SUFFIXES if stage in stages
    )
    layers: list[Defines] = [common, *(defines for defines in by_stage if defines != common)]
    layers += [value.defines for axis in program.axes for value in axis.values]
    values: dict[str, list[str | None]] = {}
    for layer in (*layers, manifest.overrides.defines):
        for name, value in layer.items():
            values.setdefault(f"the define {name}", []).append(value)
    return json.dumps(facts | values)


def _option_facts(target: Target) -> dict[str, object]:
    facts: dict[str, object] = {"the option api": target.api}
    for option in fields(target.options):
        value = getattr(target.options, option.name)
        if option.name == "language_options":
            facts |= {f"the option {key}": stated for key, stated in value}
        elif option.compare and option.name not in _BUNDLE_OPTIONS and value != option.default:
            facts[f"the option {option.name}"] = value
    return facts


def _changes(old: Mapping[str, object], new: Mapping[str, object]) -> dict[str, object]:
    return {fact: new.get(fact) for fact in {**old, **new} if old.get(fact) != new.get(fact)}


class Explainer:
    """For one target."""

    def __init__(self, before: PublishedFolder | None, inputs: Inputs) -> None:
        self._before = before
        self._inputs = inputs
        self._recipes = (
            {name: how for how, names in before.recipes.items() for name in names} if before else {}
        )

    def why(self, program: str, how: str, file: str, sha256: str, record: Record | None) -> str:
        """There is no record for a stage that an earlier build of the same watch compiled."""
        before, fresh = self._before, bool(record and record.fresh)
        if before is None:
            reason = "the target has not been built before"
        elif file not in before.outputs:
            reason = "it is new"
        elif not fresh and before.outputs[file].endswith(sha256):
            return "the output was missing or damaged"
        elif record is None:
            return "an error elsewhere held it back"
        elif before.identity != compiler_identity():
            reason = "luv-build itself changed"
        elif not (reason := self._changed_inputs(before, program, how, file, record)):
            return "it was not in the cache" if fresh else "its slots or locations moved with another stage"
        return reason if fresh else f"{reason}; the cache had the result"

    def _changed_inputs(
        self, before: PublishedFolder, program: str, how: str, file: str, record: Record
    ) -> str:
        changed = [path for path, token in record.files.items() if before.files.get(path, token) != token]
        reasons = [self._change(path, before.files[path], record.files[path]) for path in changed]
        reasons += _differences(self._recipes.get(program, how), how, file)
        unknown = (path for path, token in record.files.items() if token and path not in before.files)
        return ", ".join(reasons) or next((f"it now reads {self._shown(path)}" for path in unknown), "")

    def _change(self, path: str, then: str, now: str) -> str:
        return f"{self._shown(path)} {change(then != ABSENT, now != ABSENT)}"

    def _shown(self, path: str) -> str:
        return shown_path(self._inputs.location_of(self._inputs.lookup(path).name))


def _differences(then: str, now: str, file: str) -> list[str]:
    old, new, changed = _compared(then, now)
    own_old, own_new = old.get(_BY_FILE, {}).get(file, {}), new.get(_BY_FILE, {}).get(file, {})
    return [
        f"{fact} changed"
        for fact in {**changed, **own_old, **own_new}
        if own_old.get(fact, old.get(fact)) != own_new.get(fact, new.get(fact))
    ]


@lru_cache(maxsize=64)
def _compared(then: str, now: str) -> tuple[dict[str, Any], dict[str, Any], dict[str, None]]:
    old, new = json.loads(then), json.loads(now)
    changed = dict.fromkeys(fact for fact in _changes(old, new) if fact != _BY_FILE)
    return old, new, changed


def change(existed: bool, exists: bool) -> str:
    return "appeared" if not existed else "changed" if exists else "was removed"


def quoted(location: str) -> str:
    """A path as SCons quotes it."""
    return f"`{shown_path(location)}'"


def why_stale(settings: Settings) -> list[str]:
    """All that keeps a build from being idle."""
    layout = BuildLayout(settings)
    ledger, inputs = Ledger.load(layout), layout.new_inputs()
    declared = ledger.declared.get(layout.manifest)
    if declared is None:
        return ["there is no record of an earlier build"]
    reasons = ["an earlier build was interrupted"] * layout.was_interrupted()
    for target in settings.targets or declared.targets:
        entry = ledger.entries.get(target)
        if entry and entry.identity and entry.manifest == layout.manifest:
            reasons += [*_changes_since(entry, layout, inputs), *touched_outputs(layout, target, entry)]
        else:
            reasons.append(f"the target '{target}' has not been built before")
    return list(dict.fromkeys(reasons))


def _changes_since(entry: PublishedFolder, layout: BuildLayout, inputs: Inputs) -> Iterator[str]:
    for path, then in entry.files.items():
        if (now := inputs.lookup(path)).token != then:
            yield f"{quoted(inputs.location_of(now.name))} {change(then != ABSENT, now.token != ABSENT)}"
    known = {inputs.lookup(path).name for path in entry.files}
    for root, pattern, token in entry.globs:
        if (listing := inputs.glob(root, pattern)).token != token:
            matches = (inputs.lookup(posixpath.join(root, name)).name for name in listing.matches)
            new = [quoted(inputs.location_of(name)) for name in matches if name not in known]
            yield from (f"{name} now matches '{pattern}'" for name in new)
            if not new and inputs.unchanged(entry.files):
                yield f"other files now match '{pattern}'"
    if entry.identity != compiler_identity():
        yield "luv-build itself changed"
    if entry.settings != layout.settings_key(inputs):
        yield "the defines, include folders or options that it is given changed"
    if not all(map(tools_unchanged, entry.tools)):
        yield "the outside tools that it runs changed"


def touched_outputs(destination: Destination, target: str, entry: PublishedFolder) -> Iterator[str]:
    for name, line in entry.outputs.items():
        path = os.path.join(destination.output, target, name)
        if not os.path.exists(path):
            yield f"{quoted(path)} is missing"
        elif not line.startswith(stamp(os.stat(path))):
            yield f"{quoted(path)} was touched by something else"
