"""Puts a summary into a phone system's own mail, and leaves the rest of it as it was."""

import html
import re
from email.message import EmailMessage, MIMEPart

from earmark.readers.mail import attached_messages, header, parse_mail
from earmark.readers.text import decode_text
from earmark.service.delivery.notices import Notice, header_text


def with_summary(original: bytes, notice: Notice) -> bytes:
    """A signed mail stays as it is, since any change would break its signature."""
    mail = parse_mail(original)
    if "DKIM-Signature" in mail or any(part.get_content_type() == "multipart/signed" for part in mail.walk()):
        return original
    attached = attached_messages(mail)
    subject = header_text(" | ".join(filter(None, (notice.text, _subject(mail)))))
    del mail["Subject"]
    mail["Subject"] = subject
    paragraphs = [text for text in (notice.text, notice.transcript, notice.link) if text]
    bodies = [body for kind in ("plain", "html") if (body := mail.get_body((kind,)))]
    for body in bodies:
        _prepend(body, paragraphs)
    if not bodies and mail.get_content_type() == "multipart/mixed":
        mail.get_payload().insert(0, body := MIMEPart(mail.policy))  # type: ignore[union-attr]
        body.set_content("\n\n".join(paragraphs), cte="base64")
    line_end = "\r\n" if original.partition(b"\n")[0].endswith(b"\r") else "\n"
    rewritten = mail.as_bytes(policy=mail.policy.clone(linesep=line_end))
    return rewritten if attached_messages(parse_mail(rewritten)) == attached else original


def _subject(mail: EmailMessage) -> str:
    """A template may put its own bytes there, unlabelled."""
    raw = next((value for name, value in mail.raw_items() if name.lower() == "subject"), "")
    return header(mail, "Subject") if raw.isascii() else decode_text(raw.encode(errors="surrogateescape"))


def _prepend(body: MIMEPart | EmailMessage, paragraphs: list[str]) -> None:
    payload = body.get_payload(decode=True)
    assert isinstance(payload, bytes)
    try:  # Asterisk labels its text ISO-8859-1 whatever bytes the caller's name came in
        text = payload.decode()
    except UnicodeDecodeError:
        text = body.get_content()
    if body.get_content_subtype() == "html":
        at = opening.end() if (opening := re.search(r"<body[^>]*>", text, re.IGNORECASE)) else 0
        text = text[:at] + "".join(f"<p>{html.escape(each)}</p>" for each in paragraphs) + "<hr>" + text[at:]
    else:
        text = "\n\n".join([*paragraphs, text])
    # In base64 no line is a lone dot, which sendmail takes for the end.
    MIMEPart.set_content(body, text, body.get_content_subtype(), cte="base64")
