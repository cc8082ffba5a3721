"""Each host does its share of training and tagging, and none is given the whole collection."""

import json
import re

import pytest

from tests.models.communities import community
from tests.support.cli import write_jsonl

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1800)]

COMMUNITIES, POSTS, QUESTIONS = ("cook", "star", "bike", "code", "plant", "song"), 900, 250
HOSTS = ("head", "one", "two")


def write_communities(path, count, seed):
    examples = (example for name in COMMUNITIES for example in community(name, count, seed=seed))
    return write_jsonl(path, ({"url": e.url, "text": e.text, "tags": e.tags} for e in examples))


def logged(hosts, host, figure):
    """The sum of a figure in the logs of a host's actors."""
    logs = (hosts.folder / host / "tmp" / "ray").glob("session_2*/logs/worker-*.out")
    return sum(int(n) for log in logs for n in re.findall(rf"\b{figure}=(\d+)", log.read_text()))


def test_each_host_does_its_share_and_none_holds_the_collection(cluster):
    hosts, total = cluster.hosts, len(COMMUNITIES) * POSTS
    posts = write_communities(hosts.folder / "posts.jsonl", POSTS, seed=0)
    questions = write_communities(hosts.folder / "many.jsonl", QUESTIONS, seed=1)
    cluster.up()
    (cluster.store / "graffiti.toml").write_text("[system]\nauto_train = false\n")
    cluster.wait_for_hosts("one", "two")
    answers = []
    for run in (cluster.graffiti, cluster.alone):
        run(f"add {posts} --no-fetch")
        run("train")
        answers.append(run(f"suggest {questions} -k 3 --json --no-fetch"))
    assert answers[0] == answers[1]
    assert json.loads(answers[0].splitlines()[-1])["tags"][0]["tag"].startswith("song")

    totals = {"tokenised": total, "collated": total, "fitted": total, "tagged": 6 * QUESTIONS}
    for figure, whole in totals.items():
        shares = [logged(hosts, host, figure) for host in HOSTS]
        print(figure, shares)
        assert sum(shares) == whole
        assert all(whole / 15 < share < 2 * whole / 3 for share in shares), figure
    assert 0 < sum(logged(hosts, host, "sampled") for host in HOSTS) < 2 * total / 3
