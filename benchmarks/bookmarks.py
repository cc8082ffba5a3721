"""Add a file of 100,000 bookmarks without fetching, and export them again.

python -m benchmarks.bookmarks
"""

import tempfile
from pathlib import Path

from benchmarks.measuring import GRAFFITI, markdown_table, measure
from benchmarks.synthetic import posts
from graffiti_ray.document import Document
from graffiti_ray.targets.export_formats import Entry, netscape

COUNT = 100_000


def main() -> None:
    entries = (
        Entry(
            Document(
                post["url"],
                post["title"],
                post["text"],
                tags=post["tags"],
                date=post["date"],
                extras={"folder": [f"Folder {number // 500}"]},
            )
        )
        for number, post in enumerate(posts(COUNT, words_per_post=30))
    )
    with tempfile.TemporaryDirectory() as folder:
        file, store = Path(folder, "bookmarks.html"), Path(folder, "store")
        file.write_bytes(b"".join(netscape(entries)))
        commands = {
            "add": ("add", file, "--no-fetch"),
            "add again": ("add", file, "--no-fetch"),
            "export": ("export", "--format", "netscape"),
        }
        rows: list[list[object]] = []
        for name, arguments in commands.items():
            measured = measure(GRAFFITI, *arguments, "--store", store, memory=True)
            rows.append([name, f"{measured.seconds:.1f}", f"{measured.peak_mb:.0f}"])
        print(f"{COUNT:,} bookmarks, {file.stat().st_size / 1e6:.0f} MB\n")
    print(markdown_table(["command", "seconds", "peak MB"], rows))


if __name__ == "__main__":
    main()
