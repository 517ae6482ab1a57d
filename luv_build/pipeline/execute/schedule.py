"""Getting every product that a build wants: from the cache, from this process or from helpers."""

import threading
from collections import deque
from collections.abc import Generator, Iterable
from typing import Protocol

from ..api import Progress
from ..sources.inputs import Inputs, digest
from ..store.cache import Cache
from ..store.results import Decoder, Defines, Matcher, Product, Record, Unit, macro_of, product_key
from ..store.spool import Spool
from .backlog import Backlog
from .jobs import Demand, Job, JobResult, run_job
from .prefetch import Prefetcher
from .sampling import next_wave

_SMALL_SOURCE_BYTES = 8192
_OUTSIDE_EFFORT = 10  # of starting another compiler


class Helpers(Protocol):
    """Other processes that compile."""

    leaves_work_here: bool  # whether the building thread compiles as well

    def prepare(self, compiles: int) -> bool:
        """Gets ready for about this many compiles, and says whether they will help."""

    def serve(self, backlog: Backlog) -> list[threading.Thread]:
        """Threads, not yet started, that work on the backlog until it closes."""

    def dismiss(self) -> None:
        """Lets go of what they hold on this machine, without waiting as `close` does."""

    def close(self) -> None: ...


class Group:
    """All that a build wants of one unit, for whichever programs."""

    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.open: dict[Defines, tuple[Product, ...]] = {}
        self.lacked: list[str] = []  # paths that the prefetcher did not foresee
        self.running = 0  # jobs
        self.reported = 0  # open demands that count as progress already
        self.axis_macros: set[str] = set()  # each record is to say whether it consulted these, set or not
        self._found: dict[Product, dict[Defines, Record]] = {}
        self._matchers: dict[str, Matcher[Record]] = {}
        self._names: frozenset[str] = frozenset()

    def want(self, defines: Defines, product: Product) -> None:
        products = self.open.get(defines, ())
        if product not in products:
            self.open[defines] = (*products, product)

    def records(self, product: Product) -> dict[Defines, Record]:
        return self._found[product]

    def begin(self) -> None:
        """Ends the wanting."""
        in_play: Defines = frozenset().union(*self.open)
        self._names = frozenset(map(macro_of, in_play)) | self.axis_macros
        self._found = {product: {} for products in set(self.open.values()) for product in products}
        self._matchers = {product_key(product): Matcher(in_play) for product in self._found}

    def learn(self, decoder: Decoder, spool: Spool, key: str, shard: bytes, fresh: bool) -> list[Record]:
        decoded = decoder.decode(shard, spool.add(shard), key, self._names, fresh)
        for product, macros, seen, record in decoded:
            record.macros = macros
            if matcher := self._matchers.get(product):
                matcher.add(macros, seen, record)
        return [each.record for each in decoded]

    def settle(self) -> None:
        """Closes the demands that some record now meets."""
        tables = {
            product: (self._matchers[product_key(product)], found) for product, found in self._found.items()
        }
        still_open = {}
        for defines, products in self.open.items():
            missing = []
            for product in products:
                matcher, found = tables[product]
                if record := matcher.find(defines):
                    found[defines] = record
                else:
                    missing.append(product)
            if missing:
                still_open[defines] = tuple(missing)
        self.open = still_open

    def unmet(self, demands: Iterable[Demand]) -> list[Demand]:
        """Leaves out what other jobs of the same wave have made meanwhile."""
        matchers = {product: self._matchers[product_key(product)] for product in self._found}
        left = (
            (defines, tuple([one for one in products if not matchers[one].find(defines)]))
            for defines, products in demands
        )
        return [(defines, products) for defines, products in left if products]

    def next_wave(self) -> list[list[Demand]]:
        """The demands worth compiling now, in jobs."""
        consulted = [defines for matcher in self._matchers.values() for defines in matcher.consulted()]
        return next_wave(list(self.open.items()), consulted)


class Groups(dict[Unit, Group]):
    def __missing__(self, unit: Unit) -> Group:
        return self.setdefault(unit, Group(unit))


