import resource
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from email import message_from_bytes, policy

import pytest
from conftest import DATA, EXAMPLE
from phone_systems import PAGER_MAIL, asterisk_mail, freeswitch_mail, leave_message
from running import EARMARK, Mock, Service, eventually

from earmark.service.delivery.notices import Notice
from earmark.service.delivery.rewriting import with_summary
from earmark.service.mail_queue import MailQueue

SHORT = (DATA / "short.flac").read_bytes()


def parsed(mail):
    return message_from_bytes(mail, policy=policy.default)


def envelope(mail):
    """All that a rewrite must keep."""
    audio = next(part for part in parsed(mail).walk() if part.get_content_maintype() == "audio")
    headers = [(name, value) for name, value in parsed(mail).raw_items() if name != "Subject"]
    return headers, list(audio.raw_items()), audio.get_payload(decode=True)


def test_the_mail_goes_on_with_its_summary_and_all_else_as_it_was(tmp_path):
    hook = Mock()
    config = f'[mailboxes.8001]\naddresses = ["Sam@example.org"]\nnotify = [{{url = "json://{hook.address}"}}]'
    original = asterisk_mail(EXAMPLE.read_bytes(), name="Zoé")
    with Service(tmp_path, config) as service:
        assert service.run("mail", given=original).returncode == 0
        leave_message(service.spool, {".wav": EXAMPLE.read_bytes()})  # the same message, which is also stored
        (message,) = service.settled(1)
        (mail,) = service.mails()
        assert envelope(mail) == envelope(original)
        assert parsed(mail)["Subject"].endswith(f"{message['summary']} | [PBX]: New message 1 in mailbox 8001")
        body = parsed(mail).get_body().get_content()
        assert all(part in body for part in (message["summary"], message["transcript"], "mailbox 8001 from Zoé."))
        assert len(hook.texts()) == 1

        service.api.post(f"/api/messages/{message['id']}/resend", params={"destination": "mail"})
        assert eventually(lambda: service.mails()[1:]) == [mail]

        freeswitch = [*EARMARK, "-f", "--config", "mail", "--home", service.home, "-t", "sam@example.org"]
        subprocess.run(freeswitch, input=freeswitch_mail(SHORT, "Ann", "1003"), check=True)
        eventually(lambda: service.mails()[2:])
        assert max(service.outbox.glob("*.arguments")).read_text() == "-f --config -t sam@example.org\n"
        assert eventually(lambda: hook.texts()[1:])[0].startswith("Ann 1003: ")

        service.run("mail", given=PAGER_MAIL)
        assert eventually(lambda: service.mails()[3:]) == [PAGER_MAIL]
        service.run("mail", given=original)
        assert (eventually(lambda: service.mails()[4:]), len(hook.texts())) == ([mail], 2)
        eventually(lambda: not any((service.home / "mail").iterdir()))


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_both_of_freeswitchs_bodies_get_the_summary_as_text(line_end):
    original = freeswitch_mail(SHORT).replace(b"\n", line_end)
    text = "王芳: <b>明天</b> =?utf-8?q?=0ABcc:_x@example.org?=\n.\n"
    mail = with_summary(original, Notice("", text))
    assert envelope(mail) == envelope(original)
    plain, page = (parsed(mail).get_body((kind,)).get_content() for kind in ("plain", "html"))
    assert all(part in plain for part in ("<b>明天</b>", "Account: 1000"))
    assert all(part in page for part in ("&lt;b&gt;明天", "<b>Message From"))
    assert parsed(mail)["Subject"].startswith("王芳: <b>明天</b> = ?utf-8")
    assert mail.split(line_end).count(b".") == 1


def test_a_custom_templates_text_is_kept_and_a_signed_mail_is_not_touched():
    original = asterisk_mail(SHORT, body="Nachricht für Sie: 5 Sekunden")
    body = parsed(with_summary(original, Notice("", "Ring Bob"))).get_body().get_content()
    assert body == "Ring Bob\n\nNachricht für Sie: 5 Sekunden\n"
    signed = b"DKIM-Signature: v=1\n" + original
    assert with_summary(signed, Notice("", "Ring Bob")) == signed


def test_a_mail_that_cannot_be_read_goes_out_and_shows_in_the_inbox(tmp_path):
    original = b"X-Long: " + b"a" * 30_000 + b"\n" + asterisk_mail(SHORT)
    with Service(tmp_path) as service:
        service.run("mail", given=original)
        assert "the mail cannot be read" in service.settled(1)[0]["error"]
        assert service.mails() == [original]


