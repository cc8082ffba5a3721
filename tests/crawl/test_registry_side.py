"""Polls, the queue of links and the live score, on a real store with no Ray."""

import time
from itertools import permutations

import pytest

from graffiti_ray.crawl import following, link_queue
from graffiti_ray.crawl.feed_polls import Poll
from graffiti_ray.crawl.link_queue import PAGES_PER_SITE, Share
from graffiti_ray.crawl.live_score import tally_predictions
from graffiti_ray.crawl.pages import FIRST_PAUSE_S, retry_dead_links, waiting_links
from graffiti_ray.crawl.registry import CrawlRegistry, FetchedPage
from graffiti_ray.document import Document
from graffiti_ray.models.tally import Tally
from graffiti_ray.sources.feeds import parse_feed
from graffiti_ray.store.documents import DocumentStore
from graffiti_ray.store.follows import FeedState
from graffiti_ray.store.pending import next_pending, point_to_shard
from graffiti_ray.store.predictions import Prediction, put_predictions, to_predict
from graffiti_ray.store.records import Fetch

TAGS = frozenset({"python", "rust", "go"})
EVERYTHING = Share(0, 1, TAGS, True)
URL = "https://a.test/1"


class Registry:
    def __init__(self, path):
        self.documents = DocumentStore(path)
        self.crawl = CrawlRegistry(self.documents)
        self.edit(following.add_feeds, [(tag, f"https://feeds.test/{tag}", ()) for tag in TAGS])

    def edit(self, function, *arguments):
        with self.documents.editing() as edit:
            return function(edit, *arguments)

    def poll(self, tag, *documents, failures=0, crawling=TAGS, **options):
        url, state = f"https://feeds.test/{tag}", FeedState(b"read", failures=failures)
        poll = Poll(tag, url, state, list(documents), crawling=crawling, **options)
        return self.crawl.put_poll(poll)

    def deal(self, share=EVERYTHING, held=None, results=()):
        return self.crawl.exchange_links(results, share, held or {})

    def finish(self, job, *fetch, text=""):
        return self.deal(results=[FetchedPage(job.links, Fetch(*fetch), "", text)])

    def tokenise(self, version, verdicts):
        """As a worker with this one model would. Gives what it was asked to predict."""
        with self.documents.editing() as edit:
            documents = next_pending(edit, 0, 1, 0)
            wanted = to_predict(edit, documents)
            asked = [d for d in documents if wanted.get(d.id) in (0, version)]
            made = {d.id: Prediction(version, d.digest, verdicts) for d in asked}
            put_predictions(edit, [d.id for d in documents], made)
            point_to_shard(edit, "shard", [(d.id, d.digest) for d in documents])
        return wanted

    def stored(self):
        return self.edit(lambda view: [view.document(record) for record in view.ordered()])


@pytest.fixture
def registry(tmp_path, monkeypatch):
    monkeypatch.setattr(link_queue, "SCAN_SHARE", float("inf"))
    return Registry(tmp_path / "store")


def entries(link, *guids):
    items = (
        f"<item><link>{link}</link><guid>{g}</guid><title>On {g}</title></item>" for g in guids
    )
    return parse_feed(f'<rss version="2.0">{"".join(items)}</rss>'.encode(), None).documents


def test_entries_that_share_a_link_stay_apart_and_each_gathers_its_tags(registry):
    registry.poll("python", *entries(URL, "a", "b"))
    registry.poll("rust", *entries(URL, "b", "c"))
    assert {document.title: sorted(document.tags) for document in registry.stored()} == {
        "On a": ["python"],
        "On b": ["python", "rust"],
        "On c": ["rust"],
    }


def test_a_link_with_a_changing_session_is_one_document(registry):
    links = [f"{URL}?PHPSESSID={session}" for session in ("0a1b", "2c3d")]
    assert [registry.poll("go", *entries(link, link)) for link in links] == [1, 0]


def test_polls_in_any_order_and_twice_store_the_same(tmp_path):
    polls = [
        ("python", Document(URL, "Short", tags=["Web"])),
        ("rust", Document(f"{URL}?utm_source=x", "A longer title")),
        ("go", Document(URL, description="Note")),
    ]
    for number, order in enumerate(permutations(polls)):
        registry = Registry(tmp_path / str(number))
        assert sum(registry.poll(*poll) for poll in order + order) == 1
        (stored,) = registry.stored()
        assert (stored.url, stored.title, stored.text) == (URL, "A longer title", "Note")
        assert set(stored.tags) == TAGS | {"Web"}
        assert len(registry.deal()) == 1


def test_followed_tags_only(registry):
    registry.poll("python", Document(URL, tags=["Rust", "misc"]), followed_tags_only=True)
    assert sorted(registry.stored()[0].tags) == ["Rust", "python"]


def test_each_page_is_dealt_to_one_worker_once(registry):
    urls = [f"https://{site}.test/{page}" for site in "abcdef" for page in range(3)]
    whole = Document("https://a.test/whole", page="In the feed")
    registry.poll("python", whole, *(Document(url + part) for url in urls for part in ("", "#b")))
    shares = [registry.deal(Share(worker, 3, TAGS, False)) for worker in range(3)]
    assert sorted(job.url for jobs in shares for job in jobs) == urls
    assert {len(job.links) for jobs in shares for job in jobs} == {2}


