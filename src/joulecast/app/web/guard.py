"""Lets in only the browser that holds the token, under this server's own host name and origin."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

NO_TOKEN = "Open the address that joulecast printed when it started. It has a token, which changes each time."
FOREIGN = "joulecast answers only its own page, at the address that it printed."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """Checks for the token in the address, in the cookie that this sets, or in an `Authorization` header."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app, self.token, self._single_use = app, secrets.token_hex(24), ""
        self.hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self.cookie = f"joulecast-{port}"  # a browser shares its cookies between ports

    def single_use_token(self) -> str:
        self._single_use = secrets.token_hex(24)
        return self._single_use

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":  # the app has none; a close before the handshake is a 403
            await send({"type": "websocket.close"})
            return
        request = HTTPConnection(scope)
        host = request.headers.get("host")
        if host not in self.hosts or request.headers.get("origin") not in (None, f"http://{host}"):
            await PlainTextResponse(FOREIGN, 403, HEADERS)(scope, receive, send)
            return
        in_address = self._redeems(request.query_params.get("token", ""))
        if not (in_address or self._holds_token(request)):
            await PlainTextResponse(NO_TOKEN, 401, HEADERS)(scope, receive, send)
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
                if in_address:
                    headers["Set-Cookie"] = f"{self.cookie}={self.token}; Path=/; HttpOnly; SameSite=Strict"
            await send(message)

        await self.app(scope, receive, with_headers)

    def _redeems(self, offered: str) -> bool:
        if _same(offered, self._single_use):
            self._single_use = ""
            return True
        return _same(offered, self.token)

    def _holds_token(self, request: HTTPConnection) -> bool:
        # A page on another port of this machine is "same-site", and its requests carry the cookie too.
        own_page = request.headers.get("sec-fetch-site") in (None, "none", "same-origin")
        in_header = request.headers.get("authorization", "").partition(" ")[2]
        return _same(in_header, self.token) or (
            own_page and _same(request.cookies.get(self.cookie, ""), self.token)
        )


def _same(offered: str, token: str) -> bool:
    return bool(token) and secrets.compare_digest(offered.encode(errors="replace"), token.encode())
