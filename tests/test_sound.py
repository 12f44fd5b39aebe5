"""Recordings as phone lines deliver them."""

import io
from itertools import pairwise

import av
import numpy as np
import pytest
from conftest import DATA, EXAMPLE, load, silence, write_wav

from earmark import Summarizer
from earmark.errors import InputError, RecognitionError
from earmark.records import SAMPLE_RATE, Recording, TimeSpan
from earmark.speech.activity import find_speech
from earmark.speech.recognizer import Hearing
from earmark.speech.track import SpeechTrack
from earmark.speech.whisper import choose_language
from earmark.speech.whisper.decoding import Windows, looped_tokens

PARCEL, NUMBER, VOICEMAIL = load(DATA / "parcel.flac"), load(DATA / "number.flac"), load(EXAMPLE)
TIME = np.arange(8 * SAMPLE_RATE) / SAMPLE_RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))


def tones(*hertz, on=8.0, period=8.0):
    return sum(np.sin(2 * np.pi * f * TIME) for f in hertz) * (TIME % period < on) * 0.3 / len(hertz) + NOISE * 1e-3


def modem(low, high, baud):
    bits = np.random.default_rng(1).integers(2, size=8 * baud)[(TIME * baud).astype(int)]
    return 0.3 * np.sin(2 * np.pi * np.cumsum(np.where(bits, low, high)) / SAMPLE_RATE)


NO_SPEECH = {
    "no samples": silence(0),
    "silence": silence(8),
    "hiss": NOISE * 0.05,
    "faint hiss": NOISE * 3e-4,
    "rumble": np.convolve(NOISE, np.ones(40) / 40, "same"),
    "hum": tones(50, 100, 150, 250, 350),
    "buzz": 0.1 * (TIME * 120 % 1 - 0.5),
    "click": np.where(abs(TIME - 2) < 0.005, NOISE, NOISE * 1e-3),
    "busy": tones(480, 620, on=0.5, period=1),
    "european busy": tones(425, on=0.25, period=0.5),
    "dial": tones(350, 440),
    "ringback": tones(440, 480, on=2, period=6),
    "british ringback": tones(400, 450, on=0.4, period=0.6),
    "fax calling": tones(1100, on=0.5, period=3.5),
    "fax answering": np.where(TIME < 3, tones(2100), modem(1650, 1850, 300)),
    "keys": np.where(TIME % 0.6 < 0.3, tones(697, 1209, on=0.15, period=0.3), tones(852, 1477, on=0.15, period=0.3)),
}


@pytest.mark.parametrize("name", NO_SPEECH)
@pytest.mark.parametrize("language", [None, "zh"])
def test_line_noise_is_no_speech(tmp_path, name, language):
    result = Summarizer(recognizer="tiny", language=language).summarize(write_wav(tmp_path / "a.wav", NO_SPEECH[name]))
    assert (result.status, result.summary, result.words) == ("no_speech", None, ())


def test_speech_with_no_words_made_out_is_an_error():
    class Deaf:
        def recognize(self, recording, speech, language):
            return Hearing("en", ())

    with pytest.raises(RecognitionError, match=r"voicemail\.wav: there is speech"):
        Summarizer(engine=Deaf()).summarize(EXAMPLE)


def test_the_example_becomes_one_sms(default):
    result = default.summarize(EXAMPLE)
    assert (result.caller, result.category, result.language) == ("Dana", "business", "en")
    assert (result.callback.number, result.callback.sure) == ("4125550143", True)
    assert len(result.summary) <= 140
    assert all(fact in result.summary for fact in ("Dana", "cleaning", "Thursday", "412-555-0143"))


