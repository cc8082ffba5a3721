"""What learning between trainings gains and costs, in one process and in CPU time.

    python -m benchmarks.learning CORPORA [NAME...]

Each test document is predicted and then learnt, in order. The user also rejects every wrong tag
that was not a "no". `--validate` holds out the newest fifth of the train split instead.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import fmean, median

import msgspec

from benchmarks.measuring import markdown_table, read_jsonl
from benchmarks.quality import ANNIF, Outcomes, calibration_error, ndcg
from graffiti_ray.document import fold_tag
from graffiti_ray.models import storage
from graffiti_ray.models.learnt import Learnt
from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.suggester import Suggester
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.trained import Trained
from graffiti_ray.models.training import train_part
from graffiti_ray.settings.models import ModelSettings
from tests.support.corpus import build_corpus, examples_of

MOST_HELD_OUT = 1500
LEARNT = 500  # documents, where costs are measured


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return 1000 * (time.process_time() - started)


def suggest(part: Suggester, examples: list[Example]) -> Outcomes:
    found = part.suggest_batch([Query(e.text, e.title, e.url) for e in examples], k=5)
    return [(list(e.tags), msgspec.to_builtins(f)) for e, f in zip(examples, found, strict=True)]


def as_you_go(trained: Trained, examples: list[Example], reject: bool = True) -> Outcomes:
    part, outcomes = Suggester(trained), []
    for example in examples:
        [(tags, found)] = suggest(part, [example])
        outcomes.append((tags, found))
        offered = {fold_tag(s["tag"]) for s in found if reject and s["verdict"] != "no"}
        wrong = sorted(offered.difference(map(fold_tag, tags)))
        part.learn([msgspec.structs.replace(example, rejected=wrong)])
    return outcomes


def gains(trained: Trained, test: list[Example]) -> dict[str, float]:
    frozen, learning = suggest(Suggester(trained), test), as_you_go(trained, test)
    return {
        "nDCG@5, frozen": ndcg(frozen),
        "as you go": ndcg(learning),
        "ratio": ndcg(learning) / ndcg(frozen),
        "ECE, frozen": calibration_error(frozen),
        "ECE, as you go": calibration_error(learning),
    }


def costs(trained: Trained, test: list[Example]) -> dict[str, float]:
    """In milliseconds, with up to 500 documents learnt."""
    frozen, part, asked = Suggester(trained), Suggester(trained), test[-50:]
    batch = test[:-50][:LEARNT]
    learning = milliseconds(part.learn, batch) / len(batch)
    saved = b"".join(storage.pack(part.learnt))
    loading = milliseconds(lambda: Suggester(trained, storage.unpack(Learnt, saved)))
    times = [[milliseconds(suggest, each, [e]) for each in (frozen, part)] for e in asked]
    without, with_learnt = map(median, zip(*times, strict=True))
    one_more = [milliseconds(part.learn, [e]) + milliseconds(suggest, part, [e]) for e in asked]
    return {
        "learn in a batch, each": learning,
        "load": loading,
        "learn one and suggest": median(one_more),
        "suggest, frozen": without,
        "suggest, over frozen": with_learnt / without,
    }


def table(results: dict[str, dict[str, float]], digits: int) -> str:
    columns = list(next(iter(results.values())))
    means = {column: fmean(row[column] for row in results.values()) for column in columns}
    rows = (results | {"**mean**": means}).items()
    cells = [[name, *(f"{value:.{digits}f}" for value in row.values())] for name, row in rows]
    return markdown_table(["corpus", *columns], cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/{train,test}.jsonl.gz")
    parser.add_argument("names", nargs="*", default=list(ANNIF))
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    gained, spent = {}, {}
    for name in arguments.names:
        documents = read_jsonl(arguments.corpora / name / "train.jsonl.gz")
        if arguments.validate:
            held = min(len(documents) // 5, MOST_HELD_OUT)
            documents, test = documents[:-held], documents[-held:]
        else:
            test = read_jsonl(arguments.corpora / name / "test.jsonl.gz")
        trained = train_part(build_corpus(documents), ModelSettings(), InlinePool())
        gained[name], spent[name] = (each(trained, examples_of(test)) for each in (gains, costs))
    print(table(gained, 3), table(spent, 2), sep="\n\n")


if __name__ == "__main__":
    main()
