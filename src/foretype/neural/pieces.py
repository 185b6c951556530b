"""The network's own tokeniser. Its tokens are pieces of words, and carry the space before them."""

from pathlib import Path

from tokenizers import Tokenizer

from foretype.errors import Error


class Pieces:
    def __init__(self, path: Path, count: int) -> None:
        self.count = count  # tokens that the network scores
        try:
            self._tokeniser = Tokenizer.from_file(path).compile()
        except (OSError, ValueError) as error:
            raise Error(f"Can't read the model's tokeniser, {path}: {error}") from error
        if self._tokeniser.get_vocab_size() > count:
            raise Error(f"{path} has more tokens than the model beside it. Download both again.")
        # Some tokenisers put a space before any text. After a line break, none does.
        self._lead = self._encode("\n")

    def encode(self, text: str) -> list[int]:
        """The tokens of `text` at the start of a line. It must not begin with a line break."""
        return self._encode("\n" + text)[len(self._lead) :]

    def first(self, word: str) -> int:
        """The first token of a word, which may have a space before it."""
        return (self.encode(word) or self._lead)[0]

    def text(self, token: int) -> str:
        return str(self._tokeniser.decode([*self._lead, token])).partition("\n")[2]

    def _encode(self, text: str) -> list[int]:
        # A typed "<|endoftext|>" is ordinary text.
        encoding = self._tokeniser.encode(
            text,
            add_special_tokens=False,
            encode_special_tokens=True,
            padding=None,
            truncation=None,
        )
        ids: list[int] = encoding.ids
        return ids
