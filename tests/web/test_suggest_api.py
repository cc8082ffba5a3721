import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import psutil
import pytest

from graffiti_ray import Tagger
from graffiti_ray.document import Document
from graffiti_ray.operations.feedback import Feedback, give_feedback
from graffiti_ray.operations.tags import merge_tags
from graffiti_ray.store.layout import Store, create_store
from tests.store.read_only import MOUNT
from tests.support.cli import posts, wait_for
from tests.support.serving import BREAD, BREAD_PAGE, refusal, serving, trained_store
from tests.support.stores import train_in_process


def test_the_server_says_what_the_tagger_says(reader):
    expected = Tagger.load(reader.path).suggest(BREAD, k=4)
    tags = reader.post("/api/suggest", text=BREAD, k=4)["tags"]
    assert [(t["tag"], t["verdict"]) for t in tags] == [(t.tag, t.verdict) for t in expected]
    assert [t["score"] for t in tags] == pytest.approx([t.score for t in expected])
    assert tags[0]["tag"] == "baking"


def test_html_is_read_as_its_article(reader):
    result = reader.post("/api/suggest", html=BREAD_PAGE, explain=True)
    assert (result["title"], result["text"]) == ("Weekend", BREAD)
    assert result["tags"][0]["tag"] == "baking"


def test_a_stored_url_needs_no_fetch_and_mentions_point_into_the_text(reader):
    result = reader.post("/api/suggest", url="http://NEW.example/bread?utm_source=x", explain=True)
    mentions = result["tags"][0]["explanation"]["mentions"]
    assert {result[m["field"]][m["start"] : m["end"]] for m in mentions} == {"Baking", "baking"}


def test_given_tags_are_not_suggested(reader):
    assert "baking" not in reader.suggested(text=BREAD, given=["Baking"], k=5)


def test_a_batch_keeps_its_order_and_a_missing_page_costs_only_itself(reader):
    documents = [{"text": "telescope comet orbit"}, {"url": "https://x.example/"}, {"text": BREAD}]
    first, missing, last = reader.post("/api/suggest-batch", documents=documents, k=1)["results"]
    assert [first["tags"][0]["tag"], last["tags"][0]["tag"]] == ["astronomy", "baking"]
    assert "--no-fetch" in missing["problem"]


def test_requests_at_once_each_get_their_own_answer(reader):
    asked = [
        {"text": post["text"] * (1000 if number == 7 else 1), "k": 1 + number % 3}
        for number, post in enumerate(posts(60, seed=5))
    ]
    with ThreadPoolExecutor(20) as pool:
        together = list(pool.map(lambda body: reader.suggested(**body), asked))
    assert together == [reader.suggested(**body) for body in asked]


def test_the_serving_process_never_loads_ray(reader):
    reader.get("/api/status"), reader.get("/api/queue")
    mapped = [mapping.path for mapping in psutil.Process(reader.process.pid).memory_maps()]
    assert any("numpy" in path for path in mapped)
    assert not any("_raylet" in path for path in mapped)


def test_a_url_in_a_request_reaches_no_private_address(store_path, site):
    with serving(store_path) as server:
        response = server.send("POST", "/api/suggest", json={"url": f"{site.url}/bread"})
        status, detail = refusal(response)
    assert (status, site.asked) == (422, [])
    assert "--allow-host" in detail


def test_urls_are_fetched_and_a_slow_one_blocks_nothing(store_path, site):
    with serving(store_path, "--allow-host", "127.0.0.1") as server, ThreadPoolExecutor() as pool:
        slow = pool.submit(server.suggested, url=f"{site.url}/slow")
        wait_for(lambda: "/slow" in site.asked)
        assert server.suggested(text=BREAD)[0] == "baking"
        assert server.suggested(url=f"{site.url}/bread")[0] == "baking"
        gone = server.post("/api/suggest", url=f"{site.url}/gone", title="Comet and telescope", k=1)
        assert (gone["tags"][0]["tag"], "404" in gone["problem"]) == ("astronomy", True)
        for _ in range(2):  # the second time, it is stored
            server.post("/api/feedback", url=f"{site.url}/bread", accept=["loaves"])
        assert site.asked.count("/bread") == 2
        assert not slow.done()
        site.release.set()
        assert "baking" in slow.result()


