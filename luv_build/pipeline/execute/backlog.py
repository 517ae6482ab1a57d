"""The jobs that wait, shared between the building thread and the threads that feed other processes."""

import threading
from collections import deque
from collections.abc import Iterable, Sequence
from queue import Empty, SimpleQueue

from .jobs import Job, JobResult

_BATCH_COMPILES = 64


class Backlog:
    """Jobs that share includes are neighbours, so each taker works through a stretch of its own.

    One who has used up its stretch takes over the far half of the longest.
    """

    def __init__(self) -> None:
        self._unclaimed: deque[Job] = deque()
        self._stretches: dict[object, deque[Job]] = {None: self._unclaimed}  # by taker
        self._compiles = 0
        self._closed = False
        self._changed = threading.Condition()
        self._results: SimpleQueue[tuple[Job, JobResult] | Exception | None] = SimpleQueue()

    def add(self, jobs: Iterable[Job]) -> None:
        with self._changed:
            for job in jobs:
                self._unclaimed.append(job)
                self._compiles += len(job.demands)
            self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def take_one(self, taker: object) -> Job | None:
        with self._changed:
            return self._take(self._stretch_of(taker)) if self._jobs else None

    def take_batch(self, taker: object, takers: int, idle: bool) -> list[Job]:
        """Batches shrink as the work runs out, so that all `takers` finish together.

        One who is `idle` waits for work, and gets none only at the end. One who is not gets a batch
        to keep in hand only while there is plenty.
        """
        with self._changed:
            while idle and not self._jobs and not self._closed:
                self._changed.wait()
            if self._closed or (not idle and self._jobs <= takers):
                return []
            left_for_later = self._compiles - min(_BATCH_COMPILES, self._compiles // (4 * takers))
            stretch = self._stretch_of(taker)
            batch = [self._take(stretch)]
            while stretch and self._compiles - len(stretch[0].demands) >= left_for_later:
                batch.append(self._take(stretch))
            return batch

    @property
    def _jobs(self) -> int:
        return sum(map(len, self._stretches.values()))

    def _stretch_of(self, taker: object) -> deque[Job]:
        own = self._stretches.setdefault(taker, deque())
        if not own:
            longest = max(self._stretches.values(), key=len)
            own.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        return own

    def _take(self, stretch: deque[Job]) -> Job:
        self._compiles -= len(stretch[0].demands)
        return stretch.popleft()

    def finish(self, batch: Sequence[Job], results: Sequence[JobResult]) -> None:
        for pair in zip(batch, results, strict=True):
            self._results.put(pair)

    def give_back(self, jobs: Iterable[Job]) -> None:
        self.add(jobs)
        self._results.put(None)  # wakes the building thread, which may have to do them itself

    def fail(self, error: Exception) -> None:
        self._results.put(error)

    def result(self, wait: bool) -> tuple[Job, JobResult] | None:
        try:
            # Windows cannot interrupt a wait that has no timeout.
            result = self._results.get(wait, 0.25)
        except Empty:
            return None
        if isinstance(result, Exception):
            raise result
        return result
