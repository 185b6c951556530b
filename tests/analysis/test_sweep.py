import importlib
import json
from xml.etree import ElementTree

import pytest

import foretype

SCORES = ("top1", "top3", "keystrokes_saved", "perplexity")


def test_each_row_is_what_train_and_evaluate_would_give(sample, tmp_path):
    *inputs, test = sample
    vary = {"sample": [0.5, None], "order": [2, 4]}
    rows = foretype.sweep(inputs, vary=vary, leave_one_out=True, test=test, method="katz")["models"]
    assert len(rows) == 12
    for at, row in enumerate(rows):
        kept, path = [one for one in inputs if one.name != row["left_out"]], tmp_path / f"{at}"
        summary = foretype.train(kept, path, method="katz", **row["settings"])
        scores = foretype.evaluate(foretype.load(path), test)
        assert (row["bytes"], row["training_words"]) == (summary.bytes, summary.words)
        assert [row[name] for name in SCORES] == [scores[name] for name in SCORES]
        assert row["gain"]["top3"] == pytest.approx(row["top3"] - rows[0]["top3"], abs=0.011)


def test_text_is_read_once_and_tokenised_once_for_each_way_of_cleaning(sample, monkeypatch):
    module, recipes = importlib.import_module("foretype.analysis.sweep"), []

    def encode(sources, recipe, *rest, real=module.encode):
        recipes.extend([recipe] * (sources[0].name == "texts"))
        return real(sources, recipe, *rest)

    monkeypatch.setattr(module, "encode", encode)
    once = iter(sample[0].read_text(encoding="utf-8").splitlines())
    vary = {"order": [1, 2, 3], "remove-punctuation": [False, True]}
    rows = foretype.sweep(texts=once, vary=vary, test=sample[1])["models"]
    assert [recipe.remove_punctuation for recipe in recipes] == [False, True]
    assert len({row["training_words"] for row in rows}) == 1


def test_held_out_lines_are_the_same_for_every_sample_and_never_trained_on():
    lines = [f"w{number}x" for number in range(200)] * 2
    rows = foretype.sweep(texts=lines, vary={"sample": [0.3, None]}, holdout=0.2)["models"]
    assert rows[0]["words"] == rows[1]["words"] == len(lines) - rows[1]["training_words"]
    assert [row["unknown"] for row in rows] == [100, 100]


def test_a_model_that_cannot_be_made_does_not_lose_the_others(sample, command, tmp_path):
    chart = tmp_path / "chart.png"
    done = command("sweep", *sample, "--vary", "min-count=9999,1+2", "-o", chart)
    assert "No model for min_count 9999" in done.stdout
    assert "1+2" in done.stdout
    assert chart.read_bytes().startswith(b"\x89PNG")


def test_recipes_can_be_varied_and_the_result_is_json(sample):
    vary = {"recipe": ["default", "pruned-trigrams"]}
    result = json.loads(json.dumps(foretype.sweep(sample, vary=vary), allow_nan=False))
    assert [row["perplexity"] is None for row in result["models"]] == [False, True]


def test_a_sources_name_stays_text_in_the_chart_and_the_page(sample, tmp_path):
    (odd := tmp_path / "<b onclick='x'>&.txt").write_bytes(sample[0].read_bytes())
    for name in ("chart.svg", "page.html"):
        foretype.sweep([odd, sample[1]], tmp_path / name, leave_one_out=True, holdout=0.3)
    assert odd.name in ElementTree.parse(tmp_path / "chart.svg").getroot().itertext()
    assert "<b " not in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({}, "nothing to sweep"),
        ({"vary": {"ordr": [2]}}, "Did you mean order"),
        ({"vary": {"order": [2, 9]}}, "1 to 6"),
        ({"vary": {"order": "2"}}, "list of values"),
        ({"vary": {"holdout": [0.1]}}, "same lines"),
        ({"vary": {"seed": range(501)}}, "up to 500"),
        ({"leave_one_out": True}, "at least two"),
        ({"vary": {"order": [2]}, "output": "chart.gif"}, r"\.html"),
        ({"vary": {"order": [2]}, "holdout": 1e-9}, "too short"),
    ],
)
def test_mistakes_get_a_message(sample, keywords, message):
    with pytest.raises(foretype.Error, match=message):
        foretype.sweep(sample[0], **keywords)


def test_a_test_file_among_the_inputs_is_refused(sample):
    with pytest.raises(foretype.Error, match="both an input and a test"):
        foretype.sweep(sample[0].parent, vary={"order": [2]}, test=sample[0])
