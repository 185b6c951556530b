"""The corpus report: `explore`'s result as a page with charts."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np

from foretype.analysis.charts import COLOURS, INK, chart, log_axis, to_svg
from foretype.analysis.pages import write_page
from foretype.analysis.tables import Result
from foretype.files import PathLike

_CHARTED = 6  # sources; more lines can't be told apart
_LISTED = 100  # sources; the page stays small, and the JSON has them all
_BINS = 50


def write_report(result: Result, output: PathLike) -> None:
    sources, whole = result["sources"], {**result["all"], "name": "all sources"}
    several = len(sources) > 1
    listed = _largest(sources, _LISTED) + [whole] * several
    charted = [one for one in _largest(sources, _CHARTED) if one["words"]] + [whole] * several
    colours = COLOURS[: len(charted) - several] + [INK] * several
    colour = alt.Color(
        "source:N",
        scale=alt.Scale(domain=[one["name"] for one in charted], range=colours),
        legend=alt.Legend(title=None, columns=3, symbolType="stroke", symbolStrokeWidth=3),
    )
    drawings = {
        "line_lengths": _line_lengths(charted),
        "rank_frequency": _rank_frequency(charted),
        "coverage": _coverage(charted),
        "seen_once": _seen_once(charted),
    }
    charts = {
        name: to_svg(drawing.encode(color=colour).properties(width=440, height=270))
        for name, drawing in drawings.items()
    }
    write_page(
        "explore.html", output, **result, parts=listed, charts=charts, limits=(_CHARTED, _LISTED)
    )


def _largest(sources: Sequence[Result], most: int) -> list[Result]:
    """The `most` with most words, in their own order."""
    ranked = sorted(range(len(sources)), key=lambda at: -sources[at]["words"])
    return [sources[at] for at in sorted(ranked[:most])]


def _rows(parts: Sequence[Result], key: str, *fields: str) -> list[dict[str, Any]]:
    return [
        {"source": part["name"], **{name: row[name] for name in fields}}
        for part in parts
        for row in part[key]
    ]


def _line_lengths(parts: Sequence[Result]) -> Any:
    """Up to the length that 98% of each source's lines keep within."""
    histograms = [np.array(part["line_lengths"]["words"]["histogram"]).T for part in parts]
    reach = max(
        int(lengths[np.cumsum(lines).searchsorted(0.98 * lines.sum())])
        for lengths, lines in histograms
    )
    step = reach // _BINS + 1
    edges = np.arange(0, reach + step + 1, step)
    rows = []
    for part, (lengths, lines) in zip(parts, histograms, strict=True):
        shares = np.histogram(lengths + 0.5, edges, weights=lines)[0] / lines.sum()
        points = zip(edges.tolist(), [*shares.tolist(), shares[-1]], strict=True)
        rows += [{"source": part["name"], "words": at, "share": share} for at, share in points]
    across = "Words in the line" + (f", in steps of {step:,}" if step > 1 else "")
    return (
        chart(rows, "Line lengths")
        .mark_line(interpolate="step-after")
        .encode(
            x=alt.X("words:Q", title=across, axis=alt.Axis(tickCount=8, tickMinStep=1)),
            y=alt.Y("share:Q", title="Share of lines", axis=alt.Axis(format="%", tickCount=5)),
        )
    )


def _rank_frequency(parts: Sequence[Result]) -> Any:
    rows = _rows(parts, "ranks", "rank", "count")
    return (
        chart(rows, "Frequency by rank")
        .mark_line()
        .encode(
            x=alt.X("rank:Q", title="Rank of the word", **log_axis(rows, "rank")),
            y=alt.Y("count:Q", title="Occurrences", **log_axis(rows, "count")),
        )
    )


def _coverage(parts: Sequence[Result]) -> Any:
    rows = _rows(parts, "ranks", "rank", "coverage")
    return (
        chart(rows, "Coverage")
        .mark_line()
        .encode(
            x=alt.X("rank:Q", title="Distinct words, commonest first", **log_axis(rows, "rank")),
            y=_percent("coverage:Q", "Share of the text (%)", [0, 25, 50, 75, 90, 95, 100]),
        )
    )


def _seen_once(parts: Sequence[Result]) -> Any:
    return (
        chart(_rows(parts, "ngrams", "order", "seen_once"), "N-grams seen once")
        .mark_line(point=True)
        .encode(
            x=alt.X("order:O", title="Words in the n-gram", axis=alt.Axis(labelAngle=0)),
            y=_percent("seen_once:Q", "Share of distinct n-grams (%)", [0, 25, 50, 75, 100]),
        )
    )


def _percent(field: str, title: str, ticks: list[int]) -> alt.Y:
    return alt.Y(field, title=title, scale=alt.Scale(domain=[0, 100]), axis=alt.Axis(values=ticks))
