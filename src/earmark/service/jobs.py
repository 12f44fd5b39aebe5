"""The one job: summarise a stored message. Running it twice does no harm."""

import logging
import time
from typing import Any

from earmark.service.config import Config
from earmark.service.context import Context
from earmark.service.engine import Engine, EngineCrash, Task
from earmark.service.store import Store
from earmark.service.store.messages import TRANSCRIPTION

log = logging.getLogger(__name__)

_MOST_CRASHES = 2
_MOST_STARTS = 8  # a message that takes the whole service down with it must not do so for ever


def summarize_message(number: int, config: Config, store: Store, engine: Engine) -> str | None:
    """Returns the cause if the service is at fault."""
    messages, began = store.messages, time.monotonic()
    if not (message := messages.get(number)) or message.status != "queued":
        return None
    messages.change(number, attempts=message.attempts + 1)
    task = Task(
        message.name,
        messages.file(number) or b"",
        message.call,
        config.options_for(message.mailbox) | dict(message.options.get("settings", {})),
        config.most_minutes * 60,
        summarize=message.via != TRANSCRIPTION,
    )
    result: dict[str, Any] = {"status": "error", "error": "the summariser crashed on it each time", "fault": "service"}
    for _ in range(_MOST_CRASHES if message.attempts < _MOST_STARTS else 0):
        try:
            result = engine.run(task)
            break
        except EngineCrash as crash:
            log.warning("message %d: %s", number, crash)
    status, words = result.pop("status"), result.pop("words", [])
    messages.change(number, only_if="queued", status=status, result=result, words=words)
    log.info("message %d: %s, in %.3f s", number, status, time.monotonic() - began)
    if result.get("fault") != "service":
        return None
    log.error("message %d: %s", number, result["error"])
    return str(result["error"])


def work_alone(context: Context, engine: Engine) -> None:
    """On SQLite the messages themselves are the queue."""
    with context.store.database.changes() as changes:
        while not context.stopping.is_set():
            context.troubles.pop("summarising", None)
            if not (waiting := context.store.messages.waiting("queued", 1)):
                changes.next()
            elif fault := summarize_message(waiting[0].id, context.config, context.store, engine):
                context.troubles["models"] = fault
            else:
                context.troubles.pop("models", None)
