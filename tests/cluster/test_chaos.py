"""Faults during crawling and training. GRAFFITI_KILLS=60 makes it the long run."""

import itertools
import os
import random
import threading
import time

import pytest

from tests.support.cli import wait_for

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(3600)]

KILLS = int(os.environ.get("GRAFFITI_KILLS", 8))
ACTORS = "Master TermRegistry DocumentRegistry ClusterCache TagWorker Collator SitePermits"
VICTIMS = [*(f"^ray::{kind}" for kind in ACTORS.split()), r"python\S* \S*bin/graffiti train"]
LATENCY_S = 1
IN_A_HURRY = "fetch.site_connections = 50"


def keep_training(cluster, done):
    while not done.is_set():
        cluster.hosts.launch("head", "graffiti train").communicate()
        done.wait(1)


def test_kills_a_partition_a_lost_host_and_a_head_restart_change_nothing(cluster):
    hosts, rng = cluster.hosts, random.Random(7)
    # Enough pages that the crawl outlasts the faults; the site takes two requests at a time.
    count = 600 + 15 * KILLS
    following = cluster.serve_site(count, LATENCY_S)
    cluster.up()
    cluster.wait_for_hosts("one", "two")
    cluster.graffiti(f"follow {following}")
    wait_for(lambda: time.sleep(1) or cluster.status()["links"])

    done = threading.Event()
    trainer = threading.Thread(target=keep_training, args=(cluster, done))
    trainer.start()
    try:
        rounds = (rng.sample(VICTIMS, len(VICTIMS)) for _ in itertools.count())
        for victim in itertools.islice(itertools.chain.from_iterable(rounds), KILLS):
            wait_for(lambda victim=victim: hosts.kill(victim, rng))
            time.sleep(rng.uniform(0.2, 3))
        assert cluster.status()["links"], "the crawl ended before the kills did"

        hosts.connect("one", False)
        cluster.graffiti("train")  # does not hang on the absent host
        cluster.wait_for_hosts("two")
        hosts.connect("one", True)
        cluster.wait_for_hosts("one", "two")
        hosts.power_off("two")
        cluster.wait_for_hosts("one")
    finally:
        done.set()
        trainer.join()
    hosts.power_off("head")
    (cluster.store / "graffiti.toml").write_text(IN_A_HURRY)
    hosts.boot("head")
    cluster.up()
    cluster.wait_for_hosts("one")

    cluster.graffiti("start --once")
    cluster.graffiti("train")
    assert "sound" in cluster.graffiti("check")
    (hosts.home("launcher") / "alone").mkdir()
    (hosts.home("launcher") / "alone" / "graffiti.toml").write_text(IN_A_HURRY)
    for arguments in (f"follow {following}", "start --once", "train"):
        cluster.alone(arguments)
    assert cluster.status()["documents"] == count
    assert cluster.graffiti("export") == cluster.alone("export")
    assert cluster.suggestions(cluster.graffiti) == cluster.suggestions(cluster.alone)
