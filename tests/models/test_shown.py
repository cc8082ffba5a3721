import random

import pytest

from graffiti_ray import Tagger
from graffiti_ray.models.verdicts import MOST_SHOWN, worth_showing
from tests.models.topics import topic_posts


@pytest.mark.parametrize("trained_on", [3, 40])
def test_those_shown_are_the_best_cut_of_the_full_list(trained_on):
    tagger, rng = Tagger.fit(topic_posts(trained_on)), random.Random(0)
    for post in topic_posts(40, seed=1):
        text = " ".join(rng.sample(post["text"].split(), rng.randint(1, 12)))
        asked = {"title": rng.choice(["", "Zeppelin", "Zeppelins and Zeppelin"])}
        asked["given"] = rng.choice([[], ["food"], ["zeppelin"]])
        full = [each for each in tagger.suggest(text, k=MOST_SHOWN, **asked) if each.score]
        best = full[: worth_showing([each.score for each in full])]
        assert tagger.suggest(text, **asked) == best
