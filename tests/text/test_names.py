from itertools import permutations

import numpy as np
import pytest

from graffiti_ray.models.names import index_names
from graffiti_ray.text.language import Language
from graffiti_ray.text.lexicon import build_lexicon
from graffiti_ray.text.locate import Locator
from graffiti_ray.text.spans import find_spans
from graffiti_ray.text.tokenizer import document_words, split_words
from graffiti_ray.text.tokens import number_words
from tests.support.corpus import train_tagger

ENGLISH = Language("en", frozenset({"the"}))


def named(text, tags, aliases=None):
    names = index_names(tags, [], np.ones(len(tags)), ENGLISH, aliases)
    tokens = number_words([document_words("", text, None)], ENGLISH)[0].tokens()
    return {tags[tag] for tag in names.mentions(find_spans(tokens)).tag}


@pytest.mark.parametrize(
    ("text", "tags", "found"),
    [
        ("Modules in C++20", ["C++", "C"], {"C++"}),
        ("Python3, Vue3 and .NET8", ["python", "vue", ".NET"], {"python", "vue", ".NET"}),
        ("Spring Boot3 in C99", ["spring-boot", "c"], {"spring-boot", "c"}),
        ("Python3 and C++20", ["python", "python3", "c++", "c++20"], {"python3", "c++20"}),
        ("Python3.11", ["python", "python 3.11"], {"python 3.11"}),
        ("Vue3.4", ["vue"], {"vue"}),
        ("Python2", ["python", "python3"], {"python"}),
        ("Python on the web", ["python3", "web3"], set()),
        ("Cloudflare R2", ["r"], set()),
        ("고양이들에게는 책을 읽어 준다", ["고양이", "책"], {"고양이", "책"}),
        (
            "여행하면서 Docker로 머신 러닝을",
            ["여행", "docker", "머신러닝"],
            {"여행", "docker", "머신러닝"},
        ),
        ("사과와 마을의 지도", ["사", "마", "지", "사과", "마을"], {"사과", "마을"}),
        ("ปีหน้าจะไปท่องเที่ยวน้ำตก", ["ท่องเที่ยว", "น้ำตก", "กีฬา"], {"ท่องเที่ยว", "น้ำตก"}),
    ],
)
def test_a_text_names_its_tags(text, tags, found):
    assert named(text, tags) == found


def test_other_labels_count_as_mentions():
    aliases = {"cars": ["motor vehicle", "Auto"], "absent": ["train"]}
    assert named("Motor vehicles", ["cars", "rail"], aliases) == {"cars"}
    assert named("Ein Auto, a train", ["cars", "rail"], aliases) == {"cars"}


def test_a_korean_word_is_one_term_under_any_particle():
    words = ["김치", "김치를", "김치에서는", "김치입니다", "김치찌개"]
    lexicon = build_lexicon(words, ENGLISH)
    assert len(set(lexicon.stem[:4].tolist())) == 1
    assert lexicon.pieces[0, 0] == lexicon.pieces[4, 0] != 0


@pytest.mark.parametrize(
    ("text", "word"), [("แม่ทำต้มยำใส่พริก", "ต้มยำ"), ("정책, 책", "책"), ("on .NET8", ".NET8")]
)
def test_a_word_is_found_where_it_was_written(text, word):
    start = text.rindex(word)
    assert Locator(text).find([split_words(word)], 5) == [(start, start + len(word))]


def test_korean_is_tagged_through_particles_that_training_never_saw(tmp_path):
    topics = {
        "요리": "김치 된장 불고기 양념",
        "운동": "축구 선수 경기장 감독",
        "여행": "호텔 공항 바다 기차",
    }
    tagged = [
        {"text": " ".join(word + "에서" for word in words), "tags": [tag]}
        for tag, text in topics.items()
        for words in permutations(text.split(), 3)
    ]
    best = train_tagger(tagged, tmp_path).suggest(text="김치를 불고기와 양념으로 먹었다")[0]
    assert (best.tag, best.verdict) == ("요리", "yes")
