"""Which sentences of a draft are finished, and so fit to learn from."""

import regex

# A sentence is finished by a line break, or by a stop that is not inside a word or number.
_END = regex.compile(
    r"[\r\n]+|(?<!\b(?:Mr|Mrs|Ms|Dr|St|vs|\p{L}\.\p{L}))[.!?؟।]++[\"”’')\]]*+\s|[。！？]++"
)


def finished_sentences(text: str) -> list[str]:
    """The sentences of `text`, without an unfinished last one."""
    ends = [match.end() for match in _END.finditer(text + " ")]
    sentences = (text[start:end].strip() for start, end in zip([0, *ends], ends, strict=False))
    return [sentence for sentence in sentences if sentence]
