"""A stored message as the API and the pages show it."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from earmark.records import Call
from earmark.service.context import Context
from earmark.service.store.messages import AWAITING, Stored

Category = Literal["personal", "business", "spam"]
Status = Literal["queued", "ok", "no_speech", "error"]


class CallbackView(BaseModel):
    number: str
    sure: bool = Field(description="false when a digit may have been misheard")
    extension: str | None = None


class DeliveryView(BaseModel):
    destination: str
    state: Literal["pending", "sending", "sent", "held", "failed"]
    attempts: int
    interruptions: int = Field(description="sends cut short by a crash, each of which may have arrived")
    time: datetime | None = Field(description="when it was sent, or when it is tried next")
    note: str | None


class MessageView(BaseModel):
    """The fields of `earmark summarize --json`, and the service's own. What is unknown is null."""

    id: int
    mailbox: str
    via: str = Field(description="spool, folder, mail, imap, twilio or upload")
    time: datetime = Field(description="of the call")
    call: Call
    source: str
    status: Status
    error: str | None = None
    language: str | None = None
    summary: str | None = None
    transcript: str | None = None
    duration: float | None = None
    caller: str | None = None
    callback: CallbackView | None = None
    category: Category | None = None
    urgent: bool | None = None
    method: str | None = None
    corrected: bool = False
    deliveries: list[DeliveryView]
    words: list[dict[str, Any]] | None = Field(None, description="null in a list of messages")

    @property
    def dial(self) -> str | None:
        """The callback for a `tel:` link. Its digits do not say whether it had a plus, but the summary does."""
        if not self.callback:
            return None
        written = (re.sub(r"\D", "", number) for number in re.findall(r"\+[\d ().-]+", self.summary or ""))
        plus = "+" if any(number.startswith(self.callback.number) for number in written) else ""
        return plus + self.callback.number + (f",{self.callback.extension}" if self.callback.extension else "")


def views_of(context: Context, messages: Sequence[Stored]) -> list[MessageView]:
    deliveries = context.store.deliveries.of([message.id for message in messages])
    return [
        MessageView.model_validate(
            {
                **message.result,
                **{name: getattr(message, name) for name in ("id", "mailbox", "via", "call", "urgent")},
                "source": message.name,
                "status": "queued" if message.status in AWAITING else message.status,
                "time": datetime.fromtimestamp(message.id // 1_000_000, UTC),
                "deliveries": [
                    vars(each) | {"time": datetime.fromtimestamp(round(each.due_at), UTC) if each.due_at else None}
                    for each in deliveries[message.id]
                ],
            }
        )
        for message in messages
    ]


def full_view(context: Context, message: Stored) -> MessageView:
    return views_of(context, [message])[0].model_copy(update={"words": context.store.messages.words(message.id)})
