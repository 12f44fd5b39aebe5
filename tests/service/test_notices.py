from dataclasses import replace

import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from earmark.facts.certainty import is_same_number
from earmark.records import Call, Transcript
from earmark.service.delivery.notices import notice_of
from earmark.service.store.messages import Stored
from earmark.writers.sms import caller_prefix, fits_one_segment

ENGLISH = (ROOT / "examples" / "voicemail.txt").read_text("utf-8") + " It’s €40 [cash]."
MANDARIN = "你好，我是王芳，明天下午三点的会议改到后天上午十点了，请你带上合同和发票，"
MANDARIN += "地点还是在三楼的会议室，有问题请回电话13800138000。"
CALLS = st.builds(Call, st.none() | st.text(max_size=60), st.none() | st.text("+0123456789€王", max_size=30))


def stored(call, status="ok", **result):
    return Stored(1, "8001", "spool", "a.wav", 0, call, {}, status, 0, 0, False, result)


@given(CALLS, st.sampled_from([ENGLISH, MANDARIN]))
def test_with_any_caller_id_the_summary_is_sent_whole_in_one_segment(tiny, call, text):
    summary = tiny.but(prefix=caller_prefix(call, text)).summarize_text(text)
    sms = notice_of(stored(call, summary=summary.summary, transcript=text)).text
    assert fits_one_segment(sms)
    assert sms.endswith(summary.summary)
    assert summary.callback.number in sms.replace("-", "")


@given(CALLS, st.sampled_from(["no_speech", "error", "queued"]), st.sampled_from(["en", "zh"]))
def test_a_notice_without_a_summary_is_one_segment_too(call, status, language):
    notice = notice_of(stored(call, status), language)
    assert fits_one_segment(notice.text)
    assert notice.title.isprintable()


@pytest.mark.parametrize(
    ("name", "text", "prefix"),
    [
        ("Zoë Ødegård", ENGLISH, "Zoe Ødegård 12: "),
        ("王芳", ENGLISH, "WangFang 12: "),
        ("王芳", MANDARIN, "王芳 12: "),
        ("Brightside Dental Practice of Pittsburgh", ENGLISH, "Brightside Dental Pra... 12: "),
    ],
)
def test_a_callers_name_loses_no_letter_silently(name, text, prefix):
    assert caller_prefix(Call(name, "12"), text) == prefix


@pytest.mark.parametrize(
    ("heard", "caller_id", "language", "same"),
    [
        ("4125550143", "+1 (412) 555-0143", "en", True),
        ("4125550143", "14125550143", "en", True),
        ("02079460143", "+442079460143", "en", True),
        ("13800138000", "+8613800138000", "zh", True),
        ("4125550143", "4125550140", "en", False),
        ("5550143", "+14125550143", "en", False),
        ("3800138000", "13800138000", "zh", False),
        ("4125550143", "+anonymous", "en", False),
    ],
)
def test_caller_id_must_match_digit_for_digit(heard, caller_id, language, same):
    assert is_same_number(heard, caller_id, language) == same


@pytest.mark.parametrize(("caller_id", "sure"), [("+14125550143", True), ("+14125550140", False), (None, False)])
def test_caller_id_confirms_a_doubtful_number_and_never_changes_it(tiny, caller_id, sure):
    message = tiny.read(b"It's Dana, call me on 412-555-0143")
    unsure = Transcript(tuple(replace(word, confidence=0.6) for word in message.transcript.words), "en")
    summary = tiny.summarize(replace(message, transcript=unsure, call=Call(number=caller_id)))
    assert (summary.callback.number, summary.callback.sure) == ("4125550143", sure)
    assert summary.summary.endswith("0143" if sure else "0143?")
