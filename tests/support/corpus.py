"""A Corpus, and a trained model, from plain documents and without Ray."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from graffiti_ray.document import fold_tag
from graffiti_ray.models.corpus import Corpus, InlinePool
from graffiti_ray.models.training import train_model
from graffiti_ray.operations.tagger import Tagger
from graffiti_ray.settings.models import ModelSettings
from graffiti_ray.text.tokenizer import document_words

Plain = Mapping[str, Any]  # any of url, title, text, tags and date


def build_corpus(
    documents: Sequence[Plain], uris: Mapping[str, str] | None = None, banned: Sequence[str] = ()
) -> Corpus:
    """`uris` maps the labels of a vocabulary to their URIs."""
    undated = [document for document in documents if not document.get("date")]
    random.Random(0).shuffle(undated)
    ordered = undated + sorted((d for d in documents if d.get("date")), key=lambda d: d["date"])
    texts = [document_words(d.get("title", ""), d.get("text", ""), d.get("url")) for d in ordered]
    words = sorted(set(chain.from_iterable(texts)))
    word_ids = {word: number for number, word in enumerate(words)}
    uses = Counter(chain(uris or (), *(d.get("tags", ()) for d in ordered)))
    spellings = {fold_tag(tag): tag for tag, _ in reversed(uses.most_common())}
    tags = [spellings[folded] for folded in sorted(spellings)]
    tag_ids = {fold_tag(tag): number for number, tag in enumerate(tags)}
    labels = [sorted({tag_ids[fold_tag(tag)] for tag in d.get("tags", ())}) for d in ordered]
    return Corpus(
        words=words,
        word_ids=np.array([word_ids[word] for text in texts for word in text], np.int32),
        word_offsets=np.cumsum([0, *map(len, texts)]),
        tags=tags,
        tag_ids=np.array(list(chain.from_iterable(labels)), np.int32),
        tag_offsets=np.cumsum([0, *map(len, labels)]),
        days=np.array([_day(d.get("date")) for d in ordered]),
        keys=[d.get("url") or f"text:{number}" for number, d in enumerate(ordered)],
        titles=[d.get("title", "") for d in ordered],
        urls=[d.get("url") or "" for d in ordered],
        uris=None if uris is None else [uris[tag] for tag in tags],
        banned_tags=list(banned),
    )


def _day(text: str | None) -> float:
    return (date.fromisoformat(text[:10]) - date(1970, 1, 1)).days if text else np.nan


def train_tagger(
    documents: Sequence[Plain] | Corpus, directory: Path, settings: ModelSettings | None = None
) -> Tagger:
    """Write a model into `directory` (STORE/model, say) and load it."""
    corpus = documents if isinstance(documents, Corpus) else build_corpus(documents)
    train_model(corpus, settings or ModelSettings(), InlinePool(), directory, lambda *_: None)
    return Tagger.load(directory)
