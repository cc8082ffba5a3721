"""The limits as the server sees them, within one process and across workers."""

import asyncio
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from aiohttp import web
from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.crawl.fetcher import Fetcher
from graffiti_ray.crawl.permits import LEASE_S, Claim, Notes, PermitBook, PermitHolder
from graffiti_ray.net.sites import Sites
from graffiti_ray.settings.crawl import FetchSettings


def pages(site, count, host=0):
    return [site.url(f"/post/{number}", host) for number in range(count)]


def gaps(visits):
    return [later.began - earlier.began for earlier, later in pairwise(visits)]


def fetch_with_workers(urls, workers=3):
    book = PermitBook()

    async def ask(claim):
        return book.answer(claim, time.monotonic())

    async def work(number):
        fetch_settings = FetchSettings(("127.0.0.0/8",))
        sites = Sites(fetch_settings, shared=True)
        holder = asyncio.create_task(PermitHolder(str(number), sites, ask).run())
        holders.append(holder)
        async with Fetcher(fetch_settings, sites) as fetcher:
            return await asyncio.gather(*map(fetcher.page, urls[number::workers]))

    async def work_all():
        return await asyncio.gather(*map(work, range(workers)))

    holders = []
    return [fetched for share in asyncio.run(work_all()) for fetched in share]


@pytest.fixture(params=["one process", "three workers"])
def fetch_all(request, fetch):
    return fetch_with_workers if request.param == "three workers" else lambda urls: fetch(*urls)


def test_at_most_two_requests_at_once_and_one_robots_txt(site, fetch_all):
    site.latency = 0.08
    assert {fetched.status for fetched in fetch_all(pages(site, 90))} == {"ok"}
    assert site.most_at_once == {"127.0.0.1": 2}
    assert len(site.seen("/robots.txt")) == 1


def test_crawl_delay(site, fetch_all):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.2\n", "text/plain")
    assert {fetched.status for fetched in fetch_all(pages(site, 6))} == {"ok"}
    assert min(gaps(site.visits)) >= 0.2


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_pauses_the_whole_site(site, fetch_all, as_date):
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 0.01\n", "text/plain")

    async def refuse_once(request):
        del site.routes["/post/0"]
        value = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return web.Response(status=503 if as_date else 429, headers={"Retry-After": value})

    site.routes["/post/0"] = refuse_once
    assert {fetched.status for fetched in fetch_all(pages(site, 6))} == {"ok"}
    refusal = next(n for n, visit in enumerate(site.visits) if visit.status in (429, 503))
    assert gaps(site.visits)[refusal] >= 1


def test_a_long_pause_leaves_the_site_for_later(site, fetch_all):
    for number in range(9):
        site.serve(f"/post/{number}", status=429, headers={"Retry-After": "3600"})
    causes = {fetched.cause for fetched in fetch_all(pages(site, 9))}
    assert causes == {"HTTP 429", "the site asks for a long pause (the setting max_wait_s)"}
    assert len(site.seen("/post/")) <= 2


def test_a_site_that_always_refuses_is_given_up(site, fetch):
    for number in range(100):
        site.serve(f"/post/{number}", status=429, headers={"Retry-After": "0.2"})
    assert {f.status for f in fetch(*pages(site, 100), max_wait_s=0.5)} == {"dead"}
    assert len(site.seen("/post/")) < 10


def test_robots_rules_for_graffiti_also_hold_after_a_redirect(site, fetch):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: graffiti\nDisallow: /post/1\nAllow: /post/12"
    site.serve("/robots.txt", "\ufeff" + rules, "text/plain")
    site.serve("/moved", status=302, headers={"Location": "/post/10"})
    results = fetch(*(site.url(path) for path in ("/post/0", "/post/1", "/post/12", "/moved")))
    assert [fetched.cause for fetched in results] == ["", "forbidden by robots.txt"] * 2
    assert site.page_counts().keys() == {"/post/0", "/post/12"}
    assert fetch(site.url("/post/1"), ignore_robots=("127.0.0.1",)).status == "ok"


@pytest.mark.parametrize(("status", "cause"), [(403, ""), (500, "HTTP 500 for robots.txt")])
def test_an_unreachable_robots_txt_forbids_and_a_missing_one_allows(site, fetch, status, cause):
    site.serve("/robots.txt", status=status)
    assert fetch(site.page_url(0)).cause == cause
    assert bool(site.seen("/post/")) == (not cause)


def test_a_slow_site_holds_up_no_other(site, fetch):
    async def until_the_other_is_done(request):
        while sum(visit.status == 200 for visit in site.seen("/post/")) < 20:
            await asyncio.sleep(0.01)
        return site.page(0)

    site.routes["/slow"] = until_the_other_is_done
    slow = [site.url(f"/slow?{number}") for number in range(20)]
    assert {f.status for f in fetch(*slow, *pages(site, 20, host=1), connections=4)} == {"ok"}


def test_a_dead_holders_permit_lapses_and_its_pause_holds():
    book = PermitBook()
    assert book.answer(Claim("a", wants=["site"]), 0).granted
    book.answer(Claim("a", holds={"site": 60}), 1)
    assert book.answer(Claim("b", wants=["site"]), 2).place == 1
    granted = book.answer(Claim("b", wants=["site"]), 2 + LEASE_S).granted
    assert granted == {"site": Notes(59 - LEASE_S)}
    assert book.answer(Claim("a", holds={"site": 0}), 3 + LEASE_S).lost == ["site"]


def test_a_restarted_book_hears_the_holders_first():
    book = PermitBook(closed_until=2)
    assert not book.answer(Claim("b", wants=["site"]), 0).granted
    assert book.answer(Claim("a", holds={"site": 0}), 1).contested == ["site"]
    assert not book.answer(Claim("b", wants=["site"]), 3).granted


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sets(st.sampled_from("xyz")), st.booleans())))
def test_no_site_has_two_holders_even_if_answers_are_lost(steps):
    book, held = PermitBook(), {worker: set() for worker in "abc"}
    for worker, needed, arrives in steps:
        held[worker] &= needed
        claim = Claim(worker, dict.fromkeys(held[worker], 0), sorted(needed - held[worker]))
        answer = book.answer(claim, 0)
        held[worker] |= answer.granted.keys() if arrives else set()
        assert sum(map(len, held.values())) == len(set().union(*held.values()))
