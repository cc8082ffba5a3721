"""The live system, with real Ray, against the test site."""

import random
import time
from collections import Counter
from pathlib import Path

from tests.support.cli import TOPICS, json_lines, launch, posts, wait_for, write_jsonl
from tests.support.site import Site


def tagged_at_random(count, tags):
    rng = random.Random(0)
    return [post | {"tags": rng.sample(tags, rng.randint(1, 3))} for post in posts(count)]


def test_139_tags_share_the_workers_and_no_page_is_fetched_twice(live):
    tags = [f"tag {number}" for number in range(135)] + ["C#", "C++", ".NET", "日本語"]
    live.configure("[system]\nmax_workers = 4\n")
    with Site(tagged_at_random(1000, tags), hosts=10, latency=0.005, per_page=10) as site:
        live.follow(site, *tags)
        assert "1,000 new documents, 1,000 pages fetched." in live("start", "--once").stderr
        live.assert_holds(site)
        assert site.page_counts() == Counter(f"/post/{number}" for number in range(1000))
        assert max(site.most_at_once.values()) == 2
        assert Counter(visit.host for visit in site.seen("/robots.txt")) == Counter(site.hosts)
        assert not live.status()["running"]

        site.visits.clear()
        live("start")
        rows = live.wait_until(lambda s: {row.state for row in s.followed} == {"crawling"}).followed
        assert sorted(Counter(row.worker for row in rows).values()) == [34, 35, 35, 35]
        wait_for(lambda: sum(visit.status == 304 for visit in site.visits) == len(tags))
        assert not site.page_counts()

        live("unfollow", *tags[5:])
        live.configure("[system]\nmax_workers = 2\nworker_per_tag = true\n")
        names = {f"TagWorker[{tag}]" for tag in tags[:5]}
        live.wait_until(lambda s: {row.worker for row in s.followed} == names)


def test_eight_tags_stop_at_once_resume_and_survive_kills(live):
    tags = [f"t{number}" for number in range(8)]
    live.configure("[system]\nauto_train = false\n")
    with Site(tagged_at_random(600, tags), hosts=6, latency=0.02, per_page=200) as site:
        site.gate.clear()
        live.follow(site, *tags)
        assert "Dashboard: http://127.0.0.1:" in live("start").stdout
        rows = live.wait_until(lambda s: s.links and all(r.worker for r in s.followed)).followed
        assert [row.worker for row in rows] == [f"TagWorker[{tag}]" for tag in tags]

        def in_flight():
            return [visit for visit in site.seen("/post/") if visit.ended is None]

        # No page is ever answered, so a stop that queued behind them would never be obeyed.
        wait_for(lambda: len(in_flight()) >= 10)
        live("stop")
        wait_for(lambda: not in_flight(), seconds=15)
        requests = len(site.visits)
        time.sleep(1)
        status = live.status()
        assert (len(site.visits), status["running"]) == (requests, True)
        assert status["links"] == status["documents"] > 0
        assert {row["state"] for row in status["followed"]} == {"stopped"}

        live("start", "t0")
        states = live.wait_until(lambda s: s.followed[0].state == "crawling").followed
        assert {row.state for row in states[1:]} == {"stopped"}
        live("start")
        wait_for(lambda: len(in_flight()) == 12)
        assert live.kill("TagWorker") == 8
        site.gate.set()
        wait_for(lambda: sum(visit.status == 200 for visit in site.seen("/post/")) > 50)
        assert live.kill("SitePermits") == live.kill("DocumentRegistry") == 1
        live("start", "--once")
        live.assert_holds(site)
        live("check")
        assert "Shut down" in live("shutdown").stderr
        assert not live.status()["running"]


def test_faults_cost_one_page_or_poll_and_show_in_status(live):
    with Site(posts(20), hosts=2) as site:
        python = [n for n, post in enumerate(site.documents) if "python" in post["tags"]]
        site.serve(f"/post/{python[0]}", status=500)
        site.serve("/tag/baking/feed/", status=503)
        live("follow", "python", "baking", "--feed", site.template)
        report = live("start", "--once").stderr
        assert "Feed of baking: HTTP 503" in report and "use --allow-host 127.0.0.2" in report
        assert {visit.host for visit in site.visits} == {"127.0.0.1"}

        live("start", "--once", "--allow-host", "127.0.0.2")
        status = live.status()
        assert (status["documents"], status["failed_links"]) == (len(python), {"dead: HTTP 500": 1})
        table = live("status").stdout
        assert "feed: HTTP 503" in table and "page: HTTP 500" in table


