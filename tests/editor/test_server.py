"""The real command, spoken to by pytest-lsp's client."""

import asyncio
import sqlite3
import sys
from contextlib import asynccontextmanager, closing

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcRequestCancelled
from pytest_lsp import ClientServerConfig, client_capabilities

import foretype

URI = "file:///letter.txt"
LETTER = types.TextDocumentIdentifier(URI)


@asynccontextmanager
async def started(*options):
    client = await ClientServerConfig([sys.executable, "-m", "foretype", "lsp", *options]).start()
    try:
        yield client
    finally:
        if client._server.returncode is None:
            client._server.terminate()
        await client.stop()


@asynccontextmanager
async def editing(text, *options, encoding="utf-16"):
    async with started(*options) as client:
        capabilities = client_capabilities("neovim")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        answer = await client.initialize_session(types.InitializeParams(capabilities))
        assert answer.capabilities.position_encoding == encoding
        assert answer.capabilities.text_document_sync.change == 2  # incremental
        document = types.TextDocumentItem(URI, "plaintext", 0, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(document))
        yield client
        await client.shutdown_session()


def asking(line, column, document=LETTER):
    return types.CompletionParams(document, types.Position(line, column))


def insert(client, line, column, text):
    place = types.Position(line, column)
    change = types.TextDocumentContentChangePartial(types.Range(place, place), text)
    document = types.VersionedTextDocumentIdentifier(version=1, uri=URI)
    client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))


async def offered(client, line, column):
    return [item.label for item in (await complete(client, line, column)).items]


def complete(client, line, column):
    return client.text_document_completion_async(asking(line, column))


def save(client):
    client.text_document_did_save(types.DidSaveTextDocumentParams(LETTER))


async def test_typing_gets_the_predictors_words_in_its_order_at_every_letter():
    predictor, text = foretype.load(), "Dear Sam,\r\n"
    async with editing(text, "-k", "5") as client:
        for column, letter in enumerate("I can’t wait to s"):
            insert(client, 1, column, letter)
            text += letter
            answer = await complete(client, 1, column + 1)
            expected = predictor.suggest(text, 5)
            by_client = sorted(answer.items, key=lambda item: item.sort_text)
            assert [item.text_edit.new_text for item in by_client] == [s.word for s in expected]
            assert answer.is_incomplete
            for item, suggestion in zip(answer.items, expected, strict=True):
                assert (item.filter_text or "") == text[suggestion.start :]


@pytest.mark.parametrize("encoding, start", [("utf-8", 14), ("utf-16", 11), ("utf-32", 10)])
async def test_the_range_to_replace_is_counted_in_the_agreed_encoding(encoding, start):
    async with editing("😀 café my gar and more", encoding=encoding) as client:
        item = (await complete(client, 0, start + 3)).items[0]
        assert item.label.startswith("gar")
        span = item.text_edit.range
        assert (span.start.character, span.end.character) == (start, start + 3)


async def test_the_end_of_a_megabyte_is_completed_like_a_short_text():
    filler = "It rained all day.\n" * 60_000
    async with editing(filler + "thank you very m") as client:
        assert (await offered(client, 60_000, 16))[0] == "much"


async def test_a_cancelled_request_is_answered_at_once_and_the_next_one_is_served(tmp_path):
    async with editing("\nthank you very m", "--personal", str(tmp_path / "me.db")) as client:
        with closing(sqlite3.connect(tmp_path / "me.db")) as other:
            other.execute("begin immediate")  # holds up the save, and the request behind it
            insert(client, 0, 0, "This is new.\n")
            save(client)
            send = client.protocol.send_request
            waiting = send(types.TEXT_DOCUMENT_COMPLETION, asking(2, 16), msg_id="late")
            client.protocol.notify(types.CANCEL_REQUEST, types.CancelParams("late"))
            with pytest.raises(JsonRpcRequestCancelled):
                await asyncio.wrap_future(waiting)
        assert (await offered(client, 2, 16))[0] == "much"


async def test_a_document_that_is_not_open_is_not_read_from_disk(tmp_path):
    (path := tmp_path / "closed.txt").write_text("thank you very m")
    async with editing("") as client:
        closed = types.TextDocumentIdentifier(path.as_uri())
        assert await client.text_document_completion_async(asking(0, 16, closed)) is None


async def test_requests_outside_the_lifecycle_are_refused_and_a_proper_exit_is_zero():
    async with started() as client:
        with pytest.raises(JsonRpcException) as early:
            await asyncio.wrap_future(client.protocol.send_request(types.SHUTDOWN))
        await client.initialize_session(types.InitializeParams(types.ClientCapabilities()))
        await client.shutdown_async(None)
        with pytest.raises(JsonRpcException) as late:
            await complete(client, 0, 0)
        client.exit(None)
        assert (early.value.code, late.value.code) == (-32002, -32600)
        assert await client._server.wait() == 0


async def test_a_new_word_is_offered_after_two_saves_that_add_it_not_after_one_saved_twice(
    tmp_path,
):
    store = tmp_path / "me.db"

    def knows():
        found = foretype.load(personal=store).suggest("We sail to Ulv")
        return "Ulvsund" in [suggestion.word for suggestion in found]

    async with editing("Ulvsund was here before.\n", "--personal", str(store)) as client:
        insert(client, 1, 0, "We sail to Ulvsund today.\n")
        save(client)
        save(client)
        await complete(client, 0, 0)  # answered after the saves
        assert not knows()
        insert(client, 2, 0, "The harbour at Ulvsund is small.\n")
        save(client)  # and `shutdown` at once
    assert knows()