class Scheduler:
    def __init__(
        self, inputs: Inputs, cache: Cache, spool: Spool, helpers: Helpers, progress: Progress | None
    ) -> None:
        self.compiled: set[int] = set()  # values of `Record.key`
        self._inputs = inputs
        self._cache = cache
        self._spool = spool
        self._helpers = helpers
        self._progress = progress
        self._decoder = Decoder()
        self._prefetcher = Prefetcher(inputs)
        self._done = self._total = 0

    def run(self, waiting: Groups) -> Generator[Group, None, None]:
        """Takes out and yields each group once it is complete. Helpers work on meanwhile."""
        for group in waiting.values():
            group.begin()
            self._look_up(group)
        complete = deque(waiting.pop(unit) for unit, group in list(waiting.items()) if not group.open)
        compiles = sum(len(group.open) for group in waiting.values())
        self._total += compiles
        self._advance(0)
        effort = sum(map(self._effort, waiting.values())) if compiles > 2 else compiles
        helped = compiles > 0 and self._helpers.prepare(effort)
        backlog = Backlog()
        backlog.add(
            sorted((job for group in waiting.values() for job in self._jobs(group, helped)), key=_includes)
        )
        threads = self._helpers.serve(backlog) if helped else []
        try:
            for thread in threads:
                thread.daemon = True
                thread.start()
            while waiting or complete:
                result = backlog.result(wait=False)
                if result is None and complete:
                    yield complete.popleft()
                elif result := result or self._work_or_wait(backlog, waiting):
                    group = waiting[result[0].unit]
                    if self._accept(group, *result):
                        backlog.add(self._jobs(group, helped))
                        if not group.open:
                            complete.append(waiting.pop(group.unit))
        except BaseException:
            backlog.close()
            self._helpers.close()  # they hold batches that nobody will collect
            raise
        backlog.close()
        for thread in threads:
            thread.join()

    def _effort(self, group: Group) -> int:
        """Its open demands, counted in compiles of a small source."""
        if group.unit.outside_version:
            return len(group.open) * _OUTSIDE_EFFORT
        return (
            len(group.open) + len(self._inputs.lookup(group.unit.source).data or b"") // _SMALL_SOURCE_BYTES
        )

    def _look_up(self, group: Group) -> None:
        for name, shard in self._cache.shards(group.unit, self._inputs):
            try:
                group.learn(self._decoder, self._spool, repr((group.unit, name)), shard, fresh=False)
            except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
                continue  # whole, but not written by us: a miss like any other
        group.settle()

    def _jobs(self, group: Group, helped: bool) -> list[Job]:
        wave, unit = group.next_wave(), group.unit
        group.running = len(wave)
        files = self._prefetcher.reachable(unit, group.lacked) if helped and wave else {}
        return [Job(unit, demands, files) for demands in wave]

    def _work_or_wait(self, backlog: Backlog, waiting: Groups) -> tuple[Job, JobResult] | None:
        if self._helpers.leaves_work_here and (job := backlog.take_one(self)):
            unmet = waiting[job.unit].unmet(job.demands)
            return job, run_job(job._replace(demands=unmet), self._inputs.lookup)
        return backlog.result(wait=True)

    def _accept(self, group: Group, job: Job, done: JobResult) -> bool:
        """Says whether this was the last job of the group's wave."""
        for shard in done.shards:
            name = self._cache.store(group.unit, self._inputs, shard)
            records = group.learn(self._decoder, self._spool, repr((group.unit, name)), shard, fresh=True)
            self.compiled.update(record.key for record in records)
        for shard in done.failures:
            group.learn(self._decoder, self._spool, repr((group.unit, digest(shard))), shard, fresh=True)
        group.lacked += done.lacking
        group.running -= 1
        if group.running:
            steps = 0 if done.lacking else len(job.demands)
            group.reported += steps
        else:
            before = len(group.open)
            group.settle()
            if len(group.open) == before and not group.lacked:
                raise AssertionError("a compile did not meet the demand that it was made for")
            steps, group.reported = before - len(group.open) - group.reported, 0
        self._advance(steps)
        return not group.running

    def _advance(self, steps: int) -> None:
        self._done += steps
        if self._progress and self._total:
            self._progress(self._done, self._total)


def _includes(job: Job) -> list[str]:
    """Sorting by this brings together the jobs that share includes."""
    return sorted(found.name for path, found in job.files.items() if found.data and path != job.unit.source)
