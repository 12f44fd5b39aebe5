"""Transcripts as other recognisers write them."""

import json
from contextlib import suppress
from itertools import accumulate
from types import SimpleNamespace

import numpy as np
import pytest
from conftest import DATA, load
from hypothesis import given, settings
from hypothesis import strategies as st
from praatio.textgrid import IntervalTier, Textgrid

from earmark import Summarizer
from earmark.errors import InputError
from earmark.records import Part, Transcription
from earmark.settings import METHODS
from earmark.writers.transcripts import write_transcript

READER = Summarizer(method="lead")
TIMED = [("Ring", 0.1, 0.4), ("José", 0.5, 0.9), ("5550143", 1.0, 2.5)]
PARCEL = "The parcel is waiting at the front desk."


def whisper(rows, text="word", lead=" ", **more):
    words = [{text: lead + word, "start": start, "end": end, **more} for word, start, end in rows]
    return {"segments": [{"text": " ".join(row[0] for row in rows), "words": words}], "language": "en"}


def ctm(rows):
    return ";; a comment\n" + "".join(f"a 1 {start:.2f} {end - start:.2f} {word}\n" for word, start, end in rows)


def clock(time):
    return f"00:{int(time // 60):02}:{time % 60:06.3f}"


def srt(rows):
    cues = (f"{n}\n{clock(a)} --> {clock(b)}".replace(".", ",") + f"\n{text}\n" for n, (text, a, b) in enumerate(rows))
    return "\n".join(cues)


def vtt(rows):
    cues = (f"NOTE not said\n\ncue name\n{clock(a)} --> {clock(b)} align:left\n<v Al>{text}\n" for text, a, b in rows)
    return "WEBVTT\n\n" + "\n".join(cues)


def textgrid(rows, name="words"):
    intervals = "".join(f'{start}\n{end}\n"{text}"\n' for text, start, end in rows)
    tiers = (
        f'"IntervalTier"\n"{name}"\n0\n999\n{len(rows)}\n{intervals}"IntervalTier"\n"phones"\n0\n999\n1\n0\n1\n"R"\n'
    )
    return f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n999\n<exists>\n2\n{tiers}'


def ours(rows):
    return json.dumps(read(ctm(rows)).to_json())


FORMATS = {
    "whisper": lambda rows: json.dumps(whisper(rows, probability=0.5), indent=1),
    "whisper-timestamped": lambda rows: json.dumps(whisper(rows, "text", "", confidence=0.5)),
    "whisperx": lambda rows: json.dumps(
        (file := whisper(rows, lead="", score=0.5)) | {"word_segments": file["segments"][0]["words"]}
    ),
    "openai": lambda rows: json.dumps(whisper(rows, lead="")["segments"][0] | {"language": "english"}),
    "ours": ours,
    "ctm": ctm,
    "srt": srt,
    "vtt": vtt,
    "textgrid": textgrid,
}
SAVED = {
    "clean": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "mark": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "padded": lambda text: ("\n\n" + text.replace("\n", " \n") + "\n\n").encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def read(text):
    return READER.transcribe(text.encode() if isinstance(text, str) else text)


def timed(result):
    return [(word.text, word.start, word.end) for word in result.words]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_is_known_by_content_however_it_was_saved(form, saved):
    result = read(SAVED[saved](FORMATS[form](TIMED)))
    assert timed(result) == TIMED
    assert {word.confidence for word in result.words} == {0.5 if form.startswith("whisper") else None}


@st.composite
def timed_words(draw):
    spoken = st.sampled_from("not call Dana's 42 412-555-0143 $40 3.5 café a I NOTE 7 p.m. 12:30".split())
    texts = draw(st.lists(spoken, min_size=1, max_size=25))
    times = [time / 100 for time in accumulate(draw(st.integers(1, 90)) for _ in range(2 * len(texts)))]
    return list(zip(texts, times[::2], times[1::2], strict=True))


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=40)
@given(timed_words())
def test_no_word_and_no_time_is_lost(form, rows):
    assert timed(read(FORMATS[form](rows))) == rows


