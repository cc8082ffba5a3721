"""Line charts as inline SVG. Their colours come from the page's style sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from math import ceil

Point = tuple[float, float]
WIDTH, HEIGHT = 320, 240
LEFT, RIGHT, TOP, BOTTOM = 42, 304, 10, 198
# Lines differ in shape as well as in colour, for print and for colour-blind readers.
MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-4.5l4.5 8h-9z",
    "m0-5l4.5 5l-4.5 5l-4.5-5z",
)


@dataclass(frozen=True)
class Chart:
    title: str
    x_title: str
    x_ticks: Mapping[float, str]  # the lowest and highest also bound the axis
    lines: Mapping[str, Sequence[Point]]  # by name; each y is from 0 to 1
    diagonal: bool = False

    def svg(self) -> str:
        parts = self._axes()
        if self.diagonal:
            parts.append(f'<path class="ideal" d="M{LEFT} {BOTTOM}L{RIGHT} {TOP}"/>')
        # The first line matters most, so it is drawn last, on top.
        for number, (name, points) in reversed(list(enumerate(self.lines.items()))):
            places = [f"{self._x(x):.1f} {self._y(y):.1f}" for x, y in points]
            marks = "".join(
                f'<path d="M{place}{MARKERS[number]}"><title>{escape(name)}: {y:.3f}</title></path>'
                for place, (_, y) in zip(places, points, strict=True)
            )
            line = f'<polyline points="{" ".join(places)}"/>'
            parts.append(f'<g class="line line{number}">{line}{marks}</g>')
        title = escape(self.title)
        return (
            f'<figure><figcaption>{title}</figcaption><svg viewBox="0 0 {WIDTH} {HEIGHT}"'
            f' role="img" aria-label="{title}">{"".join(parts)}</svg></figure>'
        )

    @property
    def _ceiling(self) -> float:
        """The top of the y axis, which starts at 0."""
        highest = max((y for points in self.lines.values() for _, y in points), default=1)
        return 1 if self.diagonal or highest > 0.5 else max(1, ceil(highest * 4)) / 4

    def _x(self, value: float) -> float:
        low, high = min(self.x_ticks), max(self.x_ticks)
        return LEFT + (RIGHT - LEFT) * (value - low) / (high - low)

    def _y(self, value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * value / self._ceiling

    def _axes(self) -> list[str]:
        parts = [_label((LEFT + RIGHT) / 2, HEIGHT - 6, self.x_title)]
        parts += [_label(self._x(x), BOTTOM + 18, text) for x, text in self.x_ticks.items()]
        for value in (self._ceiling * step / 5 for step in range(6)):
            y = self._y(value)
            parts.append(f'<path class="grid" d="M{LEFT} {y:.1f}H{RIGHT}"/>')
            parts.append(_label(LEFT - 8, y + 4, f"{value:.2g}", "end"))
        return parts


def _label(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def legend(names: Sequence[str]) -> str:
    keys = (
        f'<span><svg viewBox="0 0 28 12" aria-hidden="true"><g class="line line{number}">'
        f'<polyline points="0 6 28 6"/><path d="M14 6{MARKERS[number]}"/></g></svg>'
        f"{escape(name)}</span>"
        for number, name in enumerate(names)
    )
    return f'<p class="legend">{"".join(keys)}</p>'
