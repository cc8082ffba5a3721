import pytest

from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Example, Query
from tests.models.topics import named_after_products, topic_posts, trained_on
from tests.support.corpus import examples_of

POSTS = topic_posts(200)
BREAD = topic_posts(40, seed=1)[::4]
SOFTWARE = [  # the other kind of baking
    "Baking an image: the packer template installs the kernel and the packages in the image.",
    "Baking the kernel into a server image with packer takes minutes.",
    "Our packer template for baking a server image, packages and all.",
    "Baking a server image from a packer template, with a new kernel.",
]


def score(part, text, tag, title=""):
    [suggestions] = part.suggest_batch([Query(text, title)], k=30)
    return next((s.score for s in suggestions if s.tag == tag), 0)


@pytest.fixture(scope="module")
def trained():
    return trained_on(POSTS)


@pytest.fixture(params=["learnt", "trained"])
def taught(request, trained):
    def teach(documents):
        if request.param == "trained":
            return Suggester(trained_on(POSTS + documents))
        part = Suggester(trained)
        part.learn(examples_of(documents))
        return part

    return teach


@pytest.mark.parametrize("tags", [[], ["baking"]])
def test_three_rejections_halve_even_a_sure_tag(trained, taught, tags):
    part = taught([post | {"tags": tags, "rejected": ["Food"]} for post in BREAD[:3]])
    for post in BREAD[3:]:
        asked = post["text"] + " food", "food", post["title"]
        before = score(Suggester(trained), *asked)
        assert before > 0.9
        assert score(part, *asked) < before / 2
        assert score(part, post["text"], "baking", post["title"]) > 0.65


def test_unrelated_documents_keep_a_rejected_tag(trained, taught):
    part = taught([{"text": text, "rejected": ["baking"]} for text in SOFTWARE[:3]])
    before = score(Suggester(trained), SOFTWARE[3], "baking", "Baking")
    assert score(part, SOFTWARE[3], "baking", "Baking") < before / 2
    assert all(score(part, post["text"] + " baking", "baking") > 0.9 for post in BREAD)


def test_a_tag_that_was_only_ever_proposed_can_be_rejected():
    posts = named_after_products(120)
    rejecting = [{"text": text, "rejected": ["packer"]} for text in SOFTWARE[:3]]
    asked, part = (SOFTWARE[3], "packer", "Packer is out"), Suggester(trained_on(posts))
    before = score(part, *asked)
    part.learn(examples_of(rejecting))
    assert before > 0.05
    assert score(part, *asked) < before / 2
    assert score(Suggester(trained_on(posts + rejecting)), *asked) < before / 2


def test_later_acceptances_speak_for_a_tag_and_earlier_ones_do_not(trained):
    rejections = examples_of([post | {"tags": [], "rejected": ["food"]} for post in BREAD[:3]])
    acceptances, asked = examples_of(BREAD[3:9]), (BREAD[9]["text"], "food", BREAD[9]["title"])
    one, other = Suggester(trained), Suggester(trained)
    one.learn(rejections + acceptances)
    other.learn(acceptances + rejections)
    assert score(other, *asked) < 0.45 < 0.65 < score(one, *asked)


def test_a_rejection_can_be_taken_back(taught):
    part = taught([post | {"tags": [], "rejected": ["food"]} for post in BREAD[:3]])
    part.forget([BREAD[0]["url"]])
    part.learn([Example(post["url"], post["text"]) for post in BREAD[1:3]])
    assert score(part, BREAD[3]["text"], "food", BREAD[3]["title"]) > 0.9
