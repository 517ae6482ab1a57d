"""Each job is taken once, and each taker gets neighbours."""

import random
from itertools import pairwise

from luv_build.pipeline.execute.backlog import Backlog
from luv_build.pipeline.execute.jobs import Job


def test_takers_of_any_pace_share_out_every_job_in_few_stretches():
    chance, backlog = random.Random(1), Backlog()
    backlog.add(Job(number, [None] * chance.randint(1, 3)) for number in range(1000))
    taken = {"here": [], "quick": [], "slow": []}
    while sum(map(len, taken.values())) < 1000:
        (taker,) = chance.choices(list(taken), [20, 3, 1])
        jobs = [backlog.take_one(taker)] if taker == "here" else backlog.take_batch(taker, 3, idle=True)
        taken[taker] += [job.unit for job in jobs]
    assert backlog.take_one("here") is None
    assert sorted(number for own in taken.values() for number in own) == list(range(1000))
    jumps = sum(second != first + 1 for own in taken.values() for first, second in pairwise(own))
    assert jumps < 30
