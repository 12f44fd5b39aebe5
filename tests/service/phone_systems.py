"""Spools and mails, written as Asterisk and FreeSWITCH write them."""

import base64
import itertools
import time

_serial = itertools.count(1)


def leave_message(spool, audio, mailbox="8001", caller='"Bob" <1002>', folder="INBOX", context="default", **fields):
    """`audio` gives the bytes for each suffix. The audio is renamed in first, and the sidecar last."""
    box = spool / context / mailbox
    for name in (folder, "tmp"):
        (box / name).mkdir(parents=True, exist_ok=True)
    now, stem = int(time.time()), f"msg{len(list((box / folder).glob('*.txt'))):04}"
    fields = {
        "origmailbox": mailbox,
        "context": "from-pstn",
        "callerchan": "PJSIP/trunk-00000001",
        "callerid": caller,
        "origtime": now,
        "category": "",
        "msg_id": f"{now}-{next(_serial):08x}",
        "flag": "Urgent" if folder == "Urgent" else "",
        "duration": 5,
    } | fields
    lines = "".join(f"{name}={value}\n" for name, value in fields.items() if value is not None)
    for suffix, data in {**audio, ".txt": f";\n; Message Information file\n;\n[message]\n{lines}".encode()}.items():
        (box / "tmp" / f"a1b2c3{suffix}").write_bytes(data)
        (box / "tmp" / f"a1b2c3{suffix}").rename(box / folder / f"{stem}{suffix}")
    return box / folder / f"{stem}.txt"


def move_message(sidecar, to):
    for path in sorted(sidecar.parent.glob(f"{sidecar.stem}.*"), key=lambda path: path == sidecar):
        path.rename(to.with_suffix(path.suffix))


def hear_first(inbox):
    """What closing a mailbox does: a heard message goes to Old, and the others move down."""
    first, *others = sorted(inbox.glob("*.txt"))
    (old := inbox.with_name("Old")).mkdir(exist_ok=True)
    move_message(first, old / f"msg{len(list(old.glob('*.txt'))):04}.txt")
    for n, sidecar in enumerate(others):
        move_message(sidecar, inbox / f"msg{n:04}.txt")


def asterisk_mail(audio, to="sam@example.org", name="Bob", number="1002", body=None, suffix="wav"):
    body = body or f"Dear Sam:\n\n\tyou were just left a 0:05 long message (number 1)\nin mailbox 8001 from {name}."
    return f"""Date: Mon, 04 Jan 2027 10:00:00 +0000
From: Asterisk PBX <asterisk@example.org>
To: "Sam" <{to}>
Subject: [PBX]: New message 1 in mailbox 8001
Message-ID: <Asterisk-1-{next(_serial)}-8001-{time.time_ns()}@pbx>
X-Asterisk-CallerID: {number}
X-Asterisk-CallerIDName: {name.encode("ascii", "ignore").decode()}
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="----voicemail_180011234"


This is a multi-part message in MIME format.

------voicemail_180011234
Content-Type: text/plain; charset=ISO-8859-1
Content-Transfer-Encoding: 8bit

{body}

------voicemail_180011234
Content-Type: audio/x-{suffix}; name="msg0000.{suffix}"
Content-Transfer-Encoding: base64
Content-Description: Voicemail sound attachment.
Content-Disposition: attachment; filename="msg0000.{suffix}"

{base64.encodebytes(audio).decode()}

------voicemail_180011234--
.
""".encode("latin-1")


def freeswitch_mail(audio, name="Bob", number="1002"):
    return f"""MIME-Version: 1.0
Content-Type: multipart/mixed; boundary="XXXX_boundary_XXXX"
From: "{name}" <{number}@pbx.example.org>
Date: Mon, 04 Jan 2027 10:00:00 +0000
To: <sam@example.org>
Subject: Voicemail from {name} {number} 00:00:05
X-Priority: 3
X-Mailer: FreeSWITCH
X-Voicemail-Length: 5

--XXXX_boundary_XXXX
Content-Type: multipart/alternative;
 boundary="000XXX000"

--000XXX000
Content-Type: text/plain; charset=ISO-8859-1; Format=Flowed
Content-Disposition: inline
Content-Transfer-Encoding: 7bit

Created: Monday
Account: 1000@pbx.example.org

--000XXX000
Content-Type: text/html; charset=ISO-8859-1
Content-Disposition: inline
Content-Transfer-Encoding: 7bit

<font face=arial><b>Message From "{name}"</b></font>

--000XXX000--

--XXXX_boundary_XXXX
Content-Type: audio/inline; name="msg_1.wav"
Content-ID: <ATTACHED@freeswitch.org>
Content-Transfer-Encoding: base64
Content-Description: Sound attachment.
Content-Disposition: attachment; filename="msg_1.wav"

{base64.encodebytes(audio).decode()}

--XXXX_boundary_XXXX--
.
""".encode()


PAGER_MAIL = b"From: asterisk@example.org\nTo: pager@example.org\nSubject: New VM\n\nNew 0:05 long msg in box 8001\n"
