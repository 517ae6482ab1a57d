"""The bound on what a process keeps from one compile to the next.

Nearly all of that hangs from a few tables: from a file hang its tokens, from those their parses, from
those the checked declarations, and from those each back end's code. We measure instead of estimating
sizes, so the bound holds whatever a language or a back end hangs there. When the process has grown by its
allowance, we empty the tables. Reading the shared includes again costs little beside what filled them.
"""

import atexit
import gc
import sys
import time
from typing import Any, Final

_BLOCK_BYTES: Final = 96  # the mean size of what Python allocates for a compile, with room to spare
_ALLOWANCE: Final = 240 << 20


class Keeper:
    def __init__(self, allowance: int, interval: float) -> None:
        self.allowance = allowance  # in bytes
        self.interval = interval  # seconds between measurements, which can cost as much as a small compile
        self._measured_at = 0.0
        self._tables: list[dict[Any, Any]] = []
        self._least_blocks = 0
        self._text_bytes = 0

    def table(self) -> dict[Any, Any]:
        """A cache, which may be emptied between any two compiles."""
        self._tables.append({})
        return self._tables[-1]

    def count_text(self, size: int) -> None:
        """A file's text is one block to Python, however long it is."""
        self._text_bytes += size

    def make_room(self) -> None:
        """Call it before a compile."""
        if time.monotonic() - self._measured_at < self.interval:
            return
        self._measured_at = time.monotonic()
        if self._growth() > self.allowance:
            self.forget()
            if self._growth() > self.allowance // 3:  # what has cycles, or is not ours
                gc.collect()
                self._least_blocks = sys.getallocatedblocks()

    def _growth(self) -> int:
        blocks = sys.getallocatedblocks()
        self._least_blocks = min(self._least_blocks or blocks, blocks)
        return (blocks - self._least_blocks) * _BLOCK_BYTES + self._text_bytes

    def forget(self) -> None:
        for table in self._tables:
            table.clear()
        self._text_bytes = 0


KEPT: Final = Keeper(_ALLOWANCE, interval=0.25)
# Python would search the tables for cycles as it exits, in a third of the time that it took to fill them.
atexit.register(KEPT.forget)
