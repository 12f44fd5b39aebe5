"""Says what went wrong, in the form that the caller reads."""

import logging

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from earmark.service.logs import describe
from earmark.service.web.pages import render

log = logging.getLogger(__name__)


def is_for_programs(path: str) -> bool:
    """These take only a bearer token, which no other site can make a browser send."""
    return path.startswith(("/api/", "/v1/", "/transcribe", "/metrics", "/twilio/"))


def explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, cause, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        problems = (f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors())
        status, cause, headers = 422, "; ".join(problems), None
    else:
        log.error("a request failed: %s", describe(error))
        status, cause, headers = 503, "the store cannot be used just now; nothing was taken", {"Retry-After": "30"}
    path = request.scope["path"]
    if path.startswith("/v1/"):
        kind = "server_error" if status >= 500 else "invalid_request_error"
        return JSONResponse({"error": {"message": cause, "type": kind, "param": None, "code": None}}, status, headers)
    if is_for_programs(path) or "text/html" not in request.headers.get("Accept", ""):
        return JSONResponse({"detail": cause}, status, headers)
    page = render(request, "problem.html", status, cause=cause)
    page.headers.update(headers or {})
    return page
