"""The suggestion bar, in the real page."""

import random

import pytest
from playwright.sync_api import expect


def test_tab_takes_the_grey_text_and_adds_a_space(writer):
    writer.set("whole phrases", False)
    writer.type("We walked to the gar", "garden")
    expect(writer.grey).to_have_text("den")
    writer.press("Tab")
    writer.has("We walked to the garden ")
    expect(writer.page.locator("#saved")).to_have_text("3 keystrokes saved")


def test_one_undo_reverts_the_acceptance_and_nothing_else(writer):
    writer.type("climbed the garden wa", "wall")
    writer.press("Tab", "Control+z")
    writer.has("climbed the garden wa")
    expect(writer.page.locator("#saved")).to_have_text("0 keystrokes saved")
    writer.type("l", "wall")  # the letters that came back are not left selected
    writer.press("Tab")
    writer.type("g", "garden")
    writer.type("arl", "garlic")
    writer.press("Control+z")
    writer.has("climbed the garden wall ")
    writer.press("Control+z")
    writer.has("climbed the garden wal")


def test_punctuation_takes_back_only_a_space_that_was_added(writer):
    writer.type("climbed the garden wa", "wall")
    writer.press("Tab")
    writer.type(", yes !")
    writer.has("climbed the garden wall, yes !")


def test_a_word_taken_right_after_punctuation_is_spaced_from_it(writer):
    writer.type("the flowers tomorrow,", "I")
    writer.options.first.click()
    writer.has("the flowers tomorrow, I ")


def test_arrows_and_clicks_take_the_other_words(writer):
    writer.set("whole phrases", False)
    writer.type("Over the garden ")
    expect(writer.options.nth(2)).to_have_text("wall")
    second = writer.options.nth(1).inner_text()
    writer.press("ArrowDown", "ArrowRight", "ArrowLeft")
    expect(writer.box).to_have_attribute(
        "aria-activedescendant", writer.options.nth(1).get_attribute("id")
    )
    writer.press("Enter")
    writer.has(f"Over the garden {second} ")
    writer.type("ga")
    writer.options.filter(has_text="garlic").click()
    writer.has(f"Over the garden {second} garlic ")
    expect(writer.box).to_be_focused()


def test_arrows_still_move_between_lines(writer):
    writer.type("two\ntwo\ntwo")
    writer.press("ArrowUp", "ArrowUp", "ArrowDown")
    writer.type("!")
    writer.has("two\ntwo!\ntwo")


def test_each_suggestion_can_have_its_own_key(writer):
    writer.set("A key for each", "1, 2, 3…")
    writer.type("Over the garden ")
    expect(writer.options.nth(2)).to_have_text("wall")
    writer.press("3", "Escape")
    writer.type("12")
    writer.has("Over the garden wall 12")


@pytest.mark.parametrize(("label", "key"), [("Enter", "Enter"), ("Right arrow", "ArrowRight")])
def test_another_accept_key_frees_tab(writer, label, key):
    writer.set("Accept key", label)
    writer.type("climbed the garden wa", "wall")
    writer.press(key, "Tab")
    writer.has("climbed the garden wall ")
    expect(writer.box).not_to_be_focused()


def test_escape_dismisses_so_that_tab_leaves(writer):
    writer.type("the gar", "garden")
    writer.press("Escape")
    expect(writer.options).to_have_count(0)
    expect(writer.grey).to_be_empty()
    writer.press("Tab")
    expect(writer.box).not_to_be_focused()
    writer.has("the gar")


@pytest.mark.parametrize(
    ("before", "after", "best", "result"),
    [
        ("to the gar", "bage gate", "garden", "to the garden ^gate"),
        ("to the gar", ", yes", "garden", "to the garden^, yes"),
        ("We walked to the ", "gate", "garden", "We walked to the garden ^gate"),
        ("😀👩‍👩‍👧 to the gar", "\nmore", "garden", "😀👩‍👩‍👧 to the garden ^\nmore"),
        ("😀 " * 9000 + "to the gar", " gate", "garden", "😀 " * 9000 + "to the garden ^gate"),
        ("我们喜", "花园", "欢", "我们喜欢^花园"),
        ("will recie", " it", "receive", "will receive ^it"),
    ],
    ids=["in a word", "at a comma", "before a word", "emoji", "long", "Chinese", "a typo"],
)
def test_accepting_in_pasted_text_replaces_the_word_at_the_caret(
    writer, before, after, best, result
):
    writer.page.keyboard.insert_text(before + after)
    writer.press(*["ArrowLeft"] * len(after))
    expect(writer.options.first).to_have_text(best)
    writer.options.first.click()
    writer.type("^")
    writer.has(result)


