"""The evaluation as one page that loads nothing else."""

from collections.abc import Mapping, Sequence
from html import escape
from importlib.resources import files
from math import log2
from pathlib import Path
from string import Template

from graffiti_ray.errors import UsageError
from graffiti_ray.evaluation import learning_curve, tables
from graffiti_ray.evaluation.charts import Chart, legend
from graffiti_ray.evaluation.extreme_tags import RatedTag, TagExample, best_and_worst
from graffiti_ray.evaluation.metrics import CUTOFFS
from graffiti_ray.evaluation.trial import Trial
from graffiti_ray.identity import is_web_url

SIGNATURE = b'<meta name="generator" content="Graffiti">'
LEAST_IN_BIN = 5
LONGEST_TITLE = 90


def check_destination(path: Path) -> None:
    """Before the long work. `--html bookmarks.html` must not cost anybody their bookmarks."""
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write the report to {path}: name a file in an existing folder.")
    if path.is_file() and path.stat().st_size:
        with path.open("rb") as existing:
            if SIGNATURE not in existing.read(500):
                raise UsageError(f"{path} exists and is no Graffiti report: name another file.")


def render_report(
    description: str,
    trials: Sequence[Trial],
    curve: Mapping[int, Trial],
    as_you_go: Trial | None = None,
) -> str:
    """The first trial is the default model's, and `curve` has its trials by training size."""
    best, worst = best_and_worst(trials[0])
    rows = [*trials, as_you_go] if as_you_go else trials
    page = Template(files(__package__).joinpath("report.html").read_text("utf-8"))
    return page.substitute(
        model=escape(trials[0].model),
        description=escape(description),
        plain_words=escape(tables.in_plain_words(trials[0])),
        headline=_table(tables.headline_table(rows)),
        models="".join(f"<li>{escape(line)}</li>" for line in tables.models_explained(rows)),
        legend=legend([trial.model for trial in trials]),
        cutoff_charts="".join(_cutoff_chart(trials, metric).svg() for metric in tables.CURVES),
        cutoff_tables="".join(_table(tables.cutoff_table(trials, name)) for name in tables.CURVES),
        calibration=_calibration_chart(trials).svg(),
        advice=escape(learning_curve.advice(curve)),
        learning_curve=_learning_chart(trials[0].model, curve).svg() if len(curve) > 1 else "",
        best=_tag_list(best),
        worst=_tag_list(worst),
        commonest=_table(tables.tag_table(trials)),
    )


def _table(table: tables.Table) -> str:
    def row(cells: Sequence[str], element: str) -> str:
        return f"<tr>{''.join(f'<{element}>{escape(cell)}</{element}>' for cell in cells)}</tr>"

    body = "".join(row(cells, "td") for cells in table[1:])
    return f'<div class="table"><table>{row(table[0], "th")}{body}</table></div>'


def _cutoff_chart(trials: Sequence[Trial], metric: str) -> Chart:
    lines = {t.model: [(k, t.metrics[f"{metric}@{k}"]) for k in CUTOFFS] for t in trials}
    title = tables.CURVES[metric].capitalize()
    return Chart(title, "suggestions per document, k", {k: str(k) for k in CUTOFFS}, lines)


def _calibration_chart(trials: Sequence[Trial]) -> Chart:
    lines = {
        trial.model: [
            (bin.score, bin.right) for bin in trial.calibration() if bin.suggestions >= LEAST_IN_BIN
        ]
        for trial in trials
    }
    ticks = {step / 5: f"{step / 5:g}" for step in range(6)}
    return Chart("Share of suggestions that were right", "score", ticks, lines, diagonal=True)


def _learning_chart(model: str, curve: Mapping[int, Trial]) -> Chart:
    points = [(log2(size), curve[size].metrics[learning_curve.METRIC]) for size in sorted(curve)]
    ticks = {log2(size): f"{size:,}" for size in curve}
    return Chart(f"{learning_curve.METRIC} of {model}", "tagged documents", ticks, {model: points})


def _tag_list(tags: Sequence[RatedTag]) -> str:
    return "".join(map(_tag_item, tags)) or "<li>None in this test.</li>"


def _tag_item(rated: RatedTag) -> str:
    tally = rated.tally
    counts = {
        "found": tally.tp,
        "unsure": rated.documents - tally.tp - tally.fn,
        "missed": tally.fn,
        "wrongly given": tally.fp,
    }
    note = ", ".join(f"{count:,} {outcome}" for outcome, count in counts.items() if count)
    return (
        f"<li><h4><bdi>{escape(rated.tag)}</bdi> <span>{tables.signed(tally.score)}</span></h4>"
        f'<p class="note">{note}{"" if rated.learnt else "; not seen in training"}</p>'
        f"{''.join(map(_example, rated.examples))}</li>"
    )


def _example(example: TagExample) -> str:
    query = example.case.query
    name = query.title.strip() or query.text.strip() or query.url or ""
    shown = escape(name if len(name) <= LONGEST_TITLE else f"{name[:LONGEST_TITLE]}…")
    if query.url and is_web_url(query.url):
        shown = f'<a href="{escape(query.url)}" rel="noreferrer">{shown}</a>'
    found = "Found" if example.score > 0.5 else "Missed"
    outcome = found if example.has_tag else "Wrongly given"
    score = f" at {example.score:.0%}" if example.score >= 0.01 else ""
    return f'<p><span class="note">{outcome}{score}:</span> <bdi>{shown}</bdi></p>'
