"""Where we depart from the way that pygls handles messages."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import LanguageServerProtocol
from pygls.protocol.json_rpc import RPCMessage, RPCRequest
from pygls.protocol.language_server import lsp_method


class Protocol(LanguageServerProtocol):
    def structure_message(self, data: dict[str, Any]) -> Any:
        # A message may omit `params`, but pygls then cannot read one whose method it does not know.
        if "jsonrpc" in data and "method" in data and self.get_message_type(data["method"]) is None:
            data.setdefault("params", None)
        try:
            return super().structure_message(data)
        except JsonRpcException as error:
            if "id" in data and "method" in data:  # pygls would leave the editor waiting for ever
                self._send_response(data["id"], error=error.to_response_error())
            raise

    def handle_message(self, message: RPCMessage) -> None:
        """pygls drops a request that follows `shutdown`. The specification wants `InvalidRequest`."""
        if self._shutdown and isinstance(message, RPCRequest):
            error = types.ResponseError(types.ErrorCodes.InvalidRequest, "the server has been shut down")
            self._send_response(message.id, error=error)
        else:
            super().handle_message(message)

    @lsp_method(types.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: types.DidChangeTextDocumentParams) -> None:
        """pygls would edit a copy of each document, in which a form feed ends a line. We keep our own."""
        self.fm.features[types.TEXT_DOCUMENT_DID_CHANGE](params)
