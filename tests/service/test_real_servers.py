import os
import re
import signal
from email import message_from_bytes, policy
from urllib.parse import unquote_to_bytes

import psycopg
import pytest
import servers
from aiosmtpd.controller import Controller
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from conftest import DATA, EXAMPLE
from imapclient import IMAPClient
from phone_systems import PAGER_MAIL, asterisk_mail, leave_message
from running import Mock, Service, eventually, free_port

from earmark.errors import StoreError
from earmark.records import Call
from earmark.service.config import load_config
from earmark.service.intake.mails import mailed_arrivals
from earmark.service.store import Store
from earmark.service.store.arrival import Arrival
from earmark.service.store.schema import metadata
from earmark.writers.sms import fits_one_segment

SHORT = (DATA / "short.flac").read_bytes()


@pytest.fixture(scope="module")
def postgresql():
    with servers.postgresql() as url:
        yield url


@pytest.fixture
def database(postgresql):
    name = f"test{free_port()}"
    with psycopg.connect(f"{postgresql}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path):
    return Store(tmp_path, request.getfixturevalue("database") if request.param == "postgresql" else None)


def test_the_migrations_make_the_tables_that_the_code_uses(store):
    with store.database.reading() as connection:
        ours = {"include_name": lambda name, kind, _: kind != "table" or not name.startswith("search")}
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), metadata) == []


def test_a_newer_database_is_refused(tmp_path):
    with Store(tmp_path).database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(StoreError, match="newer Earmark"):
        Store(tmp_path)


def test_search_finds_beginnings_chinese_and_parts_of_numbers(store):
    texts = ["Zoë's appointment, 412-555-0143", "明天下午的會議取消了", "开会 议题 'OR' \0"]
    for n, text in enumerate(texts):
        call = Call(f"\0\udcff{n}", "+14125550199" if n else None, 1e9 + n)
        number = store.messages.record(Arrival(mailbox=str(n % 2), via="spool", name="a", file=b"", call=call), [])
        store.messages.change(number, status="ok", result={"transcript": text, "urgent": n == 2})

    def found(query, **facets):
        return [texts.index(each.result["transcript"]) for each in store.messages.find(query, **facets)]

    assert found("") == [2, 1, 0]
    assert found("ZOE appoint") == found("0143") == found("+1 (412) 555 0143") == [0]
    assert found("会议") == found("下午的会议") == [1]
    assert found("会") == found("4125550199") == [2, 1]
    assert found("or") == found("会", mailbox="0") == found("", urgent=True) == [2]
    assert found('"*') == found("zoe 会议") == found("", mailbox="2") == []


def test_the_job_of_a_worker_that_dies_is_finished_by_the_other(database, tmp_path):
    hook = Mock()
    config = f'database = "{database}"\nmailboxes.8001.notify = [{{url = "json://{hook.address}/${{SECRET}}"}}]'
    with Service(tmp_path, config, SECRET="x") as service, psycopg.connect(database, autocommit=True) as connection:
        del service.environment["SECRET"]  # a worker needs none but the database's
        workers = [service.launch("worker")]
        try:
            leave_message(service.spool, {".wav": EXAMPLE.read_bytes()})
            eventually(lambda: connection.execute("SELECT 1 FROM messages WHERE attempts = 1").fetchone())
            os.killpg(workers[0].pid, signal.SIGKILL)
            workers.append(service.launch("worker"))
            (message,) = service.settled(1)
        finally:
            for worker in workers:
                worker.kill()
        assert connection.execute("SELECT attempts FROM messages").fetchall() == [(2,)]
    assert hook.texts() == [f"Bob 1002: {message['summary']}"]
    assert "taken over" in service.log.read_text()


def test_imap_mail_is_taken_once_and_left_as_it_was(tmp_path):
    hook = Mock()
    with servers.dovecot("s3cret") as port, IMAPClient("127.0.0.1", port, ssl=False) as client:
        client.login("sam", "s3cret")
        client.append("INBOX", asterisk_mail(SHORT, number="1"))
        account = f'host = "127.0.0.1", port = {port}, security = "none", user = "sam", password = "${{PASSWORD}}"'
        config = f'imap = [{{{account}}}]\nmailboxes."sam@example.org".notify = [{{url = "json://{hook.address}"}}]'
        with Service(tmp_path, config, PASSWORD="s3cret") as service:
            service.settled(1)
            for mail in (PAGER_MAIL, second := asterisk_mail(SHORT, number="2")):
                client.append("INBOX", mail)
            service.settled(2)
            service.kill()
            for mail in (second, asterisk_mail(SHORT, number="3")):
                client.append("INBOX", mail)
            assert len(service.start().settled(3)) == 3
        assert [text[:5] for text in hook.texts()] == ["Bob 2", "Bob 3"]
        client.select_folder("INBOX", readonly=True)
        assert list(client.get_flags(client.search()).values()) == [(b"\\Recent",)] * 5
        service.environment["PASSWORD"] = "wrong"
        assert b"refused the user or the password" in service.run("check", "--no-send").stdout


