"""Workers on a Dask cluster. A batch carries its files, so they need no shared file system."""

import pickle
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from luv_build.compiler.diagnostics import CompileError, Diagnostic

from ..garbage import rare_collections
from ..store.identity import compiler_identity
from .backlog import Backlog
from .jobs import Job, run_batch

_CONNECT_SECONDS = 10
_PATIENCE_SECONDS = 20  # for a cluster with no worker at all to get one
_POLL_SECONDS = 0.5


def run_remotely(identity: str, batch: bytes) -> bytes | None:
    """Runs on a worker. The batch is opaque so that any other version can still refuse it."""
    if identity != compiler_identity():
        return None
    with rare_collections():
        return pickle.dumps(run_batch(pickle.loads(batch)))


class Cluster:
    """Connects when there is first something to compile. Dask reruns what a dead worker held."""

    leaves_work_here = False

    def __init__(self, address: str) -> None:
        self._warnings: list[Diagnostic] = []
        self._address = address
        self._client: Any = None
        self._verdicts: dict[str, bool] = {}  # by worker: whether it runs our version

    def prepare(self, compiles: int) -> bool:
        if self._client is not None and not _is_connected(self._client):  # lost since the last build
            self.close()
        if self._client is None:
            try:
                from distributed import Client
            except ImportError:
                raise _error('a scheduler needs Dask: pip install "path/to/luv-build[cluster]"') from None
            import logging

            for name in ("distributed", "distributed.client"):  # each has a level of its own
                logging.getLogger(name).setLevel(logging.CRITICAL)
            try:
                self._client = Client(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
            except Exception as error:
                raise _error(f"cannot reach the scheduler at '{self._address}': {error}") from None
        return True

    def serve(self, backlog: Backlog) -> list[threading.Thread]:
        return [threading.Thread(target=self._feed, args=(self._client, backlog))]

    def take_warnings(self) -> list[Diagnostic]:
        warnings, self._warnings = self._warnings, []
        return warnings

    def dismiss(self) -> None:
        """Its processes are not ours."""

    def close(self) -> None:
        client, self._client = self._client, None
        self._verdicts = {}
        if client is not None:
            with suppress(Exception):
                client.close(timeout=2)

    def _feed(self, client: Any, backlog: Backlog) -> None:
        try:
            self._exchange(client, backlog)
        except CompileError as error:
            backlog.fail(error)
        except BaseException as error:  # asyncio's `CancelledError` is no `Exception`
            if isinstance(error, OSError) or not _is_connected(client):
                backlog.fail(_error(f"lost the connection to the scheduler at '{self._address}'"))
            else:
                cause = f"{type(error).__name__}: {error}"
                backlog.fail(_error(f"the cluster at '{self._address}' failed: {cause}"))

    def _exchange(self, client: Any, backlog: Backlog) -> None:
        running: dict[Any, tuple[list[Job], list[str]]] = {}  # each batch, and who may run it
        finished: SimpleQueue[Any] = SimpleQueue()
        workers, asked_at = self._usable_workers(client), time.monotonic()
        while True:
            # A worker compiles on one core however many threads it has. A second batch hides the network.
            while len(running) < 2 * len(workers) and (
                batch := backlog.take_batch(self, len(workers), not running)
            ):
                arguments = (compiler_identity(), pickle.dumps(batch))
                future = client.submit(run_remotely, *arguments, pure=False, workers=workers)
                running[future] = (batch, workers)
                future.add_done_callback(finished.put)
            if not running:
                return
            with suppress(Empty):
                future = finished.get(timeout=_POLL_SECONDS)
                if future in running:
                    self._collect(future, running.pop(future)[0], backlog)
            if time.monotonic() > asked_at + _POLL_SECONDS:
                workers, asked_at = self._usable_workers(client), time.monotonic()
                for future in [
                    one for one, (_, allowed) in running.items() if set(workers).isdisjoint(allowed)
                ]:
                    future.cancel()
                    backlog.add(running.pop(future)[0])

    def _collect(self, future: Any, batch: list[Job], backlog: Backlog) -> None:
        try:
            reply = future.result(timeout=_CONNECT_SECONDS)
        except TimeoutError:  # its worker died holding the result
            reply = None
        if reply is None:
            self._verdicts.clear()  # another version may have taken over a known address
            backlog.add(batch)
        else:
            backlog.finish(batch, pickle.loads(reply))

    def _usable_workers(self, client: Any) -> list[str]:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not (present := _workers_of(client)):
            if time.monotonic() > deadline:
                raise _error(f"the scheduler at '{self._address}' has no workers")
            time.sleep(_POLL_SECONDS)
        if new := [worker for worker in present if worker not in self._verdicts]:
            for worker, identity in client.run(compiler_identity, workers=new, on_error="return").items():
                if isinstance(identity, OSError):  # it has just gone
                    continue
                self._verdicts[worker] = identity == compiler_identity()
                if not self._verdicts[worker]:
                    message = f"refused the worker {worker}: it does not run this version of luv-build"
                    self._warnings.append(Diagnostic(message, "worker-refused", severity="warning"))
        if usable := [worker for worker in present if self._verdicts.get(worker)]:
            return usable
        raise _error(
            f"every worker of '{self._address}' was refused; install this version of luv-build there"
        )


def _workers_of(client: Any) -> list[str]:
    """Raises `OSError` if the scheduler is gone or silent, where Dask would wait for it."""
    if not _is_connected(client):
        raise ConnectionError
    return list(client.nthreads(callback_timeout=_PATIENCE_SECONDS))


def _is_connected(client: Any) -> bool:
    """After a scheduler's orderly end, a client calls itself running though its stream is closed."""
    stream = client.scheduler_comm
    return client.status == "running" and stream is not None and not stream.closed()


def _error(message: str) -> CompileError:
    return CompileError(Diagnostic(message, "cluster-failed"))
