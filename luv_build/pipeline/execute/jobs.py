"""Compiling, in whichever process: a job goes in and shards come out."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from luv_build.compiler.api import ANY_MACRO, CompileTarget, File, Reader
from luv_build.compiler.diagnostics import has_errors
from luv_build.compiler.front import LANGUAGES

from ..sources.inputs import Input
from ..store.results import Defines, FreshResult, Matcher, Product, Unit, among, encode

# Defines, and the products that are wanted under them.
Demand = tuple[Defines, tuple[Product, ...]]


class Job(NamedTuple):
    unit: Unit
    demands: Sequence[Demand]
    files: Mapping[str, Input] = {}  # for a process that does not read files itself


class JobResult(NamedTuple):
    shards: list[bytes]
    failures: list[bytes]  # shards too, but not for the cache
    lacking: list[str]  # paths that the job should have come with; some demands are still open


def run_batch(batch: Sequence[Job]) -> list[JobResult]:
    return [run_job(job, job.files.get) for job in batch]


def run_job(job: Job, lookup: Callable[[str], Input | None]) -> JobResult:
    in_play: Defines = frozenset().union(*(defines for defines, _ in job.demands))
    made_before = {product: Matcher[bool](in_play) for _, products in job.demands for product in products}
    by_files: dict[tuple[bool, tuple[tuple[str, str], ...]], list[FreshResult]] = {}
    files: dict[str, str] = {}
    lacking: list[str] = []

    def read(path: str) -> File | None:
        found = lookup(path)
        if found is None:
            lacking.append(path)
            return None
        files[path] = found.token
        return None if found.data is None else File(found.name, found.data)

    for defines, wanted in job.demands:
        if products := [product for product in wanted if not made_before[product].find(defines)]:
            files.clear()
            results = _make(job.unit, defines, products, read)
            if lacking:
                break
            for made in results:
                made_before[made.product].add(made.macros, made.seen, True)
                by_files.setdefault((made.failed, tuple(files.items())), []).append(made)
    done = JobResult([], [], lacking)
    for (failed, tokens), results in by_files.items():
        (done.failures if failed else done.shards).append(encode(dict(tokens), results))
    return done


def _make(unit: Unit, defines: Defines, products: Sequence[Product], read: Reader) -> list[FreshResult]:
    targets = [product for product in products if product is not None]
    try:
        return _compile(unit, defines, targets, read) if targets else [_discover(unit, defines, read)]
    except Exception as error:
        from ..problems import internal_error

        bug = (internal_error(error),)
        return [FreshResult(product, ANY_MACRO, defines, bug, failed=True) for product in products]


def _compile(
    unit: Unit, defines: Defines, targets: Sequence[CompileTarget], read: Reader
) -> list[FreshResult]:
    from luv_build.compiler.driver import compile_stage

    artifacts, diagnostics, macros, by_target = compile_stage(unit.request(defines), targets, read)
    if has_errors(diagnostics) != (None in artifacts):
        raise AssertionError("the compiler's diagnostics and artifacts disagree")
    macros, seen = _consulted(unit, macros, defines)
    return [
        FreshResult(target, macros, seen, own, artifact, failed=not artifact)
        for target, artifact, own in zip(targets, artifacts, by_target, strict=True)
    ]


def _discover(unit: Unit, defines: Defines, read: Reader) -> FreshResult:
    from luv_build.compiler.driver import discover

    entries, diagnostics, macros = discover(unit.request(defines), read)
    failed = has_errors(diagnostics)
    # The compiles that follow repeat any warning.
    return FreshResult(
        None, *_consulted(unit, macros, defines), diagnostics if failed else (), None, entries, failed
    )


def _consulted(unit: Unit, macros: frozenset[str], defines: Defines) -> tuple[frozenset[str], Defines]:
    macros = unit.language.spell_macros(macros)
    return macros, among(macros, defines)


def warm_up() -> None:
    """Loads the compiler, so that the first edit under a watch does not wait for that."""
    from luv_build.targets import starter_apis

    samples = {f"warm{each.suffix}": each.warm_up for each in LANGUAGES if each.warm_up}
    targets = [api.default_options().for_compiler() for api in starter_apis()]
    for path in samples:
        unit = Unit(path, "vertex", None, ())
        _make(unit, frozenset(), targets, lambda name: File(name, samples[name]))
