"""Times the service: its mail command, its own share of a delivery, uploads, and a large store.

uv run --group bench benchmarks/service.py CORPORA [mail] [latency] [uploads] [store]
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from common import HERE, WORK
from speed import seconds, speech
from sqlalchemy import event

from earmark import Summarizer
from earmark.records import Call
from earmark.service.store import Store
from earmark.service.store.arrival import Arrival

sys.path.insert(0, str(HERE.parent / "tests" / "service"))

from phone_systems import asterisk_mail, leave_message
from running import Mock, Service, eventually


def serving(folder, gateway=None, **options):
    config = f'mailboxes."*".notify = [{{url = "json://{gateway.address}"}}]' if gateway else ""
    return Service(folder, config, **{"recognizer": None} | options)


def upload(service, path):
    service.api.post("/api/summarize", files={"file": path.read_bytes()}).raise_for_status()


def mail(corpora, folder):
    """With the summariser paused while the command is timed, as nothing else may run then."""
    with serving(folder) as service:
        command = [Path(sys.executable).with_name("earmark"), "mail", "--home", service.home]
        upload(service, speech(corpora, 5))
        for length in (25, 250):
            sound, ours, bare = speech(corpora, length).read_bytes(), [], []
            service.kill_engine("STOP")
            for _ in range(20):
                bare.append(seconds(subprocess.run, [sys.executable, "-c", "pass"], times=1))
                ours.append(seconds(subprocess.run, command, input=asterisk_mail(sound), check=True, times=1))
                time.sleep(0.15)
            print(f"mail, {length} s: {median(ours) * 1000:.0f} ms, {median(ours) / median(bare):.1f} bare Pythons")
        for message in service.messages():
            service.api.delete(f"/api/messages/{message['id']}")
        service.kill_engine("CONT")
        sound, began = speech(corpora, 5).read_bytes(), time.perf_counter()
        with ThreadPoolExecutor(50) as pool:
            for _ in range(200):
                pool.submit(subprocess.run, command, input=asterisk_mail(sound), check=True)
        sizes = subprocess.check_output(["ps", "-o", "rss=", "-s", str(service.process.pid)], text=True).split()
        eventually(lambda: time.sleep(1) or len(list(service.outbox.glob("*.eml"))) >= 200, 900)
        summarised = sum(b"Subject: [PBX]" not in each for each in service.mails())
        print(
            f"a burst of 200: {summarised} summarised in {time.perf_counter() - began:.0f} s, by processes of",
            *(f"{int(size) // 1000} MB" for size in sizes),
        )


def latency(corpora, folder):
    """From arrival to the gateway, less what `Summarizer.summarize` takes on the same file."""
    gateway, path, summarizer = Mock(), speech(corpora, 25), Summarizer()
    alone, sound = seconds(summarizer.summarize, path, times=5), path.read_bytes()
    ways = {
        "spool": lambda n: leave_message(service.spool, {".WAV": sound}),
        "folder": lambda n: (service.spool / f"{n}.wav").write_bytes(sound[:-1] + bytes([n])),
        "mail": lambda n: service.run("mail", given=asterisk_mail(sound)),
    }
    with serving(folder, gateway) as service:
        upload(service, path)
        for name, arrive in ways.items():
            added = []
            for n in range(7):
                time.sleep(0.3)
                count, began = len(gateway.requests), time.time()
                arrive(n)
                added.append(eventually(lambda count=count: gateway.requests[count:])[0]["at"] - began - alone)
            print(f"{name}: adds {median(added):.2f} s (at most {max(added):.2f}) to {alone:.2f} s")


def uploads(corpora, folder):
    summarizer = Summarizer()
    with serving(folder) as service:
        upload(service, speech(corpora, 5))
        for length in (25, 250):
            alone = seconds(summarizer.summarize, path := speech(corpora, length))
            print(f"upload, {length} s: {seconds(upload, service, path):.2f} s, against {alone:.2f} s in Python")


def filled(count):
    """A database of the project's own written voicemails, over and over, in 20 mailboxes. It is kept in .work."""
    if not (kept := WORK / f"store-{count}.db").exists():
        lines = (HERE.parent / "data/dev/voicemails.jsonl").read_text("utf-8").splitlines()
        summarizer, chance = Summarizer(), random.Random(0)
        results = [summarizer.summarize_text(json.loads(line)["text"]).to_json() | {"words": None} for line in lines]
        with tempfile.TemporaryDirectory() as folder:
            filling = Store(Path(folder))
            event.listen(filling.database.engine, "checkout", lambda db, *_: db.execute("PRAGMA synchronous=OFF"))
            for n in range(count):
                call = Call("Bob", f"412{n:07}", 1.7e9 + 60 * n)
                arrival = Arrival(mailbox=str(n % 20), via="spool", name="a", file=b"", call=call)
                filling.messages.change(
                    filling.messages.record(arrival, []), status="ok", result=chance.choice(results)
                )
            filling.database.engine.dispose()
            shutil.move(Path(folder, "earmark.db"), kept)
    return kept


def store(corpora, folder):
    queries = {
        "list": {},
        "mailbox": {"mailbox": "7"},
        "filters": {"urgent": True, "category": "personal"},
        "common word": {"q": "the"},
        "two words": {"q": "call tomorrow"},
        "Chinese": {"q": "电话"},
        "no match": {"q": "appointment 电话"},
        "one number": {"q": "4120000500"},
    }
    services = {count: serving(Path(folder, str(count))) for count in (1000, 100_000)}
    for count, service in services.items():
        shutil.copy(filled(count), service.home / "earmark.db")
    with services[1000] as small, services[100_000] as large:
        for service in (small, large):
            upload(service, speech(corpora, 5))
        for name, query in queries.items():
            query = query | {"limit": 10}  # so that both stores fill a page
            few, many = (seconds(service.messages, times=60, **query) * 1000 for service in (small, large))
            print(f"{name}: {few:.1f} ms with 1,000 messages, {many:.1f} ms with 100,000")
        idle = seconds(large.api.get, "/", times=30)
        large.api.post("/api/summarize", files={"file": speech(corpora, 250).read_bytes()}, data={"wait": False})
        time.sleep(0.5)
        busy = [seconds(large.api.get, "/", times=1) for _ in range(100)]
        assert large.messages(status="queued")
        print(
            f"inbox: {idle * 1000:.0f} ms; while recognising {median(busy) * 1000:.0f}, at most {max(busy) * 1000:.0f}"
        )


PARTS = {part.__name__: part for part in (mail, latency, uploads, store)}


def timings(corpora, names=()):
    for name in names or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](corpora, folder)


if __name__ == "__main__":
    timings(sys.argv[1], sys.argv[2:])
