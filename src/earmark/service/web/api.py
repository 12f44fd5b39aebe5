"""The JSON API."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Request, Response, UploadFile
from pydantic import BaseModel, Field

from earmark.service.store.arrival import Priority
from earmark.service.store.messages import AWAITING
from earmark.service.web import actions
from earmark.service.web.access import Caller, OwnMessage, Service, mailbox_for
from earmark.service.web.uploads import UploadRoute, accept, failure_status, wait_for
from earmark.service.web.views import MessageView, full_view
from earmark.settings import METHODS

uploads = APIRouter(prefix="/api", route_class=UploadRoute)
router = APIRouter(prefix="/api")


class Upload(actions.Form):
    file: UploadFile = Field(description="a recording, a voicemail mail or a transcript")
    wait: bool = Field(True, description="if false, the answer is 202 at once, and `Location` has the message")
    mailbox: str | None = Field(None, max_length=200, description="by default the token's own, or `uploads`")
    send: bool = Field(False, description="also send it to the mailbox's destinations")
    language: Literal["en", "zh"] | None = None
    script: Literal["simplified", "traditional"] | None = None
    method: str | None = Field(None, examples=list(METHODS))
    chars: int | None = Field(None, ge=1, le=100_000)
    ratio: float | None = Field(None, gt=0, le=1)


class Correction(BaseModel):
    kept: list[int] = Field(description="the places, from 0, of the words that the summary should hold")


@uploads.post("/summarize")
def summarize(
    form: Annotated[Upload, Form(media_type="multipart/form-data")],
    service: Service,
    visitor: Caller,
    response: Response,
    wait: Annotated[bool, Query(description="the same as the form's field")] = True,
) -> MessageView:
    """Stores a file and summarises it. After ten minutes of waiting the answer is 202, and the work goes on."""
    wait = wait and form.wait
    number = accept(
        service,
        form.file,
        mailbox_for(visitor, form.mailbox),
        settings=form.model_dump(include={"language", "script", "method", "chars", "ratio"}),
        priority=Priority.NEW if wait else Priority.QUEUED_UPLOAD,
        send=form.send,
    )
    message = wait_for(service, number, patient=wait)
    response.headers["Location"] = f"/api/messages/{number}"
    if message.status in AWAITING or not wait:
        response.status_code = 202
    elif message.status == "error":
        response.status_code, headers = failure_status(message)
        response.headers.update(headers)
    return full_view(service, message)


@router.get("/messages")
def list_messages(filters: Annotated[actions.Filters, Query()], service: Service, visitor: Caller) -> actions.Page:
    """Lists or searches messages, newest first."""
    return actions.page_of(service, visitor, filters)


@router.get("/messages/{id}")
def get_message(message: OwnMessage, service: Service) -> MessageView:
    """One message, with its words."""
    return full_view(service, message)


@router.delete("/messages/{id}", status_code=204)
def delete_message(message: OwnMessage, service: Service) -> None:
    """Deletes Earmark's copy, and what has yet to be sent. The phone system's copy stays, and is not taken again."""
    service.store.messages.delete(message.id)


@router.get("/messages/{id}/audio", response_class=Response, responses={200: {"content": {"audio/mpeg": {}}}})
def get_audio(message: OwnMessage, service: Service, request: Request) -> Response:
    """Its sound, as MP3."""
    return actions.audio(service, message, request)


@router.post("/messages/{id}/resend", status_code=204)
def resend(message: OwnMessage, service: Service, destination: str | None = None) -> None:
    """Sends it again, to one destination or to all, whatever their rules."""
    actions.resend(service, message, destination)


@router.post("/messages/{id}/retry", status_code=204)
def retry(message: OwnMessage, service: Service) -> None:
    """Tries again to summarise one that failed."""
    actions.try_again(service, message)


@router.put("/messages/{id}/correction", status_code=204)
def correct(correction: Correction, message: OwnMessage, service: Service) -> None:
    """Chooses the summary's words by hand."""
    actions.correct(service, message, correction.kept)


@router.get("/corrections", response_class=Response, responses={200: {"content": {"application/jsonl": {}}}})
def corrections(service: Service, visitor: Caller) -> Response:
    """The corrected messages, as a corpus for `earmark train`."""
    return actions.export(service, visitor)
