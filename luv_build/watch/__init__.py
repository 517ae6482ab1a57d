"""Watching: the ordinary build, repeated by one warm process on just what changed.

changes        what has changed, and when the saving is over
sensors        hears of changes from the system, or polls
patrol         finds those that no event tells of
surroundings   what a watch asks of a larger build around it
followed       follows the files of that larger build
"""

import gc
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from ..pipeline.api import Outcome, Progress, Settings
from ..pipeline.execute.jobs import warm_up
from ..pipeline.session import Session
from ..pipeline.signals import stoppable
from .changes import Changes, Checks
from .patrol import Patrol
from .sensors import Sensor
from .surroundings import Surroundings

_BUILDS_PER_COLLECTION = 100


def watch(
    settings: Settings,
    report: Callable[[Outcome], None],
    progress: Progress | None = None,
    poll: bool = False,
    stop: threading.Event | None = None,
) -> None:
    """Builds, then rebuilds until `stop` is set. It reports each build that had a cause."""
    watch_within(Surroundings(), settings, report, progress, poll, stop or threading.Event())


def watch_within(
    surroundings: Surroundings,
    settings: Settings,
    report: Callable[[Outcome], None],
    progress: Progress | None,
    poll: bool,
    stop: threading.Event,
) -> None:
    progress = stoppable(progress, stop)
    with suppress(KeyboardInterrupt), Session(settings) as session:
        changes = Changes(session.layout.root, stop, surroundings.is_writing)
        with closing(Sensor(session, changes, poll)) as sensor:
            outcome = session.build(progress)
            warm_up()
            sensor.follow(outcome, afresh=True)
            patrol = Patrol(session)
            patrol.follow()  # the first takes longest, and should not hold up a save
            if surroundings.rebuilt(outcome, was_edited=False):
                report(outcome)

            def is_stale() -> bool:
                # A save need not wait for this look, since another follows its build.
                targets = sensor.last.targets if sensor.last.ok else ()
                return patrol.follow() or session.is_stale(targets, changes.are_waiting)

            checks = Checks(
                is_stale,
                patrol.finds_change_in_folders,
                lambda: surroundings.wants_rebuild() or patrol.finds_change(),
                lambda: _differing_sources(session),
            )
            builds = 0
            while changes.wait(checks):
                _rebuild(session, changes, sensor, progress, report, surroundings)
                builds += 1
                if builds % _BUILDS_PER_COLLECTION == 0:
                    gc.collect()  # builds put the full collections off


def _differing_sources(session: Session) -> list[str]:
    inputs = session.layout.new_inputs()
    found = ((inputs.lookup(name), token) for name, token in session.files.items())
    return [now.places[-1] for now, token in found if now.token != token]


def _rebuild(
    session: Session,
    changes: Changes,
    sensor: Sensor,
    progress: Progress | None,
    report: Callable[[Outcome], None],
    surroundings: Surroundings,
) -> None:
    """Starts at once, and starts over if it finds that the save was only the first of several."""
    files, globs, was_ok = session.files, session.globs, sensor.last.ok
    compiled: set[int] = set()
    while True:
        changed = changes.take()
        outcome = session.build(progress, changed, lambda: not changes.supersede(), compiled)
        sensor.follow(outcome, afresh=changed is None)
        if not outcome.ok:
            changes.supersede()  # it may have read half a save
        if not changes.superseded:
            break
        if not changes.wait():
            return
    differing = session.changes_since(files)
    inputs = session.layout.new_inputs()
    was_edited = globs != session.globs or any(
        not any(map(surroundings.makes, inputs.places_of(name))) for name in differing
    )
    has_news = was_edited or differing or outcome.written or outcome.removed or outcome.ok != was_ok
    if surroundings.rebuilt(outcome, was_edited) and has_news:
        report(outcome)
