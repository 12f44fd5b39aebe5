"""What a route asks for: the service, who is calling, and a message that they may see."""

from typing import Annotated

from fastapi import Depends, HTTPException, Path, Request

from earmark.service.config import plain_name
from earmark.service.context import Context
from earmark.service.store.messages import TRANSCRIPTION, Stored
from earmark.service.web.credentials import Visitor

LARGEST_NUMBER = 2**53


async def _context(request: Request) -> Context:
    context: Context = request.app.state.context
    return context


async def _visitor(request: Request) -> Visitor:
    visitor: Visitor = request.user
    return visitor


Service = Annotated[Context, Depends(_context)]
Caller = Annotated[Visitor, Depends(_visitor)]


def _message(id: Annotated[int, Path(ge=0, le=LARGEST_NUMBER)], service: Service, visitor: Caller) -> Stored:
    message = service.store.messages.get(id)
    if not (message and visitor.may_see(message.mailbox) and message.via != TRANSCRIPTION):
        raise HTTPException(404, "there is no such message")
    return message


OwnMessage = Annotated[Stored, Depends(_message)]


def mailbox_for(visitor: Visitor, asked: str | None) -> str | None:
    if asked and not visitor.may_see(plain_name(asked)):
        raise HTTPException(403, "this token does not open that mailbox")
    return plain_name(asked) if asked else visitor.mailbox
