import random
import shutil
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from reference import random_lines

import foretype
from foretype.personal import database, memory, passages
from foretype.personal.exchange import export_words, import_words
from foretype.personal.store import Store, default_path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "me.db"


@pytest.fixture
def me(path):
    return foretype.load(personal=path)


def offered(predictor, text, k=5):
    return [one.word for one in predictor.suggest(text, k)]


def test_what_is_learned_counts_at_once_with_its_capitals(me):
    me.learn("Meet me at the Lighthouse")
    best = me.predict("meet me at the")[0]
    assert (best.word, best.source) == ("Lighthouse", "personal")


def test_opening_a_sentence_does_not_make_a_name(me):
    me.learn("Gardens grow. Gardens fade.")
    assert "gardens" in offered(me, "the garde")


def test_suggesting_learns_nothing(me):
    for end in range(20):
        me.suggest("my secret passphrase"[:end])
    assert me.personal.words() == []


def test_without_a_store_nothing_is_written(english):
    english.suggest("some text")
    assert not default_path().parent.exists()


def test_an_unknown_word_waits_for_its_second_occasion(me):
    me.learn("ask Zorblax, Zorblax knows")
    assert "Zorblax" not in offered(me, "ask zor") + offered(me, "ask zorlba")
    assert "b" not in me.next_letters("ask zor") or me.next_letters("ask zorbl") == {}
    me.learn("thank Zorblax")
    assert offered(me, "ask zor")[0] == offered(me, "ask zorlba")[0] == "Zorblax"


def test_links_and_numbers_never_reach_the_file(me, path):
    me.learn("call 555 867 5309 or write to jane@corp.example")
    assert not any(part in path.read_bytes() for part in (b"867", b"jane"))


def test_forgetting_erases_a_word_everywhere_until_it_is_learned_again(me, path):
    other = foretype.load(personal=path)
    for line in random_lines(0, 60):
        me.learn(f"Zorblax's {line} with ZORBLAX tonight")
    me.personal.add("Zorblax")
    assert offered(other, "with zor")[0] == "Zorblax"
    me.forget("zorblax")
    assert not any("zorbl" in word.lower() for word in offered(other, "with zorb", 50))
    assert all(b"zorblax" not in file.read_bytes().lower() for file in path.parent.iterdir())
    assert me.rank("with", ["tonight"])[0].probability < 0.05  # no n-gram closes over the gap
    me.learn("with Zorblax"), me.learn("with Zorblax")
    assert offered(other, "with zor")[0] == "Zorblax"


def test_a_blocked_word_is_never_offered_until_unblocked(me):
    me.learn("thank you")
    me.block("YOU")
    for text in ("thank ", "You you thank YO", "thank yuo"):
        assert "you" not in map(str.lower, offered(me, text, 20))
    assert len(me.predict("thank", 7)) == 7
    assert " " not in me.next_letters("thank you")
    me.personal.unblock("you")
    assert offered(me, "thank ")[0] == "you"


def test_an_added_word_and_a_shortcut_are_offered(me):
    me.personal.add("eQuux")
    me.personal.set_shortcut("omw", "on my way")
    assert "eQuux" in offered(me, "the equ")
    assert [offered(me, text)[0] for text in ("I am omw", "Omw")] == ["on my way", "On my way"]
    me.personal.set_shortcut("omw", "")
    assert "on my way" not in offered(me, "omw")


def test_recent_habits_outweigh_old_ones(me):
    me.personal.learn(["see you at the pub"] * 20 + ["see you at the gym"] * 10)
    assert offered(me, "see you at the ")[0] == "gym"


def test_the_weight_grows_with_the_evidence(me):
    shares = []
    for _ in range(4):
        shares.append(me.rank("I like", ["turnips"])[0].probability)
        me.learn("I like turnips")
    assert shares == sorted(set(shares))


