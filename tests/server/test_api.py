import json
import logging
import time

import pytest
from opentelemetry import trace

import foretype
from foretype.predictor.predictor import Predictor
from foretype.server.schemas import MAX_BODY

JSON = {"Content-Type": "application/json"}


def ask(client, route, **body):
    return client.post(f"/api/{route}", content=json.dumps(body), headers=JSON)


def words(response):
    return [one["word"] for one in response.json()["suggestions"]]


@pytest.mark.parametrize("route", ["suggest", "predict"])
@pytest.mark.parametrize("k", [None, 1, 1000])
def test_answers_are_those_of_python(client, garden_models, route, k):
    expected = getattr(foretype.load(garden_models[0]), route)("to the g", k)
    answered = ask(client, route, text="to the g", k=k).json()["suggestions"]
    assert [
        tuple(one[name] for name in foretype.Suggestion._fields) for one in answered
    ] == expected


def test_rank_orders_the_candidates_and_names_each_ngram(client):
    response = ask(client, "rank", text="to the garden", candidates=["\ud800", "wall", "gate"])
    assert words(response) == ["gate", "wall", "\ud800"]
    assert response.json()["suggestions"][0]["ngram"] == "to the garden gate"


@pytest.mark.parametrize(("text", "starts"), [("😀 gar", (2, 3)), ("\ud83d 😀😀 gar", (5, 7))])
def test_offsets_come_in_code_points_and_utf16_units(client, text, starts):
    best = ask(client, "suggest", text=text).json()["suggestions"][0]
    assert (best["start"], best["start_utf16"]) == starts


def test_a_phrase_comes_only_when_asked_for(client):
    assert list(ask(client, "suggest", text="Thank you ").json()) == ["suggestions"]
    phrase = ask(client, "suggest", text="Thank you ", phrase=True).json()["phrase"]
    assert phrase["word"].startswith("very much")


def test_an_answer_ahead_is_the_answer_after_that_key(client):
    ahead = ask(client, "suggest", text="to the gar", ahead="l 😀").json()["ahead"]
    assert ahead == {key: ask(client, "suggest", text="to the gar" + key).json() for key in "l 😀"}
    assert ask(client, "suggest", text="a", ahead="a" * 101).status_code == 422


def test_requests_name_a_served_model_and_never_a_path(client, garden_models):
    assert len(words(ask(client, "predict", text="the garden", model="classic"))) == 1
    assert ask(client, "predict", text="a", model=str(garden_models[1])).status_code == 404


def test_models_with_one_file_name_get_a_name_each(make_client, garden_models):
    served = make_client(models=garden_models[:1] * 2).get("/api/models").json()["models"]
    assert [model["name"] for model in served] == ["garden", "garden 2"]
    assert served[0]["bytes"] == garden_models[0].stat().st_size


@pytest.mark.parametrize("k", [0, -1, 10**6, 2.5, "3", True])
def test_a_bad_k_is_refused_with_its_range(client, k):
    response = ask(client, "suggest", text="a secret", k=k)
    assert response.status_code == 422
    assert response.json() == {"detail": "k must be a whole number from 1 to 1,000."}


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"\xff", b'{"text": NaN}', b"[" * 100_000])
def test_a_malformed_body_is_refused(client, body):
    assert client.post("/api/suggest", content=body, headers=JSON).status_code in (400, 422)


def test_a_megabyte_is_answered_and_a_body_past_the_limit_is_not(client):
    assert words(ask(client, "suggest", text="so " * 350_000 + "the gar"))[0] == "garden"
    assert ask(client, "suggest", text="a" * MAX_BODY).status_code == 413
    chunks = iter([b" " * MAX_BODY, b"{}"])  # with no Content-Length
    assert client.post("/api/suggest", content=chunks, headers=JSON).status_code == 413


def test_a_fault_is_logged_without_the_text(client, monkeypatch, caplog):
    monkeypatch.setattr(Predictor, "suggest", lambda self, text, k: {}[text])
    with caplog.at_level(logging.DEBUG):
        assert ask(client, "suggest", text="my secret").status_code == 500
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text


def test_nothing_is_reported_to_opentelemetry(make_client, monkeypatch):
    tracers = []

    class Provider(trace.TracerProvider):
        def get_tracer(self, *arguments, **keywords):
            tracers.append(arguments)
            return trace.NoOpTracer()

    monkeypatch.setattr(trace, "get_tracer_provider", Provider)
    monkeypatch.setenv("FASTAPI_OTEL_AUTO_CONFIGURE", "true")
    assert ask(make_client(), "suggest", text="a").status_code == 200
    assert not tracers


def test_typing_and_looking_at_my_words_write_nothing(client, tmp_path):
    ask(client, "suggest", text="I met Zorblat. Then")
    assert ask(client, "words").json()["words"] == []
    assert not (tmp_path / "data").exists()


def finished(client, job):
    while (status := client.get(f"/api/jobs/{job['id']}").json())["state"] == "running":
        time.sleep(0.05)
    return status


def test_uploads_stay_in_their_folder_and_go_after_training(client, tmp_path):
    files = [
        ("../../a.txt", b"red fox"),
        ("..\\a.txt", b"red hen"),
        ("b.png", b"\x89PNG\r\n\x1a\n"),
    ]
    uploads = [("files", file) for file in files]
    job = finished(client, client.post("/api/train", files=uploads).json())
    assert "b.png" in job["skipped"][0]
    assert set(words(ask(client, "predict", text="red", k=2, model=job["model"]))) == {"fox", "hen"}
    client.app.state.shelf.jobs.close()
    assert not list(tmp_path.rglob("*.txt"))


def test_one_model_trains_at_a_time_and_can_be_stopped(client):
    upload = {"files": ("a.txt", b"red fox")}
    job = client.post("/api/train", files=upload).json()
    assert client.post("/api/train", files=upload).status_code == 409
    client.post(f"/api/jobs/{job['id']}/stop")
    assert finished(client, job)["error"] == "Stopped."
    assert client.get(f"/api/jobs/{job['id']}/model").status_code == 404


def test_a_recipe_from_the_page_is_a_name_and_never_a_path(client, tmp_path):
    (tmp_path / "mine.toml").write_text("order = 2")
    recipe = {"recipe": str(tmp_path / "mine.toml")}
    assert client.post("/api/train", files={"files": b"a"}, data=recipe).status_code == 400
