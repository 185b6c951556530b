"""A sweep's chart, alone or in a page with its tables."""

from pathlib import Path
from typing import Any

import altair as alt

from foretype.analysis.charts import COLOURS, MUTED, Rows, chart, log_axis, to_png, to_svg
from foretype.analysis.pages import write_page
from foretype.analysis.tables import (
    MOST_TEST_FILES,
    Result,
    factors,
    sweep_failures,
    sweep_tables,
)
from foretype.files import PathLike, replacing

_AMOUNTS = ("sample", "order", "max_size", "min_count", "coverage")  # a line joins their points
_WIDTH = 430


def write_report(result: Result, output: PathLike) -> None:
    drawing, kind = _drawing(result["models"]), Path(output).suffix.lower()
    if kind == ".html":
        tables, failures = sweep_tables(result), sweep_failures(result)
        page = {"tables": tables, "failures": failures, "chart": to_svg(drawing)}
        write_page("sweep.html", output, **result, **page)
        return
    picture = to_png(drawing) if kind == ".png" else to_svg(drawing).encode()
    with replacing(output) as draft:
        draft.write_bytes(picture)


def _drawing(models: list[Result]) -> Any:
    """Colour tells the values of the factor that has most; shape, those of the others."""
    made = [pair for pair in zip(factors(models), models, strict=True) if "error" not in pair[1]]
    main, *others = sorted(made[0][0], key=lambda name: -len({own[name] for own, _ in made}))
    rows = [
        {
            "at": at,
            "main": own[main],
            "others": ", ".join(own[name] for name in others),
            "megabytes": model["bytes"] / 1e6,
            "seconds": max(model["seconds"], 1e-4),
            **_top3(model),
        }
        for at, (own, model) in enumerate(made)
    ]
    values = list(dict.fromkeys(row["main"] for row in rows))
    palette = {"range": COLOURS} if len(values) <= len(COLOURS) else {"scheme": "turbo"}
    marks: dict[str, Any] = {
        "color": alt.Color(
            "main:N",
            scale={"domain": values, **palette},
            legend=alt.Legend(title=main, columns=5, symbolType="circle", symbolOpacity=1),
        )
    }
    if others:
        legend = alt.Legend(title=", ".join(others), columns=3, symbolFillColor=MUTED)
        marks["shape"] = alt.Shape("others:N", sort=None, legend=legend)
    panels = [
        _panel(rows, field, across, marks, joined=main in _AMOUNTS).properties(title=title)
        for field, across, title in (
            ("megabytes", "Model size (MB)", "Accuracy against size"),
            ("seconds", "Training time (s)", "Accuracy against training time"),
        )
    ]
    drawing = alt.hconcat(*panels, spacing=40)
    if "left out" in made[0][0] and 1 < len(made[0][1]["files"]) <= MOST_TEST_FILES and made[1:]:
        return alt.vconcat(drawing, _gains(made), spacing=30).resolve_scale(color="independent")
    return drawing


def _top3(scores: Result) -> dict[str, float]:
    low, high = scores["intervals"]["top3"]
    return {"top3": scores["top3"], "low": low, "high": high}


def _panel(rows: Rows, field: str, across: str, marks: dict[str, Any], joined: bool) -> Any:
    base = chart(rows, "").encode(alt.X(f"{field}:Q", title=across, **log_axis(rows, field, ",~r")))
    up: Any = {"title": "Top-3 accuracy (%), with 95% interval", "scale": alt.Scale(zero=False)}
    line = base.mark_line(color="#b9b9c9", strokeWidth=1.5)
    layers = [
        line.encode(alt.Y("top3:Q", **up), detail="others:N", order="at:Q"),
        base.mark_rule(opacity=0.6).encode(alt.Y("low:Q", **up), y2="high:Q", color=marks["color"]),
        base.mark_point(filled=True, size=90, opacity=1).encode(alt.Y("top3:Q", **up), **marks),
    ]
    return alt.layer(*layers[0 if joined else 1 :]).properties(width=_WIDTH, height=290)


def _gains(made: list[tuple[dict[str, str], Result]]) -> Any:
    """What each later model gains on the first, on each kind of test text."""
    rows = [
        {"model": ", ".join(map(" ".join, own.items())), "test": name, **_top3(gain)}
        for own, model in made[1:]
        for name, gain in model["gain"]["files"].items()
    ]
    base = chart(rows, "").encode(
        y=alt.Y("model:N", title=None, sort=None, axis=alt.Axis(labelLimit=260, grid=False)),
        yOffset=alt.YOffset("test:N", sort=None),
    )
    across = "Change in top-3 accuracy (points), with 95% interval"
    colour = alt.Color("test:N", sort=None, scale=alt.Scale(range=COLOURS), title="test text")
    bars = base.mark_bar(opacity=0.85).encode(alt.X("top3:Q", title=across), color=colour)
    intervals = base.mark_rule().encode(alt.X("low:Q", title=across), x2="high:Q")
    return alt.layer(bars, intervals).properties(
        title="What each test text loses or gains", width=2 * _WIDTH + 90, height=alt.Step(14)
    )
