import random

import pytest
from lsprotocol.types import Position, Range

from foretype.editor import document as module
from foretype.editor.document import Document

UNITS = {
    "utf-8": lambda text: len(text.encode()),
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "utf-32": len,
}
PIECES = ["a", "word ", "é", "😀", "語", "\n", "\n", "\f", "\u2028", "\x85"]


def position(text, offset, encoding):
    *above, line = text[:offset].split("\n")
    return Position(len(above), UNITS[encoding](line))


@pytest.mark.parametrize("encoding", UNITS)
def test_random_edits_give_the_same_text_as_slicing_a_string(encoding):
    rng, text = random.Random(0), ""
    document = Document(text, encoding)
    for _ in range(500):
        start = rng.randint(0, len(text))
        end = min(start + rng.choice([0, 0, 1, 9]), len(text))
        new = "".join(rng.choices(PIECES, k=rng.randint(0, 4)))
        span = Range(position(text, start, encoding), position(text, end, encoding))
        document.replace(span, new)
        text = text[:start] + new + text[end:]
        assert document.text == text
        assert document.before(position(text, start, encoding)) == text[:start]


def test_every_kind_of_line_end_begins_a_line():
    assert Document("a\r\nb\rc\nd", "utf-16").before(Position(3, 1)) == "a\nb\nc\nd"


def test_a_position_past_the_end_stands_for_the_end():
    document = Document("ab\r\ncd", "utf-16")
    assert document.clamp(Position(0, 99)) == Position(0, 2)
    assert document.clamp(Position(7, 0)) == Position(1, 2)


def test_a_lone_surrogate_takes_one_column():
    assert Document("\ud83d ab", "utf-16").before(Position(0, 3)).endswith(" a")


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_the_window_is_bounded_and_seldom_moves_while_typing(monkeypatch, separator):
    monkeypatch.setattr(module, "WINDOW", 100)
    text = separator.join(map(str, range(1000)))
    document, starts = Document(text, "utf-16"), set()
    for cursor in range(2000, 3000):
        window = document.before(position(text, cursor, "utf-16"))
        assert 100 <= len(window) <= 200
        assert text[:cursor].endswith(window)
        starts.add(cursor - len(window))
    assert len(starts) <= 11
