"""A personal store as plain text: one line for each entry and each passage."""

from pathlib import Path

from foretype.errors import Error
from foretype.files import PathLike, check_output, replacing
from foretype.personal import passages
from foretype.personal.store import ADDED, BLOCKED, SHORTCUT, Entry, Store
from foretype.text.tokens import LINE_START

_HEADING = "# Foretype personal words. Each line is add, block, shortcut or text, then its fields."
_TEXT = "text"
_BREAK = "\t"  # for a line break in a shortcut, which can hold no tab


def export_words(store: Store, path: PathLike) -> None:
    check_output(path, [store.path])
    learned, entries = store.contents()
    lines = [_HEADING]
    for kind, word, text in entries:
        fields = [word, text.replace("\n", _BREAK)] if kind == SHORTCUT else [text]
        lines.append("\t".join([kind, *fields]))
    lines += [f"{_TEXT}\t{passage}" for passage in learned]
    with replacing(path) as draft:
        draft.chmod(0o600)
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def import_words(store: Store, path: PathLike) -> None:
    """Merge an export, or a list of words to add, one a line. A bad line stops it all."""
    try:
        lines = Path(path).read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise Error(f"Can't read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise Error(f"{path} is not UTF-8. Save it as UTF-8.") from error
    learned, entries = [], []
    for number, line in enumerate(lines, 1):
        try:
            match line.strip().split(None, 1):
                case [] | ["#", *_]:
                    pass
                case [word]:
                    entries.append(Entry.checked(ADDED, word))
                case [kind, word] if kind in (ADDED, BLOCKED):
                    entries.append(Entry.checked(kind, word))
                case [kind, rest] if kind == SHORTCUT and len(parts := rest.split(None, 1)) == 2:
                    entries.append(Entry.checked(kind, parts[0], parts[1].replace(_BREAK, "\n")))
                case [kind, text] if kind == _TEXT:
                    ours = text.startswith(f"{LINE_START} ")
                    learned.append(" ".join(text.split()) if ours else passages.passage(text))
                case _:
                    raise Error(
                        "expected one word, or add, block, shortcut or text and its fields."
                    )
        except Error as error:
            raise Error(f"{path}, line {number}: {error} Nothing was imported.") from None
    store.merge([passage for passage in learned if passage], entries)
