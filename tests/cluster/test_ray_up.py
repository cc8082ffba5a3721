import json
import re

import pytest

from tests.cluster.hosts import ADDRESSES
from tests.support.cli import posts, wait_for, write_jsonl

pytestmark = [pytest.mark.cluster, pytest.mark.timeout(1800)]

GET = """python3 - <<'END'
import pathlib, urllib.request
token = pathlib.Path("~/.ray/auth_token").expanduser().read_text().strip()
request = urllib.request.Request("{url}", headers={{"Authorization": "Bearer " + token}})
print(urllib.request.urlopen(request).read().decode())
END"""
METRICS = {
    "ray_graffiti_documents",
    "ray_graffiti_fetch_errors_total",
    "ray_graffiti_live_score",
    "ray_graffiti_cache_hit_rate",
    "ray_graffiti_queue_depth",
    "ray_graffiti_collation_seconds",
}


def ask_dashboard(cluster, path):
    return json.loads(cluster.hosts.run("head", GET.format(url=f"http://127.0.0.1:8265{path}")))


def exported_metrics(cluster):
    targets = ask_dashboard(cluster, "/api/prometheus/sd")[0]["targets"]
    pages = (cluster.hosts.run("head", GET.format(url=f"http://{at}/metrics")) for at in targets)
    return set(re.findall(r"(?m)^ray_graffiti_\w+", "\n".join(pages)))


def shards(cluster, host):
    return list(cluster.hosts.home(host).glob("graffiti/**/shards/*/data.mdb"))


def test_ray_up_crawls_trains_and_suggests_as_one_machine_does(cluster):
    hosts = cluster.hosts
    first, second = (write_jsonl(hosts.folder / f"{n}.jsonl", posts(150, n)) for n in (1, 2))
    following = cluster.serve_site(200, 0)

    # A store from one machine carries on at the head.
    cluster.alone(f"run {first}")
    cluster.store.parent.mkdir(exist_ok=True)
    cluster.alone("backup /mnt/home/moved")
    (hosts.home("launcher") / "moved").rename(cluster.store)
    hosts.connect("two", False)
    cluster.up()
    cluster.wait_for_hosts("one")
    assert "Added 150" in cluster.exec(f"graffiti add {second} && graffiti train")
    assert shards(cluster, "head")
    assert shards(cluster, "one")

    # A host that joins later gets work with no restart.
    hosts.connect("two", True)
    cluster.wait_for_hosts("one", "two")
    for run in (cluster.graffiti, cluster.alone):
        for arguments in (f"add {second}", f"follow {following}", "start --once", "train"):
            run(arguments)
    assert shards(cluster, "two")
    assert cluster.status()["documents"] == 500
    assert cluster.graffiti("export") == cluster.alone("export")
    assert cluster.suggestions(cluster.graffiti) == cluster.suggestions(cluster.alone)
    assert "sound" in cluster.graffiti("check")

    actors = ask_dashboard(cluster, "/api/v0/actors?limit=1000")["data"]["result"]["result"]
    names = {actor["name"] for actor in actors if actor["state"] == "ALIVE"}
    caches = {f"ClusterCache[{host}]" for host in ("head", ADDRESSES["one"], ADDRESSES["two"])}
    central = {"Master", "TermRegistry", "DocumentRegistry", "Collator[head/0]"}
    assert names >= {*central, *caches, "TagWorker[python]", "TagWorker[baking]"}
    cluster.graffiti(f"add http://{ADDRESSES['launcher']}:9/refused")
    wait_for(lambda: exported_metrics(cluster) >= METRICS, 90)
    assert "127.0.0.1:8265" in hosts.run("head", "ss -ltn")

    cluster.down()
    wait_for(lambda: not cluster.status()["running"])
