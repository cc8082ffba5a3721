"""A tag that the user declared, which no document need have."""

from msgspec import Struct

from graffiti_ray.document import fold_tag


class Topic(Struct, frozen=True, omit_defaults=True):
    tag: str
    about: str = ""
    variants: tuple[str, ...] = ()  # other names by which a text mentions it
    private: bool = False  # it was discovered in private documents alone

    def joined(self, other: Topic) -> Topic:
        """Under this name, with all that the two say."""
        names = {fold_tag(name): name for name in (*self.variants, other.tag, *other.variants)}
        names.pop(fold_tag(self.tag), None)
        about = " ".join(dict.fromkeys(filter(None, (self.about, other.about))))
        return Topic(self.tag, about, tuple(names.values()), self.private and other.private)

    def spelt_out(self) -> str:
        """What a sentence encoder is given."""
        return f"{self.tag}: {self.about}" if self.about else self.tag
