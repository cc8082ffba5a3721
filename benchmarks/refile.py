"""How often `apply --refile` puts a bookmark back into the folder that it was taken from.

python -m benchmarks.refile CORPUS_FOLDER...

The folder trees are made from each corpus's training split: its commonest tags are the folders,
and a document lies in the rarest of those that it has. A tenth is taken out. "Strangers" are
documents with none of those tags: the fewer of them move, the better.
"""

import random
import sys
import tempfile
from collections import Counter
from itertools import product
from pathlib import Path

from benchmarks.measuring import markdown_table, read_jsonl
from graffiti_ray.document import Document
from graffiti_ray.operations import applying
from graffiti_ray.store.layout import Store, create_store
from graffiti_ray.targets.export_formats import Entry, netscape
from graffiti_ray.targets.planning import Policy

TREES = ((300, 12), (1500, 30))  # bookmarks and folders
STRANGERS = 100


def folder_tree(posts: list[dict], count: int, folders: int) -> tuple[list[tuple[dict, str]], list]:
    """The newest posts that have a folder, each with its name, and some that have none."""
    uses = Counter(tag for post in posts[-2 * count :] for tag in post["tags"])
    common = dict(uses.most_common(folders))
    filed, strangers = [], []
    for post in reversed(posts):
        if names := [tag for tag in post["tags"] if tag in common]:
            filed.append((post, min(names, key=common.__getitem__)))
        else:
            strangers.append(post)
        if len(filed) == count:
            break
    return filed, strangers[:STRANGERS]


def refile(filed: list, strangers: list, with_text: bool, min_score: float | None = None) -> tuple:
    """The planned moves, and the folder that each bookmark which was taken out came from."""
    taken = {post["url"]: name for post, name in random.Random(0).sample(filed, len(filed) // 10)}
    entries = [
        Entry(
            Document(
                post["url"],
                post["title"],
                post["text"][:5000] if with_text else "",
                date=post.get("date"),
                extras={"folder": [name] if name and post["url"] not in taken else []},
            )
        )
        for post, name in [*filed, *((post, "") for post in strangers)]
    ]
    entries.sort(key=lambda entry: entry.names("folder"))
    with tempfile.TemporaryDirectory() as folder:
        file, store = Path(folder, "bookmarks.html"), Path(folder, "store")
        file.write_bytes(b"".join(netscape(entries)))
        create_store(store)
        policy = Policy(refile=True, min_score=min_score)
        changes = applying.plan(Store(store), [str(file)], policy).changes
    return {change.name: change.move for change in changes}, taken


def main() -> None:
    rows: list[list[object]] = []
    for corpus in map(Path, sys.argv[1:]):
        posts = read_jsonl(corpus / "train.jsonl.gz")
        for (count, folders), with_text in product(TREES, (False, True)):
            filed, strangers = folder_tree(posts, count, folders)
            moves, taken = refile(filed, strangers, with_text)
            moved = [url for url in moves if url in taken]
            right = sum(moves[url].destination == (taken[url],) for url in moved)
            tree = [corpus.name, len(filed), "text" if with_text else "titles", len(taken)]
            rows.append(
                [*tree, len(moved), right, f"{len(moves) - len(moved)} of {len(strangers)}"]
            )
    header = ["corpus", "bookmarks", "from", "taken out", "moved", "right", "strangers moved"]
    totals = [sum(int(str(row[column])) for row in rows) for column in (3, 4, 5)]
    print(markdown_table(header, [*rows, ["all", "", "", *totals, ""]]))


if __name__ == "__main__":
    main()