def test_a_big_site_leaves_room_for_the_others(registry):
    registry.poll("python", *(Document(f"https://big.test/{n}") for n in range(500)), Document(URL))
    jobs = registry.deal()
    assert len(jobs) == PAGES_PER_SITE + 1
    held = {"big.test": {job.links[0].id for job in jobs[1:-1]}, "a.test": {jobs[-1].links[0].id}}
    more = registry.deal(held=held, results=[FetchedPage(jobs[0].links, Fetch("ok"), "", "Text")])
    assert [job.url for job in more] == [f"https://big.test/{PAGES_PER_SITE}"]


def test_a_dead_link_is_tried_again_after_a_growing_pause(registry):
    registry.poll("python", Document(URL, "Title"))
    for pause in (FIRST_PAUSE_S, 4 * FIRST_PAUSE_S):
        (job,) = registry.deal()
        assert registry.finish(job, "dead", "HTTP 500") == []
        registry.edit(retry_dead_links, "python", time.time() + pause - 60)
        assert registry.deal() == []
        registry.edit(retry_dead_links, "python", time.time() + pause)
    (again,) = registry.finish(job, "dead", "a late copy of the last result")
    registry.finish(again, "ok", text="Back")
    assert registry.stored()[0].page == "Back"


@pytest.mark.parametrize(("names", "pages"), [([], ["dead", "skipped"]), (["Rust"], ["skipped"])])
def test_retry_queues_dead_and_skipped_links(registry, names, pages):
    registry.poll("python", *(Document(f"https://a.test/{s}") for s in ("ok", "dead", "blocked")))
    registry.poll("rust", Document("https://a.test/skipped"))
    for job in registry.deal():
        registry.finish(job, job.url.rpartition("/")[2], text="Text")
    assert registry.edit(following.retry_links, names) == len(pages)
    assert [job.url.rpartition("/")[2] for job in registry.deal()] == pages


def test_a_link_is_no_longer_dead_once_a_source_brings_its_page(registry):
    registry.poll("python", Document(URL))
    registry.finish(registry.deal()[0], "dead", "HTTP 500")
    registry.poll("python", Document(URL, page="Back"))
    assert registry.edit(lambda view: view.record(0).fetch) is None


@pytest.mark.parametrize("halt", [following.stop_follows, following.remove_follows])
def test_a_link_that_another_tag_lists_goes_on(registry, halt):
    registry.poll("python", Document(URL), Document("https://a.test/2"))
    registry.poll("rust", Document(URL))
    registry.edit(halt, ["Python"])
    assert [job.url for job in registry.deal(Share(0, 1, TAGS - {"python"}, True))] == [URL]
    left = registry.edit(lambda view: len(list(waiting_links(view))))
    assert (left, len(registry.stored())) == (2 if halt is following.stop_follows else 1, 2)


def test_a_poll_that_arrives_after_unfollow_is_ignored(registry):
    registry.edit(following.remove_follows, ["python"])
    assert (registry.poll("python", Document(URL)), registry.stored()) == (0, [])


def test_a_page_that_is_not_english_is_not_learnt_at_all(registry):
    registry.poll("python", Document(URL, "Titel"))
    registry.finish(registry.deal()[0], "skipped", "not in English")
    assert registry.stored() == []


def test_a_tag_that_turns_up_later_counts_and_one_that_never_could_does_not(registry):
    registry.poll("rust")
    registry.poll("python", Document(URL, page="Text"), predict=True)
    registry.tokenise(1, {"python": "yes", "rust": "yes", "go": "yes", "baking": "yes"})
    assert registry.edit(tally_predictions) == {"python": Tally(tp=1), "rust": Tally(fp=1)}
    registry.poll("rust", Document(URL), predict=True)
    registry.poll("go", Document(URL, tags=["web"]), predict=True)
    right = dict.fromkeys(TAGS, Tally(tp=1))
    assert registry.edit(tally_predictions) == right | {"baking": Tally(fp=1), "web": Tally(fn=1)}


@pytest.mark.parametrize("why", ["stopped", "failing"])
def test_a_feed_that_is_not_being_read_makes_no_yes_wrong(registry, why):
    registry.poll("rust")
    registry.poll("python", Document(URL, page="Before"), predict=True)
    if why == "failing":
        registry.poll("rust", failures=1)
    crawling = TAGS - {"rust"} if why == "stopped" else TAGS
    for url in ("https://a.test/2", "https://a.test/3"):
        registry.poll("python", Document(url, page="Meanwhile"), predict=True, crawling=crawling)
    registry.tokenise(1, {"rust": "yes"})
    assert registry.edit(tally_predictions)["rust"] == Tally(fp=1)
    registry.poll("rust", Document("https://a.test/2"))
    assert registry.edit(tally_predictions)["rust"] == Tally(tp=1, fp=2)


@pytest.mark.parametrize(("version", "tally"), [(1, Tally(tp=1)), (2, Tally(fn=1))])
def test_a_page_is_predicted_only_by_a_model_that_has_not_learnt_it(registry, version, tally):
    registry.poll("python", Document("https://a.test/before-any-model", page="Text"))
    registry.poll("python", Document(URL, "Title"), predict=True)
    assert registry.tokenise(1, {}) == {1: 0}
    registry.finish(registry.deal()[0], "ok", text="All about Python")
    assert registry.tokenise(version, {"python": "yes"}) == {1: 1}
    assert registry.edit(tally_predictions) == {"python": tally}
    registry.edit(lambda edit: edit.requeue([0, 1]))  # as after the loss of a host
    registry.tokenise(3, {"python": "unsure"})
    assert registry.edit(tally_predictions) == {"python": tally}
