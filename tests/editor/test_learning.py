import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from foretype import Error
from foretype.editor import learning
from foretype.editor.learning import Learner

FERRY = "The ferry to Ulvsund leaves at nine."
SOUP = "Bring some soup."


def learned(opened, *saves):
    occasions = []
    with ThreadPoolExecutor(1) as thread:
        learner = Learner(occasions.append, thread)
        learner.opened("letter", opened)
        for text in saves:
            learner.saved("letter", text).result()
    return occasions


def test_a_sentence_is_learned_once_however_often_it_is_saved():
    assert learned("", FERRY, FERRY, f"{FERRY} {SOUP}") == [FERRY, SOUP]


def test_what_the_document_held_when_opened_is_not_learned():
    assert learned(FERRY, f"{SOUP} {FERRY}") == [SOUP]


def test_an_unfinished_sentence_waits():
    assert learned("", "The ferry to Ulv\n", FERRY) == [FERRY]


def test_cutting_a_sentence_and_pasting_it_back_does_not_teach_it_again():
    assert learned("", FERRY, "", FERRY) == [FERRY]


def test_touching_up_a_sentence_does_not_teach_it_again():
    assert learned("", FERRY, FERRY.replace("nine", "ten")) == [FERRY]


def test_a_like_sentence_beside_the_first_is_new():
    later = FERRY.replace("nine", "ten")
    assert learned("", FERRY, f"{FERRY} {later}") == [FERRY, later]


def test_refilling_a_paragraph_teaches_nothing():
    assert learned(FERRY, FERRY.replace(" leaves", "\nleaves")) == []


def test_what_could_not_be_stored_is_tried_again_at_the_next_save():
    attempts = []

    def learn(text):
        attempts.append(text)
        if len(attempts) == 1:
            raise Error("The store is locked.")

    with ThreadPoolExecutor(1) as thread:
        learner = Learner(learn, thread)
        learner.opened("letter", "")
        with pytest.raises(Error):
            learner.saved("letter", FERRY).result()
        learner.saved("letter", FERRY)
    assert attempts == [FERRY, FERRY]


def test_a_save_that_is_held_up_does_not_hold_up_suggestions_for_long(monkeypatch):
    monkeypatch.setattr(learning, "PATIENCE", 0.01)
    unlocked = threading.Event()
    with ThreadPoolExecutor(1) as thread:
        learner = Learner(lambda text: unlocked.wait(30), thread)
        learner.opened("letter", "")
        job = learner.saved("letter", FERRY)
        learner.catch_up()
        assert not job.done()
        unlocked.set()
