"""What a score may rest on."""

import random

import numpy as np
import pytest

from graffiti_ray.arrays import Rows
from graffiti_ray.errors import GraffitiError
from graffiti_ray.models import storage
from graffiti_ray.models.blend import ridge
from graffiti_ray.models.blend.vectors import Frequencies
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Query
from tests.models.topics import named_after_products, topic_posts, trained_on

UNRELATED = [
    "The central bank raised interest rates, and the figures for the week show inflation falling.",
    "Le chat dort sur le canapé.",
    "zzz",
]


def suggest(part, text, title="", **options):
    return part.suggest_batch([Query(text, title)], **options)[0]


@pytest.mark.parametrize("count", [3, 30, 300])
@pytest.mark.parametrize("share", [1, 0.9])
def test_a_tag_that_all_documents_have_gets_no_yes_on_unrelated_text(count, share):
    bread = topic_posts(4 * count)[::4]
    others = topic_posts(4 * count)[1::4][: round(count * (1 - share))]
    part = Suggester(trained_on(bread + others))
    for text in UNRELATED:
        assert all(s.verdict != "yes" for s in suggest(part, text, k=3, known_only=True))
    if count > 3:
        post = topic_posts(1, seed=1)[0]
        assert suggest(part, post["text"], post["title"])[0].verdict == "yes"


def test_the_opening_of_a_title_can_mean_a_tag():
    posts = topic_posts(300)
    series = random.Random(0).sample(posts, 32)
    for number, post in enumerate(series):
        post["title"] = f"Loose ends: {post['title']}"
        post["tags"] = post["tags"] + ["roundup"] * (number >= 5)
    part = Suggester(trained_on(posts))
    for post in topic_posts(4, seed=1):
        found = suggest(part, post["text"], f"Loose ends: {post['title']}")
        assert [s.verdict for s in found if s.tag == "roundup"] == ["yes"]


def test_a_new_name_in_the_title_and_on_every_line_beats_unrelated_known_tags():
    text = "\n\n".join(f"In step {n}, Zephyra checks the next row." for n in range(21))
    posts = topic_posts(200)
    posts[::10] = named_after_products(200)[::10]  # one post in ten coins a tag
    best = suggest(Suggester(trained_on(posts)), text, "Trying Zephyra", k=3)[0]
    assert best.tag == "zephyra"


def test_pieces_of_a_chinese_name_are_not_offered_beside_it():
    part = Suggester(trained_on([post | {"tags": []} for post in topic_posts(5)]))
    text = "青岚笔记是一个工具。我用青岚笔记写作，也用青岚笔记整理资料。"
    found = [suggestion.tag for suggestion in suggest(part, text, "试用青岚笔记", k=10)]
    assert [tag for tag in found if tag in "青岚笔记"] == ["青岚笔记"]


def test_a_tag_given_at_random_is_seldom_found():
    rng = random.Random(0)
    posts = [p | {"tags": p["tags"] + ["dice"] * (rng.random() < 0.3)} for p in topic_posts(300)]
    held_out = Suggester(trained_on(posts)).held_out
    assert held_out["dice"][1] < 0.2 * held_out["dice"][0]
    assert held_out["baking"][1] > 0.9 * held_out["baking"][0]


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("First. We like baking a lot! Then more.", "We like baking a lot!"),
        ("Intro\n\nsome\nbaking\n\nEnd", "some baking"),
        ("很好。我喜欢baking。再见", "我喜欢baking。"),
        (
            "word " * 50 + "baking" + " word" * 50,
            "…" + "word " * 16 + "baking" + " word" * 16 + "…",
        ),
    ],
)
def test_a_mention_comes_with_its_sentence(text, sentence):
    found = suggest(Suggester(trained_on(topic_posts(8))), text, k=9, explain=True)
    assert [m.sentence for s in found if s.tag == "baking" for m in s.explanation.mentions] == [
        sentence
    ]


def test_a_model_holds_no_title_or_url():
    post = {"url": "https://secret.example/diary", "title": "Confidential", "tags": ["a"]}
    packed = b"".join(storage.pack(trained_on([*topic_posts(20), post]))).lower()
    assert b"secret.example" not in packed and b"confidential" not in packed


def test_document_frequencies_have_no_ceiling():
    count = 300_000
    terms = Rows(np.arange(count + 1), np.full(count, 8, np.int32), np.ones(count, np.float32))
    frequencies = Frequencies.of([terms])
    assert frequencies.count(np.array([8, 12])).tolist() == [count, 1]
    both = Rows(np.array([0, 2]), np.array([8, 12], np.int32), np.ones(2, np.float32))
    assert frequencies.weigh(both).columns.tolist() == [12]


def test_a_ridge_that_cannot_be_solved_stops_the_training(monkeypatch):
    monkeypatch.setattr(ridge, "PENALTY", -5)
    with pytest.raises(GraffitiError, match="LAPACK"):
        trained_on(topic_posts(20))
