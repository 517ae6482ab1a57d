"""The plan: a manifest with its globs expanded into programs, for the targets that are wanted."""

import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from luv_build.compiler.api import File
from luv_build.compiler.diagnostics import CompileError, Diagnostic, Note, suggestion
from luv_build.compiler.front import is_generated, may_be_generated, stage_from_path

from ..api import Settings
from ..manifest.model import NO_SITE, Glob, Manifest, Overrides, PerTarget, Program, StageSource
from ..manifest.names import name_problem
from ..manifest.options import parse_options
from ..manifest.templates import NO_NAMES
from ..problems import read_error, read_errors
from ..sources.inputs import ABSENT, Inputs, Tokens
from ..sources.name_search import NameIndex
from ..store.results import recording_reader
from . import file_names
from .name_checks import naming_mistakes
from .outside_versions import OutsideVersions
from .own_axes import OwnAxes

_ANY_NAME = "\0" * 256  # only a pattern that fits every name fits this one


class LoadedManifest(NamedTuple):
    manifest: Manifest
    files: Tokens  # that it was read from


class Plan(NamedTuple):
    loaded: LoadedManifest
    targets: tuple[str, ...]  # those to build
    programs: Mapping[str, Program]  # those that build for one of them
    globs: Mapping[tuple[str, str], str]  # the token of each root and pattern
    diagnostics: tuple[Diagnostic, ...]
    own_axes: OwnAxes
    outside_versions: OutsideVersions

    def is_current(self, inputs: Inputs, doubted: Collection[str] | None = None) -> bool:
        """Of the programs' sources it looks only at the `doubted`, or with None at all of them."""
        listings = (inputs.glob(*glob).token == token for glob, token in self.globs.items())
        is_same = (
            inputs.unchanged(self.loaded.files)
            and all(listings)
            and self.own_axes.is_current(inputs, doubted)
        )
        return is_same and self.outside_versions.are_current()


def load(settings: Settings, name: str, inputs: Inputs) -> LoadedManifest:
    from ..manifest.loader import load_manifest

    files: dict[str, str] = {}
    record = recording_reader(inputs, files)

    def read(path: str) -> File | None:
        file = record(path)
        if errors := read_errors(inputs, [path]):  # the loader would say that it does not exist
            raise CompileError(*errors)
        return file

    try:
        options = parse_options(settings.options)
    except ValueError as error:
        return LoadedManifest(
            Manifest({}, {}, diagnostics=(Diagnostic(str(error), "invalid-option"),)), files
        )
    overrides = Overrides(dict(settings.defines), tuple(map(inputs.name_of, settings.include_dirs)), options)
    return LoadedManifest(load_manifest(name, read, overrides), files)


def make_plan(loaded: LoadedManifest, wanted: Sequence[str], inputs: Inputs) -> Plan:
    manifest = loaded.manifest
    diagnostics = list(manifest.diagnostics)
    for name in wanted if manifest.targets else ():
        if name not in manifest.targets:
            hint = suggestion(name, manifest.targets) or f"; it has {', '.join(manifest.targets)}"
            diagnostics.append(Diagnostic(f"the manifest has no target '{name}'{hint}", "unknown-target"))
    targets = tuple(name for name in manifest.targets if not wanted or name in wanted)

    programs = dict(manifest.programs)
    for glob in manifest.globs:
        matches, generated = _without_generated(list(_matches(glob, inputs, diagnostics)), inputs)
        if generated:  # without its notice, such a file would be a source
            loaded = loaded._replace(files={**loaded.files, **generated})
        for program in matches:
            first = programs.setdefault(program.name, program)
            # Two globs may overlap, so long as they mean the same program.
            if first is not program and _placeless(first) != _placeless(program):
                notes = (Note("the other is here", first.site),)
                message = f"this glob gives a second program named '{program.name}'"
                diagnostics.append(Diagnostic(message, "duplicate-name", glob.site, notes))
    own_axes, outside_versions = OwnAxes(), OutsideVersions()
    built = {
        name: outside_versions.added_to(own_axes.added_to(program, inputs))
        for name, program in programs.items()
        if any(map(program.builds_for, targets))
    }
    diagnostics += own_axes.mistakes()
    # Any other mistake may have hidden a program or an axis.
    is_sound = all(each.severity != "error" for each in diagnostics)
    if is_sound and naming_mistakes(manifest, (programs | built).values()):
        # Only now are other targets' sources read, since one of them may have the axis that is missed.
        of_all = OwnAxes()
        if mistakes := naming_mistakes(
            manifest, [of_all.added_to(each, inputs) for each in programs.values()]
        ):
            diagnostics += mistakes
            built = {}  # or each would add that its names collide
            loaded = loaded._replace(files={**loaded.files, **of_all.files})  # an edit there may mend it
    globs = {(glob.root, glob.pattern): inputs.glob(glob.root, glob.pattern).token for glob in manifest.globs}
    return Plan(loaded, targets, built, globs, tuple(diagnostics), own_axes, outside_versions)


