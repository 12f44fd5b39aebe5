"""The inbox."""

import hmac
import re
import secrets
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, HTTPException, Query, Request, Response, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, Environment, PackageLoader

from earmark.records import CATEGORIES
from earmark.service.delivery.notices import notice_of
from earmark.service.web import actions
from earmark.service.web.access import Caller, OwnMessage, Service
from earmark.service.web.uploads import UploadRoute, accept
from earmark.service.web.views import full_view
from earmark.writers.sms import gsm_spelling

_TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("earmark.service.web"), PackageLoader("earmark.writers.report", ".")]),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _local_time(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _dialable(number: str | None) -> str:
    """A caller ID can hold anything, and `*` and `#` in a link are commands to the phone."""
    return re.sub(r"[ ().-]", "", number or "") if re.fullmatch(r"\+?[0-9 ().-]{3,}", number or "") else ""


_TEMPLATES.filters.update(local_time=_local_time, dialable=_dialable)


def render(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    shared = {"visitor": request.scope.get("user"), "form_key": request.session.get("form_key")}
    return HTMLResponse(_TEMPLATES.get_template(template).render(shared | values), status)


async def _from_our_own_form(request: Request) -> None:
    if request.method == "POST":
        given, own = str((await request.form()).get("form_key")), request.session.get("form_key")
        if not (own and hmac.compare_digest(given.encode(errors="replace"), own.encode())):
            raise HTTPException(403, "this form is out of date: go back, and load the page again")


open_router = APIRouter(include_in_schema=False, max_body_size=64_000)
router = APIRouter(include_in_schema=False, dependencies=[Depends(_from_our_own_form)], max_body_size=2_000_000)
uploads = APIRouter(include_in_schema=False, dependencies=[Depends(_from_our_own_form)], route_class=UploadRoute)


def _to(path: str) -> Response:
    return RedirectResponse(path, 303)


@open_router.get("/sign-in")
def sign_in_form(request: Request) -> Response:
    return render(request, "sign_in.html")


@open_router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    if not (visitor := request.app.state.credentials.with_token(token)):
        return render(request, "sign_in.html", 401, refused=True)
    wanted = request.session.pop("wanted", "")
    request.session.update(visitor=visitor.fingerprint, form_key=secrets.token_urlsafe(16))
    return _to(wanted if re.fullmatch(r"/messages/[0-9]+", wanted) else "/")


@open_router.get("/docs")
def api_docs(request: Request) -> Response:
    """FastAPI's own page would load its scripts from another host."""
    return render(request, "docs.html", api=request.app.openapi())


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    request.session.clear()
    return _to("/sign-in")


@router.get("/")
def inbox(
    request: Request, filters: Annotated[actions.Filters, Query()], service: Service, visitor: Caller
) -> Response:
    page, is_admin = actions.page_of(service, visitor, filters), visitor.mailbox is None
    return render(
        request,
        "inbox.html",
        messages=page.messages,
        older=page.next and f"/?{request.url.include_query_params(before=page.next).query}",
        filters=filters,
        categories=CATEGORIES,
        mailboxes=sorted({*service.config.listed, *(each.mailbox for each in page.messages)}) if is_admin else [],
        troubles=dict(service.troubles) if is_admin else {},
    )


@uploads.post("/upload")
def upload(file: UploadFile, service: Service, visitor: Caller) -> Response:
    return _to(f"/messages/{accept(service, file, visitor.mailbox)}")


@router.get("/messages/{id}")
def show_message(request: Request, message: OwnMessage, service: Service) -> Response:
    view = full_view(service, message)
    sent = {delivery.destination for delivery in view.deliveries}
    unsent = [name for name in actions.destinations_for(service, message) if name not in sent]
    too_long = view.corrected and not gsm_spelling(notice_of(message).text).endswith(gsm_spelling(view.summary or ""))
    return render(request, "message.html", message=view, unsent=unsent, too_long=too_long)


@router.get("/messages/{id}/audio")
def audio(request: Request, message: OwnMessage, service: Service) -> Response:
    return actions.audio(service, message, request)


@router.post("/messages/{id}/correction")
def correct(message: OwnMessage, service: Service, kept: Annotated[str, Form()] = "") -> Response:
    actions.correct(service, message, [int(place) for place in re.findall(r"[0-9]{1,9}", kept)])
    return _to(f"/messages/{message.id}")


@router.post("/messages/{id}/resend")
def resend(message: OwnMessage, service: Service, destination: Annotated[str, Form()]) -> Response:
    actions.resend(service, message, destination)
    return _to(f"/messages/{message.id}")


@router.post("/messages/{id}/retry")
def retry(message: OwnMessage, service: Service) -> Response:
    actions.try_again(service, message)
    return _to(f"/messages/{message.id}")


@router.post("/messages/{id}/delete")
def delete(message: OwnMessage, service: Service) -> Response:
    service.store.messages.delete(message.id)
    return _to("/")


@router.get("/corrections.jsonl")
def corrections(service: Service, visitor: Caller) -> Response:
    return actions.export(service, visitor)
