"""How much of each corpus's own nDCG@5 is left when several share one store.

python -m benchmarks.mixed CORPORA [NAME,NAME...]...

Without names: the Finnish corpus with the link blog, all corpora, and all but `se-science`.
It trains in this process, which gives the same model as `graffiti run`.
"""

import argparse
from functools import cache
from pathlib import Path
from statistics import fmean

from benchmarks.measuring import markdown_table, read_jsonl
from graffiti_ray.evaluation.metrics import ranking_metrics
from graffiti_ray.identity import url_key
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.models.tag_model import TagModel

QUESTIONS = {
    "with the URL": lambda post: Query(post.text, post.title, post.url),
    "text alone": lambda post: Query(post.text, post.title),
}


class Corpora:
    def __init__(self, folder: Path, validation: int | None, urls: bool) -> None:
        self._folder, self._validation, self._urls = folder, validation, urls
        self.split = cache(self._split)
        self.alone = cache(lambda name: self.scores(self.fit([name]), name))

    def _read(self, name: str, split: str) -> list[Example]:
        return [
            Example(
                url_key(post["url"]),
                post["text"],
                post["title"] or "",
                post["url"] if self._urls else None,
                post["date"],
                post["tags"],
            )
            for post in read_jsonl(self._folder / name / f"{split}.jsonl.gz")
        ]

    def _split(self, name: str) -> tuple[list[Example], list[Example]]:
        train = self._read(name, "train")
        if not self._validation:
            return train, self._read(name, "test")
        train = train[:: -(-len(train) // self._validation)]
        older = int(0.85 * len(train))
        return train[:older], train[older:]

    def fit(self, names: list[str]) -> TagModel:
        return fit_model(post for name in names for post in self.split(name)[0])

    def scores(self, model: TagModel, name: str) -> list[float]:
        """For each way of asking."""
        test, scores = self.split(name)[1], []
        for question in QUESTIONS.values():
            answers = model.suggest_batch(list(map(question, test)), k=5)
            pairs = zip(test, answers, strict=True)
            metrics = ranking_metrics((post.tags, [s.tag for s in found]) for post, found in pairs)
            scores.append(metrics["nDCG@5"])
        return scores


def report(corpora: Corpora, names: list[str]) -> str:
    model = corpora.fit(names)
    shares = {
        name: [
            mixed / alone
            for mixed, alone in zip(corpora.scores(model, name), corpora.alone(name), strict=True)
        ]
        for name in names
    }
    columns = list(zip(*shares.values(), strict=True))
    shares |= {"mean": list(map(fmean, columns)), "lowest": list(map(min, columns))}
    rows = [[name, *(f"{share:.3f}" for share in row)] for name, row in shares.items()]
    megabytes = sum(map(len, model.files.contents.values())) / 1e6
    summary = f"{megabytes:.0f} MB, in parts of {model.part_sizes} documents"
    return f"{markdown_table(['share left', *QUESTIONS], rows)}\n\n{summary}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("stores", nargs="*", help="each one's corpora, with commas between")
    parser.add_argument(
        "--validation",
        type=int,
        metavar="N",
        help="use at most N training documents of each corpus, and test on the last 15%% of them",
    )
    parser.add_argument("--no-urls", action="store_true", help="as if no document had one")
    options = parser.parse_args()
    every = sorted(path.name for path in options.corpora.iterdir() if path.is_dir())
    stores = [names.split(",") for names in options.stores] or [
        ["annif-library-fi", "simonw-links"],
        every,
        [name for name in every if name != "se-science"],
    ]
    corpora = Corpora(options.corpora, options.validation, not options.no_urls)
    for names in stores:
        print(report(corpora, names), flush=True)


if __name__ == "__main__":
    main()
