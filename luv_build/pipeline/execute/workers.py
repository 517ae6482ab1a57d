"""Worker processes on this machine.

They are plain child processes on pipes. `multiprocessing` would import the parent's `__main__` in
each, which under SCons costs more than the compiler does, and fails if the launcher has no guard.
"""

import os
import pickle
import sys
import threading
from collections import deque
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from luv_build.compiler.diagnostics import Diagnostic

from ..garbage import rare_collections
from ..store.identity import PACKAGE_FOLDER, has_been_replaced
from .backlog import Backlog
from .jobs import Job, run_batch

_COMPILES_PER_WORKER = 20  # fewer are done before a new process would be ready to help
_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalWorkers:
    """Started when a build has work for them, and kept until `close`."""

    leaves_work_here = True

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._workers: list[_Worker] = []

    def prepare(self, compiles: int) -> bool:
        """Says whether any worker will help with this many compiles."""
        wanted = min(self._limit, compiles // _COMPILES_PER_WORKER)
        for dead in [worker for worker in self._workers if not worker.alive]:
            dead.stop()
            self._workers.remove(dead)
        if len(self._workers) < wanted and has_been_replaced():
            wanted = len(self._workers)  # a new one would run that other code
        with suppress(OSError):  # with no process to spare, this one does the work
            while len(self._workers) < wanted and sys.executable:
                self._workers.append(_Worker())
        return wanted > 0 and bool(self._workers)

    def serve(self, backlog: Backlog) -> list[threading.Thread]:
        takers = len(self._workers) + 1
        return [threading.Thread(target=worker.feed, args=(backlog, takers)) for worker in self._workers]

    def take_warnings(self) -> list[Diagnostic]:
        return []

    def dismiss(self) -> None:
        for worker in self._workers:
            worker.kill()

    def close(self) -> None:
        self.dismiss()  # so that they all go at the same time
        for worker in self._workers:
            worker.stop()
        self._workers = []


class _Worker:
    def __init__(self) -> None:
        import subprocess

        top = os.path.dirname(PACKAGE_FOLDER)
        search_path = [os.path.abspath(folder) for folder in sys.path if folder]
        search_path.insert(len(search_path) if top in search_path else 0, top)
        # Without `site`, whose work is in the search path already.
        command = [sys.executable, "-S", "-c", _START, *search_path]
        # Out of reach of Ctrl-C, which the parent answers for all. It would break off a worker's imports.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self.alive = True

    def feed(self, backlog: Backlog, takers: int) -> None:
        """Keeps a second batch in the pipe, since this thread may have to wait for the interpreter lock."""
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        sent: deque[list[Job]] = deque()
        try:
            while True:
                while len(sent) < 2 and (batch := backlog.take_batch(self, takers, idle=not sent)):
                    sent.append(batch)
                    _send(requests, batch)
                if not sent:
                    return
                backlog.finish(sent[0], _receive(replies))
                sent.popleft()
        except Exception:  # it has died, and a reply that was cut short can raise anything
            self.stop()
            backlog.give_back(job for batch in sent for job in batch)

    def kill(self) -> None:
        self.alive = False
        self._process.kill()

    def stop(self) -> None:
        self.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()


def _send(pipe: IO[bytes], value: object) -> None:
    """In one piece, so that the other end's thread needs the interpreter lock once."""
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return pickle.loads(pipe.read(int.from_bytes(pipe.read(8))))


def serve() -> NoReturn:
    """A worker's life. It ends the moment its parent closes the pipe, or dies."""
    replies = os.fdopen(os.dup(1), "wb")
    sys.stdout = sys.stderr
    batches: SimpleQueue[list[Job]] = SimpleQueue()
    answers: SimpleQueue[object] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                batches.put(_receive(sys.stdin.buffer))
        finally:
            os._exit(0)

    def answer() -> None:
        try:
            while True:
                _send(replies, answers.get())
        finally:
            os._exit(0)

    # A full pipe must not hold up the next batch.
    for work in (listen, answer):
        threading.Thread(target=work, daemon=True).start()
    try:
        with rare_collections():
            while True:
                answers.put(run_batch(batches.get()))
    finally:
        os._exit(1)
