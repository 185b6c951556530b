"""An open document, kept so that a keystroke costs the same however long it is.

pygls's own document splits the whole text at every edit, and also breaks lines at form feeds and
U+2028, which LSP does not.
"""

import re

from lsprotocol.types import Position, PositionEncodingKind, Range

WINDOW = 16_000  # code units: in any encoding, the 4,000 characters that layers look back over
_LINE_BREAK = re.compile(r"\r\n|\r|\n")
_CODECS: dict[str, tuple[str, int]] = {  # Python's codec, and the bytes in a code unit
    PositionEncodingKind.Utf8: ("utf-8", 1),
    PositionEncodingKind.Utf16: ("utf-16-le", 2),
    PositionEncodingKind.Utf32: ("utf-32-le", 4),
}


class Document:
    """Lines are stored in the encoding that positions count in, so a position is an index."""

    def __init__(self, text: str, encoding: str) -> None:
        self._codec, self._unit = _CODECS[encoding]
        self._newline = self._encode("\n")
        self._lines = self._split(text)
        self._window_start = (0, 0)

    @property
    def text(self) -> str:
        return self._decode(self._newline.join(self._lines))

    def units(self, text: str) -> int:
        """How many columns `text` takes."""
        return len(self._encode(text)) // self._unit

    def replace(self, span: Range | None, text: str) -> None:
        """Put `text` in place of a range, or of the whole document."""
        lines, new = self._lines, self._split(text)
        if span is None:
            self._lines = new
            return
        (first, start), (last, end) = sorted([self._locate(span.start), self._locate(span.end)])
        if first == last and len(new) == 1:
            lines[first][start:end] = new[0]
        else:
            new[0][:0] = lines[first][:start]
            new[-1] += lines[last][end:]
            lines[first : last + 1] = new

    def clamp(self, position: Position) -> Position:
        """A position past the end of its line, or of the document, stands for that end."""
        line, byte = self._locate(position)
        return Position(line, byte // self._unit)

    def before(self, position: Position) -> str:
        """The text before `position`: all of it, or between one and two windows of its end.

        The start stays put while someone types on, so that what layers have cached stays valid.
        """
        end, size = self._locate(position), WINDOW * self._unit
        start = self._window_start
        if not self._back(end, 2 * size) <= start <= self._back(end, size):
            start = self._window_start = self._back(end, size)
        lines = self._lines[start[0] : end[0] + 1]
        if len(lines) == 1:
            return self._decode(lines[0][start[1] : end[1]])
        lines[0], lines[-1] = lines[0][start[1] :], lines[-1][: end[1]]
        return self._decode(self._newline.join(lines))

    def _back(self, place: tuple[int, int], size: int) -> tuple[int, int]:
        """The line and byte that lie `size` bytes before `place`."""
        (line, byte), lines, unit = place, self._lines, self._unit
        byte -= size
        while byte < 0 and line:
            line -= 1
            byte += len(lines[line]) + unit
        return line, max(byte, 0)

    def _locate(self, position: Position) -> tuple[int, int]:
        lines = self._lines
        if position.line >= len(lines):
            return len(lines) - 1, len(lines[-1])
        return position.line, min(position.character * self._unit, len(lines[position.line]))

    def _split(self, text: str) -> list[bytearray]:
        return [self._encode(line) for line in _LINE_BREAK.split(text)]

    def _encode(self, text: str) -> bytearray:
        return bytearray(text, self._codec, "surrogatepass")

    def _decode(self, data: bytearray) -> str:
        return data.decode(self._codec, "replace")  # a window may begin inside a character
