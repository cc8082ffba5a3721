"""Right and wrong verdicts on each tag, and the Graffiti paper's score of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct

from graffiti_ray.document import fold_tag


class Tally(Struct):
    """The verdicts on one tag: a right "yes", a wrong "yes" and a wrong "no"."""

    tp: int = 0
    fp: int = 0
    fn: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(self.tp + other.tp, self.fp + other.fp, self.fn + other.fn)

    @property
    def score(self) -> float | None:
        """The Graffiti paper's, from -1 to 1; None when no verdict counted."""
        verdicts = self.tp + self.fp + self.fn
        return (self.tp - self.fp - self.fn) / verdicts if verdicts else None


def tally_tags(cases: Iterable[tuple[Iterable[str], Mapping[str, str]]]) -> dict[str, Tally]:
    """By folded tag, from each document's true tags and the verdicts on its suggested ones.

    A tag that was not suggested counts as "no", and "unsure" is left out.
    """
    tallies: defaultdict[str, Tally] = defaultdict(Tally)
    for tags, suggested in cases:
        truth = set(map(fold_tag, tags))
        verdicts = {fold_tag(tag): verdict for tag, verdict in suggested.items()}
        for tag in truth:
            verdict = verdicts.get(tag, "no")
            tallies[tag].tp += verdict == "yes"
            tallies[tag].fn += verdict == "no"
        for tag, verdict in verdicts.items():
            if verdict == "yes" and tag not in truth:
                tallies[tag].fp += 1
    return dict(tallies)
