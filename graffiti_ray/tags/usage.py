"""How each tag of a store is used."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from msgspec import Struct, field

from graffiti_ray.document import fold_tag
from graffiti_ray.store.labels import LEARNT
from graffiti_ray.store.records import Record
from graffiti_ray.store.tag_book import TagBook, count_tags


class TagUse(Struct):
    tag: str  # the commonest spelling
    documents: list[int] = []  # IDs
    spellings: Counter[str] = field(default_factory=Counter)


Uses = Mapping[str, TagUse]  # by folded tag


def tag_uses(records: Iterable[Record], book: TagBook) -> dict[str, TagUse]:
    """By folded tag, commonest first: what people gave, after merges, ignored tags included."""
    documents: defaultdict[str, list[int]] = defaultdict(list)
    spellings: list[str] = []
    for record in records:
        for folded, label in book.labels(record).items():
            if label.state in LEARNT:
                documents[folded].append(record.id)
                spellings.append(label.tag)
    shown = count_tags([spellings])
    order = sorted(documents, key=lambda folded: (-len(documents[folded]), folded))
    uses = {folded: TagUse(shown[folded][0], documents[folded]) for folded in order}
    for spelling, count in Counter(spellings).items():
        uses[fold_tag(spelling)].spellings[spelling] = count
    return uses
