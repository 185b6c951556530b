"""The requests and answers of the API, and their limits."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from foretype.recipe import MAX_K

MAX_BODY = 2_000_000
MAX_UPLOAD = 2_000_000_000
MAX_RANKED = 1000
MAX_AHEAD, MAX_TEXT_AHEAD = 100, 20_000


def _example(**request: Any) -> ConfigDict:
    return ConfigDict(strict=True, json_schema_extra={"examples": [request]})


class Question(BaseModel):
    """What is left out is as the server was started."""

    text: str = Field(description="The text before the caret.")
    model: str | None = Field(None, description="A name from /api/models. Default: the first.")
    neural: bool | None = Field(None, description="Whether to use the neural model.")
    personal: bool | None = Field(None, description="Whether to use the personal store.")


class PredictRequest(Question):
    model_config = _example(text="I can't wait to", k=3)

    k: int | None = Field(
        None, ge=1, le=MAX_K, description="How many words. Default: the recipe's."
    )
    min_probability: float | None = Field(
        None, ge=0, le=1, description="Offer nothing that is less likely."
    )
    repeat: bool | None = Field(None, description="Offer again a word that was typed past.")


class SuggestRequest(PredictRequest):
    model_config = _example(text="I can't wait to s", k=3)

    phrase: bool = Field(False, description="Also offer several words, if the model is confident.")
    ahead: str = Field(
        "", description="Also answer as if each one of these characters had been typed next."
    )


class RankRequest(Question):
    model_config = _example(text="a case of", candidates=["beer", "cheese", "pretzels"])

    candidates: list[str] = Field(max_length=MAX_RANKED, description="The words to put in order.")


class Suggestion(BaseModel):
    word: str = Field(description="The text to insert, with the right capitals.")
    start: int = Field(description="Where the word begins in the text, in code points.")
    start_utf16: int = Field(description="The same in UTF-16 units, as JavaScript counts.")
    probability: float = Field(description="A score, if the model's method has no probabilities.")
    source: Literal["ngram", "neural", "personal", "document"]
    order: int = Field(description="The length of the longest n-gram that matched.")
    count: int | None = Field(description="How often training saw it, if the model knows.")
    space: bool = Field(description="Whether the word's script puts spaces between words.")


class Prediction(Suggestion):
    ngram: str = Field(description="The n-gram that matched.")


class Offer(BaseModel):
    suggestions: list[Suggestion]
    phrase: Suggestion | None = Field(None, description="Present only if it was asked for.")


class Suggestions(Offer):
    ahead: dict[str, Offer] | None = Field(None, description="By character, if it was asked for.")


class Predictions(BaseModel):
    suggestions: list[Prediction]


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class ServedModel(BaseModel):
    name: str
    recipe: dict[str, Any]
    has_probabilities: bool
    bytes: int
    vocabulary: int
    ngrams: list[int] = Field(description="How many it holds of each order.")
    job: str | None = Field(description="The job that made it, if it was trained in the page.")


class Models(BaseModel):
    models: list[ServedModel]


class Problem(BaseModel):
    detail: str = Field(description="What went wrong, and what to do.")
