"""Be a phone system's mail command: save the mail on standard input for the service, or else pass it on."""

import os
import sys

from earmark.errors import EarmarkError
from earmark.service.home import DEFAULT_DEADLINE, DEFAULT_SENDMAIL, locate
from earmark.service.mail_queue import MailQueue, send_mail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser

_TRY_LATER = 75  # sendmail's EX_TEMPFAIL
_GRACE = 60  # seconds past the deadline after which a running service counts as stuck


def add_arguments(parser: "ArgumentParser") -> None:
    from earmark.cli.service_options import add_home

    add_home(parser)
    parser.add_argument("--overdue", action="store_true", help="read no mail; pass on what is past its deadline")
    parser.add_argument("sendmail", nargs="*", metavar="ARGUMENT", help="all else is for sendmail; default: -t")


def relay(arguments: list[str]) -> int:
    own, for_sendmail = _split(arguments)
    mail = None if "--overdue" in own else sys.stdin.buffer.read()
    queue, sendmail, deadline, served = _find_queue(own.get("--home"), own.get("--config"))
    try:
        if mail == b"":
            raise EarmarkError("there is no mail on standard input")
        if mail:
            _hand_over(mail, for_sendmail or ["-t"], queue, sendmail, served)
        queue.pass_on_older(deadline + _GRACE * served, sendmail)
    except (EarmarkError, OSError) as error:
        _complain(error)
        return _TRY_LATER
    return 0


def _split(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    own, others, rest = {}, [], iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if name in ("--home", "--config", "--overdue"):
            own[name] = value if equals or name == "--overdue" else next(rest, "")
        else:  # the sender is made from caller ID, so it is never read as an option
            others += [argument, next(rest, "")] if argument == "-f" else [argument]
    return own, others


def _find_queue(home: str | None, config: str | None) -> tuple[MailQueue, str, float, bool]:
    """With its sendmail, its deadline, and whether a service has it. A broken configuration must not stop the mail."""
    if home and (told := (queue := MailQueue(home)).settings()) and queue.is_served():
        return queue, *told, True
    try:
        home, _, table = locate(home, config)
    except EarmarkError as error:
        _complain(error)
        home, table = home or locate(None, os.devnull)[0], {}
    queue, section = MailQueue(home), table.get("mail")
    sendmail, deadline = queue.settings() or (DEFAULT_SENDMAIL, DEFAULT_DEADLINE)
    if isinstance(section, dict):
        sendmail = os.path.expandvars(str(section.get("sendmail", sendmail)))
        deadline = given if isinstance(given := section.get("deadline_seconds"), int | float) else deadline
    return queue, sendmail, deadline, queue.is_served()


def _hand_over(mail: bytes, arguments: list[str], queue: MailQueue, sendmail: str, served: bool) -> None:
    try:
        ticket = queue.save(mail, arguments)
    except OSError as error:
        _complain(f"cannot save the mail in {queue.folder} ({error.strerror}), so it goes on without a summary")
        send_mail(sendmail, arguments, mail)
    else:
        if not served:
            queue.pass_on(ticket, sendmail)


def _complain(problem: object) -> None:
    try:  # noqa: SIM105 (importing contextlib takes a tenth of this command's time)
        print(f"earmark: {problem}", file=sys.stderr)
    except OSError:  # standard error may be a file on the disk that is full
        pass