def _matches(glob: Glob, inputs: Inputs, diagnostics: list[Diagnostic]) -> Iterator[Program]:
    listed, unreadable, *_ = inputs.glob(glob.root, glob.pattern)
    names = _not_ignored(listed, glob.ignore)
    hidden = {each.name + _ANY_NAME * (each.name[-1:] in "/"): each for each in unreadable}
    errors = [hidden[name] for name in _not_ignored(list(hidden), glob.ignore)]
    diagnostics += [read_error(each.place, each.error, glob.site) for each in errors]
    if not names and not errors:
        where = f" in '{glob.root}'" if glob.root not in ("", ".") else ""
        message = f"no file{where} matches '{glob.pattern}'" + " that is not ignored" * bool(listed)
        diagnostics.append(Diagnostic(message, "glob-matches-nothing", glob.site))
    can_normalize = inputs.can_normalize(glob.root)
    for name in names:
        if problem := name_problem(name, folders=True):
            message = f"the file '{name}' cannot give its name to a program: {problem}"
            diagnostics.append(Diagnostic(message, "invalid-name", glob.site))
        else:
            path = posixpath.join(glob.root, name)
            path = posixpath.normpath(path) if can_normalize else path
            source = StageSource(glob.stage, path, None, glob.site, glob.language)
            yield glob.template._replace(name=name, sources=(source,))


def _without_generated(matches: list[Program], inputs: Inputs) -> tuple[list[Program], Tokens]:
    """Leaves out our own output, such as an installed bundle's, unless the glob is meant for that alone."""
    paths = filter(may_be_generated, (program.sources[0].path for program in matches))
    generated = {path: found.token for path in paths if is_generated((found := inputs.lookup(path)).data)}
    sources = [program for program in matches if program.sources[0].path not in generated]
    return (sources, generated) if sources else (matches, {})


def _not_ignored(paths: Sequence[str], patterns: Sequence[str]) -> list[str]:
    index = NameIndex(paths)
    ignored = {
        path
        for pattern in patterns
        for path in index.candidates(pattern)
        if _fits(path.split("/"), pattern.split("/"))
    }
    return [path for path in paths if path not in ignored]


def _fits(names: Sequence[str], parts: Sequence[str]) -> bool:
    """Whether the path, or a folder that it lies in, fits the pattern."""
    if not parts or not names:
        return not parts
    if parts[0] == "**":
        return any(_fits(names[skipped:], parts[1:]) for skipped in range(len(names)))
    return fnmatchcase(names[0], parts[0]) and _fits(names[1:], parts[1:])


def _placeless(program: Program) -> object:
    sources = [source._replace(site=NO_SITE) for source in program.sources]
    axes = [axis[:2] for axis in program.axes]
    shared = PerTarget(scope=program.scope, excludes=program.excludes)
    per_target = {name: _placeless_settings(own) for name, own in program.per_target.items()}
    return sources, axes, program.targets, _placeless_settings(shared), per_target


def _placeless_settings(own: PerTarget) -> object:
    scope = own.scope._replace(names=NO_NAMES), own.scope.names.meaning()
    rules = [(rule.when.labels, rule.options) for rule in own.rules]
    return own.options, scope, [rule.labels for rule in own.excludes], rules


def stem_of(program: Program, manifest: Manifest, stages_share_a_file: bool) -> str:
    """What the names of a program's files start with."""
    if program.name in manifest.programs:
        return program.name
    language = program.sources[0].language
    stem, stage = file_names.stem_of_match(program.name, language), stage_from_path(program.name, language)
    # `lit.vert` and `lit.frag` are two programs, which cannot both be, say, `lit.spv`.
    return stem + file_names.stage_suffix(stage) if stages_share_a_file else stem


def missing_sources(program: Program, inputs: Inputs) -> Iterator[Diagnostic]:
    for source in program.sources:
        yield from read_errors(inputs, [source.path])
        if inputs.lookup(source.path).token == ABSENT:
            hint = suggestion(posixpath.basename(source.path), inputs.similar_files(source.path))
            yield Diagnostic(
                f"the source '{source.path}' does not exist{hint}", "source-not-found", source.site
            )
