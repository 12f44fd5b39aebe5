"""Starts the parts of the service, keeps each one running, and stops them."""

import logging
import os
import socket
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from threading import Thread

import uvicorn

from earmark.errors import SettingsError
from earmark.service.config import ANY_OTHER, Config, Http
from earmark.service.context import Context
from earmark.service.delivery.courier import Courier
from earmark.service.engine import Engine
from earmark.service.intake.folders import FolderWatcher, check_folder
from earmark.service.intake.imap import ImapWatcher
from earmark.service.intake.mails import MailIntake, pass_on_overdue
from earmark.service.intake.twilio import fetch_recordings
from earmark.service.jobs import work_alone
from earmark.service.logs import describe
from earmark.service.mail_queue import MailQueue
from earmark.service.store import Store
from earmark.service.store.deliveries import back_off
from earmark.service.web import make_app
from earmark.service.web.credentials import Credentials

log = logging.getLogger(__name__)

_LONGEST_PAUSE = 30.0  # seconds between tries of a part that fails


def serve(config: Config, started_at: float) -> None:
    os.umask(0o077)
    for source in config.watch:
        check_folder(source.folder)
    try:
        config.home.mkdir(parents=True, exist_ok=True)
        MailQueue(str(config.home)).serve(config.mail.sendmail, config.mail.deadline_seconds)
        credentials = Credentials(config)
    except OSError as error:
        raise SettingsError(f"cannot use {config.home} as the home: {error.strerror}") from error
    listener = _listen(config.http)
    context = Context(config, Store(config.home, config.database), started_at)
    with ExitStack() as cleanup:
        parts = _parts(context, cleanup)
        threads = {name: Thread(target=_keep_up, args=(context, name, run), daemon=True) for name, run in parts.items()}
        for thread in threads.values():
            thread.start()
        log.info("inbox at http://%s:%d; %s", config.http.host, config.http.port, credentials.whereabouts)
        settings = uvicorn.Config(
            make_app(context, credentials), log_config=None, access_log=False, timeout_graceful_shutdown=5
        )
        _Server(settings, context).run([listener])
        threads[Courier.name].join()


class _Server(uvicorn.Server):
    def __init__(self, settings: uvicorn.Config, context: Context) -> None:
        super().__init__(settings)
        self._context = context

    def handle_exit(self, sig: int, frame: object) -> None:
        """Uvicorn's own would raise the signal again afterwards, before the last sends are recorded."""
        self.should_exit = True
        self._context.stopping.set()


def _listen(http: Http) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in http.host else socket.AF_INET
        listener = socket.create_server((http.host, http.port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise SettingsError(f"cannot listen on {http.host}:{http.port}: {cause}; --port picks another") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _parts(context: Context, cleanup: ExitStack) -> dict[str, Callable[[], None]]:
    config = context.config
    parts: dict[str, Callable[[], None]] = {"sendmail": partial(pass_on_overdue, context)}
    if config.database:
        from earmark.service.cluster import claim_database, dispatch

        cleanup.enter_context(claim_database(context.store))
        parts["summarising"] = partial(dispatch, context)
    else:
        parts["summarising"] = partial(
            work_alone, context, engine := Engine(config.recognizer, config.options_for(ANY_OTHER))
        )
        cleanup.callback(engine.close)
    context.store.messages.forget_transcriptions()
    workers: list[Courier | MailIntake | FolderWatcher | ImapWatcher] = [Courier(context), MailIntake(context)]
    workers += [FolderWatcher(context, source) for source in config.watch]
    workers += [ImapWatcher(context, source) for source in config.imap]
    if config.twilio:
        parts["twilio"] = partial(fetch_recordings, context, config.twilio)
    if config.keep_days:
        parts["retention"] = partial(_delete_expired, context, config.keep_days * 86400)
    return parts | {worker.name: worker.run for worker in workers}


def _keep_up(context: Context, name: str, run: Callable[[], None]) -> None:
    """A part takes its name out of `troubles` once it works again."""
    failures = 0
    while not context.stopping.is_set():
        try:
            run()
        except Exception as error:
            if context.stopping.is_set():
                return
            failures = failures + 1 if name in context.troubles else 0
            if context.troubles.get(name) != (cause := describe(error)):
                log.error("%s: %s; trying again", name, cause)
            context.troubles[name] = cause
            context.stopping.wait(min(_LONGEST_PAUSE, back_off(failures)))


def _delete_expired(context: Context, seconds: float) -> None:
    for number in context.store.messages.expired(time.time() - seconds):
        context.store.messages.delete(number)
        log.info("message %d has passed keep_days, and is deleted", number)
    context.troubles.pop("retention", None)
    context.stopping.wait(min(3600, max(1, seconds / 10)))
