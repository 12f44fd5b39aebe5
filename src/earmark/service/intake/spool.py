"""Reads a message from Asterisk's spool while Asterisk may be renumbering it.

No lock is taken and nothing is written: Asterisk deletes a new voicemail if it cannot get its lock.
"""

import time
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path

from earmark.errors import InputError
from earmark.readers.sidecar import audio_beside, call_in, sidecar_fields
from earmark.readers.text import decode_text
from earmark.service.config import plain_name
from earmark.service.intake.files import ABANDONED, NotYet, is_settled, read_within, signature
from earmark.service.store.arrival import Arrival

FOLDERS = {"INBOX", "Old", "Work", "Family", "Friends", "Deleted", "Urgent", *(f"Cust{n}" for n in range(1, 6))}
_MOST_SIDECAR_BYTES = 65_536
_QUIET = 0.05  # seconds


def spool_mailbox(folder: Path) -> str | None:
    """From `<context>/<mailbox>/<folder>`. The sidecar's own context is the dialplan's."""
    return plain_name(f"{folder.parent.name}@{folder.parent.parent.name}") if folder.name in FOLDERS else None


def stranded_key(mailbox: str, sound: str) -> str:
    """FreePBX renumbers only two of a message's files, and leaves the others with no sidecar."""
    return f"stranded {mailbox} {sound}"


def read_message(
    sidecar: Path, mailbox: str, waited: float, most_bytes: int, knows: Callable[[Sequence[str]], bool]
) -> Arrival | None:
    """None if it is known already. `waited` is how long the sidecar has been seen as it is."""
    before, text = signature(sidecar), read_within(sidecar, _MOST_SIDECAR_BYTES)
    try:
        fields = sidecar_fields(decode_text(text))
    except InputError:  # the message is worth more than its caller ID
        fields = {}
    whole = "duration" in fields and text.endswith(b"\n")
    if not whole and not is_settled(sidecar, waited):  # a copy to a second mailbox is written in place
        raise NotYet
    # A message that comes back with a comment before it has its old ID and a new duration.
    keys = [f"spool {mailbox} {fields['msg_id']} {fields.get('duration')}"] if fields.get("msg_id") else []
    if knows(keys):
        return None
    files = {path: signature(path) for path in audio_beside(sidecar)}
    backups = (path.with_stem(f"{path.stem}-bak") for path in (sidecar, *files))
    if waited < ABANDONED and any(map(Path.exists, backups)):  # while it is forwarded, it holds the comment too
        raise NotYet
    sounds = [(path.name, data) for path in files if (data := read_within(path, most_bytes))]
    # Audio moves before its sidecar, so for an instant a sidecar lies beside the next message's audio, or none.
    files[sidecar] = before
    if any(signature(path) != was or abs(time.time() - was.changed) < _QUIET for path, was in files.items()):
        raise NotYet
    if not sounds and waited < ABANDONED:
        raise NotYet
    digests = [sha256(data).hexdigest() for _, data in sounds]
    origin = " ".join(fields.get(name, "") for name in ("origtime", "callerchan", "callerid"))
    by_sound = [f"spool {mailbox} {origin} {digest}" for digest in digests or [""]]
    name, file = sounds[0] if sounds else (sidecar.name, None)
    return Arrival(
        mailbox=mailbox,
        via="spool",
        name=name,
        file=file,
        call=call_in(fields),
        keys=keys or by_sound,
        former_keys=by_sound,  # Asterisk gives an old message an ID when its owner next listens
        later_keys=[stranded_key(mailbox, digest) for digest in digests],
        sounds=digests,
        error=None if sounds else "its audio is missing",
    )