def test_with_no_model_the_original_goes_out(tmp_path):
    original = asterisk_mail(SHORT)
    with Service(tmp_path, recognizer="no such model") as service:
        service.run("mail", given=original)
        (message,) = service.settled(1)
        assert "no recogniser" in message["error"]
        eventually(lambda: service.api.get("/health").status_code == 503)
        assert service.mails() == [original]


def test_past_its_deadline_the_original_goes_out_once(tmp_path):
    original = asterisk_mail(SHORT)
    with Service(tmp_path, "mail.deadline_seconds = 1") as service:
        service.kill_engine("STOP")
        service.run("mail", given=original)
        eventually(service.mails)
        service.kill_engine("CONT")
        assert service.settled(1)[0]["status"] == "ok"
        assert service.mails() == [original]


def test_with_no_service_the_original_goes_out_and_is_summarised_later(tmp_path):
    hook, originals = Mock(), [asterisk_mail(SHORT, number=number) for number in ("1", "2")]
    service = Service(tmp_path, f'mailboxes."*".notify = ["json://{hook.address}"]')
    for count, original in enumerate(originals, 1):
        assert service.run("mail", given=original).returncode == 0
        assert service.mails() == originals[:count]
        with service:
            service.settled(count)
    assert [text[:5] for text in hook.texts()] == ["Bob 2"]  # the other came before the very first start
    assert service.mails() == originals


def test_a_mailed_message_that_turns_out_urgent_is_no_longer_held(tmp_path):
    hook = Mock()
    notify = f'[{{url = "json://{hook.address}", skip = ["business"]}}]'
    with Service(tmp_path, f'mailboxes.8001 = {{addresses = ["Sam <sam@example.org>"], notify = {notify}}}') as service:
        service.run("mail", given=asterisk_mail(EXAMPLE.read_bytes()))
        assert "held" in [each["state"] for each in service.settled(1)[0]["deliveries"]]
        leave_message(service.spool, {".wav": EXAMPLE.read_bytes()}, folder="Urgent")
        eventually(hook.texts)
        assert len(service.messages()) == len(service.messages(urgent=True)) == 1


def test_what_a_dead_service_left_is_passed_on_once_by_later_commands(tmp_path):
    service = Service(tmp_path, "mail.deadline_seconds = 0.01")
    left = [asterisk_mail(SHORT) for _ in range(6)]
    for mail in left:
        MailQueue(str(service.home)).save(mail, ["-t"])
    (service.outbox / "refuse").touch()
    refused = service.run("mail", "--overdue")
    assert (refused.returncode, refused.stderr) == (75, b"earmark: sendmail ended with status 75\n")
    (service.outbox / "refuse").unlink()
    with ThreadPoolExecutor() as pool:
        pool.submit(service.run, "mail", "--overdue")
        pool.submit(service.run, "mail", given=PAGER_MAIL)
    assert sorted(service.mails()) == sorted([*left, PAGER_MAIL])


def test_when_the_mail_cannot_be_saved_it_still_goes_out(tmp_path):
    original = asterisk_mail(SHORT)
    service = Service(tmp_path)
    service.sendmail.write_text(service.sendmail.read_text().replace("\n", "\nulimit -f unlimited\n", 1))

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))

    result = service.run("mail", given=original, preexec_fn=fill_the_disk)
    assert (result.returncode, service.mails()) == (0, [original])
    assert b"cannot save the mail" in result.stderr
    assert not any((service.home / "mail").iterdir())


def test_when_the_store_cannot_be_written_the_mail_still_goes_out(tmp_path):
    original = asterisk_mail(SHORT)
    with Service(tmp_path) as service:
        resource.prlimit(service.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
        service.sendmail.write_text(service.sendmail.read_text().replace("\n", "\nulimit -f unlimited\n", 1))
        service.run("mail", given=original)
        assert eventually(service.mails) == [original]
        assert service.api.post("/api/summarize", files={"file": ("a.flac", SHORT)}).status_code == 503


def test_a_broken_configuration_does_not_stop_the_mail(tmp_path):
    with Service(tmp_path) as service:
        pass
    (service.home / "earmark.toml").write_text("[mail")
    assert service.run("mail", given=PAGER_MAIL).returncode == 0
    assert service.mails() == [PAGER_MAIL]


def test_the_mail_command_imports_nothing_heavy(tmp_path):
    with Service(tmp_path) as service:
        code = "import sys; a = {*sys.modules}; from earmark.cli import main; main(); print(*{*sys.modules} - a)"
        line = [sys.executable, "-c", code, "mail", "--home", service.home]
        imported = subprocess.run(line, input=PAGER_MAIL, capture_output=True).stdout.decode().split()
    assert "earmark.service.mail_queue" in imported
    assert {name.partition(".")[0] for name in imported} <= {"earmark", "fcntl", "importlib", "warnings"}
