"""What the API and the pages can both do to messages."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Annotated, Any

from fastapi import HTTPException, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field, model_validator

from earmark.errors import InputError
from earmark.service import corrections
from earmark.service.config import MAIL
from earmark.service.context import Context
from earmark.service.playback import playable
from earmark.service.store import Store
from earmark.service.store.messages import Stored
from earmark.service.web.access import LARGEST_NUMBER, mailbox_for
from earmark.service.web.credentials import Visitor
from earmark.service.web.views import Category, MessageView, Status, views_of


class Form(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _blank_is_absent(cls, given: Any) -> Any:
        return {name: value for name, value in given.items() if value != ""} if isinstance(given, dict) else given


class Filters(Form):
    q: str = Field("", max_length=200, description="words, their beginnings, or part of a number; all must be there")
    mailbox: str | None = None
    status: Status | None = None
    category: Category | None = None
    urgent: bool | None = None
    before: Annotated[int, Field(ge=0, le=LARGEST_NUMBER)] | None = Field(None, description="`next` of the last page")
    limit: int = Field(50, ge=1, le=200)


class Page(BaseModel):
    messages: list[MessageView]
    next: int | None = Field(description="give it as `before` for the next page; null on the last")


def page_of(context: Context, visitor: Visitor, filters: Filters) -> Page:
    facets = filters.model_dump(include={"status", "category", "urgent"})
    mailbox = mailbox_for(visitor, filters.mailbox)
    found = context.store.messages.find(filters.q, filters.before, filters.limit + 1, mailbox=mailbox, **facets)
    shown = found[: filters.limit]
    return Page(messages=views_of(context, shown), next=shown[-1].id if len(found) > len(shown) else None)


def destinations_for(context: Context, message: Stored) -> list[str]:
    had = [delivery.destination for delivery in context.store.deliveries.of([message.id])[message.id]]
    return [*context.config.mailbox(message.mailbox).destinations, *([MAIL] if MAIL in had else [])]


def resend(context: Context, message: Stored, destination: str | None) -> None:
    if not (chosen := [name for name in destinations_for(context, message) if destination in (None, name)]):
        raise HTTPException(409, "its mailbox has no such destination" if destination else "it has nowhere to go")
    context.store.deliveries.send_again(message.id, chosen)


def try_again(context: Context, message: Stored) -> None:
    status = "queued" if context.store.messages.file(message.id) else "fetching" if message.via == "twilio" else None
    afresh: dict[str, Any] = {"status": status, "attempts": 0, "dispatched": False, "result": {}}
    if not (status and context.store.messages.change(message.id, only_if="error", **afresh)):
        raise HTTPException(409, "only a message that failed, and has its audio, can be tried again")


def correct(context: Context, message: Stored, kept: Collection[int]) -> None:
    try:
        corrections.correct(context.store, message, kept)
    except InputError as error:
        raise HTTPException(422, str(error)) from error


def export(context: Context, visitor: Visitor) -> Response:
    lines = corrections.corrected_lines(context.store, visitor.mailbox)
    headers = {"Content-Disposition": 'attachment; filename="corrections.jsonl"'}
    return StreamingResponse(lines, headers=headers, media_type="application/jsonl")


def audio(context: Context, message: Stored, request: Request) -> Response:
    """Browsers can seek only where ranges are served."""
    try:
        mp3 = _mp3(context.store, message.id, message.name)
    except InputError as error:
        raise HTTPException(404, "this message has no audio that can be played") from error
    headers = {"Accept-Ranges": "bytes"}
    wanted = re.fullmatch(r"bytes=([0-9]{1,12})-([0-9]{0,12})", request.headers.get("Range", ""))
    if not (wanted and (part := range(len(mp3))[int(wanted[1]) : int(wanted[2] or len(mp3)) + 1])):
        return Response(mp3, headers=headers, media_type="audio/mpeg")
    headers["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{len(mp3)}"
    return Response(mp3[part.start : part.stop], 206, headers, "audio/mpeg")


@lru_cache(maxsize=4)
def _mp3(store: Store, number: int, name: str) -> bytes:
    return playable(store.messages.file(number), name)
