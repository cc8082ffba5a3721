import time

import pytest

from graffiti_ray.errors import GraffitiError
from graffiti_ray.progress import silent
from graffiti_ray.system import waiting
from graffiti_ray.system.waiting import Waiter


def test_a_falling_count_may_outlast_the_deadline():
    shares, counts = [], iter([4, 3, 1, 0])
    waiter = Waiter(lambda: 0.001, lambda: None, lambda _, share: shares.append(share))
    waiter.until_none("Tokenising", counts.__next__)
    assert shares == [0, 0.25, 0.75]


def test_a_count_that_stands_still_ends_at_the_deadline_unless_the_workers_are_active():
    with pytest.raises(GraffitiError, match="Polling made no progress"):
        Waiter(lambda: 0.01, lambda: None, silent).until_none("Polling", lambda: 1)
    counts = iter([1, 1, 1, 1, 0])
    Waiter(lambda: 0.01, lambda: None, silent, time.monotonic).until_none(
        "Polling", counts.__next__
    )
    assert not list(counts)


def test_a_workers_fault_is_the_error(monkeypatch):
    monkeypatch.setattr(waiting, "FAULT_PATIENCE_S", 0)
    with pytest.raises(GraffitiError, match="The disk is full"):
        Waiter(lambda: 60, lambda: "The disk is full.", silent).until_none("Tokenising", lambda: 1)
