"""What a manifest says, as plain immutable data.

Paths use `/` and are already joined to the folder of the manifest that holds them, so they are
ready for the reader that read the manifest. Nothing here has looked at a source.
"""

from collections.abc import Mapping
from functools import reduce
from types import MappingProxyType
from typing import Any, NamedTuple

from luv_build.compiler.diagnostics import Diagnostic, Site
from luv_build.compiler.front import stage_from_path
from luv_build.compiler.stages import StageName, split_key
from luv_build.targets.options import TargetOptions

from .templates import NO_NAMES, Names

# Macro name to text. None leaves the macro undefined, even where a wider scope defines it.
Defines = Mapping[str, str | None]

# Checked values for fields of `TargetOptions`, by field name. `options.parse_options` makes them.
Options = Mapping[str, Any]

# A value of an axis as `bundle.json` shows it: a boolean, or the text as typed.
Label = bool | str

EMPTY: Mapping[Any, Any] = MappingProxyType({})
NO_SITE = Site("<command line>", 1, 1)


class SourceSettings(NamedTuple):
    """What the manifest, a target, a program and a `per_target` entry can each set."""

    defines: Defines = EMPTY
    stage_defines: Mapping[StageName, Defines] = EMPTY
    include_dirs: tuple[str, ...] = ()
    names: Names = NO_NAMES


class Target(NamedTuple):
    name: str
    api: str
    options: TargetOptions  # of that API's own class
    scope: SourceSettings = SourceSettings()
    site: Site = NO_SITE

    def with_options(self, options: Options) -> "Target":
        return self._replace(options=self.options.updated(options)) if options else self


class Value(NamedTuple):
    label: Label
    defines: Defines


class Axis(NamedTuple):
    name: str
    values: tuple[Value, ...]  # the first is the default
    site: Site = NO_SITE

    def macros(self) -> frozenset[str]:
        """Those that any of its values sets. `SQUARE(x)` sets `SQUARE`."""
        return frozenset(name.partition("(")[0] for value in self.values for name in value.defines)


class Exclude(NamedTuple):
    """Leaves out each variant that has one of the listed labels on every listed axis."""

    labels: Mapping[str, tuple[Label, ...]]
    site: Site = NO_SITE

    def matches(self, variant: Mapping[str, Label]) -> bool:
        return all(variant[axis] in labels for axis, labels in self.labels.items())


class OptionRule(NamedTuple):
    """An entry of `per_variant`: options for the variants that `when` matches."""

    when: Exclude
    options: Options


class StageSource(NamedTuple):
    stage: StageName | None  # None: every stage that the file holds
    path: str
    entry: str | None = None
    site: Site = NO_SITE
    language: str | None = None  # None: its suffix tells
    outside_version: str | None = None  # of its language's outside compiler; the plan fills it in
    name: str = ""  # of a ray tracing shader, where its program may have several of its stage

    @property
    def known_stage(self) -> StageName | None:
        """None where only the file's content tells."""
        return self.stage or stage_from_path(self.path, self.language)


class HitGroup(NamedTuple):
    name: str
    keys: tuple[str, ...]  # of its shaders, as `shader_key` gives them


class PerTarget(NamedTuple):
    options: Options = EMPTY  # never one that concerns the whole bundle, such as `header`
    scope: SourceSettings = SourceSettings()
    excludes: tuple[Exclude, ...] = ()
    rules: tuple[OptionRule, ...] = ()  # where two set one option of a variant, the later wins


_NOTHING_OWN = PerTarget()


class Program(NamedTuple):
    name: str  # a safe relative path; may hold `/`
    sources: tuple[StageSource, ...]  # in pipeline order
    axes: tuple[Axis, ...] = ()
    excludes: tuple[Exclude, ...] = ()
    targets: tuple[str, ...] | None = None  # None: all
    per_target: Mapping[str, PerTarget] = EMPTY
    scope: SourceSettings = SourceSettings()
    site: Site = NO_SITE
    hit_groups: tuple[HitGroup, ...] = ()  # with none, any hit stages that it has are one group

    def source_of(self, key: str) -> StageSource:
        stage, name = split_key(key)
        found = {(source.known_stage, source.name): source for source in self.sources}
        return found.get((stage, name)) or found[None, ""]

    def stages_share_a_file(self, target: Target) -> bool:
        """Two shaders of one stage cannot, since each is called `main`."""
        return target.options.stages_share_a_file and not any(source.name for source in self.sources)

    def builds_for(self, target: str) -> bool:
        return self.targets is None or target in self.targets

    def excludes_for(self, target: str) -> tuple[Exclude, ...]:
        return self.excludes + self.per_target.get(target, PerTarget()).excludes


class Glob(NamedTuple):
    """Each file that `pattern` matches below `root` is a copy of `template`, named and given that source."""

    pattern: str  # relative to root; `*`, `?`, `[...]` and `**`
    root: str  # "" for the reader's own folder
    template: Program  # has no name and no sources
    stage: StageName | None = None  # for the match's `StageSource`
    ignore: tuple[str, ...] = ()  # patterns below root for matches to leave out
    site: Site = NO_SITE
    language: str | None = None  # for the match's `StageSource`


class Overrides(NamedTuple):
    """What the command line or SCons sets. It wins over the manifest."""

    defines: Defines = EMPTY
    include_dirs: tuple[str, ...] = ()
    options: Options = EMPTY  # for targets of any API; see `options.apply_options`


class Manifest(NamedTuple):
    """A manifest merged with its imports. Beside errors, it holds the parts that were sound."""

    targets: Mapping[str, Target]
    programs: Mapping[str, Program]
    globs: tuple[Glob, ...] = ()
    scope: SourceSettings = SourceSettings()
    overrides: Overrides = Overrides()  # its options are in `targets` and `per_target` already
    diagnostics: tuple[Diagnostic, ...] = ()

    def target_for(self, program: Program, target: str) -> Target:
        """The target with this program's own options."""
        own = program.per_target.get(target)
        return self.targets[target].with_options(own.options) if own else self.targets[target]

    def defines_for(self, program: Program, target: str, stage: StageName | None) -> dict[str, str | None]:
        """The defines under a variant's own. `overrides.defines` go on top of those again."""
        defines: dict[str, str | None] = {}
        for scope in self._scopes(program, target):
            defines.update(scope.defines)
            defines.update(scope.stage_defines.get(stage, EMPTY) if stage else EMPTY)
        return defines

    def stages_with_defines(self, program: Program, target: str) -> set[StageName]:
        return {stage for scope in self._scopes(program, target) for stage in scope.stage_defines}

    def include_dirs_for(self, program: Program, target: str) -> tuple[str, ...]:
        """The include path, narrowest scope first."""
        listed = [path for scope in reversed(self._scopes(program, target)) for path in scope.include_dirs]
        return tuple(dict.fromkeys([*self.overrides.include_dirs, *listed]))

    def names_for(self, program: Program, target: str) -> Names:
        return reduce(Names.overridden_by, [scope.names for scope in self._scopes(program, target)])

    def _scopes(self, program: Program, target: str) -> list[SourceSettings]:
        own = program.per_target.get(target, _NOTHING_OWN)
        return [self.scope, self.targets[target].scope, program.scope, own.scope]
