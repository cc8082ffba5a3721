"""A Corpus, and a trained model, from plain documents and without Ray."""

from collections import Counter

from graffiti_ray.models.corpus import Corpus, TagRules, spell_tags
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.pieces import Piece
from graffiti_ray.models.suggestion import Example
from graffiti_ray.operations.tagger import Tagger


def examples_of(documents):
    """From dicts with any of url, title, text, tags, rejected and date."""
    fields = ("url", "title", "text", "tags", "rejected", "date")
    return [
        Example(
            document.get("url") or f"text:{number}",
            **{name: document[name] for name in fields if document.get(name)},
        )
        for number, document in enumerate(documents)
    ]


def joined(pieces, rules):
    uses = Counter(tag for piece in pieces for tags in piece.tags for tag in tags)
    return Corpus.join(pieces, rules, spell_tags(uses, rules))


def build_corpus(documents, uris=None, banned=()):
    """All in one part. `uris` maps the labels of a vocabulary to their URIs."""
    return joined([Piece.of(examples_of(documents))], TagRules(uris, banned))


def train_tagger(documents, directory, settings=None, *, uris=None, banned=()):
    """Write a model into `directory` and load it."""
    fit_model(examples_of(documents), settings, TagRules(uris, banned)).save(directory)
    return Tagger.load(directory)