@settings(max_examples=40)
@given(timed_words(), st.sampled_from(["ctm", "srt", "vtt"]))
def test_what_we_write_reads_back(rows, form):
    assert read(write_transcript(read(ctm(rows)), form)).transcript == " ".join(row[0] for row in rows)


@pytest.mark.parametrize("form", FORMATS)
@settings(max_examples=120)
@given(st.data())
def test_a_damaged_file_is_read_soundly_or_refused_in_one_line(form, data):
    text = FORMATS[form](TIMED)
    start = data.draw(st.integers(0, len(text)))
    stop = data.draw(st.integers(start, start + 12) | st.just(len(text)))
    patch = data.draw(st.sampled_from(["", "\n", '"', "-", "nan", "1e999", "null", "[]", "{}", " ", "-->", "字"]))
    try:
        messages = READER.read_all((text[:start] + patch + text[stop:]).encode())
    except InputError as error:
        refusal = str(error)
    else:
        words = [word for message in messages for word in message.transcript.words]
        assert all(word.text and (not word.span or 0 <= word.start <= word.end < 1e8) for word in words)
        return
    assert refusal.startswith("-: ")
    assert "\n" not in refusal


KEYS = st.sampled_from("segments words word text after start end cue score status part source language".split())
VALUES = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", " a", "字", "1", "\ud800"])


@settings(max_examples=150)
@given(
    st.dictionaries(
        KEYS, st.recursive(VALUES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner)), min_size=1
    )
)
def test_json_of_any_shape_gives_valid_json_or_a_refusal(value):
    with suppress(InputError):
        assert json.dumps(read(json.dumps(value)).to_json(), allow_nan=False, ensure_ascii=False).encode()


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=25)
@given(timed_words(), st.integers(1, 80), st.data())
def test_a_timed_summary_fits_is_spoken_in_order_and_repeats_itself(default, method, rows, chars, data):
    file = whisper(rows, probability=0.95)
    for word in data.draw(st.lists(st.sampled_from(file["segments"][0]["words"]))):
        word |= {"start": None, "end": None, "probability": None}
    summarizer, source = default.but(method=method, chars=chars), json.dumps(file).encode()
    result = summarizer.summarize(source)
    assert len(result.summary) <= chars
    assert result == summarizer.summarize(source)
    spoken = iter("".join(word.text for word in result.words if word.kept).lower())
    assert all(letter in spoken for letter in result.summary.lower() if letter.isalnum())


def test_a_phrases_time_is_not_its_words_time():
    result = read(srt([("Ring me on\n5550143", 1, 3), ("Bye.", 4, 5)]))
    assert timed(result) == [*((text, None, None) for text in "Ring me on 5550143".split()), ("Bye", 4, 5)]
    assert result.words[0].to_json()["cue"] == {"start": 1, "end": 3}
    assert read(json.dumps(result.to_json())).words == result.words
    assert "00:00:01,000 --> 00:00:03,000\nRing me on 5550143" in write_transcript(result, "srt")
    with pytest.raises(InputError, match="needs a time for every word"):
        write_transcript(result, "ctm")


@pytest.mark.parametrize(
    "text",
    [
        srt([("Ring me on\n5550143", 1, 3)]),
        srt([("{\\an8}<i>Ring</i> me", 1, 2), ("[Music]", 2, 3), ("[SPEAKER_00]: on 5550143", 3, 4)]),
        srt([("Ring me", 1, 2), ("on 5550143", 3, 4)]).replace("\n", "\n\n"),
        "[00:00.000 --> 00:02.000]  Ring me\n[00:02.000 --> 00:03.000]  on 5550143\n",
        srt([("<u>Ring</u> me", 1, 2), ("Ring me", 2, 3), ("Ring <u>me</u>", 3, 4), ("<u>on 5550143</u>", 4, 5)]),
        vtt([("Ring<00:00:01.500><c> me</c>", 1, 2), ("Ring me", 2, 3), ("Ring me\non<c> 5550143</c>", 3, 4)]),
        textgrid([("sil", 0, 1), ("Ring me on 5550143", 1, 3), ("", 3, 4)], "speech"),
        json.dumps({"text": " Ring me on 5550143"}),
        json.dumps(whisper([("Ring me", 0, 1), ("[*]", 1, 2), ("on 5550143", 2, 3)])),
        json.dumps([{"text": "Ring me", "start": 0, "end": 1}, {"text": "on 5550143", "start": 1, "end": 2}]),
    ],
    ids="last-line markup double-spaced printed highlighted rolling utterances text noise segments".split(),
)
def test_only_what_was_said_is_read_and_only_once(text):
    assert read(text).transcript == "Ring me on 5550143"


