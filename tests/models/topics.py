"""A small seeded collection in which each tag has words of its own."""

import random
from datetime import date, timedelta

from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.training import train_part
from graffiti_ray.settings.models import ModelSettings
from tests.support.corpus import build_corpus

TOPICS = {
    "baking": "flour yeast dough oven crust knead loaf starter",
    "machine-learning": "neural gradient tensor classifier epoch dataset inference embedding",
    "gardening": "compost seedling mulch prune soil tomato weeds greenhouse",
    "space-travel": "rocket orbit launch booster lunar capsule astronaut payload",
}
FILLER = "notes week idea friend morning story question lesson plan detail the of and with"


def topic_posts(count, seed=0):
    """Posts on baking are tagged "food" as well."""
    rng = random.Random(seed)
    posts = []
    for number in range(count):
        tag = list(TOPICS)[number % len(TOPICS)]
        words = rng.choices(TOPICS[tag].split(), k=10) + rng.choices(FILLER.split(), k=15)
        rng.shuffle(words)
        posts.append(
            {
                "url": f"https://blog.example/{seed}/{number}",
                "title": " ".join(rng.sample(TOPICS[tag].split(), 2)),
                "text": " ".join(words),
                "tags": [tag, "food"] if tag == "baking" else [tag],
                "date": (date(2020, 1, 1) + timedelta(number)).isoformat(),
            }
        )
    return posts


def trained_on(posts, pool=None, **rules):
    return train_part(build_corpus(posts, **rules), ModelSettings(), pool or InlinePool())


def named_after_products(count):
    """Each post is tagged with the product that it announces."""
    posts = topic_posts(count)
    for number, post in enumerate(posts):
        name = "".join("bdgkmprtvz"[int(digit)] + "o" for digit in str(100 + number)).title()
        post["title"], post["text"] = f"{name} is out", f"We tried {name}. {post['text']}"
        post["tags"] = [*post["tags"], name.lower()]
    return posts
