"""Mails that wait for their summary, as files. It needs no database, so the mail goes out whatever else is broken.

A mail is `TICKET.new` until it has been passed on, and then `TICKET.sent` until the service has it in its store.
Whoever passes it on holds a lock on its file, so only one does. `earmark mail` uses this, so it imports almost nothing.
"""

import fcntl
import os
import time

from earmark.errors import DeliveryError, SettingsError

_FORMAT = b"earmark-mail 1"
_SENDMAIL_SECONDS = 120


class MailQueue:
    def __init__(self, home: str) -> None:
        self.folder = os.path.join(home, "mail")
        self._service_file = os.path.join(home, "service.lock")

    def save(self, mail: bytes, arguments: list[str]) -> str:
        """Returns its ticket, once it would survive a power cut."""
        for folder in (os.path.dirname(self.folder), self.folder):
            os.makedirs(folder, 0o700, exist_ok=True)
        ticket = f"{time.time_ns()}-{os.getpid()}"
        unfinished = self._path(ticket, "part")
        with open(unfinished, "xb", opener=open_private) as file:
            try:
                if os.geteuid() == 0:  # or a service that is not root could not read it
                    os.fchown(file.fileno(), os.stat(self.folder).st_uid, -1)
                file.write(pack(mail, arguments))
                file.flush()
                os.fsync(file.fileno())
            except OSError:
                os.unlink(unfinished)
                raise
        os.rename(unfinished, self._path(ticket, "new"))
        self._sync()
        return ticket

    def tickets(self, state: str) -> list[str]:
        """Those that are "new" or "sent", oldest first."""
        try:
            names = os.listdir(self.folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
        parts = (name.partition(".") for name in names)
        return sorted(ticket for ticket, _, ending in parts if ending == state and ticket.partition("-")[0].isdecimal())

    def read(self, ticket: str, state: str) -> bytes:
        with open(self._path(ticket, state), "rb") as file:
            return file.read()

    def pass_on(self, ticket: str, sendmail: str, rewritten: bytes | None = None, *, wait: bool = False) -> bool:
        """False if another process has done it, or is doing it."""
        path = self._path(ticket, "new")
        try:
            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
                os.stat(path)  # the lock's last holder may have sent it
                original, arguments = unpack(file.read())
                send_mail(sendmail, arguments, rewritten or original)
                os.rename(path, self._path(ticket, "sent"))
        except (FileNotFoundError, BlockingIOError):
            return False
        self._sync()
        return True

    def pass_on_older(self, seconds: float, sendmail: str) -> int:
        """Returns how many went. One that sendmail refuses does not hold up the others."""
        count, failure = 0, None
        for ticket in self.tickets("new"):
            try:
                count += time.time() - arrival_time(ticket) > seconds and self.pass_on(ticket, sendmail)
            except (DeliveryError, OSError) as error:
                failure = error
        if failure:
            raise failure
        return count

    def forget(self, ticket: str) -> None:
        os.unlink(self._path(ticket, "sent"))

    def serve(self, sendmail: str, deadline: float) -> None:
        """Tells `earmark mail`, for as long as this process lives, that a service takes the mail."""
        os.makedirs(self.folder, 0o700, exist_ok=True)
        file = open_private(self._service_file, os.O_RDWR | os.O_CREAT)
        for _ in range(50):  # each `earmark mail` holds the lock for an instant
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                time.sleep(0.02)
                continue
            os.ftruncate(file, os.write(file, os.fsencode(f"{deadline} {sendmail}")))
            return
        raise SettingsError(f"another earmark serve is using {os.path.dirname(self.folder)}")

    def is_served(self) -> bool:
        try:
            with open(self._service_file, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def settings(self) -> tuple[str, float] | None:
        """The sendmail and the deadline of the service that ran last."""
        try:
            with open(self._service_file, "rb") as file:
                deadline, sendmail = os.fsdecode(file.read()).split(" ", 1)
            return sendmail, float(deadline)
        except (OSError, ValueError):
            return None

    def _path(self, ticket: str, state: str) -> str:
        return os.path.join(self.folder, f"{ticket}.{state}")

    def _sync(self) -> None:
        folder = os.open(self.folder, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def arrival_time(ticket: str) -> float:
    return int(ticket.partition("-")[0]) / 1e9


def pack(mail: bytes, arguments: list[str]) -> bytes:
    return b"\0".join([_FORMAT, b"%d" % len(arguments), *map(os.fsencode, arguments), mail])


def unpack(packed: bytes) -> tuple[bytes, list[str]]:
    if not packed.startswith(_FORMAT + b"\0"):
        raise DeliveryError("a file in the mail queue is not of a format that this Earmark reads")
    _, count, rest = packed.split(b"\0", 2)
    *arguments, mail = rest.split(b"\0", int(count))
    return mail, [os.fsdecode(argument) for argument in arguments]


def send_mail(sendmail: str, arguments: list[str], mail: bytes) -> None:
    import shlex
    import subprocess

    try:
        # Not piped, since sendmail may leave a child that holds a pipe open, and what it says can quote the mail.
        quiet = subprocess.DEVNULL
        command = [*shlex.split(sendmail), *arguments]
        status = subprocess.run(command, input=mail, stdout=quiet, stderr=quiet, timeout=_SENDMAIL_SECONDS).returncode
    except subprocess.TimeoutExpired as error:
        raise DeliveryError(f"sendmail did not finish within {_SENDMAIL_SECONDS} seconds") from error
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise DeliveryError(f"cannot run sendmail ({cause}): set `sendmail` under [mail]") from error
    if status:
        raise DeliveryError(f"sendmail ended with status {status}")