def test_a_numeral_with_no_times_is_kept_with_none():
    file = whisper([("Pay", 0, 1), ("today.", 2, 3)], lead="", score=0.5)
    file["segments"][0]["text"] = "Pay £13.60 or 12 today."
    file["segments"][0]["words"].insert(1, {"word": "£13.60"})
    result = read(json.dumps(file))
    assert timed(result) == [("Pay", 0, 1), *((text, None, None) for text in ("£13.60", "or", "12")), ("today", 2, 3)]
    assert result.words[1].confidence is None


def test_whispers_pieces_join_into_words():
    pieces = [(" 412", 0, 1), ("-555", 1, 2), ("-0143", 2, 3), (" 明", 3, 4), ("天", 4, 5)]
    file = {"segments": [{"words": whisper(pieces, lead="")["segments"][0]["words"]}]}
    assert timed(read(json.dumps(file))) == [("412-555-0143", 0, 3), ("明天", 3, 5)]


def test_chinese_keeps_the_files_words_unless_they_are_single_characters():
    rows = [("不", 0, 0.2), ("是", 0.2, 0.4), ("明天", 0.4, 0.8), ("开会", 2, 2.5)]
    result = read(ctm(rows).encode("gb18030"))
    assert (timed(result), result.transcript, result.language) == (rows, "不是明天 开会", "zh")
    assert timed(read(ctm([("明", 0, 0.2), ("天", 0.2, 0.4)]))) == [("明天", 0, 0.4)]


def test_ctm_gives_a_message_for_each_channel_without_its_notation():
    text = b"""
        a A 0.5 0.2 (UH) 0.3
        a B 0.1 0.2 YES;tag NA
        a A * * <ALT_BEGIN>
        a A 1.0 0.2 WAS 0.9
        a A * * <ALT>
        a A 1.0 0.2 IS 0.1
        a A * * <ALT_END>
        a A 0.1 0.2 IT(2) 1.00
        b\tA\t0,1\t0,2\t[noise]
    """
    messages = READER.read_all(text)
    assert [(message.part, message.transcript.text) for message in messages] == [
        (Part("a", "A"), "IT UH WAS"),
        (Part("a", "B"), "YES"),
        (Part("b", "A"), ""),
    ]
    assert write_transcript(READER.transcribe(messages[1]), "ctm") == "a B 0.10 0.20 YES\n"
    with pytest.raises(InputError, match="holds 3 messages"):
        READER.read(text)


def test_a_long_textgrid_gives_a_message_for_each_speaker(tmp_path):
    grid = Textgrid()
    for name, entries in (("Al - words", [(1e-05, 1, 'a "b"')]), ("Al - phones", []), ("Bo - words", [(1, 2, "no")])):
        grid.addTier(IntervalTier(name, entries, 0, 3))
    grid.save(str(tmp_path / "a.TextGrid"), "long_textgrid", True)
    messages = READER.read_all(tmp_path / "a.TextGrid")
    assert [(str(m.part), m.transcript.text) for m in messages] == [("Al - words", 'a "b"'), ("Bo - words", "no")]