def test_words_point_at_their_moment(tiny, tmp_path):
    words = tiny.transcribe(
        write_wav(tmp_path / "a.wav", np.concatenate([silence(5), PARCEL, silence(40), PARCEL]))
    ).words
    length = len(PARCEL) / SAMPLE_RATE
    assert [word.text for word in words].count("desk") == 2
    for said, start in ((words[:8], 5), (words[8:], 45 + length)):
        assert start - 0.1 < said[0].span.start < start + 0.3
        assert start + length - 0.6 < said[-1].span.end < start + length + 0.1
    assert all(a.span.start < a.span.end <= b.span.start + 1e-3 for a, b in pairwise(words))
    assert all(0 < word.confidence <= 1 for word in words)


def test_a_quiet_start_and_end_are_heard(default, tmp_path):
    quiet = 10 ** (-18 / 20)
    sound = np.concatenate([PARCEL * quiet, silence(2), VOICEMAIL[48000:160000] * 2, silence(2), NUMBER * quiet])
    result = default.summarize(write_wav(tmp_path / "a.wav", sound + np.resize(NOISE, len(sound)) * 1e-3))
    assert "parcel" in result.transcript
    assert result.callback.number == "6175550192"


def test_speech_in_loud_line_noise_is_found_whole():
    noise = np.resize(NOISE, len(NUMBER) + 2 * SAMPLE_RATE) * NUMBER.std() * 0.4
    sound = (np.concatenate([silence(1), NUMBER, silence(1)]) + noise).astype(np.float32)
    speech = find_speech(Recording(sound))
    assert (speech[0].start, speech[-1].end) == pytest.approx((1, 1 + len(NUMBER) / SAMPLE_RATE), abs=0.4)


def test_clipped_speech_is_heard(tiny, tmp_path):
    assert "front desk" in tiny.transcribe(write_wav(tmp_path / "a.wav", PARCEL * 12)).transcript


@pytest.mark.parametrize("share", [0.45, 0.6, 0.75])
def test_a_number_across_two_windows_comes_whole_and_once(default, tmp_path, monkeypatch, share):
    sound = np.concatenate([VOICEMAIL[8000:272000], NUMBER, PARCEL, VOICEMAIL[48000:160000]])

    def cut_in_the_number(track):
        cut = (264000 + len(NUMBER) * share) / SAMPLE_RATE
        return [TimeSpan(0, cut), TimeSpan(cut, track.duration)]

    monkeypatch.setattr(SpeechTrack, "windows", cut_in_the_number)
    result = default.summarize(write_wav(tmp_path / "a.wav", sound))
    assert [result.transcript.count(words) for words in ("confirm", "number is", "parcel is waiting")] == [1, 1, 1]
    assert "".join(filter(str.isdigit, result.transcript)).count("6175550192") == 1
    assert result.summary.count("617-555-0192") == 1


def test_a_number_said_twice_is_given_once(default, tmp_path):
    result = default.summarize(write_wav(tmp_path / "a.wav", np.concatenate([VOICEMAIL[:200000], NUMBER, NUMBER])))
    assert result.summary.count("0192") == 1
    assert result.callback.sure


def test_speech_after_an_early_stop_is_recovered(tiny, monkeypatch):
    decode, calls = Windows.decode, []

    def stop_early_once(windows, language):
        calls.append(decodings := decode(windows, language))
        if len(calls) == 1:
            del decodings[0].steps[20:]
        return decodings

    monkeypatch.setattr(Windows, "decode", stop_early_once)
    transcript = tiny.transcribe(EXAMPLE).transcript
    assert [transcript.count(word) for word in ("Dental", "Thursday", "Thanks")] == [1, 1, 1]


def test_a_loop_is_told_from_honest_repetition():
    assert looped_tokens([9, 8, *[1, 2, 3] * 8]) == 21
    assert looped_tokens([9, *[0] * 7]) == 0
    assert looped_tokens([*range(12)] * 3) == 0


def test_windows_are_even_and_cut_in_a_pause():
    recording = Recording(np.tile(np.concatenate([PARCEL, silence(10)]), 30))
    track = SpeechTrack(recording, find_speech(recording))
    windows = track.windows()
    assert track.duration < recording.duration / 3
    assert all(18 < end - start <= 30 for start, end in windows)
    assert [start for start, _ in windows] + [track.duration] == [0] + [end for _, end in windows]
    assert all(np.abs(track.samples(TimeSpan(end - 0.1, end + 0.1))).max() < 0.01 for _, end in windows[:-1])


