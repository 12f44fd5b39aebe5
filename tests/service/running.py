"""A real `earmark serve` in a folder of its own, and what stands at the other end of its deliveries."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import httpx2

EARMARK = [sys.executable, "-m", "earmark"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(look, seconds=120):
    """What `look` gives, once that is true."""
    end = time.monotonic() + seconds
    while not (found := look()):
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.02)
    return found


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Mock:
    """An HTTP server on loopback that records what it accepts."""

    def __init__(self, content=b""):
        self.status, self.content, self.headers, self.requests, self.refused = 200, content, {}, [], 0
        self.delay, mock = 0, self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length, status = int(self.headers.get("Content-Length", 0)), mock.status
                if len(body := self.rfile.read(length)) < length:
                    return
                if status == 200:
                    mock.requests.append({"path": self.path, "headers": self.headers, "body": body, "at": time.time()})
                mock.refused += status != 200
                time.sleep(mock.delay)
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {"Content-Length": len(mock.content), **mock.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(mock.content)

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"
        Thread(target=self._server.serve_forever, daemon=True).start()

    def texts(self, path=""):
        """Of Apprise's JSON webhook."""
        return [json.loads(each["body"])["message"] for each in self.requests if each["path"].startswith(f"/{path}")]


class Service:
    command = EARMARK

    def __init__(self, folder, config="", recognizer="tiny", **environment):
        self.folder, self.home, self.spool = Path(folder), Path(folder, "home"), Path(folder, "spool")
        self.outbox, self.port, self.log = Path(folder, "outbox"), free_port(), Path(folder, "log")
        self.environment, self.process, self.url = os.environ | environment, None, f"http://127.0.0.1:{self.port}"
        for each in (self.home, self.spool, self.outbox):
            each.mkdir(parents=True)
        self.sendmail = Path(folder, "sendmail")
        self.sendmail.write_text(
            f'#!/bin/sh\ncd "{self.outbox}"; [ -e refuse ] && exit 75\n'
            'name=$(date +%s%N); echo "$@" > $name.arguments; cat > $name.part; mv $name.part $name.eml\n'
        )
        self.sendmail.chmod(0o755)
        own = f'recognizer = "{recognizer}"\n' * bool(recognizer) + f"http.port = {self.port}\n"
        own += "" if "mail.sendmail" in config else f'mail.sendmail = "{self.sendmail}"\n'
        (self.home / "earmark.toml").write_text(own + config, "utf-8")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self, command, *arguments):
        with self.log.open("ab") as log:
            line = [*self.command, command, "--home", self.home, *arguments]
            return subprocess.Popen(line, env=self.environment, stdout=log, stderr=log, start_new_session=True)

    def start(self):
        self.process = self.launch("serve", "--watch", self.spool)
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.api = self.client()
        self.api.get("/health")
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def kill_engine(self, how="KILL"):
        subprocess.run(["pkill", f"-{how}", "-P", str(self.process.pid), "-f", "spawn_main"], check=True)

    def stop(self):
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(60)

    def token(self, mailbox=None):
        return (self.home / (f"tokens/{mailbox}.token" if mailbox else "token")).read_text().strip()

    def client(self, mailbox=None):
        headers = {"Authorization": f"Bearer {self.token(mailbox)}"}
        return httpx2.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False)

    def run(self, command, *arguments, given=None, **options):
        line = [*EARMARK, command, "--home", self.home, *arguments]
        return subprocess.run(line, input=given, env=self.environment, capture_output=True, **options)

    def messages(self, **filters):
        return self.api.get("/api/messages", params=filters).json()["messages"]

    def settled(self, count):
        """The messages, once there are `count` and nothing is left to do."""

        def look():
            found = self.messages(limit=200)
            states = {part.get("state") or part["status"] for each in found for part in (each, *each["deliveries"])}
            return len(found) >= count and not states & {"queued", "pending", "sending"} and found

        return eventually(look)

    def mails(self):
        return [path.read_bytes() for path in sorted(self.outbox.glob("*.eml"))]
