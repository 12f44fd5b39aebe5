"""Folders, spools, mails and headerless audio, and the limits on them."""

import gzip
import io
import json
import shutil
from email.message import EmailMessage

import numpy as np
import pytest
from conftest import DATA, load, silence, write_wav
from hypothesis import given
from hypothesis import strategies as st

from earmark.cli import main
from earmark.errors import InputError
from earmark.readers import text as text_reader
from earmark.readers.audio import read_audio
from earmark.readers.folders import inputs_in
from earmark.readers.inputs import read_contents, read_input
from earmark.readers.sidecar import call_in, sidecar_fields
from earmark.records import Call
from earmark.training.five_score.hypernyms import read_hypernyms
from earmark.training.five_score.treebanks import read_treebank

PARCEL = DATA / "parcel.flac"
SIDECAR = ';\n; Message Information file\n;\n[message]\ncallerid="100% Zoë" <1001>\norigtime=1724107750\nflag=Urgent\n'
CALL = Call("100% Zoë", "1001", 1724107750, urgent=True)
CTM = "a 1 0.10 0.15 the\na 1 0.25 0.45 parcel\n"


def fill(folder, files):
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def listed(folder):
    return [(path.relative_to(folder).as_posix(), audio and audio.name) for path, audio in inputs_in(folder)]


def mail(*attachments):
    message = EmailMessage()
    message["From"], message["Date"] = "pbx@example.com", "Mon, 19 Aug 2024 22:49:10 +0000"
    message["X-Asterisk-CallerID"], message["X-Asterisk-CallerIDName"], message["X-Priority"] = "1001", "100% Zoë", "1"
    message.set_content("You have a message.")
    for name, data in attachments:
        message.add_attachment(data, "application", "octet-stream", filename=name)
    return message.as_bytes()


def test_a_spool_gives_each_message_once_and_no_greeting(tmp_path):
    others = "greet.wav unavail.gsm tmp/x1.wav INBOX/msg0000.gsm INBOX/msg0000-bak.wav Old/msg0000.gsm".split()
    fill(tmp_path, dict.fromkeys([*others, "INBOX/msg0000.wav", "INBOX/msg0000.WAV"], "sound"))
    fill(tmp_path, {"INBOX/msg0000.txt": SIDECAR, "INBOX/msg0001.txt": SIDECAR, "Old/msg0000.txt": "Ring me."})
    names = ["INBOX/msg0000.wav", "INBOX/msg0001.txt", "Old/msg0000.gsm", "Old/msg0000.txt"]
    assert listed(tmp_path) == [(name, None) for name in names]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["msg0000.wav", "msg0000.txt"])
def test_either_file_of_a_message_gives_its_sound_and_caller_id(tmp_path, name, encoding):
    fill(tmp_path, {"msg0000.txt": SIDECAR.replace("\n", "\r\n").encode(encoding), "msg0000.wav": PARCEL.read_bytes()})
    (content,) = read_contents(tmp_path / name)
    assert content.call == CALL
    assert np.array_equal(content.recording.samples, load(PARCEL))


def test_a_sidecar_with_no_audio_says_so(tmp_path):
    fill(tmp_path, {"msg0003.txt": SIDECAR})
    with pytest.raises(InputError, match=r"from 100% Zoë 1001, and its audio \(msg0003.wav or the like\) is missing"):
        read_contents(tmp_path / "msg0003.txt")


@given(st.text(st.characters(categories=["L", "N", "P"]), min_size=1).map("Dr {}".format), st.integers(0))
def test_any_callers_name_survives_the_sidecars_quoting(name, number):
    quoted = name.replace("\\", "\\\\").replace('"', '\\"')
    assert call_in(sidecar_fields(f'[message]\ncallerid="{quoted}" <{number}>\n')) == Call(name, str(number))


def test_one_file_opens_no_neighbour(tmp_path):
    fill(tmp_path, {"a.wav": PARCEL.read_bytes(), "a.txt": SIDECAR, "a.ctm": CTM})
    (sound,), (words,) = read_contents(tmp_path / "a.wav"), read_contents(tmp_path / "a.ctm")
    assert (sound.call, sound.written, words.recording) == (None, None, None)
    with pytest.raises(InputError, match="give its audio file"):
        read_contents(tmp_path / "a.txt")


def test_a_timed_transcript_takes_the_audio_of_its_name_and_hides_no_other(tmp_path):
    fill(tmp_path, dict.fromkeys(["a.wav", "b.mp3", "c.wav", "d.wav", "e.wav", "f.wav"], "sound"))
    fill(tmp_path, {"a.ctm": CTM, "b.mp3.words.json": '{"text": "Hi"}', "c.srt": "broken", "d.json": '{"size": 3}'})
    fill(tmp_path, {"e.txt": "Notes", "f.ctm": CTM + "b 1 0.1 0.2 other\n"})
    alone = [(name, None) for name in "c.srt c.wav d.wav e.txt e.wav f.ctm f.wav".split()]
    assert listed(tmp_path) == [("a.ctm", "a.wav"), ("b.mp3.words.json", "b.mp3"), *alone]


