"""Several words at once: the best word, again and again, while all are likely to be right."""

from foretype.predictor.predictor import Predictor, Suggestion
from foretype.text.tokeniser import is_unspaced

# The least chance that the whole phrase is right. Most offers clear it by some way, so that more
# than half of them are right.
CONFIDENCE = 0.45
LONGEST = 8  # words
_RIVALS = 10  # suggestions among which the best one's chance is judged
_UNKNOWN = 1e-5  # the chance of a word that no layer knows, among those
_TAIL = 4200  # characters: more than any layer looks back, so that a long text is never copied


def phrase(predictor: Predictor, text: str, confidence: float = CONFIDENCE) -> Suggestion | None:
    """Two or more words that carry on `text`, the first of which may finish a begun word."""
    rivals = predictor.suggest(text, _RIVALS)
    if not rivals:
        return None
    found = first = rivals[0]
    chance = _chance(predictor, rivals, begun=first.start < len(text))
    before = text[max(first.start - _TAIL, 0) : first.start]
    for _ in range(LONGEST - 1):
        if chance < confidence or not (rivals := predictor.predict(before + found.word, _RIVALS)):
            break
        chance *= _chance(predictor, rivals, begun=False)
        if chance >= confidence:
            found = found._replace(
                word=found.word + ("" if is_unspaced(found.word) else " ") + rivals[0].word,
                probability=found.probability * rivals[0].probability,
            )
    return None if found is first else found


def _chance(predictor: Predictor, rivals: list[Suggestion], *, begun: bool) -> float:
    """That the first of `rivals` is right."""
    best = rivals[0]
    if not predictor.recipe.has_probabilities and best.source == "ngram":
        # Such scores compare only within an order, and are certain of what was seen once.
        peers = sum(rival.probability for rival in rivals if rival.order == best.order)
        count = best.count or 1
        return best.probability / (peers or 1) * count / (count + 1)
    if begun:  # the typed letters rule out all other words
        return best.probability / (sum(rival.probability for rival in rivals) + _UNKNOWN)
    return best.probability
