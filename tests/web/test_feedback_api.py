from tests.support.cli import graffiti, json_lines, posts, wait_for
from tests.support.filled_store import filled_store
from tests.support.serving import BREAD, as_documents, refusal, serving, stored_tags

STORED = "https://new.example/bread"


def exported(path):
    return json_lines(graffiti("export", "--store", path).stdout)


def test_feedback_survives_a_kill_right_after_the_answer(server):
    server.post("/api/feedback", url=STORED, text="other words", accept=["C++"], reject=["python"])
    server.post("/api/feedback", text="A new note", accept=["web 2.0"])
    server.process.kill()
    documents = exported(server.path)
    [stored] = [document for document in documents if document["url"] == STORED]
    assert (stored["tags"], "sourdough" in stored["text"]) == (["C++"], True)
    assert [d["tags"] for d in documents if d["text"] == "A new note"] == [["web 2.0"]]


def test_a_rejected_tag_is_not_suggested_again_for_that_document(server):
    for document in ({"url": STORED}, {"text": BREAD}):
        assert server.suggested(**document)[0] == "baking"
        server.post("/api/feedback", **document, reject=["BAKING"])
        assert "baking" not in server.suggested(**document, k=6)
    assert server.suggested(text=f"{BREAD} Again.")[0] == "baking"
    [item] = [item for item in server.get("/api/queue")["items"] if item["url"] == STORED]
    assert "baking" not in [found["tag"] for found in item["tags"]]


def test_each_receipt_undoes_its_feedback(server):
    wrong = "https://blog.example/wrong"
    first = server.post("/api/feedback", url=wrong, accept=["soil"], reject=["databases"])
    second = server.post("/api/feedback", id=first["id"], accept=["databases"], reject=["soil"])
    assert (first["tags"], second["tags"]) == (["soil"], ["databases"])
    assert server.post("/api/feedback", **second["undo"])["tags"] == ["soil"]
    assert server.post("/api/feedback", **first["undo"])["tags"] == ["databases"]
    assert server.get("/api/status")["model_current"]


def test_a_batch_with_one_bad_entry_stores_nothing(server):
    documents = [{"url": STORED, "accept": ["baking"]}, {"id": 99999, "accept": ["baking"]}]
    response = server.send("POST", "/api/feedback-batch", json={"documents": documents})
    assert refusal(response) == (404, "No stored document has the ID 99999.")
    assert server.get("/api/queue")["total"] == 3


def test_the_queues_hold_untagged_and_mistagged_documents(reader):
    untagged = reader.get("/api/queue")
    names = [item["url"].rpartition("/")[2] for item in untagged["items"]]
    assert (names, untagged["after"]) == (["bread", "sky", "markup"], None)
    [doubtful] = whole_queue(reader, "doubtful")
    assert doubtful["url"] == "https://blog.example/wrong"
    assert [held["tag"] for held in doubtful["held"]] == ["databases"]
    assert doubtful["tags"][0]["tag"] == "gardening"


def whole_queue(server, kind, on_page=lambda items: None):
    items, cursor = [], {}
    while cursor.get("after", 0) is not None:
        page = server.get("/api/queue", kind=kind, **cursor)
        items += page["items"]
        cursor = {"after": page["after"]}
        on_page(page["items"])
    return items


def test_tagging_while_paging_skips_no_document(server):
    filled_store(server.path, as_documents(posts(50, seed=9, tagged=False)), "/more")

    def accept(items):
        server.post(
            "/api/feedback-batch", documents=[{"id": i["id"], "accept": ["x"]} for i in items]
        )
        server.get("/api/tags")

    assert len({item["id"] for item in whole_queue(server, "untagged", accept)}) == 53
    assert server.get("/api/queue")["total"] == 0
    assert {"tag": "x", "documents": 53} in server.get("/api/tags")["tags"]


def test_a_new_tag_is_suggested_at_once_and_undone_as_quickly(local):
    chess = "rook bishop knight pawn gambit checkmate"
    documents = [{"text": f"{chess} {number}", "accept": ["Chess"]} for number in range(4)]
    receipts = local.post("/api/feedback-batch", documents=documents)["results"]
    assert local.suggested(text=chess, known_only=True)[0] == "Chess"
    undone = local.post("/api/feedback-batch", documents=[each["undo"] for each in receipts])
    assert "Chess" not in local.suggested(text=chess, known_only=True, k=6)
    assert local.get("/api/overview")["documents"] == 244
    local.post("/api/feedback", **undone["results"][0]["undo"])
    assert stored_tags(local.path)[f"{chess} 0"] == ["Chess"]


def test_the_server_trains_by_itself_when_its_model_is_of_no_use(store_path):
    (store_path / "model" / "model.json").write_text("{}")
    with serving(store_path, "--no-fetch", settings="") as server:
        wait_for(lambda: server.get("/api/overview")["model"] == 2)
        assert server.suggested(text=BREAD)[0] == "baking"
        wait_for(lambda: server.get("/api/status")["commands"][0]["state"] == "done")
