"""The ways into the pipeline. An idle build ends here, without YAML or the compiler."""

import time
from collections.abc import Callable, Mapping

from .api import Forecast, Outcome, Problem, Progress, Settings
from .garbage import rare_collections
from .sources.inputs import Inputs
from .store.ledger import BuildLayout, Ledger, PublishedFolder, places, sha256_in


def build(settings: Settings, progress: Progress | None = None, compiled: set[int] | None = None) -> Outcome:
    """Brings the bundles up to date. Every kind of failure comes back in the outcome.

    What `inputs` has noted in `compiled` counts as this build's work, if this build needs it.
    """
    start = time.perf_counter()
    outcome = idle_outcome(settings)
    if outcome is None:
        with rare_collections():  # for the imports too
            from .session import Session

            with Session(settings, builds_once=True) as session:
                outcome = session.build(progress, compiled=compiled)
    return outcome._replace(seconds=time.perf_counter() - start)


def idle_outcome(settings: Settings) -> Outcome | None:
    """What `build` would return, if it has nothing to do."""
    layout = BuildLayout(settings)
    ledger, sources = Ledger.load(layout), layout.new_inputs()
    targets = ledger.current_targets(layout, sources)
    if targets is None:
        return None
    entries = [ledger.entries[target] for target in targets]
    paths = dict.fromkeys(path for entry in entries for path in entry.files)
    globs = [(root, pattern) for entry in entries for root, pattern, _ in entry.globs]
    cached = sum(entry.artifacts for entry in entries)
    return Outcome(True, cached=cached, targets=targets, **places(sources, paths, globs))


def is_up_to_date(settings: Settings) -> bool:
    """The dry run. It writes nothing."""
    return idle_outcome(settings) is not None


def inputs(settings: Settings, progress: Progress | None = None, compiled: set[int] | None = None) -> Outcome:
    """Finds what a build would read or look for, by compiling into the cache. It writes no bundle."""
    if outcome := idle_outcome(settings):
        return outcome
    from .session import Session

    with Session(settings) as session:
        return session.build(progress, publish=None, compiled=compiled)


def declared_products(settings: Settings) -> tuple[Mapping[str, list[str]], tuple[Problem, ...]]:
    """The manifest's targets, each with the names of its pack and C files, and any mistakes in it."""
    layout = BuildLayout(settings)
    sources = layout.new_inputs()
    declared = Ledger.load(layout, entries=False).declared.get(layout.manifest)
    if declared and declared.options == layout.options_key() and sources.unchanged(declared.files):
        return declared.targets, ()
    with rare_collections():
        return _products_in_manifest(layout, sources)


def _products_in_manifest(
    layout: BuildLayout, sources: Inputs
) -> tuple[Mapping[str, list[str]], tuple[Problem, ...]]:
    from .assemble.bundle_files import products
    from .plan.expansion import load
    from .problems import Problems

    manifest = load(layout.settings, layout.manifest_name, sources).manifest
    problems = Problems()
    problems.add(manifest.diagnostics)
    return {name: products(target) for name, target in manifest.targets.items()}, problems.collected(sources)


def published_hashes(settings: Settings) -> Mapping[str, Mapping[str, str]]:
    """By target, the SHA-256 of each file that the last build left in its bundle."""
    entries = _entries(BuildLayout(settings))
    return {
        target: {name: sha256_in(line) for name, line in entry.outputs.items()}
        for target, entry in entries.items()
    }


def last_built(settings: Settings) -> Forecast:
    """The stage files that the bundles have now."""
    return Forecast(_stages(_entries(BuildLayout(settings))), Outcome(True), is_recorded=True)


def forecast(settings: Settings, dry_run: bool = False) -> Forecast:
    """The stage files that a build would give. With no source changed, the ledger tells."""
    layout = BuildLayout(settings)
    sources, entries = layout.new_inputs(), _entries(layout)
    wanted = [entries.get(target) for target in settings.targets or declared_products(settings)[0]]
    known = [entry for entry in wanted if entry and entry.identity and entry.has_these_sources(sources)]
    if known and len(known) == len(wanted):
        globs = [(root, pattern) for entry in known for root, pattern, _ in entry.globs]
        looked = places(sources, {path for entry in known for path in entry.files}, globs)
        return Forecast(_stages(entries), Outcome(True, **looked), is_recorded=True)
    from .forecast import forecast_from_plan

    return forecast_from_plan(layout, sources, _stages(entries), dry_run)


def _entries(layout: BuildLayout) -> dict[str, PublishedFolder]:
    entries = Ledger.load(layout).entries
    return {target: entry for target, entry in entries.items() if entry.manifest == layout.manifest}


def _stages(entries: Mapping[str, PublishedFolder]) -> dict[str, list[str]]:
    """Only the files that span programs have keys."""
    return {
        target: [name for name in entry.outputs if name not in entry.keys]
        for target, entry in entries.items()
    }


def clean(
    settings: Settings, dry_run: bool = False, warn: Callable[[object], None] = lambda warning: None
) -> tuple[str, ...]:
    """Removes what we wrote, and returns the paths. A cache named in the settings stays."""
    from .publish.cleaning import clean_output

    declared, mistakes = declared_products(settings)
    return clean_output(BuildLayout(settings), declared, not mistakes, dry_run, warn)
