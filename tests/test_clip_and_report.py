import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from conftest import DATA, EXAMPLE, ROOT, load, run_earmark
from playwright.sync_api import expect

from earmark.errors import InputError, OutputError
from earmark.records import SAMPLE_RATE, Recording, TimeSpan, Word
from earmark.writers.clip import splice


def test_a_clip_says_the_summary(default, tmp_path):
    summary = default.summarize(EXAMPLE, clip=tmp_path / "clip.wav")
    heard = default.transcribe(tmp_path / "clip.wav")
    assert heard.duration < 0.7 * summary.duration
    assert all(word in heard.transcript for word in ("Dana", "cleaning", "Thursday", "0143"))
    assert not any(word in heard.transcript for word in ("Sam", "sorry", "keeping"))


def test_a_cut_moves_to_the_quiet_between_words_and_does_not_click():
    """Three words as three tones, with times that are 30 ms out."""
    time = np.arange(int(0.3 * SAMPLE_RATE)) / SAMPLE_RATE
    sound = np.concatenate(
        [np.sin(2 * np.pi * hertz * time) * np.hanning(len(time)) ** 0.5 for hertz in (2000, 300, 3000)]
    )
    edges = [0, 0.27, 0.63, 0.9]
    words = [Word("a", span=TimeSpan(*edges[n : n + 2]), kept=n == 1) for n in range(3)]
    clip = splice(words, Recording(sound.astype(np.float32)))
    energy, hertz = np.abs(np.fft.rfft(clip)) ** 2, np.fft.rfftfreq(len(clip), 1 / SAMPLE_RATE)
    assert energy[hertz > 1000].sum() < 0.002 * energy.sum()
    assert np.square(clip).sum() == pytest.approx(np.square(sound).sum() / 3, rel=0.02)
    assert np.abs(np.diff(splice(words, Recording(np.ones(len(sound), np.float32))))).max() < 0.01


def test_several_inputs_get_a_clip_each_even_with_one_name(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        shutil.copy(DATA / "parcel.flac", tmp_path / folder / "msg.flac")
    run_earmark("summarize", "--recognizer", "tiny", "a", "b", "--clip", "clips", cwd=tmp_path, check=True)
    assert sorted(os.listdir(tmp_path / "clips")) == ["msg-2.summary.wav", "msg.summary.wav"]
    assert len(load(tmp_path / "clips" / "msg.summary.wav")) > SAMPLE_RATE


def test_a_clip_needs_audio_and_never_replaces_its_input(tiny, tmp_path):
    with pytest.raises(InputError, match="a clip needs audio"):
        tiny.summarize(ROOT / "examples" / "voicemail.txt", clip=tmp_path / "clip.wav")
    source = shutil.copy(EXAMPLE, tmp_path)
    with pytest.raises(OutputError, match="it is the input"):
        tiny.summarize(source, clip=tmp_path / "." / "voicemail.wav")
    assert os.listdir(tmp_path) == ["voicemail.wav"]


def test_in_the_report_a_click_plays_that_word(default, browser, tmp_path):
    summary = default.but(method="five-score").summarize(EXAMPLE, report=tmp_path / "report.html")
    thursday = next(word for word in summary.words if word.text == "Thursday")
    page, requests, errors = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url[:5]))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".summary")).to_have_text(summary.summary)
    expect(page.locator(".kept")).to_have_count(sum(word.kept for word in summary.words))
    assert page.locator("path.pitch").bounding_box()["width"] > 500

    page.get_by_role("button", name="Thursday").click()
    expect(page.locator("#details")).to_contain_text(f"A {thursday.evidence['A']:.1f}"[:4])
    expect(page.locator("audio")).to_have_js_property("paused", True)
    start, end = page.locator("audio").evaluate("audio => [audio.played.start(0), audio.played.end(0)]")
    assert (start, end) == pytest.approx(thursday.span, abs=0.25)

    before = page.locator(".words").inner_html()
    page.get_by_label("Shade by").select_option("A")
    assert page.locator(".words").inner_html() != before
    assert not errors
    assert set(requests) <= {"file:", "data:"}


def test_in_the_report_a_message_stays_text(default, browser, tmp_path):
    text = "Call <script>alert(1)</script> me' onclick='x <img src=x> now"
    (source := tmp_path / "a.txt").write_text(text)
    default.summarize(replace(default.read(source), source="<i>a"), report=tmp_path / "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".words")).to_have_text(text)
    expect(page.locator("img, i, [onclick]")).to_have_count(0)