def test_keys_belong_to_the_input_method_while_it_composes(writer):
    writer.type("to the ", "garden")
    ime = writer.page.context.new_cdp_session(writer.page)
    ime.send("Input.imeSetComposition", {"text": "wom", "selectionStart": 3, "selectionEnd": 3})
    expect(writer.grey).to_be_empty()
    writer.box.dispatch_event("keydown", {"key": "Tab", "isComposing": True})
    ime.send("Input.insertText", {"text": "我们"})
    writer.has("to the 我们")
    expect(writer.options.first).to_have_text("喜")


def test_a_tap_takes_a_word_that_a_phone_keyboard_is_composing(visit, site):
    writer = visit(site.url, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    writer.type("to the ")
    ime = writer.page.context.new_cdp_session(writer.page)
    ime.send("Input.imeSetComposition", {"text": "garl", "selectionStart": 4, "selectionEnd": 4})
    expect(writer.options.first).to_have_text("garlic")
    target = writer.options.first.bounding_box()
    assert min(target["width"], target["height"]) >= 44
    writer.options.first.tap()
    writer.has("to the garlic ")


def hold_answers_after(writer, text):
    writer.set("whole phrases", False)
    writer.type(text, "garden")
    held = []
    writer.page.route("**/api/suggest", lambda route: held.append(route))
    return held


def test_a_late_answer_is_never_shown_or_taken(writer):
    held = hold_answers_after(writer, "to the g")
    writer.type("arl")
    expect(writer.options).to_have_count(0)
    expect(writer.grey).to_be_empty()
    held.pop().continue_()
    expect(writer.options.first).to_have_text("garlic")
    while held:
        with writer.page.expect_response("**/api/suggest"):
            held.pop().continue_()
    writer.press("Tab")
    writer.has("to the garlic ")


def test_tab_pressed_before_the_answer_takes_that_answer(writer):
    held = hold_answers_after(writer, "to the ga")
    writer.press("r", "l", "Tab")
    expect(writer.options).to_have_count(0)
    held.pop().continue_()
    writer.has("to the garlic ")


def test_the_next_letter_is_answered_without_waiting_for_the_server(writer):
    def looks_ahead(response):
        sent = response.request.post_data_json
        return sent["text"] == "to the gar" and "ahead" in sent

    with writer.page.expect_response(looks_ahead) as response:
        writer.type("to the gar", "garden")
    response.value.finished()
    writer.page.route("**/api/suggest", lambda route: None)
    writer.type("l", "garlic")
    writer.press("Backspace")
    expect(writer.options.first).to_have_text("garden")


def test_the_bar_never_jumps(writer):
    places = "[...document.querySelectorAll('[role=option], textarea')].map(one => "
    places += "JSON.stringify(one.getBoundingClientRect()))"
    first = writer.page.evaluate(places)
    for letter in "the gardener zzqx\n":
        writer.type(letter)
        assert writer.page.evaluate(places) == first


def test_a_confident_phrase_is_the_grey_text(writer):
    writer.type("Thank you v", "very")
    expect(writer.grey).to_contain_text("ery much")
    grey = writer.grey.inner_text()
    writer.press("Tab")
    writer.has(f"Thank you v{grey} ")
    writer.press("Control+z")
    expect(writer.grey).to_have_text(grey)
    writer.press("ArrowDown", "Tab")  # the first word alone
    writer.has("Thank you very ")


@pytest.mark.parametrize("gaps", [" ", " " * 30 + "\n"], ids=["one paragraph", "many"])
def test_grey_text_stands_at_the_caret_of_a_long_draft(writer, gaps):
    """A click on the grey text's left edge must find the place between "gar" and what follows."""
    rng = random.Random(1)
    words = ["a", "garden", "well-known", "tomorrow,", "😀", "extraordinarily"]
    text = "".join(rng.choice(words) + rng.choice(gaps) for _ in range(3000))
    writer.page.keyboard.insert_text(text)
    for typed in (" to the gar", "den and so on to the gar"):
        writer.type(typed, "garden")
        expect(writer.grey).to_contain_text("den")
        offsets = writer.grey.evaluate(
            """grey => {
                const { left, top, height } = grey.getClientRects()[0];
                const at = (x) => document.caretPositionFromPoint(x, top + height / 2).offset;
                const end = document.querySelector("textarea").value.length;
                return [end - at(left - 1), end - at(left - 7)];
            }"""
        )
        assert offsets == [0, 1]
