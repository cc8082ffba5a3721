"""Small blogs to copy, rename and edit."""

import random
import re

WORDS = [
    f"{a}{b}" for a in ("ba", "de", "ki", "lo", "mu", "su") for b in ("ra", "ten", "mil", "vo")
]


def prose(seed, words=40):
    return " ".join(random.Random(str(seed)).choices(WORDS, k=words))


def write_post(path, title, text, tags=(), more=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\ntitle: {title}\n{more}tags: [{', '.join(tags)}]\n---\n{text}\n")
    return path


def write_blog(folder, count=6, seed="", urls=False):
    """The first post has no tags."""
    for n in range(count):
        url = f"url: /{n}/\n" if urls else ""
        tags = ["red", "blue"] if n else []
        write_post(folder / f"{n}.md", f"Post {seed}{n}", prose((seed, n)), tags, url)
    return folder


def tags_of(path):
    return re.findall(r"[\w-]+", re.search(r"^tags: \[(.*)\]$", path.read_text(), re.M)[1])


def set_tags(path, tags):
    line = f"tags: [{', '.join(tags)}]"
    path.write_text(re.sub(r"^tags: .*$", line, path.read_text(), count=1, flags=re.M))


def edit(path, words="and a few more words", title=None):
    text = f"{path.read_text().rstrip()} {words}\n"
    path.write_text(re.sub(r"title: .*", f"title: {title}", text, count=1) if title else text)