def test_a_one_second_message_is_english(tiny):
    result = tiny.summarize(DATA / "short.flac")
    assert (result.language, result.summary) == ("en", "Call me back")


def test_an_unsure_detection_falls_to_one_of_our_languages():
    assert choose_language({"cy": 0.7, "en": 0.25, "zh": 0.0}, speaking=20) == "en"
    assert choose_language({"ja": 0.95, "en": 0.01, "zh": 0.03}, speaking=1) == "zh"


def test_another_language_is_transcribed_and_not_translated(default):
    result = default.summarize(DATA / "spanish.flac")
    assert (result.language, result.method) == ("es", "lead")
    assert "oficina" in result.summary


@pytest.mark.parametrize(("script", "call_back"), [(None, "电话"), ("traditional", "電話")])
def test_mandarin_comes_in_words_of_one_script(script, call_back):
    result = Summarizer(recognizer="small", script=script, language="zh").summarize(DATA / "mandarin.flac")
    assert call_back in result.transcript
    assert any(len(word.text) > 1 for word in result.words)


def test_prosody_is_measured_from_the_sound(tmp_path):
    summarizer = Summarizer(recognizer="tiny", prosody=True)
    words = summarizer.transcribe(
        write_wav(tmp_path / "a.wav", np.concatenate([PARCEL, silence(1), PARCEL / 10]))
    ).words
    loud, soft = words[1].prosody, words[9].prosody
    assert loud.energy_db - soft.energy_db == pytest.approx(20, abs=2)
    assert 70 < loud.pitch_hz < 170
    assert soft.pitch_hz == pytest.approx(loud.pitch_hz, rel=0.1)
    assert words[7].prosody.pause_after > 0.9
    assert words[8].prosody.pause_before > 0.9
    assert words[2].prosody.pause_before < 0.1


def encoded(container, codec):
    data = io.BytesIO()
    with av.open(data, "w", format=container) as output:
        stream = output.add_stream(codec, rate=SAMPLE_RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(PARCEL[None], "fltp", "mono")
        frame.rate = SAMPLE_RATE
        output.mux(stream.encode(frame) + stream.encode(None))
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [
        ("a.oga", "ogg", "libopus"),
        ("no suffix", "ogg", "libopus"),
        ("misnamed.wav", "mp3", "mp3"),
        ("留言.m4a", "ipod", "aac"),
        ("a.g722", "g722", "g722"),
        ("a.sln16", "s16le", "pcm_s16le"),
    ],
)
def test_any_format_gives_the_same_words(tiny, tmp_path, name, container, codec):
    (path := tmp_path / name).write_bytes(encoded(container, codec))
    assert tiny.transcribe(path).transcript == "The parcel is waiting at the front desk."


@pytest.mark.parametrize("other_channel", [PARCEL * 0, -PARCEL])
def test_stereo_keeps_the_caller(tiny, tmp_path, other_channel):
    assert "front desk" in tiny.transcribe(write_wav(tmp_path / "a.wav", other_channel, PARCEL)).transcript


@pytest.mark.parametrize("lost_bytes", [20_000, 20_001])
def test_a_cut_off_wav_gives_the_sound_that_is_there(tmp_path, lost_bytes):
    path = write_wav(tmp_path / "a.wav", PARCEL)
    path.write_bytes(path.read_bytes()[:-lost_bytes])
    np.testing.assert_allclose(load(path), PARCEL[: -((lost_bytes + 1) // 2)], atol=1e-4)


def test_a_playlist_does_not_open_the_files_it_names(tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_wav(tmp_path / "private.wav", PARCEL)
    (path := tmp_path / "a.wav").write_text("ffconcat version 1.0\nfile private.wav\n")
    with pytest.raises(InputError, match="not audio"):
        tiny.transcribe(path)
