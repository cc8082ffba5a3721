"""Annif, set up as its users run it on CPUs: Omikuji Bonsai with bigrams, plus MLLM."""

import configparser
import json
from pathlib import Path

from benchmarks.measuring import measure

INSIDE_PEERS = Path(__file__).with_name("inside_peers.py")


def annif(peers_python: Path, scratch: Path, *arguments: object, stdin: str = "") -> float:
    """Seconds for the whole command."""
    return measure(peers_python.with_name("annif"), *arguments, cwd=scratch, stdin=stdin).seconds


def inside_peers(peers_python: Path, scratch: Path, job: str, *arguments: object) -> object:
    output = measure(peers_python, "-P", INSIDE_PEERS, job, *arguments, cwd=scratch).output
    return json.loads(output.splitlines()[-1])  # the peers' libraries print too


def prepare(corpus: Path, scratch: Path, peers_python: Path) -> dict:
    """Train the project `ensemble` in the scratch folder, unless it is there.

    Converting the corpus, segmenting Chinese and Japanese, and loading the vocabulary are
    off the clock.
    """
    if (scratch / "data" / "projects" / "mllm").exists():
        return {}
    scratch.mkdir(parents=True, exist_ok=True)
    inside_peers(peers_python, scratch, "convert", corpus.resolve())
    stemmer = "finnish" if corpus.name.endswith("-fi") else "english"
    analyzer = f"snowball({stemmer},token_min_length=2)"
    bonsai = {"cluster_balanced": False, "cluster_k": 100, "max_depth": 3, "ngram": 2, "min_df": 2}
    projects = configparser.ConfigParser()
    for name, settings in {
        "bonsai": {"backend": "omikuji", "analyzer": analyzer, **bonsai},
        "mllm": {"backend": "mllm", "analyzer": analyzer},
        "ensemble": {"backend": "ensemble", "sources": "bonsai,mllm"},
    }.items():
        projects[name] = {"name": name, "language": "en", "vocab": "tags", **settings}
    with (scratch / "projects.cfg").open("w") as file:
        projects.write(file)
    annif(peers_python, scratch, "load-vocab", "--force", "--language", "en", "tags", "tags.tsv")
    seconds = [
        annif(peers_python, scratch, "train", "--jobs", 0, name, f"{name}.jsonl")
        for name in ("bonsai", "mllm")
    ]
    return {"train_s": sum(seconds)}
