"""The page's use of the personal store: learning from the draft, and "My words"."""

from typing import Literal, cast

from fastapi import Response
from pydantic import BaseModel

from foretype.personal.store import Store, default_path
from foretype.server.owner import TheShelf, owner_router
from foretype.server.predicting import json_response
from foretype.server.schemas import MAX_BODY
from foretype.server.shelf import Choice, Shelf
from foretype.text.drafts import new_sentences
from foretype.text.sentences import finished_sentences

LISTED = 100

router = owner_router()


class Draft(BaseModel):
    text: str  # before the caret
    after: str = ""
    known: list[str] = []  # from the last answer
    written: bool = True  # false for text from before learning was on: it only becomes known


class Search(BaseModel):
    search: str = ""


class Chosen(BaseModel):
    word: str


class Shortcut(BaseModel):
    short: str
    text: str  # empty removes the shortcut


@router.post("/learn", max_body_size=8 * MAX_BODY)
def learn(shelf: TheShelf, draft: Draft) -> Response:
    if not draft.written:
        return json_response({"known": finished_sentences(draft.text + draft.after) + draft.known})
    new, known = new_sentences(draft.text, draft.after, draft.known)
    if new:
        _store(shelf).learn(["\n".join(new)])
    return json_response({"known": known})


# A POST, so that the search stays out of addresses, which browsers keep.
@router.post("/words")
def words(shelf: TheShelf, asked: Search) -> Response:
    if shelf.store is True and not default_path().exists():  # opening it would create it
        return json_response({"words": [], "more": False, "blocked": [], "shortcuts": {}})
    store = _store(shelf)
    found = store.words(asked.search, LISTED + 1)
    return json_response(
        {
            "words": [one._asdict() for one in found[:LISTED]],
            "more": len(found) > LISTED,
            "blocked": store.blocked(),
            "shortcuts": store.shortcuts(),
        }
    )


@router.post("/words/{action}", status_code=204)
def change_word(
    shelf: TheShelf, action: Literal["add", "forget", "block", "unblock"], chosen: Chosen
) -> None:
    getattr(_store(shelf), action)(chosen.word)


@router.post("/shortcuts", status_code=204)
def set_shortcut(shelf: TheShelf, shortcut: Shortcut) -> None:
    _store(shelf).set_shortcut(shortcut.short, shortcut.text)


def _store(shelf: Shelf) -> Store:
    return cast(Store, shelf.open(Choice(shelf.first, personal=True)).personal)