def test_our_summarys_json_reads_back_and_its_scores_are_no_confidences(default):
    result = default.summarize_text("王老师说：明天 3:30 开会, OK?")
    lines = [result.to_json(), Transcription("b.wav", "no_speech").to_json()]
    first, second = READER.read_all("\n".join(map(json.dumps, lines)).encode())
    assert [(w.text, w.after, w.confidence) for w in first.transcript.words] == [
        (word.text, word.after, None) for word in result.words
    ]
    assert READER.summarize(second).status == "no_speech"


@pytest.mark.parametrize("text", ["Ring me 555 0143 today", "[Dana] called\n10:30 --> 11:00 now", "{laughs} Hello"])
def test_plain_text_is_not_taken_for_another_format(text):
    assert read(text).transcript.endswith(text[1:].replace("\n", " "))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"name": "a package"}', "not a transcript"),
        ("a.json", '{"segments": [\n{"text": "Hi"', "line 2: not JSON"),
        ("a.json", '{"a":' * 100_000, "nested too deeply"),
        ("a.json", json.dumps(whisper([(t, a * 1000, b * 1000) for t, a, b in TIMED])), "must be in seconds"),
        ("a.json", '{"source": "b.wav", "status": "error", "error": "it broke"}', "records a failure: it broke"),
        ("a.jsonl", '{"text": "a"}\n' * 300_001, "limit of 300,000 objects"),
        ("a.ctm", "a,1,0.1,0.2,Hi\n", "line 1: not CTM"),
        ("a.ctm", "a 1 0.1 0.2 Hi\na 1 0.3 -0.2 there\n", "line 2: not CTM"),
        ("a.srt", "Hello there", "not subtitles"),
        ("a.srt", srt(TIMED).replace("00,500 -->", "00,500 ->"), "line 6: a cue's times must read"),
        ("a.TextGrid", textgrid(TIMED)[:-20], "damaged or cut off"),
        ("a.TextGrid", textgrid(TIMED, "one").replace("phones", "two"), "which tier holds the words"),
        ("a.tsv", "start\tend\ttext\n", "neither audio nor a timed transcript"),
        ("a.txt", "a " * 500_001, "limit of 1,000,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        READER.read(tmp_path / name)


def test_audio_adds_prosody_and_a_clip_to_a_timed_transcript_with_no_recogniser(tmp_path):
    source = ctm([("the", 0.1, 0.25), ("parcel", 0.25, 0.7)]).encode()
    summarizer = Summarizer(engine=SimpleNamespace(rehear=lambda *_: ()), prosody=True)
    result = summarizer.summarize(source, audio=DATA / "parcel.flac", clip=tmp_path / "a.wav")
    assert 60 < result.words[1].prosody.pitch_hz < 400
    assert np.abs(load(tmp_path / "a.wav")).max() > 0.05
    with pytest.raises(InputError, match=r"the words run to 61\.0 s"):
        summarizer.read(ctm([("late", 60, 61)]).encode(), audio=DATA / "parcel.flac")


@pytest.mark.parametrize("text", [PARCEL, PARCEL.upper(), srt([(PARCEL, 0, 2)])], ids=["text", "capitals", "cue"])
def test_audio_times_the_words_that_lack_times(tiny, text):
    heard = tiny.transcribe(DATA / "parcel.flac").words
    aligned = tiny.transcribe(text.encode(), audio=DATA / "parcel.flac").words
    assert np.array([word.span for word in aligned]) == pytest.approx(np.array([word.span for word in heard]), abs=0.15)
    assert {word.confidence for word in aligned} == {None}


def test_a_files_own_times_stand_beside_those_found_in_the_audio(tiny):
    file = whisper([("The", 0.11, 0.22), ("parcel", None, None), ("is waiting at the front desk.", 0.66, 2)])
    the, parcel, *_ = tiny.transcribe(json.dumps(file).encode(), audio=DATA / "parcel.flac").words
    assert the.span == (0.11, 0.22)
    assert 0.22 <= parcel.start < parcel.end < 1


def test_a_transcript_of_other_audio_is_refused(tiny):
    with pytest.raises(InputError, match="does not match its audio"):
        tiny.read(b"Quarterly revenue exceeded forecasts across northern regions", audio=DATA / "parcel.flac")
