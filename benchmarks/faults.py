"""Sends messages through the service while killing it, cutting off its gateway and renumbering its spool.

    uv run benchmarks/faults.py [MESSAGES] [KILLS] [SEED]

It exits with 1 if a message is lost, or repeated without a kill in the middle of its sending.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from threading import Thread

TESTS = Path(__file__).parent.parent / "tests"
sys.path.insert(0, str(TESTS / "service"))

from phone_systems import asterisk_mail, hear_first, leave_message  # noqa: E402
from running import Mock, Service, eventually  # noqa: E402

SOUND = (TESTS / "data" / "short.flac").read_bytes()
MAILBOXES = ("8001", "8002", "8003")


def phone_system(service, gateway, count, seconds, chance, mailed):
    """Each message has a caller ID of its own."""
    for number in map(str, range(100_000, 100_000 + count)):
        time.sleep(chance.expovariate(count / seconds))
        if chance.random() < 0.3:
            mailed.add(number)
            service.run("mail", given=asterisk_mail(SOUND, number=number), check=True)
        else:
            no_id = {"msg_id": None} if chance.random() < 0.2 else {}
            sidecar = leave_message(service.spool, {".ogg": SOUND}, chance.choice(MAILBOXES), number, **no_id)
            if chance.random() < 0.5:
                hear_first(sidecar.parent)
        if chance.random() < (0.03 if gateway.status == 200 else 0.15):
            gateway.status = 503 if gateway.status == 200 else 200
    gateway.status = 200


def all_messages(service):
    page = {"next": None}
    while page := service.api.get("/api/messages", params={"limit": 200, "before": page["next"] or ""}).json():
        yield from page["messages"]
        if not page["next"]:
            return


def main(count=500, kills=50, seed=0):
    gateway, chance, mailed = Mock(), random.Random(seed), set()
    gateway.delay = 0.05  # a gateway takes a while to answer, and a kill can fall just then
    config = f'mailboxes."*".notify = [{{url = "json://{gateway.address}"}}]'
    with tempfile.TemporaryDirectory() as folder, Service(folder, config) as service:
        calls = Thread(target=phone_system, args=(service, gateway, count, kills * 4, random.Random(seed), mailed))
        calls.start()
        for _ in range(kills):
            time.sleep(chance.uniform(0.1, 4))
            service.kill()
            service.start()
        calls.join()

        def all_done():
            time.sleep(2)
            busy = re.findall(r'(?:"queued"|"pending"|"sending")} (\S+)', service.api.get("/metrics").text)
            return not any(map(float, busy)) and not any((service.home / "mail").glob("*.[ns]e*"))

        eventually(all_done, 1200)
        stored = list(all_messages(service))
        arrived = {
            "json": Counter(re.search(r"\d{6}", text)[0] for text in gateway.texts()),
            "mail": Counter(
                re.search(rb"CallerID: (\d+)", mail)[1].decode() for mail in service.mails() if whole(mail)
            ),
        }
    print(f"{count} messages, {kills} kills, {gateway.refused} refusals by the gateway:", end=" ")
    print(f"{len(stored)} stored, {sum(message['status'] == 'ok' for message in stored)} summarised")
    faults = len(stored) != count
    for destination, expected in (("json", {str(100_000 + n) for n in range(count)}), ("mail", mailed)):
        cut_short = Counter()
        for message in stored:
            own = (each for each in message["deliveries"] if each["destination"] == destination)
            cut_short[message["call"]["number"]] += sum(each["interruptions"] for each in own)
        lost, repeats = expected - arrived[destination].keys(), arrived[destination] - Counter(expected)
        print(
            f"{destination}: {len(lost)} of {len(expected)} lost; {repeats.total()} repeats,"
            f" {(repeats - cut_short).total()} of them without a kill in mid-send ({cut_short.total()} such kills)"
        )
        faults += len(lost) + (repeats - cut_short).total()
    return int(faults > 0)


def whole(mail):
    return b"------voicemail_180011234--" in mail


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
