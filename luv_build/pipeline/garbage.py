"""Python's collector of cycles, while a build runs."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def rare_collections() -> Iterator[None]:
    """A compile makes many objects and few cycles, so Python's default spends much time finding none.

    The compiler collects for itself whenever the process has grown by the allowance in `compiler.kept`.
    """
    before = gc.get_threshold()
    gc.set_threshold(3_000_000, 1, 1)
    try:
        yield
    finally:
        # After all but a small build; but if the host program has frozen objects, they must stay so.
        if gc.get_count()[0] > 20_000 and not gc.get_freeze_count():
            gc.freeze()  # and thawed, all that is new counts as old, without having been visited
            gc.unfreeze()
        gc.set_threshold(*before)
