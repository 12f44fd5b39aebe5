import json
import os
import shutil
import signal
import time

import pytest
from conftest import DATA, EXAMPLE, silence, write_wav
from phone_systems import hear_first, leave_message
from running import EARMARK, Mock, Service, eventually

SHORT = {".ogg": (DATA / "short.flac").read_bytes()}


def service_with(folder, hook, extra=""):
    routes = "".join(f'mailboxes."{box}".notify = [{{url = "json://{hook.address}/{box}"}}]\n' for box in (8001, 8002))
    return Service(folder, f'{extra}{routes}mailboxes."*".notify = [{{url = "json://{hook.address}/other"}}]')


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in folder.rglob("*")}


@pytest.fixture
def hook():
    return Mock()


def test_a_voicemail_reaches_its_owner_and_the_spool_is_untouched(tmp_path, hook):
    service = service_with(tmp_path, hook)
    leave_message(service.spool, SHORT, caller='"Earlier" <1>')
    for name in ("unavail.wav", "tmp/recording.wav", "INBOX/msg0007-bak.wav"):
        shutil.copy(EXAMPLE, service.spool / "default" / "8001" / name)
    with service:
        leave_message(service.spool, {".wav": EXAMPLE.read_bytes(), ".gsm": b"worse"}, caller='"100% Roofing" <1002>')
        before = snapshot(service.spool)
        new, old = sorted(service.settled(2), key=lambda message: message["call"]["name"])
        assert hook.texts() == hook.texts("8001") == [f"100% Roofing 1002: {new['summary']}"]
        assert "412-555-0143" in new["summary"]
        assert (old["status"], old["deliveries"]) == ("ok", [])
        assert service.stop() == 0
    assert snapshot(service.spool) == before
    private = [path for path in service.home.rglob("*") if path.name != "earmark.toml"]
    assert [path for path in private if path.stat().st_mode & 0o077] == []
    assert not any(secret in service.log.read_text() for secret in ("0143", "Roofing", "Dana", service.token()))


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_with_no_destination_the_service_tries_no_connection(tmp_path, tiny):
    tiny.transcribe(DATA / "short.flac")  # so that the model is cached
    service = Service(tmp_path)
    service.command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect", "-o", tmp_path / "trace", *EARMARK]
    with service:
        leave_message(service.spool, SHORT)
        assert service.settled(1)[0]["status"] == "ok"
        os.killpg(service.process.pid, signal.SIGKILL)
    assert "AF_INET" not in (tmp_path / "trace").read_text()


def test_renumbering_moving_and_copying_neither_repeat_nor_miss(tmp_path, hook):
    with service_with(tmp_path, hook) as service:
        for n in range(4):
            sidecar = leave_message(service.spool, SHORT, caller=f"10{n}", **({"msg_id": None} if n % 2 else {}))
        (copy := service.spool / "default" / "8002" / "INBOX").mkdir(parents=True)
        for suffix in (".ogg", ".txt"):
            shutil.copy(sidecar.with_suffix(suffix), copy / f"msg0000{suffix}")
        hear_first(sidecar.parent)
        first = service.settled(5)
        service.api.delete(f"/api/messages/{first[0]['id']}")
        service.kill()
        hear_first(sidecar.parent)
        for path in service.spool.rglob("*.txt"):  # Asterisk gives an ID to a message that has none
            path.write_text(path.read_text() + "msg_id=1-ff\n" * ("msg_id" not in path.read_text()))
        leave_message(service.spool, SHORT, caller="104", folder="Urgent")
        leave_message(service.spool, SHORT, caller="105", context="another-firm")
        service.start()
        assert [each["call"]["number"] for each in service.settled(6) if each["urgent"]].count("104") == 1
    callers = {path: sorted(text[:3] for text in hook.texts(path)) for path in ("8001", "8002", "other")}
    assert callers == {"8001": ["100", "101", "102", "103", "104"], "8002": ["103"], "other": ["105"]}


def test_freepbxs_links_a_returned_forward_and_stranded_audio(tmp_path, hook):
    service = service_with(tmp_path, hook)
    (service.spool / "default" / "8001" / "INBOX").mkdir(parents=True)
    for name in ("aliases", "device"):
        (service.spool / name).mkdir()
        (service.spool / name / "8001").symlink_to(service.spool / "default" / "8001")
    with service:
        sidecar = leave_message(service.spool, SHORT, msg_id="1-1")
        service.settled(1)
        shutil.copy(sidecar.with_suffix(".ogg"), sidecar.with_name("msg0009.ogg"))
        leave_message(service.spool, {".ogg": (DATA / "parcel.flac").read_bytes()}, msg_id="1-1", duration=9)
        shutil.copy(DATA / "number.flac", sidecar.with_name("msg0010.ogg"))  # unknown, so it is taken in the end
        assert {each["source"] for each in service.settled(3)} == {"msg0010.ogg", "msg0001.ogg", "msg0000.ogg"}
    assert len(hook.texts()) == len(hook.texts("8001")) == 3


