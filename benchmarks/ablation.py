"""What each of the blend's scorers adds: `python -m benchmarks.ablation CORPORA`.

It reads train splits only, and scores each on its newest fifth. For every row a small prior is
made afresh from the older parts, with one scorer's features blanked, and tuned to each corpus.
"""

import argparse
from pathlib import Path
from statistics import fmean

import numpy as np
from msgspec import Struct, structs

from benchmarks.make_prior import fit_prior
from benchmarks.measuring import markdown_table, read_jsonl
from graffiti_ray.evaluation.metrics import DISCOUNTS
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.blend.backtest import Plan, plan_backtest
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.training import block_calls, call, count_examples
from graffiti_ray.models.blend.tuning import Prior, TrainingRows, tune
from graffiti_ray.models.pools import InlinePool
from graffiti_ray.models.preparation import prepare
from tests.support.corpus import build_corpus

MOST_HELD_OUT = 1500
PRIOR_ROWS = 1500  # of each corpus
PRIOR_EPOCHS = 3
FOLDS = 3


class Split(Struct):
    older: TrainingRows
    newest: TrainingRows
    tag_counts: np.ndarray  # of the newest
    columns: dict[str, slice]


def split_corpus(documents: list[dict]) -> Split:
    prepared, pool = prepare(build_corpus(documents), max_tags=0), InlinePool()
    examples = prepared.examples
    older = len(examples) - min(len(examples) // 5, MOST_HELD_OUT)
    held = np.arange(older, len(examples))
    future = (held, np.full(len(held), older), np.zeros(len(held), bool), np.zeros(len(held)))
    past = structs.astuple(plan_backtest(older, prepared.dated))
    plan = Plan(*map(np.concatenate, zip(past, future, strict=True)))
    counted = count_examples(prepared, examples, pool)
    results = pool.map(call, block_calls(counted, plan, examples, pool))
    rows = TrainingRows.join([part for _, parts in results for part in parts])
    batch = Batch(examples.texts.select(slice(1)).tokens(), examples.names)
    queries = counted.scorers.vectorize(batch)
    columns = counted.scorers.describe(queries, Ridges([results[0][0]]).search(queries)).columns
    newest = rows.select(rows.examples >= older)
    tag_counts = examples.labels.lengths()[newest.examples]
    return Split(rows.select(rows.examples < older), newest, tag_counts, columns)


def blanked(rows: TrainingRows, columns: slice) -> TrainingRows:
    table = rows.table.copy()
    table[:, :, columns] = 0
    return structs.replace(rows, table=table)


def small_prior(splits: list[Split], blank: slice) -> Prior:
    rng = np.random.default_rng(0)
    samples = [s.older.select(rng.permutation(len(s.older.table))[:PRIOR_ROWS]) for s in splits]
    return fit_prior(blanked(TrainingRows.join(samples), blank), PRIOR_EPOCHS)


def ndcg(prior: Prior, split: Split, blank: slice) -> float:
    network = tune(prior, blanked(split.older, blank))
    newest = blanked(split.newest, blank)
    logits = network.logits(newest.features(), newest.filled)
    top = np.where(newest.filled, -logits, np.inf).argsort(axis=1)[:, :5]
    gains = np.take_along_axis(newest.right & newest.filled, top, axis=1) @ DISCOUNTS
    return float(np.mean(gains / np.cumsum(DISCOUNTS)[split.tag_counts.clip(max=5) - 1]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="a folder of NAME/train.jsonl.gz")
    paths = sorted(parser.parse_args().corpora.glob("*/train.jsonl.gz"))
    splits = [split_corpus(read_jsonl(path)) for path in paths]
    nothing = slice(0)
    # No tag is given to the held-out documents; benchmarks.quality measures that scorer.
    scorers = {name: columns for name, columns in splits[0].columns.items() if name != "given"}
    scores = {}
    for name, blank in {"nothing": nothing, **scorers}.items():
        prior = small_prior(splits, blank)
        scores[name] = [ndcg(prior, split, blank) for split in splits]
    strangers = [
        small_prior([s for n, s in enumerate(splits) if n % FOLDS != fold], nothing)
        for fold in range(FOLDS)
    ]
    scores["the corpus itself, in the prior"] = [
        ndcg(strangers[n % FOLDS], split, nothing) for n, split in enumerate(splits)
    ]
    rows = []
    for name, values in scores.items():
        changes = np.subtract(values, scores["nothing"])
        worst = f"{changes.min():+.3f} ({paths[changes.argmin()].parent.name})"
        rows.append([name, f"{fmean(values):.4f}", f"{changes.mean():+.4f}", worst])
    print(markdown_table(["left out", "mean nDCG@5", "change", "largest loss"], rows))


if __name__ == "__main__":
    main()