def test_kannel_gets_one_segment_in_either_alphabet(tmp_path):
    def received():
        found = re.findall(r"Got message \d+: <777 \+15550100 (\S+) (.*)>", log.read_text("utf-8"))
        wide = lambda body: unquote_to_bytes(body.replace("+", " ")).decode("utf-16-be")  # noqa: E731
        return [body if kind == "text" else wide(body) for kind, body in found]

    with servers.kannel(tmp_path, "s3cret") as (port, log):
        config = f"""
            mailboxes.8001.notify = [{{sms = "+1 555 0100"}}]
            mailboxes.8002 = {{language = "zh", notify = [{{sms = "+15550100"}}]}}
            [kannel]
            url = "http://127.0.0.1:{port}/cgi-bin/sendsms"
            username = "earmark"
            password = "${{PASSWORD}}"
            sender = "777"
        """
        with Service(tmp_path, config, "small", PASSWORD="s3cret") as service:
            leave_message(
                service.spool, {".wav": EXAMPLE.read_bytes()}, caller='"Łucja O’Neill & Café €" <+14125550100>'
            )
            leave_message(
                service.spool, {".ogg": (DATA / "mandarin.flac").read_bytes()}, "8002", caller='"王芳" <13800138000>'
            )
            summaries = {each["language"]: each["summary"] for each in service.settled(2)}
            texts = eventually(lambda: len(received()) > 1 and received())
        assert texts == [
            f"Lucja O'Neill & Café € +14125550100: {summaries['en']}",
            f"王芳 13800138000: {summaries['zh']}",
        ]
        assert all(map(fits_one_segment, texts))

        checked = service.run("check")
        assert checked.returncode == 0, checked.stdout
        eventually(lambda: "Earmark test" in received()[-1])
        service.environment["PASSWORD"] = "wrong-one"
        checked = service.run("check", text=True)
        assert checked.returncode == 1
        assert "FIX  mailbox 8001, sms: Kannel answered 403: check `username` and `password`" in checked.stdout


def test_mail_reaches_an_smtp_server_through_sendmail_and_through_apprise(tmp_path):
    class Collector(list):
        async def handle_DATA(self, server, session, envelope):
            self.append((envelope.rcpt_tos, message_from_bytes(envelope.content, policy=policy.default)))
            return "250 OK"

    msmtp, port, received = servers.program("msmtp", "msmtp"), free_port(), Collector()
    (server := Controller(received, "127.0.0.1", port)).start()
    url = f"mailto://127.0.0.1:{port}?from=earmark@example.org&to=desk@example.org&mode=insecure"
    config = f"""
        mail.sendmail = "{msmtp} --host=127.0.0.1 --port={port} --read-envelope-from"
        mailboxes."*".notify = [{{url = "{url}", audio = true, transcript = true}}]
    """
    try:
        with Service(tmp_path, config) as service:
            service.run("mail", given=asterisk_mail(SHORT, name="<b>Bob</b>"))
            (message,) = service.settled(1)
    finally:
        server.stop()
    (to_desk, notice), (to_sam, relayed) = sorted(received, key=lambda each: each[0])
    assert (to_desk, to_sam) == (["desk@example.org"], ["sam@example.org"])
    assert message["summary"] in relayed["Subject"]
    assert next(relayed.iter_attachments()).get_content() == SHORT
    assert notice["Subject"] == "Voicemail from <b>Bob</b> 1002"
    assert notice.get_body().get_content_type() == "text/plain"
    assert message["transcript"] in notice.get_body().get_content()
    assert next(notice.iter_attachments()).get_content_type() == "audio/mpeg"
    assert mailed_arrivals(notice.as_bytes(), "imap", load_config(str(service.home), None)) == []
