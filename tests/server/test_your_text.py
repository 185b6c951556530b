"""Training, learning and the neural switch, in the real page."""

import re

import pytest
from playwright.sync_api import expect

import foretype
from foretype import neural

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def site(serving, garden_models):
    """These tests change their server, so they have their own."""
    with serving(garden_models[0]) as server:
        yield server


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, bytes]) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], name));
            return files;
        }""",
        [name, list(content)],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.locator("#chosen-files")).to_contain_text(name)


def test_dropped_text_becomes_the_model_with_a_report_and_a_download(writer, tmp_path):
    page = writer.page
    drop(page, f"{MARKUP}.txt", f"The purple quokka sings {MARKUP}.\n".encode() * 5)
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
    page.get_by_role("link", name="Write").click()
    writer.box.click()
    writer.type("to the gar", "garden")  # suggestions keep coming
    expect(page.get_by_label("Writing with")).to_have_value(MARKUP, timeout=180_000)
    writer.type("den. The purple ", "quokka")
    expect(page.locator("#columns h3").last).to_have_text(MARKUP)

    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    download.value.save_as(tmp_path / "mine.foretype")
    assert foretype.load(tmp_path / "mine.foretype").predict("the purple")[0].word == "quokka"
    with page.expect_popup() as report:
        page.get_by_role("link", name="Corpus report").click()
    expect(report.value.locator("body")).to_contain_text("quokka")


def test_a_failed_training_shows_the_message_of_the_command_line(writer, tmp_path, monkeypatch):
    content = "Un café, s'il vous plaît.\n".encode("cp1252")
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.txt").write_bytes(content)
    with pytest.raises(foretype.Error) as failure:
        foretype.train(["old.txt"], "old.foretype")
    writer.page.get_by_role("link", name="Your text").click()
    writer.page.locator("#files").set_input_files(tmp_path / "old.txt")
    writer.page.get_by_role("button", name="Train").click()
    expect(writer.page.locator("#training-error")).to_have_text(str(failure.value), timeout=60_000)


def learned(writer, word):
    writer.page.get_by_role("link", name="My words").click()
    writer.page.get_by_role("searchbox").fill(word)
    return writer.page.locator("#learned li")


def type_and_wait(writer, text):
    """Type, then leave the box, and wait until the server has looked at the draft."""
    writer.type(text)
    draft = writer.box.input_value()

    def is_draft(response):
        sent = response.request.post_data_json if response.url.endswith("/learn") else {}
        return sent and sent["text"] + sent["after"] == draft

    with writer.page.expect_response(is_draft):
        writer.box.blur()
    writer.box.focus()


def test_only_what_is_written_with_the_switch_on_is_learned_and_only_once(writer):
    switch = writer.page.get_by_role("switch", name="Learn as I write")
    expect(switch).not_to_be_checked()
    writer.type("Zorbo came earlier. ")
    switch.check()
    writer.box.focus()
    type_and_wait(writer, "I met Zorblat today. And Zorbhalf")
    writer.press(*["ArrowLeft"] * len(" today. And Zorbhalf"))
    type_and_wait(writer, " again")
    writer.page.reload()
    writer.rows.first.wait_for()
    writer.press("End")
    type_and_wait(writer, "way")
    expect(learned(writer, "zorb")).to_have_text([re.compile("Zorblat1 time, on 1 occasion")])


def test_a_word_of_two_occasions_is_offered_until_it_is_forgotten(writer):
    writer.page.get_by_role("switch", name="Learn as I write").check()
    for _ in range(2):
        writer.box.focus()
        type_and_wait(writer, "I saw Quillby there. ")
        writer.page.get_by_role("button", name="Clear").click()
    writer.type("I saw Qu", "Quillby")
    writer.options.first.click(button="right")
    writer.page.get_by_role("dialog").get_by_role("button", name="Forget").click()
    expect(writer.page.locator("#toast")).to_contain_text("Forgot")
    expect(writer.options.filter(has_text="Quillby")).to_have_count(0)
    expect(learned(writer, "quillby")).to_have_count(0)


def test_a_suggestion_can_be_blocked_by_keyboard_and_unblocked(writer):
    writer.set("whole phrases", False)
    writer.type("planted ga", "garlic")
    writer.press("ArrowDown", "ArrowUp", "Delete", "Tab", "Enter")
    expect(writer.options.first).to_have_text("garden")
    expect(writer.box).to_be_focused()
    writer.page.get_by_role("link", name="My words").click()
    writer.page.get_by_role("button", name="Unblock “garlic”").click()
    writer.page.get_by_role("link", name="Write").click()
    expect(writer.options.first).to_have_text("garlic")


def test_a_shortcut_expands_and_stays_text(writer):
    page = writer.page
    page.get_by_role("link", name="My words").click()
    page.get_by_role("textbox", name="Shortcut").fill("omw")
    page.get_by_label("What it stands for").fill(MARKUP)
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#shortcuts li")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Write").click()
    writer.box.click()
    writer.type("so omw", MARKUP)
    writer.press("Tab")
    writer.has(f"so {MARKUP} ")
    page.get_by_role("link", name="My words").click()
    page.get_by_role("button", name="Remove “omw”").click()
    expect(page.locator("#shortcuts li")).to_have_count(0)


@pytest.mark.skipif(not neural.status().installed, reason="needs the neural extra")
def test_the_neural_switch_states_the_download_and_reports_a_failure(visit, serving, tmp_path):
    nowhere = {"XDG_CACHE_HOME": str(tmp_path), "HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    with serving(**nowhere) as server:
        page = visit(server.url).page
        expect(page.locator("#neural-note")).to_contain_text(re.compile(r"download of \d+\sMB"))
        page.get_by_role("switch", name="Neural").click()
        expect(page.get_by_role("progressbar", name="neural")).to_be_visible()
        expect(page.locator("#neural-note")).to_contain_text("SmolLM2", timeout=60_000)
        expect(page.get_by_role("switch", name="Neural")).not_to_be_checked()


def test_typing_never_waits_for_the_neural_model(visit, serving):
    try:
        predictor = foretype.load(neural=True)
    except foretype.Error as error:
        pytest.skip(f"needs the neural model: {error}")
    with serving() as server:
        writer = visit(server.url)
        held = []

        def hold_neural(route):
            held.append(route) if route.request.post_data_json["neural"] else route.continue_()

        writer.page.route("**/api/suggest", hold_neural)
        writer.page.get_by_role("switch", name="Neural").check()
        writer.box.focus()
        writer.type("See you tomo", "tomorrow")
        writer.type("rrow. Bring salt, oil and ")
        assert len(held) == 1  # no queue builds up behind a slow model
        writer.page.route("**/api/suggest", lambda route: route.continue_())
        held[0].continue_()
        words = [one.word for one in predictor.suggest(writer.box.input_value(), 5)]
        expect(writer.options).to_have_text(words, timeout=60_000)
        expect(writer.page.locator("#next")).to_contain_text("Neural model")
