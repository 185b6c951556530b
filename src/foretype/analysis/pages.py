"""Self-contained HTML pages. All that goes into one is escaped, bar the charts' SVG."""

from typing import Any

import jinja2

from foretype.files import PathLike, replacing
from foretype.recipe import format_size


def write_page(template: str, output: PathLike, **values: Any) -> None:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("foretype.analysis"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(size=format_size, number="{:,.0f}".format, percent="{:.1f}%".format)
    page = templates.get_template(template).render(values)
    with replacing(output) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
