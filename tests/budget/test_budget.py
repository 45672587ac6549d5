import gc
import math
import weakref
from contextlib import suppress

import pytest

import exactmix as em
from exactmix import budget


def test_a_refusal_gives_the_estimate_and_the_way_out():
    with pytest.raises(em.TooLarge, match=r"1\.00e\+400 states.*1,000,000\. Try less\. .*limits"):
        budget.require("this job", states=10**400, hint="Try less")


def test_a_refused_plan_gives_its_memory_back_at_once():
    held = []

    def outgrow():
        assert all(earlier() is None for earlier in held)
        work = set()
        held.append(weakref.ref(work))
        budget.require("the next step", memory=math.inf)

    def job():
        own = set()
        job.own = weakref.ref(own)
        budget.run_cheapest("this job", [budget.Plan(outgrow), budget.Plan(outgrow)])

    gc.disable()
    try:
        with suppress(em.TooLarge):
            job()
        assert [alive() for alive in [*held, job.own]] == [None] * 3
    finally:
        gc.enable()


def test_limits_nest_and_are_restored():
    with em.limits(seconds=1), em.limits(states=math.inf) as inner:
        assert inner.seconds == 1 and budget.fits(states=10**400) and not budget.fits(seconds=2)
    assert budget.fits(seconds=2) and not budget.fits(states=10**400)


@pytest.mark.parametrize(
    "text", ["second=5", "seconds", "seconds=soon", "seconds=-1", "memory=nan"]
)
def test_bad_limits_are_refused(text):
    with pytest.raises(em.InvalidInput):
        budget.parse_limits(text)


def failing(error):
    def run():
        raise error

    return run


def test_the_quickest_plan_that_fits_runs():
    plans = [budget.Plan(lambda: "slow", 9), budget.Plan(lambda: "quick", 1, memory=10**6)]
    assert budget.run_cheapest("this job", plans) == "quick"
    with em.limits(memory=10**5):
        assert budget.run_cheapest("this job", plans) == "slow"
    with em.limits(memory=10**5, seconds=5), pytest.raises(em.TooLarge) as refusal:
        budget.run_cheapest("this job", plans)
    assert (refusal.value.limit, refusal.value.need) == ("seconds", 9)


@pytest.mark.parametrize("error", [budget.Declined(), em.TooLarge("it grew")])
def test_the_next_plan_runs_after_a_failure(error):
    first = budget.Plan(failing(error))
    assert budget.run_cheapest("this job", [budget.Plan(lambda: "next", 1), first]) == "next"
    with pytest.raises(type(error)):
        budget.run_cheapest("this job", [first])


def test_the_steps_of_a_loop_are_held_to_the_limit_together():
    def step(seconds):
        budget.require("a step", seconds=seconds)
        budget.require("a part of it", seconds=seconds / 2)
        return seconds

    with em.limits(seconds=10):
        counted = budget.metered("the loop", step)
        assert [counted(4), counted(4), counted(4)] == [4, 4, 4]
        with pytest.raises(em.TooLarge, match="the loop, so far, needs an estimated 12 seconds"):
            counted(1)