def test_commands_wait_for_a_slow_site_but_not_for_a_system_that_is_shut_down(live):
    with Site([post | {"tags": ["python"]} for post in posts(10)], per_page=1) as site:
        site.serve("/post/0", content_type="image/png")
        live.configure("[system]\nworkers = 1\nauto_train = false\n")
        live.follow(site, "python")
        live("start")
        live.wait_for_documents(10)

        # The poll of 10 pages outlasts the deadline. The page limit changes so that all are read.
        site.latency = 1
        site.routes.clear()
        live.configure("[system]\nworkers = 1\ndeadline_s = 6\n[crawl]\nfeed_pages = 11\n")
        assert "Trying 1 link again." in live("start", "--once", "--retry").stderr
        live.assert_holds(site)

        site.latency = 0
        site.gate.clear()
        site.documents += [post | {"tags": ["python"]} for post in posts(1, seed=1)]
        live.configure("[system]\nworkers = 1\n")
        waiting = launch("start", "--once", "--store", live.path)
        wait_for(lambda: site.seen("/post/10"))
        live("shutdown")
        assert waiting.communicate(timeout=40)[1].startswith("Error: The Master is gone")
        assert waiting.returncode == 1


def test_bookmarks_get_their_pages_and_dead_ones_wait_for_retry(live, tmp_path):
    with Site(posts(12), hosts=3) as site:
        marks = [{"url": site.page_url(n), "tags": d["tags"]} for n, d in enumerate(site.documents)]
        add = "add", write_jsonl(tmp_path / "marks.jsonl", marks), "--allow-host", "127.0.0.0/8"
        site.serve("/post/5", status=404)
        assert "11 with their page, 1 dead" in live(*add).stderr
        site.routes.clear()
        live(*add)
        assert site.page_counts()["/post/5"] == 1
        live(*add, "--retry")
        live.assert_holds(site)
        assert site.page_counts().total() == 13

        commonest = Counter(tag for mark in marks for tag in mark["tags"])
        live("follow", "--popular", 1, "--feed", site.template)
        assert live.status()["followed"][0]["documents"] == max(commonest.values())


def test_stop_also_halts_the_pages_that_add_waits_for(live, tmp_path):
    with Site(posts(12), hosts=3) as site:
        marks = [{"url": site.page_url(n), "tags": d["tags"]} for n, d in enumerate(site.documents)]
        add = "add", write_jsonl(tmp_path / "marks.jsonl", marks), "--allow-host", "127.0.0.0/8"
        site.gate.clear()
        adding = launch(*add, "--store", live.path)
        wait_for(lambda: site.seen("/post/"))
        live("stop")
        assert "halted the fetching" in adding.communicate(timeout=25)[1]
        assert (adding.returncode, live.status()["links"]) == (1, 12)
        site.gate.set()
        live(*add)
        live.assert_holds(site)


def test_it_learns_by_itself_and_scores_what_comes_next(live):
    live.configure("[system]\nworkers = 2\nretrain_quiet_s = 2\n[crawl]\npoll_s = 0.5\n")
    with Site(posts(200), hosts=2, per_page=100) as site:
        live.follow(site, *TOPICS)
        live("start", "--once")
        live("start")
        live.wait_until(lambda summary: summary.model_current)
        live.configure("[system]\nworkers = 2\nauto_train = false\n[crawl]\npoll_s = 0.5\n")
        live("start")  # returns once the workers have been told of the model
        assert live.status()["live_score"] is None

        new = posts(60, seed=1)
        site.documents += new
        uses = Counter(tag for post in site.documents for tag in post["tags"])
        live.wait_until(lambda s: {row.tag: row.documents for row in s.followed} == uses)
        summary = live.wait_for_documents(260)
        assert summary.live_score > 0.7 and all(row.score > 0.3 for row in summary.followed)
        judged = sum(row["tp"] + row["fn"] for row in _live_rows(live))
        assert 0.8 < judged / sum(len(post["tags"]) for post in new) <= 1
        live("train")
        assert live.status()["live_score"] == summary.live_score


def test_status_says_why_retraining_failed(live, tmp_path):
    live.configure("[system]\nworkers = 1\ncollators = 1\nretrain_quiet_s = 0.1\n")
    (in_the_way := live.path / "models").touch()
    live("start")
    live("add", write_jsonl(tmp_path / "posts.jsonl", posts(20)), "--no-fetch")
    live.wait_until(lambda summary: "Training failed" in (summary.system.error or ""))
    in_the_way.unlink()
    live("train")
    live.wait_until(lambda summary: summary.system.error is None)


def test_the_papers_experiment(live):
    live.configure((Path(__file__).parents[2] / "examples" / "paper.toml").read_text())
    with Site(posts(300), per_page=300, categories=True) as site:
        live.follow(site, "python", "baking")
        live("start", "--once")
        live("train")
        site.documents += posts(90, seed=1)
        live("start", "--once")
    scores = {row["tag"]: row["score"] for row in _live_rows(live)}
    assert scores.keys() == {"python", "baking"} and min(scores.values()) > 0.3


def _live_rows(live):
    return json_lines(live("evaluate", "--live", "--json").stdout)
