"""Watches a folder: Asterisk's spool, FreeSWITCH's, or any other with recordings in it."""

import logging
import os
import re
import time
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path

from earmark.errors import SettingsError
from earmark.readers.inputs import audio_suffixes
from earmark.readers.sidecar import SIDECAR_NAME, audio_beside
from earmark.records import Call
from earmark.service.config import Watch
from earmark.service.context import Context
from earmark.service.intake.files import ABANDONED, NotYet, Signature, changes_in, is_settled, read_within, signature
from earmark.service.intake.spool import read_message, spool_mailbox, stranded_key
from earmark.service.logs import describe
from earmark.service.store.arrival import Arrival

log = logging.getLogger(__name__)

# Greetings, Asterisk's and FreePBX's interim files, and our own clips.
_NO_MESSAGE = re.compile(
    r"greet|busy|unavail|temp|greeting_\d+|recorded_name|msg\d{4}-.*|msg(TMP|intro)\d+|.*\.summary"
)
_FREESWITCH = re.compile(r"msg_[0-9a-f]{8}-[0-9a-f-]{27}.*")
_WHOLE_SCAN_EVERY = 15.0  # seconds; network file systems tell of no changes


def check_folder(folder: Path) -> None:
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise SettingsError(f"cannot watch {folder}: {error.strerror}") from error


class FolderWatcher:
    def __init__(self, context: Context, source: Watch) -> None:
        self._context, self._source, self._root = context, source, source.folder.resolve()
        self.name = f"folder {self._root}"
        self._state = context.store.source_state(self.name, {"old_before": context.started_at})
        self._done: dict[Path, dict[str, Signature]] = {}
        self._waiting: dict[Path, tuple[Signature, float]] = {}
        self._unreadable: set[Path] = set()

    def run(self) -> None:
        next_whole_scan = 0.0
        for changed in changes_in(self._root, self._context.stopping):
            folders = {self._by_own_name(parent) for parent in {path.parent for path in (*changed, *self._waiting)}}
            folders |= {inner for path in changed if os.path.isdir(path) for inner in self._folders_in(path)}
            if time.monotonic() >= next_whole_scan:
                check_folder(self._root)
                folders |= {*self._folders_in(self._root), *self._done}
                next_whole_scan = time.monotonic() + _WHOLE_SCAN_EVERY
            for folder in sorted(filter(self._may_hold_messages, folders)):
                self._scan(folder)
            self._end_first_start()
            self._context.troubles.pop(self.name, None)

    def _folders_in(self, top: Path) -> Iterator[Path]:
        """Each once, whatever links lead to it."""
        visited = set()
        for folder, inner, _ in os.walk(top, onerror=self._complain, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                inner.clear()
            else:
                visited.add(real)
                yield self._by_own_name(Path(folder))

    def _by_own_name(self, folder: Path) -> Path:
        """FreePBX links `device/8001` to `default/8001`, and only the second names the mailbox."""
        real = Path(os.path.realpath(folder))
        return real if real.is_relative_to(self._root) else folder

    def _may_hold_messages(self, folder: Path) -> bool:
        if not folder.is_relative_to(self._root) or folder.is_relative_to(self._context.config.home / "mail"):
            return False
        return not any(part == "tmp" or part.startswith(".") for part in folder.relative_to(self._root).parts)

    def _scan(self, folder: Path) -> None:
        before, done = self._done.pop(folder, {}), {}
        waited = {path: self._waiting.pop(path) for path in list(self._waiting) if path.parent == folder}
        for path in self._candidates(folder):
            if self._context.stopping.is_set():
                return
            try:
                now = signature(path)
                if before.get(path.name) != now:
                    since = waited[path][1] if path in waited and waited[path][0] == now else time.monotonic()
                    self._waiting[path] = now, since
                    self._take(path, now, time.monotonic() - since)
                    del self._waiting[path]
                done[path.name] = now
            except (NotYet, FileNotFoundError):
                continue
            except OSError as error:  # tried again at each whole scan
                self._waiting.pop(path, None)
                self._complain(error)
        if done:
            self._done[folder] = done

    def _candidates(self, folder: Path) -> Iterator[Path]:
        try:
            names = {entry.name for entry in os.scandir(folder) if entry.is_file()}
        except OSError as error:
            self._complain(error)
            return
        suffixes = audio_suffixes()
        for name in sorted(names):
            stem, suffix = os.path.splitext(name)
            if SIDECAR_NAME.fullmatch(name):
                yield folder / name
            elif suffix.lower() not in suffixes or name.startswith(".") or _NO_MESSAGE.fullmatch(stem):
                continue
            elif not SIDECAR_NAME.fullmatch(f"{stem}.txt"):
                yield folder / name
            elif f"{stem}.txt" not in names and audio_beside(folder / name)[:1] in ([], [folder / name]):
                yield folder / name  # the best format of a message that has lost its sidecar

    def _take(self, path: Path, now: Signature, waited: float) -> None:
        context, mailbox = self._context, self._mailbox(path)
        if SIDECAR_NAME.fullmatch(path.name):
            arrival = read_message(path, mailbox, waited, context.config.most_bytes, context.store.messages.knows)
        else:
            arrival = self._read_recording(path, mailbox, now, waited)
        if arrival:
            is_old = now.changed < (self._state["old_before"] or 0)
            context.take(arrival.as_old() if is_old else arrival)

    def _read_recording(self, path: Path, mailbox: str, now: Signature, waited: float) -> Arrival:
        may_get_a_sidecar = SIDECAR_NAME.fullmatch(f"{path.stem}.txt") and spool_mailbox(path.parent)
        if (may_get_a_sidecar or not now.size) and waited < ABANDONED:
            raise NotYet
        with path.open("rb") as file:
            header = file.read(8)
        # A recorder writes a WAV's length last, so one that has its full length needs no waiting for.
        is_whole = header[:4] == b"RIFF" and int.from_bytes(header[4:], "little") + 8 == now.size > 1000
        if not ((is_whole and waited > 0.1) or is_settled(path, waited)):
            raise NotYet
        data = read_within(path, self._context.config.most_bytes)
        if signature(path) != now:
            raise NotYet
        sound = sha256(data).hexdigest()
        return Arrival(
            mailbox=mailbox,
            via="folder",
            name=path.name,
            file=data,
            call=Call(time=now.written),
            keys=[f"folder {mailbox} {sound}"],
            former_keys=[stranded_key(mailbox, sound)] if may_get_a_sidecar else (),
        )

    def _mailbox(self, path: Path) -> str:
        listed, folder = self._context.config.listed, path.parent
        if self._source.mailbox:
            return self._source.mailbox
        if SIDECAR_NAME.fullmatch(f"{path.stem}.txt") and (mailbox := spool_mailbox(folder)):
            return mailbox
        if _FREESWITCH.fullmatch(path.name):
            return f"{folder.name}@{folder.parent.name}"
        return next((part for part in folder.relative_to(self._root).parts if part in listed), self._root.name)

    def _end_first_start(self) -> None:
        """From then on all is new, whatever its date: it may have been moved in, or come by another clock."""
        since = self._state["old_before"]
        if self._context.stopping.is_set() or not since or self._unreadable:
            return
        if all(was.changed >= since for was, _ in self._waiting.values()):
            self._state = {"old_before": None}
            self._context.store.set_source_state(self.name, self._state)

    def _complain(self, error: OSError) -> None:
        if not isinstance(error, FileNotFoundError | NotADirectoryError) and error.filename not in self._unreadable:
            self._unreadable.add(error.filename)
            log.error("%s", describe(error))
