"""Hands a notice to Apprise or to Kannel."""

import re
from typing import Any

import httpx2
from apprise import Apprise, AppriseAsset, AppriseAttachment, NotifyFormat
from apprise.attachment.memory import AttachMemory

from earmark.errors import DeliveryError
from earmark.service.config import Destination, Kannel
from earmark.service.delivery.notices import Notice
from earmark.writers.sms import is_gsm

_TIMEOUT = 30
# Apprise would otherwise put links to its own pictures in mails and pushes.
_ASSET = AppriseAsset(app_id="Earmark", app_desc="Earmark", image_url_mask="", image_url_logo="", image_path_mask="")


def send(notice: Notice, destination: Destination, kannel: Kannel | None, mp3: bytes | None = None) -> None:
    if destination.sms and kannel:
        _to_kannel(notice.text, destination.sms, kannel)
        return
    service = apprise_service(destination)
    title, body, attachments = "", notice.text, AppriseAttachment()
    if not _is_sms(service):
        title = notice.title if service.title_maxlen else ""  # or Apprise joins it to the body
        body = "\n\n".join(filter(None, (body, notice.transcript if destination.transcript else None, notice.link)))
        if mp3 and service.attachment_support:
            attachments.add(AttachMemory(mp3, name="voicemail.mp3", mimetype="audio/mpeg"))
    outcome = Apprise(service).notify(body, title, body_format=NotifyFormat.TEXT, attach=attachments or None)
    if not outcome:
        said = " ".join(str(entry.message) for entry in outcome.logs())
        raise DeliveryError(_without_secrets(said, destination.url or "")[:300] or "the gateway did not take it")


def apprise_service(destination: Destination) -> Any:
    if not (service := Apprise.instantiate(destination.url or "", asset=_ASSET)):
        raise DeliveryError("Apprise cannot use this url: compare it with Apprise's page for that service")
    return service


def _is_sms(service: Any) -> bool:
    return service.body_maxlen <= 160 or any("phone" in name for name in service.template_tokens)


def _without_secrets(text: str, url: str) -> str:
    """Any longer part of an address may be a key."""
    for part in sorted(re.findall(r"[^:/@?&=]{4,}", url.partition("://")[2]), key=len, reverse=True):
        text = text.replace(part, "***")
    return text


def _to_kannel(text: str, number: str, kannel: Kannel) -> None:
    fields = {"username": kannel.username, "password": kannel.password, "to": re.sub(r"[^+\d]", "", number)}
    fields |= {"text": text, "charset": "UTF-8", "coding": "0" if is_gsm(text) else "2"}
    fields |= {"from": kannel.sender} if kannel.sender else {}
    try:
        # The password is in the address, so it goes through no proxy that the environment happens to name.
        response = httpx2.get(httpx2.URL(kannel.url).copy_merge_params(fields), timeout=_TIMEOUT, trust_env=False)
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise DeliveryError(f"cannot reach Kannel ({type(error).__name__}): check `url` under [kannel]") from error
    if not response.is_success:
        hint = {400: ": check the number, and `sender`", 403: ": check `username` and `password`"}
        raise DeliveryError(f"Kannel answered {response.status_code}{hint.get(response.status_code, '')}")