def test_new_models_are_picked_up_with_no_dropped_request(server):
    store, done = Store(server.path), threading.Event()

    def keep_asking():
        answers = {server.suggested(text=BREAD)[0]}
        while not done.is_set():
            answers.add(server.suggested(text=BREAD)[0])
        return answers

    with ThreadPoolExecutor() as pool:
        askers = [pool.submit(keep_asking) for _ in range(2)]
        try:
            for old, name in pairwise(["baking", "bread", "loaves", "bakery"]):
                merge_tags(store, [old], name)
                train_in_process(store.path)
                assert server.suggested(text=BREAD)[0] == name
        finally:
            done.set()
    assert askers[0].result() | askers[1].result() <= {"baking", "bread", "loaves", "bakery"}
    assert server.get("/api/health") == {"ok": True, "model": 4}


def test_a_model_that_cannot_be_read_leaves_the_last_in_service(server):
    before = server.suggested(text=BREAD)
    broken = server.path / "models" / "broken"
    broken.mkdir()
    (broken / "published.json").write_bytes((server.path / "model/published.json").read_bytes())
    (server.path / "next").symlink_to(broken)
    (server.path / "next").replace(server.path / "model")
    assert server.suggested(text=BREAD) == before
    assert "The last model stays in service" in server.log.read_text()


def test_without_a_model_it_says_to_train(tmp_path):
    create_store(tmp_path / "store")
    with serving(tmp_path / "store", "--no-fetch") as server:
        status, detail = refusal(server.send("POST", "/api/suggest", json={"text": BREAD}))
        assert (status, "graffiti train" in detail) == (503, True)
        assert server.get("/api/queue") == {"items": [], "after": None, "searched": 0, "total": 0}
        assert server.get("/v1/projects/graffiti")["is_trained"] is False


def test_tags_of_private_documents_stay_off_public_ones(serve, tmp_path):
    records = posts(60)
    for record in records:
        record["private"] = "baking" in record["tags"]
    url = "https://new.example/bread"
    server = serve(trained_store(tmp_path, [*records, {"url": url, "text": BREAD}]).path)
    form = {"text": BREAD, "metadata_url": url}
    answers = [
        server.post("/api/suggest", url=url, k=6),
        server.post("/api/suggest", text=BREAD, private=False, k=6),
        server.get("/api/queue")["items"][0],
        server.post("/api/review", url=url)["item"],
        server.post("/api/review", url=f"{url}/2", text=BREAD)["item"],
    ]
    annif = server.send("POST", "/v1/projects/graffiti/suggest", data=form).json()["results"]
    offered = [found["tag"] for answer in answers for found in answer["tags"]]
    assert "baking" not in offered + [found["label"] for found in annif]
    assert server.suggested(text=BREAD)[0] == "baking"


def test_a_read_only_store_is_served(store_path):
    give_feedback(Store(store_path), [Feedback(Document(page="rook gambit"), accept=["chess"])])
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", MOUNT, store_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"]).returncode:
        pytest.skip("needs mount namespaces")
    with serving(store_path, "--no-fetch", settings="", within=mounted) as server:
        assert server.suggested(text=BREAD)[0] == "baking"
        assert "chess" in server.suggested(text="A gambit with the rook", k=3)
        assert (
            server.get("/api/overview")["states"]["untagged"]
            == len(server.get("/api/queue")["items"])
            == 3
        )
        refused = server.send("POST", "/api/feedback", json={"id": 0, "accept": ["a"]})
        assert refusal(refused)[0] == 503
