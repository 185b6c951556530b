"""The prose of a Markdown file: no marks, code, link targets or front matter."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from foretype.corpus.streams import read_whole

LARGEST_FILE = 50 * 10**6  # characters; a file is parsed whole

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\n[\w\-]+ *[:=].*?\n(?:\1|\.\.\.) *(?:\n|\Z)", re.DOTALL
)
_NOT_PROSE = re.compile(r"\s*<(?:script|style|pre|!|\?)", re.IGNORECASE)
_BREAK = re.compile(r"<(?:br|p|div|li|t[dh]|h\d)\b", re.IGNORECASE)
_CHECKBOX = re.compile(r"\A\[[ xX]\] ")


def markdown_texts(lines: Iterator[str], name: str) -> Iterator[str]:
    """Each paragraph, heading, list item and table cell."""
    text = read_whole(lines, name, LARGEST_FILE, "Split it, or rename it .txt to read it as it is.")
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    outline = MarkdownIt("commonmark").enable("table").disable("inline")
    links: dict[str, object] = {}
    # Parsing one paragraph's marks at a time takes far less memory.
    for block in outline.parse(_FRONT_MATTER.sub("", text).replace("\0", " "), links):
        if block.type == "inline" or (
            block.type == "html_block" and not _NOT_PROSE.match(block.content)
        ):
            spans = parser.parseInline(block.content, links)[0].children or []
            yield _CHECKBOX.sub("", "".join(map(_shown, spans)))


def _shown(span: Token) -> str:
    if span.type in ("text", "code_inline"):
        return span.content
    if span.type == "hardbreak" or (span.type == "html_inline" and _BREAK.match(span.content)):
        return "\n"
    return " " if span.type == "softbreak" else ""
