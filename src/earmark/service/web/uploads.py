"""Takes an uploaded file into the store, and waits for its result."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import PureWindowsPath
from threading import Semaphore
from typing import Any

from fastapi import HTTPException, Request, Response, UploadFile
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool

from earmark.errors import InputError, SettingsError
from earmark.readers.inputs import read_named
from earmark.records import Call
from earmark.service.context import Context
from earmark.service.store.arrival import Arrival, Priority
from earmark.service.store.messages import AWAITING, Stored
from earmark.settings import Settings

UPLOADS = "uploads"  # the mailbox of the admin's own
_MOST_AT_ONCE = 24  # each may hold one of the server's 40 threads while it waits
_LONGEST_WAIT = 600.0
_decoding = Semaphore(2)  # an hour of sound is 230 MB


class UploadRoute(APIRoute):
    """Refuses what there is no room for, before the body is read."""

    def get_route_handler(self) -> Any:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            async with _room_for(request):
                return await handle(request)

        return guarded


@asynccontextmanager
async def _room_for(request: Request) -> AsyncIterator[None]:
    state = request.app.state
    context: Context = state.context
    backlog = await run_in_threadpool(context.store.messages.backlog)
    if state.uploads >= _MOST_AT_ONCE or backlog >= context.config.http.most_queued:
        raise HTTPException(429, "too many messages are waiting: try again later", {"Retry-After": "30"})
    state.uploads += 1
    try:
        yield
    finally:
        state.uploads -= 1


def accept(
    context: Context,
    upload: UploadFile,
    mailbox: str | None,
    *,
    settings: dict[str, Any] | None = None,
    via: str = "upload",
    priority: Priority = Priority.NEW,
    send: bool = False,
) -> int:
    """The message's number, once it is on disk."""
    config, mailbox = context.config, mailbox or UPLOADS
    name, file = PureWindowsPath(upload.filename or "").name[-200:] or "upload", upload.file.read()
    if len(file) > config.most_bytes:
        raise HTTPException(413, f"the file is {config.too_large}")
    settings = {option: value for option, value in (settings or {}).items() if value is not None}
    if settings.get("method", config.method) != config.method:
        settings["weights"] = None
    try:
        Settings(**settings)
        with _decoding:
            content = read_named(file, name, config.most_minutes * 60)
    except (InputError, SettingsError) as error:
        raise HTTPException(422, str(error).encode(errors="replace").decode()) from error
    call, options = content.call or Call(), {"settings": settings}
    number = context.take(
        Arrival(
            mailbox=mailbox, via=via, name=name, file=file, call=call, options=options, priority=priority, send=send
        )
    )
    assert number is not None  # having no keys, it is never a repeat
    return number


def wait_for(context: Context, number: int, *, patient: bool = True) -> Stored:
    """The message once it is done, or as it is when the wait is over."""
    end = time.monotonic() + (_LONGEST_WAIT if patient else 0)
    with context.store.database.changes() as changes:
        while message := context.store.messages.get(number):
            if message.status not in AWAITING or context.stopping.is_set() or time.monotonic() > end:
                return message
            changes.next()
    raise HTTPException(404, "the message has been deleted")


def failure_status(message: Stored) -> tuple[int, dict[str, str]]:
    return (422, {}) if message.result.get("fault") == "input" else (503, {"Retry-After": "60"})
