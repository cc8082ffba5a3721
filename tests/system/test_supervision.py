import pytest

from graffiti_ray.crawl import following
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.store.running import WorkerStatus
from graffiti_ray.system.placement import Assignment
from graffiti_ray.system.supervision import Supervision

WORKER = Assignment("head", 0, ("python", "rust"))


@pytest.fixture
def store(tmp_path):
    create_store(tmp_path)
    store = Store(tmp_path)
    with store.documents.editing() as edit:
        following.add_feeds(edit, [(tag, f"https://a.test/{tag}", []) for tag in WORKER.tags])
    return store


def orders(supervision, store):
    [planned] = supervision.plan(store, lambda tags: [Assignment("head", 0, tuple(tags))]).values()
    return planned


def test_orders_are_new_only_when_they_say_something_else(store):
    supervision = Supervision(started=True)
    first = orders(supervision, store)
    assert first.crawling == {"python", "rust"}
    assert orders(supervision, store) is first
    with store.documents.editing() as edit:
        following.stop_follows(edit, ["rust"])
    second = orders(supervision, store)
    assert (second.crawling, second.issued > first.issued) == ({"python"}, True)


def test_a_round_crawls_just_its_tags_until_a_worker_has_polled_them(store):
    supervision = Supervision(started=False)
    assert not orders(supervision, store).crawling
    with supervision.polling_round(["rust"]) as unfinished:
        planned = orders(supervision, store)
        assert (planned.crawling, unfinished()) == ({"rust"}, 1)
        supervision.hear(WORKER, (WorkerStatus(tags={"rust": planned.round}), 1))
        assert unfinished() == 0
        supervision.hear(WORKER, None)
        assert unfinished() == 1
    assert not orders(supervision, store).crawling


def test_stop_ends_the_fetching_that_a_command_waits_for(store):
    supervision = Supervision(started=False)
    with supervision.fetching(store) as stopped:
        assert orders(supervision, store).fetching
        with store.documents.editing() as edit:
            following.stop_follows(edit, [])
        assert not orders(supervision, store).fetching
        assert stopped()
