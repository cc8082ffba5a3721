"""A Tagger that was saved or pickled."""

import pickle

from graffiti_ray import Tagger
from tests.support.cli import posts

BREAD = "Knead the dough with flour and yeast"


def tags(tagger, **options):
    return [suggestion.tag for suggestion in tagger.suggest(BREAD, k=9, **options)]


def test_a_saved_or_pickled_tagger_keeps_a_rejected_tag_off_that_document(tmp_path):
    tagger, url = Tagger.fit(posts(60)), "https://secret.test/"
    tagger.learn(BREAD, url=url, rejected=["baking"])
    tagger.save(tmp_path)
    pickled = pickle.dumps(tagger)
    for copy in (Tagger.load(tmp_path), pickle.loads(pickled)):
        assert "baking" not in tags(copy, url=url)
        assert "baking" in tags(copy, url="https://other.test/")
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"secret" not in saved + pickled

    tagger.learn(BREAD, ["baking"], url=url)
    tagger.save(tmp_path)
    assert "baking" in tags(Tagger.load(tmp_path), url=url)