def test_what_waits_reaches_its_recipient_after_the_destinations_are_edited(tmp_path, hook):
    def notify(*names):
        return f"mailboxes.8001.notify = {[f'json://{hook.address}/{name}' for name in names]}"

    hook.status = 503
    with Service(tmp_path, notify("ann", "typo")) as service:
        leave_message(service.spool, SHORT)
        eventually(lambda: hook.refused > 1)
        service.kill()
        hook.status, config = 200, service.home / "earmark.toml"
        config.write_text(config.read_text().replace(notify("ann", "typo"), notify("bob", "ann")))
        service.start().settled(1)
    assert sorted(request["path"] for request in hook.requests) == ["/ann", "/bob"]


def test_what_the_gateway_refused_is_delivered_after_a_restart(tmp_path, hook):
    hook.status = 503
    with service_with(tmp_path, hook) as service:
        leave_message(service.spool, SHORT)
        eventually(lambda: hook.refused > 1)
        (delivery,) = service.messages()[0]["deliveries"]
        assert "503" in delivery["note"]
        service.kill()
        hook.status = 200
        (message,) = service.start().settled(1)
        assert len(hook.texts()) == 1
        assert service.api.post(f"/api/messages/{message['id']}/resend").status_code == 204
        eventually(lambda: len(hook.texts()) == 2)


def test_hang_ups_and_broken_audio_are_announced_and_rules_hold_back_only_what_they_name(tmp_path, hook):
    picky = f'{{url = "json://{hook.address}/picky", skip = ["business", "missed"]}}'
    config = f'most_megabytes = 1\nmailboxes.8001.notify = [{{url = "json://{hook.address}/all"}}, {picky}]'
    with Service(tmp_path, config) as service:
        leave_message(service.spool, {".wav": write_wav(tmp_path / "a.wav", silence(2)).read_bytes()}, caller="1")
        leave_message(service.spool, {".wav": b"<html>oops</html>"}, caller="2")
        leave_message(service.spool, {".wav": bytes(2_000_000)}, caller="3")
        leave_message(service.spool, {".wav": EXAMPLE.read_bytes()}, caller="4")
        errors = {each["call"]["number"]: each["error"] for each in service.settled(4)}
    assert errors["3"] == "larger than the limit of 1 MB"
    missed, broken, large, summary = sorted(hook.texts("all"))
    assert (missed, broken) == ("1: Missed call, no message", "2: New voicemail, not summarised. Please listen to it")
    assert "412-555-0143" in summary
    assert sorted(hook.texts("picky")) == [broken, large]


def test_in_any_folder_a_recording_is_taken_once_it_is_whole(tmp_path, hook):
    sound = EXAMPLE.read_bytes()
    with service_with(tmp_path, hook) as service:
        (user := service.spool / "default" / "pbx.example.org" / "1000").mkdir(parents=True)
        shutil.copy(EXAMPLE, user / "greeting_1.wav")
        with (path := user / "msg_01234567-0123-0123-0123-0123456789ab.wav").open("wb", buffering=0) as file:
            for start in range(0, len(sound), len(sound) // 3):
                file.write(sound[start : start + len(sound) // 3])
                time.sleep(0.4)
        (message,) = service.settled(1)
        assert (message["mailbox"], message["callback"]["number"]) == ("1000@pbx.example.org", "4125550143")
        path.rename(path.with_name(path.name.replace("ab.", "cd.")))
        shutil.copy2(DATA / "short.flac", service.spool / "留言 1.flac")
        assert {each["source"] for each in service.settled(2)} == {path.name, "留言 1.flac"}
    assert len(hook.texts()) == 2


def test_each_mailbox_has_its_own_contacts_and_a_crashed_model_is_started_again(tmp_path, hook):
    (tmp_path / "names.txt").write_text("Danna\n")
    with service_with(tmp_path, hook, 'mailboxes.8002.contacts = "../names.txt"\n') as service:
        leave_message(service.spool, SHORT)
        service.settled(1)
        for mailbox in ("8001", "8002"):
            leave_message(service.spool, {".wav": EXAMPLE.read_bytes()}, mailbox)
        eventually(lambda: service.messages(status="queued"))
        service.kill_engine()
        assert {each["mailbox"]: each["caller"] for each in service.settled(3) if each["callback"]} == {
            "8001": "Dana",
            "8002": "Danna",
        }


def test_without_a_summary_in_time_the_message_is_still_announced(tmp_path, hook):
    with service_with(tmp_path, hook, "announce_after_seconds = 1\n") as service:
        service.kill_engine("STOP")
        leave_message(service.spool, SHORT)
        (request,) = eventually(lambda: hook.requests)
        service.kill_engine()
    assert json.loads(request["body"])["title"] == "Voicemail from Bob 1002"
    assert "not summarised" in hook.texts()[0]


def test_only_a_retention_period_deletes_and_never_what_is_undelivered(tmp_path, hook):
    config = f'keep_days = 0.00001\nmailboxes.8001.notify = [{{url = "json://{hook.address}"}}]'
    hook.status = 503
    with Service(tmp_path, config) as service:
        for mailbox in ("8001", "8002"):
            leave_message(service.spool, SHORT, mailbox)
        eventually(lambda: "is deleted" in service.log.read_text())
        assert [each["mailbox"] for each in service.messages()] == ["8001"]
    assert len(list(service.spool.rglob("*.txt"))) == 2
