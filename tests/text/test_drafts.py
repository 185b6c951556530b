import pytest

from foretype.text.drafts import new_sentences


def learned_from(*drafts):
    """What is learned as a draft passes through these states. "|" is the caret, if not last."""
    learned, known = [], []
    for draft in drafts:
        before, _, after = draft.partition("|")
        new, known = new_sentences(before, after, known)
        learned += new
    return learned


def test_a_sentence_is_learned_when_it_is_finished():
    assert learned_from("I met", "I met Ann. Sh", "I met Ann. She left") == ["I met Ann."]


@pytest.mark.parametrize(
    "edits",
    [
        ["I saw Ann today. ", "I saw Bob today. ", "We saw Bob today! "],
        ["I met Ann today", "I met Ann today and was very glad to see her well. "],
        ["I met An|n today. ", "I met Anna| today. ", "I met Anna today. "],
        ["", "I met Ann today. "],
    ],
    ids=["reworded", "extended", "in mid-word", "cut and pasted"],
)
def test_an_edited_sentence_is_not_learned_again(edits):
    assert learned_from("I met Ann today. ", *edits) == ["I met Ann today."]


def test_a_like_sentence_beside_the_first_is_new():
    both = ["I met Ann today.", "I met Ann again."]
    assert learned_from(both[0], " ".join(both)) == both


def test_a_sentence_typed_ahead_of_another_is_learned_whole():
    drafts = [
        "It rained.",
        "We sta|It rained.",
        "We stayed in. |It rained.",
        "We stayed in. It rained.",
    ]
    assert learned_from(*drafts) == ["It rained.", "We stayed in."]


def test_a_different_sentence_in_the_place_of_one_is_new():
    assert learned_from("I met Ann today.", "It rained.") == ["I met Ann today.", "It rained."]
