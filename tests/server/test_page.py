"""The page around the bar."""

import functools
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_next_word_shows_the_top_ten_and_why(writer):
    writer.type("We walked to the garden")
    expect(writer.page.locator("#next .best")).to_have_text("gate")
    expect(writer.rows).to_have_count(10)
    expect(writer.rows.first).to_contain_text("5-gram “walked to the garden gate” · seen 3 times")
    writer.page.get_by_role("button", name="Submit").click()
    expect(writer.page.locator("#prediction-voice")).to_have_text("Next word: gate")


def test_a_recipe_that_answers_with_one_word_shows_one(writer):
    writer.page.get_by_label("Writing with").select_option("classic")
    writer.box.fill("zebra")
    expect(writer.rows).to_have_count(1)
    expect(writer.rows).to_contain_text("Fell back to the most common word")


def test_compare_shows_each_model_on_the_same_phrase(writer):
    writer.type("He climbed the garden ")
    columns = writer.page.locator("#columns > div")
    expect(columns.locator(".best")).to_have_text(["wall", "wall"])
    expect(columns.locator("h3")).to_have_text(["garden", "classic"])
    expect(columns.last).to_contain_text("quadgram-backoff")
    expect(columns.last).to_contain_text("kB")


def test_a_draft_outlasts_a_reload_and_by_a_setting_its_tab(writer, visit, site):
    writer.type("Dear Ann")
    writer.page.reload()
    writer.has("Dear Ann")
    visit(site.url, writer.page.context).has("")
    writer.set("Keep my draft", True)
    visit(site.url, writer.page.context).has("Dear Ann")
    writer.set("Keep my draft", False)
    assert "Dear Ann" not in writer.page.evaluate("JSON.stringify(localStorage)")


def test_copy_copies_and_clear_can_be_undone(visit, site):
    writer = visit(site.url, permissions=["clipboard-read", "clipboard-write"])
    writer.type("Dear Ann")
    writer.page.get_by_role("button", name="Copy").click()
    expect(writer.page.locator("#copy")).to_have_text("Copied")
    assert writer.page.evaluate("navigator.clipboard.readText()") == "Dear Ann"
    writer.page.get_by_role("button", name="Clear").click()
    writer.has("")
    writer.press("Control+z")
    writer.has("Dear Ann")


def test_settings_take_effect_and_are_kept(writer):
    writer.set("Number of suggestions", "2")
    writer.set("Text size", "Very large")
    writer.page.reload()
    expect(writer.options).to_have_count(2)
    expect(writer.box).to_have_css("font-size", "33.6px")


def test_a_minimum_probability_thins_out_the_bar(writer):
    writer.set("Minimum probability", "20%")
    writer.type("Thank you ")
    expect(writer.options).to_have_text(["very"])


def test_a_word_typed_past_need_not_be_offered_again(writer):
    writer.set("Number of suggestions", "1")
    writer.set("Offer a word again", False)
    writer.type("We walked to the ", "garden")
    writer.type("g")
    expect(writer.options).not_to_have_text(["garden"])
    expect(writer.options).to_contain_text(["g"])


def test_a_lost_server_is_reported_and_typing_goes_on(writer):
    writer.page.route("**/api/*", lambda route: route.abort())
    writer.type("Hello")
    expect(writer.page.locator("#trouble")).to_contain_text("Can’t reach")
    writer.page.unroute("**/api/*")
    writer.type(" to the gar", "garden")
    expect(writer.page.locator("#trouble")).to_be_empty()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 320)])
def test_every_view_fits_the_screen_and_passes_axe(visit, site, scheme, width):
    writer = visit(site.url, color_scheme=scheme, viewport={"width": width, "height": 800})
    page = writer.page

    def check():
        found = Axe().run(page).response["violations"]
        assert [(one["id"], one["nodes"][0]["target"]) for one in found] == []
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    writer.type("to the g", "garden")
    writer.press("ArrowDown")
    check()
    for name in ("Your text", "My words"):
        page.get_by_role("link", name=name).click()
        check()
    page.get_by_role("button", name="Settings").click()
    check()


def test_the_api_reference_works_offline(visit, site):
    page = visit(site.url + "docs/", ready="form").page
    form = page.locator("form", has_text="POST /api/rank")
    form.get_by_role("button", name="Send").click()
    expect(form.locator("pre")).to_contain_text('"word": "cheese"')


def test_one_script_tag_puts_the_bar_on_another_site(visit, serving, tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{other.server_port}"
        with serving("--allow-origin", origin) as server:
            (tmp_path / "index.html").write_text(
                "<!doctype html><textarea data-foretype cols=60></textarea>"
                f'<script type="module" src="{server.url}foretype.js"></script>'
            )
            writer = visit(origin, ready="[role=option]")
            writer.box.click()
            writer.type("See you tomo", "tomorrow")
            expect(writer.grey).to_contain_text("rrow")
            writer.options.first.click()
            writer.has("See you tomorrow ")
        other.shutdown()
