"""The neural layer. A context costs one pass; every later question about it is a look-up."""

import functools
from collections.abc import Sequence

from foretype.layer import Candidate, Distribution
from foretype.neural.language import LanguageModel
from foretype.neural.lexicon import Lexicon
from foretype.neural.mixing import OTHER_CASE, Mixer, Mixture
from foretype.ngram.layer import NgramLayer
from foretype.text.case import capitalise
from foretype.text.tokeniser import Tokeniser
from foretype.text.typed import Context

REACH = 3000  # characters before the word: far more than the network's window holds
_CONTEXTS = 4  # to remember. Each is large, and one that is dropped is mixed again with no pass
_ANSWERS = 64  # to remember for each

_Answers = dict[tuple[tuple[str, ...], int, bool], list[Candidate]]  # by the question
_Found = tuple[float, Lexicon, int]  # a word's probability, its lexicon and its id there


class NeuralLayer:
    def __init__(self, ngram: NgramLayer, tokeniser: Tokeniser, language: LanguageModel) -> None:
        self.language = language
        self._ngram, self._has_capitals = ngram, not tokeniser.recipe.lowercase
        mix = Mixer(ngram, tokeniser, language).mix

        @functools.lru_cache(_CONTEXTS)
        def remembered(text: str, words: tuple[str, ...], opens: bool) -> tuple[Mixture, _Answers]:
            return mix(text, words, opens), {}

        self._remembered = remembered
        self.best(Context("", 0, (), True), ("",), 1)  # load the kernels before anyone types

    def best(self, context: Context, prefixes: tuple[str, ...], k: int) -> list[Candidate]:
        if not prefixes:
            return []
        mixture, answers = self._recall(context)
        free = _case_is_free(context)
        if (answer := answers.get((prefixes, k, free))) is None:
            found = [
                (scores.item(id), lexicon, id)
                for lexicon, scores in mixture.parts
                for id in lexicon.best(scores, prefixes, k)
            ]
            found = sorted(found, key=lambda one: -one[0])[:k]
            words = [lexicon.vocabulary.words[id] for _, lexicon, id in found]
            pairs = zip(self._ngram.score(context, words), found, strict=True)
            answer = [self._refined(*pair, mixture, free) for pair in pairs]
            if len(answers) >= _ANSWERS:
                answers.clear()
            answers[prefixes, k, free] = answer
        return answer.copy()

    def score(self, context: Context, words: Sequence[str]) -> list[Candidate]:
        mixture, candidates = self._recall(context)[0], self._ngram.score(context, words)
        free = _case_is_free(context)
        for at, word in enumerate(words):
            for lexicon, scores in mixture.parts:
                if (id := lexicon.vocabulary.id(word)) >= 0:
                    found = scores.item(id), lexicon, id
                    candidates[at] = self._refined(candidates[at], found, mixture, free)
                    break
        return candidates

    def distribution(self, context: Context) -> Distribution:
        (known, scores), *rest = self._recall(context)[0].parts
        others: dict[str, float] = {}
        for lexicon, theirs in rest:
            others.update(zip(lexicon.vocabulary.words, theirs.tolist(), strict=True))
        return Distribution(scores * (known.hidden == 0), others)

    def _recall(self, context: Context) -> tuple[Mixture, _Answers]:
        text, start, words, opens = context
        return self._remembered(text[start - REACH if start > REACH else 0 : start], words, opens)

    def _refined(self, plain: Candidate, found: _Found, mixture: Mixture, free: bool) -> Candidate:
        """The n-gram layer's candidate, with the mixture's probability and capitals."""
        probability, lexicon, id = found
        written = lexicon.vocabulary.written(id)
        if not self._has_capitals:
            written = written.lower()
        elif free:  # the network knows "White House" from "white house"
            usual, other = lexicon.tokens[mixture.spaced, id].tolist()
            if mixture.rates.item(other) * OTHER_CASE > mixture.rates.item(usual):
                written = capitalise(written)
        source = "ngram" if 2 * plain.probability * mixture.ngram_rate > probability else "neural"
        return Candidate(probability, plain.word, written, source, plain.order, plain.count)


def _case_is_free(context: Context) -> bool:
    """Whether neither a sentence's start nor a typed letter has settled the word's capital."""
    return not context.opens and context.start == len(context.text)
