"""Several words at once: the best word, again and again, while all are likely to be right."""

from foretype.predictor.predictor import Predictor, Suggestion
from foretype.text.tokeniser import is_unspaced

# The least chance that the whole phrase is right. Models flatter themselves, most of all once
# they have chosen, so it takes more than 0.5 for half of the phrases to be right.
CONFIDENCE = 0.5
LONGEST = 8  # words
_RIVALS = 10  # completions of a begun word among which its chance is judged
_UNKNOWN = 1e-5  # the chance of a word that no layer knows, among those completions
_TAIL = 4200  # characters: more than any layer looks back, so that a long text is never copied


def phrase(predictor: Predictor, text: str, confidence: float = CONFIDENCE) -> Suggestion | None:
    """Two or more words that carry on `text`, the first of which may finish a begun word."""
    rivals = predictor.suggest(text, _RIVALS)
    if not rivals:
        return None
    first = rivals[0]
    chance = _chance(predictor, first)
    if first.start < len(text):  # the typed letters have ruled out all other words
        chance /= sum(rival.probability for rival in rivals) + _UNKNOWN

    before, found = text[max(first.start - _TAIL, 0) : first.start], first
    for _ in range(LONGEST - 1):
        if chance < confidence or not (best := predictor.predict(before + found.word, 1)):
            break
        chance *= _chance(predictor, best[0])
        if chance >= confidence:
            found = found._replace(
                word=found.word + ("" if is_unspaced(found.word) else " ") + best[0].word,
                probability=found.probability * best[0].probability,
            )
    return None if found is first else found


def _chance(predictor: Predictor, suggestion: Suggestion) -> float:
    """A method without probabilities is certain of what it saw once, so allow for the unseen."""
    if predictor.recipe.has_probabilities or suggestion.source != "ngram":
        return suggestion.probability
    count = suggestion.count or 1
    return min(suggestion.probability, 1.0) * count / (count + 1)
