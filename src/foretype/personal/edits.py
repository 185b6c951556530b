"""Searching a sorted vocabulary, as a trie, for beginnings one edit away from what was typed."""

from typing import Any

from foretype.jit import helper

# The columns of a result: a range of word ids, whether its first word is the whole of the edited
# text, and the kind of edit.
LOW, HIGH, WHOLE, KIND = range(4)
# A SLIP swaps two letters, or doubles one or fails to. An edit of the LAST letter only narrows
# the range that leaving that letter out gives.
SLIP, OTHER, LAST = range(3)
_SCRIPT = 0x400  # code points; no key gives a letter so far from the typed one
_END = 10  # the line break after each word, which sorts before any letter


@helper
def _first_after(letters: Any, starts: Any, low: int, high: int, place: int, letter: int) -> int:
    """Of words that agree before `place`, the first whose letter there comes after `letter`."""
    while low < high:
        middle = (low + high) >> 1
        if letters[starts[middle] + place] <= letter:
            low = middle + 1
        else:
            high = middle
    return low


@helper
def _branch_end(letters: Any, starts: Any, low: int, high: int, place: int) -> int:
    """Where the words that share word `low`'s letter at `place` end. Most branches are short."""
    letter, step = letters[starts[low] + place], 1
    while low + step < high and letters[starts[low + step] + place] == letter:
        low += step
        step *= 4
    return _first_after(letters, starts, low + 1, min(low + step, high), place, letter)


@helper
def _narrow(letters: Any, starts: Any, span: tuple[int, int], place: int, rest: Any) -> Any:
    """The words of `span` that go on with `rest` at `place`."""
    low, high = span
    for at in range(len(rest)):
        low = _first_after(letters, starts, low, high, place + at, rest[at] - 1)
        if low == high or letters[starts[low] + place + at] != rest[at]:
            return 0, 0
        high = _branch_end(letters, starts, low, high, place + at)
    return low, high


@helper
def _try(words: Any, span: Any, place: int, rest: Any, kind: int, found: Any, count: int) -> int:
    letters, starts = words
    low, high = _narrow(letters, starts, span, place, rest)
    if low == high or count == len(found):
        return count
    found[count, LOW], found[count, HIGH], found[count, KIND] = low, high, kind
    found[count, WHOLE] = letters[starts[low] + place + len(rest)] == _END
    return count + 1


def find_edits(letters: Any, starts: Any, typed: Any, found: Any) -> int:
    """Fill `found`, and return how many rows it has. Word i begins at `letters[starts[i]]`."""
    words, span, count = (letters, starts), (0, len(starts)), 0
    for at in range(len(typed)):
        here, after, last = typed[at : at + 1], typed[at + 1 :], at == len(typed) - 1
        doubled = at > 0 and typed[at] == typed[at - 1] and not last
        count = _try(words, span, at, after, SLIP if doubled else OTHER, found, count)  # extra
        if not last and typed[at] != after[0]:  # swapped
            other = _narrow(letters, starts, span, at, after[:1])
            other = _narrow(letters, starts, other, at + 1, here)
            count = _try(words, other, at + 2, after[1:], SLIP, found, count)
        low = _first_after(letters, starts, span[0], span[1], at, _END)
        while low < span[1]:
            letter = letters[starts[low] + at]
            if letter > typed[at] + _SCRIPT:  # a large vocabulary has a little of every script
                break
            branch = low, _branch_end(letters, starts, low, span[1], at)
            kind = SLIP if letter == typed[at] and not last else LAST if last else OTHER
            count = _try(words, branch, at + 1, typed[at:], kind, found, count)  # missing
            if letter != typed[at]:
                count = _try(words, branch, at + 1, after, kind, found, count)  # wrong
            low = branch[1]
        span = _narrow(letters, starts, span, at, here)
    return count
