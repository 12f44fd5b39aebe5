import json
import os
import shutil
import subprocess
import sys

import pysubs2
import pytest
from conftest import DATA, EXAMPLE, ROOT, run_earmark, silence, write_wav
from test_sound import encoded

import earmark

TINY = ("--recognizer", "tiny")


def test_bad_inputs_are_named_and_the_others_still_run(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "page.wav").write_text("<html>Not found</html>")
    write_wav(tmp_path / "silent.wav", silence(2))
    names = ["missing.wav", "empty.wav", "page.wav", "silent.wav", str(DATA / "parcel.flac")]
    run = run_earmark("summarize", "--json", *TINY, *names, cwd=tmp_path, text=True)
    results = [json.loads(line) for line in run.stdout.splitlines()]
    assert run.returncode == 1
    assert [result["source"] for result in results] == names
    assert [result["status"] for result in results] == ["error", "error", "error", "no_speech", "ok"]
    assert run.stderr.splitlines() == [
        "earmark: missing.wav: no such file or directory",
        "earmark: empty.wav: the file is empty",
        "earmark: page.wav: not audio in a format that can be decoded",
    ]
    assert {"text", "start", "end", "confidence", "score", "kept"} <= results[-1]["words"][0].keys()
    assert results[0].keys() == results[-1].keys()


def test_standard_input_takes_audio_or_text():
    run = run_earmark("summarize", *TINY, "-", input=encoded("ipod", "aac"))
    assert (run.stdout, run.stderr) == (b"The parcel is waiting at the front desk\n", b"")
    assert run_earmark("summarize", "-", input="明天开会。".encode()).stdout.decode() == "明天开会\n"


def test_a_folder_gives_its_messages_in_order_without_asterisks_notes(tmp_path):
    shutil.copy(DATA / "parcel.flac", tmp_path / "msg0000.wav")
    (tmp_path / "msg0000.txt").write_text(";\n[message]\ncallerid=Unknown\n")
    (tmp_path / "a.txt").write_text("Ring me.")
    (tmp_path / "photo.jpg").write_bytes(b"\xff\xd8")
    run = run_earmark("summarize", *TINY, ".", cwd=tmp_path, text=True)
    assert run.stdout.splitlines() == ["a.txt: Ring me", "msg0000.wav: The parcel is waiting at the front desk"]


@pytest.mark.parametrize("form", ["srt", "vtt"])
def test_subtitles_hold_the_words_and_their_times(form):
    (cue,) = pysubs2.SSAFile.from_string(
        run_earmark("transcribe", *TINY, "--format", form, DATA / "parcel.flac").stdout.decode()
    )
    assert cue.text == "The parcel is waiting at the front desk."
    assert cue.start < 300 < 1500 < cue.end


def test_ctm_has_a_line_for_each_word():
    rows = [
        line.split()
        for line in run_earmark(
            "transcribe", *TINY, "--format", "ctm", DATA / "parcel.flac", text=True
        ).stdout.splitlines()
    ]
    assert [row[4] for row in rows] == "The parcel is waiting at the front desk".split()
    assert all(row[:2] == ["parcel", "1"] and 0 < float(row[3]) < 1 and len(row) == 6 for row in rows)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--ratio", "1.5"), "ratio must be above 0 and at most 1"),
        (("--chars", "0"), "chars must be at least 1"),
        (("--recognizer", "huge"), "no recogniser 'huge'"),
        (("--recognizer", "."), "it lacks config.json"),
        (("--contacts", "nowhere.csv"), "nowhere.csv: No such file"),
        (("--weights", "nowhere", *TINY), "cannot read nowhere"),
    ],
)
def test_a_bad_option_gets_one_line_with_the_cause(arguments, cause):
    run = run_earmark("summarize", *arguments, DATA / "parcel.flac", text=True)
    assert run.returncode
    assert cause in run.stderr
    assert len(run.stderr.splitlines()) == 1


def test_the_python_api_takes_bytes_and_gives_the_json_fields():
    result = earmark.summarize((ROOT / "examples" / "voicemail.txt").read_bytes(), chars=60)
    assert isinstance(result, earmark.Summary)
    assert len(result.summary) <= 60
    assert result.to_json()["callback"] == {"number": "4125550143", "sure": True, "extension": None}
    assert (result.words[0].start, result.words[0].confidence) == (None, None)


def test_help_loads_no_heavy_library():
    script = "import sys, earmark.cli; print({'numpy', 'onnxruntime', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b"set()"


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_run_with_cached_models_opens_no_connection(tiny, tmp_path):
    tiny.transcribe(DATA / "short.flac")
    command = [sys.executable, "-m", "earmark", "summarize", "--prosody", *TINY, EXAMPLE]
    environment = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name}
    trace = tmp_path / "trace"
    subprocess.run(["strace", "-fo", trace, "-e", "trace=network,execve", *command], check=True, env=environment)
    assert "execve" in trace.read_text()
    assert "AF_INET" not in trace.read_text()
