"""The language server's features: completion, and learning on save."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from typing import cast

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from foretype.editor.learning import Learner
from foretype.editor.protocol import Protocol
from foretype.errors import Error
from foretype.predictor.predictor import Predictor, Suggestion

_TRIGGERS = [" ", "'", "’"]  # editors end a word, and close their menu, at an apostrophe


def serve(predictor: Predictor, k: int | None = None) -> int:
    """Speak LSP on standard input and output until the client leaves. Returns the exit code."""
    predictor.suggest("", k)  # warms the model, and refuses a wrong k while a person can see it
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # its messages quote what was typed
    server = LanguageServer("foretype", version("foretype"), protocol_cls=Protocol)
    # Off the event loop, so that a request can be cancelled while it waits.
    with ThreadPoolExecutor(1) as suggesting, ThreadPoolExecutor(1) as learning:
        learner = Learner(predictor.learn, learning)

        def suggest(text: str) -> list[Suggestion]:
            learner.catch_up()
            return predictor.suggest(text, k)

        _add_completion(server, suggesting, suggest)
        if predictor.personal is not None:
            _add_learning(server, learner)
        server.start_io()
    return 0 if cast(Protocol, server.protocol).was_shut_down else 1


def _add_completion(
    server: LanguageServer, worker: ThreadPoolExecutor, suggest: Callable[[str], list[Suggestion]]
) -> None:
    documents = cast(Protocol, server.protocol).documents

    @server.feature(
        types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=_TRIGGERS)
    )
    async def complete(params: types.CompletionParams) -> types.CompletionList | None:
        if not (document := documents.get(params.text_document.uri)):
            return None
        cursor = document.clamp(params.position)
        text = document.before(cursor)
        items = []
        for rank, found in enumerate(await asyncio.wrap_future(worker.submit(suggest, text))):
            typed = text[found.start :]
            start = types.Position(cursor.line, cursor.character - document.units(typed))
            items.append(_item(found.word, rank, typed, types.Range(start, cursor)))
        # Incomplete, so that the client asks again at the next letter and does not filter these.
        return types.CompletionList(items=items, is_incomplete=True)


def _item(word: str, rank: int, typed: str, span: types.Range) -> types.CompletionItem:
    return types.CompletionItem(
        label=word,
        kind=types.CompletionItemKind.Text,
        text_edit=types.TextEdit(span, word),
        # Clients sort by how well this matches what is typed, then by sort_text. All match
        # perfectly, so our order stands, and the correction of a typo is not filtered out.
        filter_text=typed or None,
        sort_text=f"{rank:04}",
        preselect=rank == 0 or None,
    )


def _add_learning(server: LanguageServer, learner: Learner) -> None:
    documents = cast(Protocol, server.protocol).documents

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        learner.opened(params.text_document.uri, params.text_document.text)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        learner.closed(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    async def saved(params: types.DidSaveTextDocumentParams) -> None:
        uri = params.text_document.uri
        if not (document := documents.get(uri)):
            return
        job = learner.saved(uri, document.text)
        try:
            # Shielded: `shutdown` cancels all handlers, and follows the save at once in `:wq`.
            await asyncio.shield(asyncio.wrap_future(job))
        except Error as error:
            message = f"Foretype learned nothing from this save. {error}"
            server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))
