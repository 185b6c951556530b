"""Where pygls's protocol has to differ: our documents, and the lifecycle's error answers."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol, lsp_method

from foretype.editor.document import Document


class Protocol(LanguageServerProtocol):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.documents: dict[str, Document] = {}

    @property
    def was_shut_down(self) -> bool:
        return self._shutdown

    def handle_message(self, message: Any) -> None:
        """Before `initialize` and after `shutdown`, refuse requests and drop notifications."""
        method = getattr(message, "method", None)
        early = self._workspace is None and method != types.INITIALIZE
        if method in (None, types.EXIT) or not (early or self._shutdown):
            super().handle_message(message)
        elif hasattr(message, "id"):
            error = JsonRpcServerNotInitialized() if early else JsonRpcInvalidRequest()
            self._send_response(message.id, error=error.to_response_error())

    @lsp_method(types.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: types.DidOpenTextDocumentParams) -> None:
        encoding = self.workspace.position_encoding or types.PositionEncodingKind.Utf16
        self.documents[params.text_document.uri] = Document(params.text_document.text, encoding)
        self._pass_on(types.TEXT_DOCUMENT_DID_OPEN, params)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        if document := self.documents.get(params.text_document.uri):
            for change in params.content_changes:
                document.replace(getattr(change, "range", None), change.text)

    @lsp_method(types.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: types.DidCloseTextDocumentParams) -> None:
        self.documents.pop(params.text_document.uri, None)
        self._pass_on(types.TEXT_DOCUMENT_DID_CLOSE, params)

    def _pass_on(self, method: str, params: object) -> None:
        if handler := self.fm.features.get(method):
            handler(params)
