"""Fit the shipped weights of discovery, declared tags and meaning, on the corpora's train splits.

    python -m benchmarks.topic_weights CORPORA [discovery] [declared] [meaning]

They see only counts, shares and similarities: no word or tag of any corpus ends up in them.
"""

import argparse
from importlib import import_module
from pathlib import Path

from benchmarks.measuring import read_jsonl
from benchmarks.topic_weights.fitting import ship


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("subjects", nargs="*", default=["discovery", "declared", "meaning"])
    parser.add_argument("--without", help="leave this corpus out, to see how the weights transfer")
    arguments = parser.parse_args()
    files = sorted(arguments.corpora.glob("*/train.jsonl.gz"))
    corpora = {file.parent.name: read_jsonl(file) for file in files}
    corpora.pop(arguments.without, None)
    for subject in arguments.subjects:
        for name, network in import_module(f"{__package__}.{subject}").fit(corpora).items():
            ship(name, network)


if __name__ == "__main__":
    main()
