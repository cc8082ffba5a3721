"""Seeded collections of several communities, each with words and tags of its own."""

import random
from datetime import date, timedelta

from graffiti_ray.models.suggestion import Example

ENGLISH = "the of and with this that from have"
FINNISH = "ja että mutta ovat tämä kanssa myös joka"


def topic_words(community, topic):
    return [
        f"{community}{'abcdefghijklmnop'[topic]}{ending}"
        for ending in ["ka", "lo", "mi", "nu", "pe"]
    ]


def community(name, count, *, seed=0, site=True, dated=True, filler=ENGLISH, tags=None, words=None):
    """Twelve topics, and a second tag on each post that ties them together.

    `tags` and `words` name another community whose tags or words this one uses.
    """
    rng = random.Random(f"{name} {seed}")
    examples = []
    for number in range(count):
        topics = rng.sample(range(12), 2)
        text = [w for topic in topics for w in rng.choices(topic_words(words or name, topic), k=6)]
        text += rng.sample(filler.split(), 6)
        rng.shuffle(text)
        host = name if site else f"site{rng.randrange(2000)}"
        examples.append(
            Example(
                key=f"{name}/{seed}/{number}",
                text=" ".join(text),
                url=f"https://{host}.example/{seed}/{number}",
                date=(date(2015, 1, 1) + timedelta(number)).isoformat() if dated else None,
                tags=[f"{tags or name}-{topic}" for topic in topics],
            )
        )
    return examples
