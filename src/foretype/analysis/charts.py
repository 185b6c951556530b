"""Charts, drawn to SVG here so that a report needs no script and no network."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import vl_convert

Rows = Sequence[Mapping[str, Any]]
INK, MUTED, RULE = "#23233a", "#5d5d75", "#e4e4ee"
# Okabe and Ito's colours, which colour-blind readers can tell apart, less the faint yellow.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7a5195", "#8c6d31"]
FONT = "Helvetica, Arial, 'Liberation Sans', sans-serif"
_THEME = {
    "font": FONT,
    "background": "white",
    "view": {"stroke": None},
    "axis": {
        "gridColor": RULE, "domain": False, "ticks": False, "labelPadding": 6, "titlePadding": 10,
        "labelColor": MUTED, "titleColor": MUTED, "labelFontSize": 12, "titleFontSize": 12,
        "titleFontWeight": "normal",
    },
    "legend": {
        "orient": "bottom", "labelColor": INK, "titleColor": MUTED, "labelFontSize": 12,
        "titleFontWeight": "normal", "labelLimit": 300, "layout": {"margin": 32},
    },
    "title": {"anchor": "start", "color": INK, "fontSize": 14, "offset": 12},
}  # fmt: skip


def chart(rows: Rows, title: str) -> alt.Chart:
    """Users' text goes in as values only: Vega reads field names and expressions as code."""
    return alt.Chart({"values": list(rows)}, title=title)


def log_axis(rows: Rows, field: str, label: str = "~s") -> dict[str, Any]:
    """A logarithmic scale and its axis, with round ticks and no thicket of minor ones."""
    values = [row[field] for row in rows]
    low, high = min(values) / 1.15, max(values) * 1.15
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    choices: Sequence[Sequence[float]] = (
        (1,),
        (1, 2, 5),
        (1, 1.5, 2, 3, 5, 7),
        [n / 2 for n in range(2, 20)],
    )
    for steps in choices:
        ticks = [t for power in decades for step in steps if low <= (t := step * 10**power) <= high]
        if len(ticks) >= 3:
            break
    return {
        "scale": alt.Scale(type="log", domain=[low, high], nice=False),
        "axis": alt.Axis(values=ticks, format=label),
    }


def to_svg(drawing: Any) -> str:
    return vl_convert.vegalite_to_svg(_specification(drawing), allowed_base_urls=[])


def to_png(drawing: Any) -> bytes:
    return vl_convert.vegalite_to_png(_specification(drawing), scale=2, allowed_base_urls=[])


def _specification(drawing: Any) -> dict[str, Any]:
    return {**drawing.to_dict(validate=False), "config": _THEME}
