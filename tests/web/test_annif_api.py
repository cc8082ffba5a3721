import pytest
import requests
from annif_client import AnnifClient

from tests.support.cli import TOPICS, graffiti, json_lines, posts
from tests.support.serving import BREAD, NO_TRAINING, refusal, serving, trained_store


def client_of(server, credentials=""):
    return AnnifClient(api_base=f"http://{credentials}127.0.0.1:{server.port}/v1/")


def tags_of(server, text):
    documents = json_lines(graffiti("export", "--store", server.path).stdout)
    return [sorted(document["tags"]) for document in documents if document["text"] == text]


def test_the_client_lists_projects_and_suggests(reader):
    client = client_of(reader)
    assert client.api_info["title"] == "Annif REST API"
    [project] = client.projects
    assert project == client.get_project("graffiti")
    assert (project["is_trained"], project["vocab"]["size"]) == (True, 6)
    results = client.suggest("graffiti", BREAD, limit=3)
    assert len(results) == 3
    assert (results[0]["uri"], results[0]["label"]) == ("urn:graffiti:tag:baking", "baking")
    assert client.suggest("graffiti", BREAD, threshold=results[0]["score"]) == results[:1]
    assert client.suggest("graffiti", BREAD, limit=0) == client.suggest("graffiti", "") == []
    batch = [{"text": "comet telescope"}, {"text": BREAD, "document_id": "b"}]
    answers = client.suggest_batch("graffiti", batch, limit=1)
    named = [(answer["document_id"], answer["results"][0]["label"]) for answer in answers]
    assert named == [(None, "astronomy"), ("b", "baking")]


def test_numbers_may_be_spelt_as_people_type_them(reader):
    def results(**limits):
        form = {"text": BREAD, **limits}
        return reader.send("POST", "/v1/projects/graffiti/suggest", data=form).json()["results"]

    assert len(results(threshold="0.5")) == 1
    for spelt in (".5", "+.5", "5e-1", "00.50", " 0.5"):
        assert results(threshold=spelt) == results(threshold="0.5")
    assert len(results(limit="02", threshold="0.")) == 2


def test_errors_are_annifs(reader):
    client = client_of(reader)
    with pytest.raises(ValueError, match="Project 'nope' not found"):
        client.suggest("nope", BREAD)
    with pytest.raises(requests.HTTPError, match="400"):
        client.suggest_batch("graffiti", [{"text": "a"}] * 33)
    for form in (
        {"limit": 1},
        {"text": "a", "limit": -1},
        {"text": "a", "language": "xx"},
        {"text": "a", "threshold": "nan"},
    ):
        assert refusal(reader.send("POST", "/v1/projects/graffiti/suggest", data=form))[0] == 400


def test_learning_stores_tags_and_a_clients_own_uri_comes_back(server):
    client = client_of(server)
    own = {"uri": "http://example.org/sky", "label": "Astronomy"}
    subjects = [{"uri": "urn:graffiti:tag:baking"}, {"uri": "urn:graffiti:tag:c%2B%2B"}, own]
    examples = [{"text": "Learn this", "subjects": subjects}, {"text": "Skip this"}]
    for _ in range(2):
        assert client.learn("graffiti", examples).status_code == 204
    assert tags_of(server, "Learn this") == [["Astronomy", "baking", "c++"]]
    assert tags_of(server, "Skip this") == []
    assert client.suggest("graffiti", "comet telescope orbit")[0]["uri"] == own["uri"]
    client.learn("graffiti", [{"text": "By URI alone", "subjects": [{"uri": own["uri"]}]}])
    assert tags_of(server, "By URI alone") == [["Astronomy"]]


def test_a_vocabularys_uris_come_back_behind_a_token_and_a_project_id(tmp_path):
    uris = {tag: f"http://example.org/Concept#{tag.upper()}" for tag in TOPICS}
    store = trained_store(tmp_path / "store", posts(60), uris)
    with store.documents.editing_book() as book:
        book.notations[uris["baking"]] = "641.8"
    settings = f'{NO_TRAINING}[serve]\nproject_id = "yso-en"\ntoken = "0123456789abcdef"\n'
    with serving(store.path, settings=settings) as server:
        client = client_of(server, "annif:0123456789abcdef@")
        best = client.suggest("yso-en", BREAD)[0]
        assert (best["uri"], best["notation"]) == (uris["baking"], "641.8")
        client.learn("yso-en", [{"text": "Learn this", "subjects": [{"uri": uris["python"]}]}])
        assert tags_of(server, "Learn this") == [[uris["python"]]]
        with pytest.raises(requests.HTTPError, match="401"):
            client_of(server).suggest("yso-en", BREAD)
