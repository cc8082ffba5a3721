"""The jobs that need the peers' libraries. Runs on their Python, in their scratch folder."""

import gzip
import json
import statistics
import sys
import time
from pathlib import Path

MLLM_DOCUMENTS = 5000  # its model is small, so more would only cost it time
WARM_DOCUMENTS = 300


def segmenter(corpus):
    if corpus.name.endswith("-zh"):
        import rjieba

        return lambda text: " ".join(rjieba.cut(text))
    if corpus.name.endswith("-ja"):
        import fugashi

        return fugashi.Tagger("-Owakati").parse
    return str


def convert(folder):
    corpus = Path(folder)
    segment = segmenter(corpus)
    splits = {}
    for name in ("train", "test"):
        with gzip.open(corpus / f"{name}.jsonl.gz", "rt") as lines:
            splits[name] = [json.loads(line) for line in lines]
    tags = sorted({tag for document in splits["train"] for tag in document["tags"]})
    uris = {tag: f"http://example.org/{number}" for number, tag in enumerate(tags)}
    with Path("tags.tsv").open("w") as vocabulary:
        for tag, uri in uris.items():
            label = " ".join(segment(tag.replace("-", " ")).split()) or tag
            print(f"<{uri}>\t{label}", file=vocabulary)

    def line(document):
        record = {"text": segment(f"{document['title']}.\n\n{document['text']}")}
        if subjects := [{"uri": uris[tag]} for tag in document["tags"] if tag in uris]:
            record["subjects"] = subjects
        return json.dumps(record) + "\n"

    train = [line(document) for document in splits["train"]]
    Path("bonsai.jsonl").write_text("".join(train))
    Path("mllm.jsonl").write_text("".join(train[-MLLM_DOCUMENTS:]))
    Path("test.jsonl").write_text("".join(map(line, splits["test"])))


def records(name):
    with Path(name).open() as lines:
        return [json.loads(line) for line in lines]


def median_ms(suggest):
    seconds = []
    for record in records("test.jsonl")[:WARM_DOCUMENTS]:
        started = time.perf_counter()
        suggest(record["text"])
        seconds.append(time.perf_counter() - started)
    return 1000 * statistics.median(seconds)


def warm_annif():
    from annif.corpus import Document
    from annif.registry import AnnifRegistry

    project = AnnifRegistry("projects.cfg", "data", True).get_project("ensemble")
    return median_ms(lambda text: project.suggest([Document(text)]))


def warm_fasttext():
    import fasttext

    def flat(text):
        return " ".join(text.lower().split())

    with Path("fasttext.txt").open("w") as file:
        for record in records("bonsai.jsonl"):
            labels = (f"__label__{subject['uri']}" for subject in record["subjects"])
            print(*labels, flat(record["text"]), file=file)
    # The shape of its tutorial's model. Only suggesting is timed, so one epoch will do.
    model = fasttext.train_supervised(
        "fasttext.txt", epoch=1, wordNgrams=2, bucket=200_000, dim=50, loss="ova", verbose=0
    )
    return median_ms(lambda text: model.predict([flat(text)], k=10))


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (convert, warm_annif, warm_fasttext)}
    print(json.dumps(jobs[sys.argv[1]](*sys.argv[2:])))
