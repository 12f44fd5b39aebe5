"""Decides who may come in, before any of a request's body is read. All is closed but what is listed here."""

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from earmark.service.config import Config
from earmark.service.web.credentials import Credentials
from earmark.service.web.problems import explain, is_for_programs

OPEN = ("/sign-in", "/health", "/docs", "/openapi.json", "/twilio/recording")  # Twilio's route checks its signature
FORM_OVERHEAD = 64_000
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Gate:
    def __init__(self, app: ASGIApp, credentials: Credentials, config: Config) -> None:
        self._app, self._credentials, self._config = app, credentials, config

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        if scope["type"] == "http":
            request = Request(scope)
            await (self._refusal(request) or self._too_large(request) or self._app)(scope, receive, send_guarded)

    def _too_large(self, request: Request) -> Response | None:
        """A body of no stated length is cut off by its route's `max_body_size`, whose answer names no limit."""
        size = request.headers.get("Content-Length", "")
        if size.isdecimal() and int(size) > self._config.most_bytes + FORM_OVERHEAD:
            return explain(request, HTTPException(413, f"the file is {self._config.too_large}"))
        return None

    def _refusal(self, request: Request) -> Response | None:
        path = request.scope["path"]
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        visitor = self._credentials.with_token(token) if scheme.lower() == "bearer" else None
        if not (visitor or is_for_programs(path)):
            if request.method not in ("GET", "HEAD") and _is_from_another_site(request):
                return explain(request, HTTPException(403, "this form was sent from another site"))
            visitor = self._credentials.with_fingerprint(request.session.get("visitor", ""))
        request.scope["user"] = visitor
        if visitor or path in OPEN or path.startswith("/static/"):
            return None
        if request.method == "GET" and not is_for_programs(path) and "text/html" in request.headers.get("Accept", ""):
            request.session["wanted"] = path[:200]
            return RedirectResponse("/sign-in", 303)
        detail = "this needs the header 'Authorization: Bearer TOKEN', with a token of this service"
        return explain(request, HTTPException(401, detail, {"WWW-Authenticate": "Bearer"}))


def _is_from_another_site(request: Request) -> bool:
    """Browsers say so themselves over HTTPS and on loopback, and elsewhere send the origin. Forms carry a key too."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("Host")