def test_the_index_agrees_with_a_scan_of_the_text(monkeypatch):
    lines, index = random_lines(4, 60), memory.Memory()
    for at in range(0, len(lines), 7):
        index.extend([passages.passage(line) for line in lines[at : at + 7]], {})
    text = ["<s>"] * memory.DEPTH + [word for line in lines for word in ["<s>", *line.split()]]
    for end in range(memory.DEPTH, 100):
        context, keep, expected = tuple(text[end - 3 : end]), 1, Counter()
        for length in (3, 2, 1):
            places = range(len(text) - 1, memory.DEPTH - 1, -1)
            uses = [at for at in places if tuple(text[at - length : at]) == context[-length:]]
            weights, counts = Counter(), Counter(text[at] for at in uses)
            for rank, at in enumerate(uses):
                weights[text[at]] += 2 ** (at / memory.HALF_LIFE) / (
                    1 + rank / memory.HALF_RANK[length - 1]
                )
            scale = keep * len(uses) / (len(uses) + memory.STRENGTH[length - 1]) / weights.total()
            for word in counts.keys() - {"<s>"}:
                expected[word] += scale * weights[word] * (1 - memory.DISCOUNT / counts[word])
            keep = 1 - expected.total()
        left, found = index.successors(context, np.array(index.is_word), (1.0,) * 4)
        assert (left, found) == (pytest.approx(keep), pytest.approx(dict(expected)))


def test_export_and_import_lose_nothing_and_count_nothing_twice(me, tmp_path):
    me.personal.learn(["Zorblax said “héllo”,\ntwice ^ 我们", "a <s> b", "a <s> b", "once Quux"])
    me.personal.add("McQuux"), me.block("the"), me.forget("once")
    me.personal.set_shortcut("sig", "Yours,\n\n  Me \\n #1")
    export_words(me.personal, file := tmp_path / "words.txt")
    file.write_text(file.read_text("utf-8"), "utf-8-sig", newline="\r\n")
    copy = Store(tmp_path / "copy.db")
    import_words(copy, file), import_words(copy, file)
    assert copy.contents() == me.personal.contents()


def test_a_bad_line_is_named_and_nothing_is_imported(path, tmp_path):
    (file := tmp_path / "words.txt").write_text("Quux\ntwo words\n")
    with pytest.raises(foretype.Error, match="line 2"):
        import_words(store := Store(path), file)
    assert store.words() == []


def test_only_its_owner_can_read_a_store(me, path):
    assert path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("damage", [lambda data: b"x", lambda data: data[:5000], lambda d: d[::-1]])
def test_a_damaged_store_is_named_and_left_alone(path, damage):
    Store(path).learn(random_lines(0))
    path.write_bytes(data := damage(path.read_bytes()))
    with pytest.raises(foretype.Error, match=path.name):
        foretype.load(personal=path)
    assert path.read_bytes() == data


def test_another_programs_database_is_left_alone(path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE t (x)")
    with pytest.raises(foretype.Error, match="not a Foretype"):
        Store(path)


def test_a_locked_store_is_named_and_suggestions_go_on(path, monkeypatch):
    monkeypatch.setattr(database, "WAIT", 0.05)
    me = foretype.load(personal=path)
    me.learn("I like turnips")
    assert "turnips" in offered(me, "I like ")
    with closing(sqlite3.connect(path)) as other:
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(foretype.Error, match=f"{path.name} is locked"):
            me.learn("more")
        assert "turnips" in offered(me, "I like ")


LEARNER = """
import itertools, sys
from foretype.personal.store import Store
store = Store(sys.argv[1])
for n in itertools.count():
    store.learn([f"{sys.argv[2]}x{n} " + "filler " * (n % 3 * 2000)])
    print(f"{sys.argv[2]}x{n}", flush=True)
"""


def test_killing_two_learners_at_random_loses_nothing_acknowledged(path):
    rng, acknowledged = random.Random(0), set()
    for round in range(5):
        lines = [[sys.executable, "-c", LEARNER, path, f"{name}{round}"] for name in "ab"]
        learners = [subprocess.Popen(line, stdout=subprocess.PIPE, text=True) for line in lines]
        acknowledged |= {learner.stdout.readline().strip() for learner in learners}
        for learner in learners:
            time.sleep(rng.random() / 20)
            learner.kill()
            with learner:
                acknowledged |= set(learner.stdout.read().split())
        assert acknowledged <= {word.word for word in Store(path).words()}


def test_schema_1_still_opens(path):
    shutil.copy(Path(__file__).parents[1] / "fixtures" / "schema-1.db", path)
    me = foretype.load(personal=path)
    assert offered(me, "we sailed with ")[0] == "Zorblax"
    assert me.personal.words("zorb") == [("Zorblax", 2, 2)]
    assert "eQuux" in offered(me, "an equ")
    assert (me.personal.blocked(), me.personal.shortcuts()) == (["moist"], {"omw": "on my way"})
