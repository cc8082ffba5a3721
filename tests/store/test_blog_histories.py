"""Random lives of a small blog and its copies."""

import random
import shutil
from contextlib import suppress

import pytest

from graffiti_ray.errors import UsageError
from tests.store.blogs import edit, prose, set_tags, tags_of, write_post

POSTS = 5
STEPS = 30
OWN_TAGS = ("red", "blue", "green")


class Life:
    """A post is known here by its tag `idN`, which no step touches."""

    def __init__(self, user, home, seed):
        self.user, self.home, self.random = user, home, random.Random(seed)
        self.folders = [home / "blog"]
        self.rejected = set()
        self.serial = 0
        for n in range(POSTS):
            url = f"url: https://blog.test/{n}\n" if (seed + n) % 3 == 0 else ""
            path = self.folders[0] / "ab"[n % 2] / f"{n}.md"
            write_post(path, f"Post {n}", prose((seed, n), 60), [f"id{n}", *OWN_TAGS], url)
        user.add(self.folders[0])

    def name(self, kind):
        self.serial += 1
        return f"{kind}{self.serial}"

    def folder(self):
        return self.random.choice(self.folders)

    def post(self, folder=None):
        return self.random.choice(sorted((folder or self.folder()).rglob("*.md")))

    def copy(self):
        how = self.random.choice([shutil.copy, shutil.copy2])
        self.folders.append(
            shutil.copytree(self.folder(), self.home / self.name("c"), False, None, how)
        )

    def move(self):
        number = self.random.randrange(len(self.folders))
        self.folders[number] = self.folders[number].rename(self.home / self.name("moved"))

    def zip(self):
        self.user.add(shutil.make_archive(self.home / "backup", "zip", self.folder()))

    def rename(self):
        post = self.post()
        post.rename(post.with_stem(self.name("renamed")))

    def edit(self):
        edit(self.post(), self.name("word"), self.random.choice([None, self.name("Title ")]))

    def cut(self):
        post = self.post(folder := self.folder())
        self.user.add(folder)
        whole = post.read_bytes()
        post.write_bytes(whole[: self.random.randrange(len(whole))])
        self.user.add(folder)
        self.verify()
        post.write_bytes(whole)
        self.user.add(folder)

    def add(self):
        self.user.add(self.folder())

    def apply(self):
        self.user.apply(self.folder(), self.name("written"), complete=True)

    def reject(self):
        """In Graffiti, or by deleting the tag from a file that it knows."""
        post = self.post(folder := self.folder())
        self.user.add(folder)
        id, *tags = tags_of(post)
        if tags:
            tag = self.random.choice(tags)
            if self.random.random() < 0.5:
                self.user.review(post, tag, "rejected")
            else:
                set_tags(post, [id, *(other for other in tags if other != tag)])
                self.user.add(folder)
            self.rejected.add((id, tag))

    def undo(self):
        with suppress(UsageError):  # nothing to undo
            self.user.undo()

    def verify(self):
        documents = self.user.documents()
        ids = [[tag for tag in document.tags if tag.startswith("id")] for document in documents]
        assert sorted(ids) == [[f"id{n}"] for n in range(POSTS)]
        for (id,), document in zip(ids, documents, strict=True):
            rejected = {tag for post, tag in self.rejected if post == id}
            assert set(document.tags) == {id, *OWN_TAGS} - rejected
            assert {document.states.get(tag) for tag in rejected} <= {"rejected"}


@pytest.mark.parametrize("seed", range(12))
def test_documents_are_the_posts_and_nothing_written_or_rejected_is_learnt(user, tmp_path, seed):
    life = Life(user, tmp_path, seed)
    steps = [
        "copy",
        "move",
        "zip",
        "rename",
        "edit",
        "cut",
        "add",
        "add",
        "apply",
        "reject",
        "undo",
    ]
    for step in life.random.choices(steps, k=STEPS):
        print(step)
        getattr(life, step)()
        life.verify()
