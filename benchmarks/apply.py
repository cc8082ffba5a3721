"""`apply` on blogs of several sizes, a tenth of whose posts are untagged.

python -m benchmarks.apply [POSTS...]     by default 1800 10000 100000
"""

import json
import resource
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import GRAFFITI, markdown_table, measure
from benchmarks.synthetic import posts
from graffiti_ray import Collection
from graffiti_ray.store.layout import Store
from tests.support.local_training import local_trainer

SIZES = 1800, 10_000, 100_000
POSTS_IN_A_FOLDER = 500


def write_post(path: Path, post: dict, tagged: bool) -> Path:
    tags = f"tags: {json.dumps(post['tags'])}\n" if tagged else ""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        f"---\ntitle: {post['title']}\ndate: {post['date']}\n{tags}---\n{post['text']}\n"
    )
    return path


def cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def time_blog(count: int, folder: Path) -> list[list[object]]:
    blog, store = folder / "blog", ("--store", folder / "store")
    made = posts(count + 1)
    for number, post in zip(range(count), made, strict=False):
        write_post(blog / str(number // POSTS_IN_A_FOLDER) / f"{number}.md", post, number % 10 > 0)
    Collection(folder / "store").add(blog)
    local_trainer(Store(folder / "store")).train()
    new = write_post(blog / "new.md", next(made), tagged=False)
    commands = {
        "one post, as a commit hook": (new, "--min-score", "0.01", "--yes"),
        "--dry-run": (blog, "--dry-run"),
        "--stored all --dry-run": (blog, "--stored", "all", "--dry-run"),
        "--stored all --min-score 0 --yes": (blog, "--stored", "all", "--min-score", "0", "--yes"),
        "--undo": ("--undo", "--yes"),
    }
    rows: list[list[object]] = []
    for name, arguments in commands.items():
        before = cpu_seconds()
        done = measure(GRAFFITI, "apply", *arguments, "--json", *store, memory=True)
        figures = f"{done.seconds:.2f}", f"{cpu_seconds() - before:.2f}", f"{done.peak_mb:.0f}"
        rows.append([f"{count:,}", name, f"{len(done.output.splitlines()):,}", *figures])
        print(*rows[-1], file=sys.stderr)
    return rows


def main() -> None:
    rows = []
    for count in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as folder:
            rows += time_blog(count, Path(folder))
    print(markdown_table(["posts", "apply", "changes", "seconds", "CPU seconds", "peak MB"], rows))


if __name__ == "__main__":
    main()