def test_each_channel_gets_a_result_and_a_clip_that_is_never_the_audio(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    fill(tmp_path, {"留言 1.ctm": CTM + "a 2 1.0 0.5 waiting\n", "one.ctm": CTM})
    shutil.copy(PARCEL, "a.wav")
    assert main(["summarize", "留言 1.ctm", "--audio", "a.wav", "--json", "--clip", "out"]) == 0
    results = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(each["summary"], each["part"]["channel"], each["audio"]) for each in results] == [
        ("The parcel", "1", "a.wav"),
        ("Waiting", "2", "a.wav"),
    ]
    assert sorted(path.name for path in tmp_path.glob("out/*")) == [f"留言 1-a-{n}.summary.wav" for n in (1, 2)]
    assert main(["summarize", "one.ctm", "--audio", "a.wav", "--clip", "a.wav"]) == 1
    assert "it is the input" in capsys.readouterr().err
    assert main(["summarize", ".", "--audio", "a.wav"]) == 2


def test_a_mail_gives_its_recording_and_caller_id(tiny):
    data = mail(("msgintro0000.wav", b"an introduction"), ("msg0000.FLAC", PARCEL.read_bytes()))
    result = tiny.summarize(data).to_json()
    assert result["summary"] == "The parcel is waiting at the front desk"
    assert result["call"] == {"name": "100% Zoë", "number": "1001", "time": 1724107750, "urgent": True}


def test_a_mail_gives_each_of_its_recordings_or_says_that_it_has_none(tmp_path):
    contents = read_contents(mail(("a.sln", bytes(16_000)), ("b.sln16", bytes(16_000))).replace(b"base64", b"base64 "))
    assert [(str(each.part), each.recording.duration) for each in contents] == [("a.sln", 1), ("b.sln16", 0.5)]
    fill(tmp_path, {"a.eml": mail()})
    with pytest.raises(InputError, match="no audio attached"):
        read_contents(tmp_path / "a.eml")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("".join(f"Content-Type: multipart/mixed; boundary={n}x\n\n--{n}x\n" for n in range(999)), "nested too deeply"),
        ("Content-Type: multipart/mixed; boundary=x\n\n" + "--x\n\n" * 2000, "limit of 1,000 parts"),
        ("Content-Type: audio/wav" + ";\n a=b" * 5000, "limit of 20,000 bytes"),
    ],
    ids=["depth", "parts", "header"],
)
def test_an_endless_mail_is_refused(body, cause):
    with pytest.raises(InputError, match=cause):
        read_contents(f"From: a@example.com\n{body}".encode())


@pytest.mark.parametrize(("suffix", "seconds"), [(".pcm", 6), (".al", 6), (".slin", 3), (".sln48", 0.5), (".G722", 6)])
def test_headerless_audio_is_known_by_name(tmp_path, suffix, seconds):
    fill(tmp_path, {f"a{suffix}": b"\x55" * 48_000})
    assert read_input(tmp_path / f"a{suffix}").duration == pytest.approx(seconds, abs=0.01)


def test_linear_samples_named_pcm_are_not_taken_for_mu_law():
    with pytest.raises(InputError, match=r"name it \.sln"):
        read_audio(io.BytesIO((load(PARCEL) * 20_000).astype("<i2").tobytes()), ".pcm")


def test_a_recording_past_the_limit_is_refused(tmp_path):
    with write_wav(tmp_path / "a.wav", silence(5)).open("rb") as file:
        assert read_audio(file, most_seconds=5).duration == 5
        with pytest.raises(InputError, match="limit of 3 seconds"):
            read_audio(file, most_seconds=3)


def test_a_gzipped_file_is_limited_by_its_unpacked_size(tmp_path, monkeypatch):
    monkeypatch.setattr(text_reader, "MOST_CORPUS_MB", 1)
    fill(tmp_path, {"a.gz": gzip.compress(b"a" * 2_000_000)})
    with pytest.raises(InputError, match=r"a\.gz: .* limit of 1 MB"):
        text_reader.read_lines(tmp_path / "a.gz")


def test_a_table_of_hypernyms_may_have_a_title_and_quoted_cells(tmp_path):
    fill(tmp_path, {"a.csv": 'Classes;\n\ndog;animal, tame\n"Paris, Texas",city\n'})
    assert read_hypernyms(tmp_path / "a.csv", []) == {("dog", ""): "animal, tame", ("paris, texas", ""): "city"}


def test_an_empty_treebank_or_table_is_refused(tmp_path):
    fill(tmp_path, {"a": "\n"})
    with pytest.raises(InputError, match="empty"):
        read_treebank(tmp_path / "a")
    with pytest.raises(InputError, match="no row"):
        read_hypernyms(tmp_path / "a", [])
