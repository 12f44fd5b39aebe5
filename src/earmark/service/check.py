"""Tries each thing that the service depends on."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from earmark.errors import InputError, SettingsError
from earmark.pipeline import Summarizer
from earmark.readers.contacts import read_contacts
from earmark.service.config import Config, Destination, Imap, Watch, plain_name
from earmark.service.delivery import gateways
from earmark.service.delivery.notices import Notice
from earmark.service.engine import load_models
from earmark.service.intake.folders import check_folder
from earmark.service.intake.imap import imap_name, opened
from earmark.service.intake.spool import spool_mailbox
from earmark.service.logs import describe
from earmark.service.store import Store
from earmark.settings import LANGUAGES

Check = Callable[[], str | None]  # raises, or returns a remark
_TEST = Notice("Earmark test", "Earmark test: voicemail summaries will arrive here")


def run_checks(config: Config, *, send: bool) -> Iterator[tuple[str, bool, str | None]]:
    """What was tried, whether it works, and a remark."""
    yield "configuration", True, None
    for subject, check in _checks(config, send):
        try:
            yield subject, True, check()
        except Exception as error:
            yield subject, False, describe(error)


def _checks(config: Config, send: bool) -> Iterator[tuple[str, Check]]:
    yield f"home {config.home}", partial(_home, config.home)
    yield "database", partial(_database, config)
    for source in config.watch:
        yield f"folder {source.folder}", partial(_folder, config, source)
    for account in config.imap:
        yield imap_name(account), partial(_imap, account)
    for name in filter(None, [*(source.mailbox for source in config.watch), *(each.mailbox for each in config.imap)]):
        yield f"mailbox {name}", partial(_is_listed, config, name)
    yield "sendmail", partial(_sendmail, config)
    options = [config.options_for(name) for name in ("", *config.listed)]
    for path in sorted({each["contacts"] for each in options} - {None}):
        yield f"contacts {path}", partial(_contacts, path)
    for language in LANGUAGES:
        if any(each["language"] in (None, language) for each in options):
            yield f"models for {language}", partial(_models, config, language)
    for name, mailbox in config.mailboxes.items():
        if not mailbox.notify:
            yield f"mailbox {name}", lambda: "it has no destinations, so its messages are only stored"
        for label, destination in mailbox.destinations.items():
            yield f"mailbox {name}, {label}", partial(_destination, config, destination, send)


def _home(home: Path) -> None:
    home.mkdir(0o700, parents=True, exist_ok=True)
    if home.stat().st_uid != os.geteuid():
        raise SettingsError(f"it belongs to another user: run this, the service and earmark mail as {home.owner()}")
    tempfile.TemporaryFile(dir=home).close()
    if (free := shutil.disk_usage(home).free) < 100e6:
        raise SettingsError(f"only {free / 1e6:.0f} MB are free")


def _database(config: Config) -> str:
    if not config.database and config.home.stat().st_uid != os.geteuid():
        return "not opened, as the service could not use files that this user made"
    store = Store(config.home, config.database)
    if config.database:
        from earmark.service.cluster import live_workers

        if not live_workers(config, store):
            raise SettingsError("no worker is running, so nothing will be summarised: start earmark worker")
    return f"{sum(store.messages.counts().values())} messages"


def _folder(config: Config, source: Watch) -> str | None:
    def refuse(error: OSError) -> None:
        raise InputError(f"cannot read {error.filename}: run the service as the phone system's user")

    check_folder(source.folder)
    mailboxes = set()
    for parent, _, names in os.walk(source.folder, onerror=refuse):
        mailboxes.add(source.mailbox or spool_mailbox(Path(parent)))
        for path in (os.path.join(parent, name) for name in names):
            if not os.access(path, os.R_OK) and os.path.exists(path):
                refuse(OSError(0, "", path))
    untold = sorted(name for name in mailboxes if name and not config.mailbox(plain_name(name)).notify)
    return f"nobody is told of messages for {', '.join(untold)}" if untold else None


def _is_listed(config: Config, name: str) -> None:
    if config.listed and plain_name(name) not in config.listed:
        raise SettingsError("a source names it, but it is not under [mailboxes]")


def _imap(account: Imap) -> str:
    with opened(account) as (_, folder):
        return f"{folder[b'EXISTS']} mails"


def _sendmail(config: Config) -> str:
    program = shlex.split(config.mail.sendmail)[0]
    if shutil.which(program):
        return f"{program} is there; no mail was sent through it"
    if "mail" in config.model_fields_set:
        raise SettingsError(f"there is no program {program}: set `sendmail` under [mail]")
    return f"there is no {program}, which only earmark mail needs"


def _contacts(path: Path) -> str:
    return f"{len(read_contacts(path))} names"


def _models(config: Config, language: str) -> None:
    load_models(
        Summarizer(recognizer=config.recognizer, method=config.method, weights=config.weights, language=language)
    )


def _destination(config: Config, destination: Destination, send: bool) -> str:
    if send:
        gateways.send(_TEST, destination, config.kannel)
    elif destination.url:
        gateways.apprise_service(destination)
    return "a test message was sent" if send else "not tried"
