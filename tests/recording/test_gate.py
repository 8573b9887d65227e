"""The gate alone: which waiting call goes next."""

import asyncio

import pytest

import pytest_judgebias as jb
from pytest_judgebias.recording.gate import Gate, Queue, Stopped, Window
from pytest_judgebias.recording.money import Budget, Meter, Outgoing

CALL = Outgoing(size=1000, token_limit=1000)  # at most $0.002 at this price


def open_queue(gate, size=100):
    meter = Meter(jb.Judge("a", "m", price=(1, 1)))
    queue = Queue(Window(size, opens_at=0.0), meter, remaining=100)
    gate.add(queue, "account")
    return queue


async def line_up(gate, queue, count):
    tasks = [asyncio.create_task(gate.enter(queue, CALL)) for _ in range(count)]
    await asyncio.sleep(0)
    return tasks


def in_a_loop(test):
    return lambda: asyncio.run(test())


@in_a_loop
async def test_a_busy_judge_leaves_the_others_their_share():
    gate = Gate(8, Budget())
    early, late = open_queue(gate), open_queue(gate)
    await line_up(gate, early, 20)
    assert early.in_flight == 4
    await line_up(gate, late, 20)
    assert (early.in_flight, late.in_flight) == (4, 4)


@in_a_loop
async def test_a_rate_limit_takes_a_place_and_pauses_the_model():
    gate = Gate(8, Budget())
    queue = open_queue(gate, size=3)
    queue.window.narrow(pause=0.05)
    first, *_ = await line_up(gate, queue, 5)
    assert queue.in_flight == 0
    await first
    assert queue.in_flight == 2


@in_a_loop
async def test_calls_wait_for_money_that_is_reserved_and_stop_when_it_is_spent():
    gate = Gate(8, Budget(0.005))
    queue = open_queue(gate)
    queue.meter.replies = 1
    calls = await line_up(gate, queue, 4)
    assert queue.in_flight == 2
    gate.leave(queue, await calls[0], cost=0.0005)
    assert queue.in_flight == 2
    gate.leave(queue, await calls[1], cost=0.002)
    gate.leave(queue, await calls[2], cost=None)  # it broke off, and may have been billed
    with pytest.raises(Stopped):
        await calls[3]
    assert "budget of $0.005 was reached" in queue.stop_cause
