import json

import pytest
from conftest import ROOT
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark import Summarizer
from earmark.errors import InputError
from earmark.evaluation import evaluate
from earmark.evaluation.corpus import read_corpus
from earmark.language.words import split_words
from earmark.records import join_words
from earmark.settings import METHODS
from earmark.writers.sms import fits_one_segment, gsm_units

DEV = ROOT / "data" / "dev" / "voicemails.jsonl"
MESSAGES = [json.loads(line)["text"] for line in DEV.read_text("utf-8").splitlines()]
AWKWARD = """
    Łukasz ’ € [x] 😀 王 não 555 0143 412-555-0143 not if sorry, no oh um , . ? … — Tuesday 不 幺三八 & $ extension
""".split()
texts = st.lists(
    st.sampled_from(AWKWARD) | st.sampled_from(MESSAGES[0].split()) | st.text(max_size=6), max_size=70
).map(" ".join)


@pytest.fixture(scope="module", params=METHODS)
def summarizer(request):
    return Summarizer(method=request.param)


@settings(max_examples=300)
@given(texts)
def test_any_text_gives_one_segment_or_a_clear_refusal(summarizer, text):
    if not split_words(text):
        with pytest.raises(InputError, match="no words"):
            summarizer.summarize_text(text)
        return
    summary = summarizer.summarize_text(text).summary
    assert len(summary) <= 140
    assert fits_one_segment(summary)


@given(st.sampled_from(MESSAGES), st.integers(1, 300))
def test_a_summary_fits_is_spoken_in_order_and_repeats_itself(summarizer, text, chars):
    result = summarizer.but(chars=chars).summarize_text(text)
    assert len(result.summary) <= chars
    assert result == summarizer.but(chars=chars).summarize_text(text)
    spoken = iter("".join(word.text for word in result.words if word.kept).lower())
    assert all(letter in spoken for letter in result.summary.lower() if letter.isalpha())


@pytest.mark.parametrize("ratio", [0.15, 0.3])
@pytest.mark.parametrize("text", [MESSAGES[0], MESSAGES[-1], " ".join(MESSAGES[:40])], ids=["en", "zh", "long"])
def test_a_ratio_keeps_that_share(summarizer, text, ratio):
    result = summarizer.but(ratio=ratio).summarize_text(text)
    sizes = [(len(word.text) if result.language == "zh" else 1, word.kept) for word in result.words]
    assert sum(size for size, kept in sizes if kept) / sum(size for size, _ in sizes) == pytest.approx(ratio, abs=0.03)


@pytest.mark.parametrize("chars", [140, 2000])
def test_a_long_text_fills_its_budget_and_no_more(summarizer, chars):
    assert 0.8 * chars < len(summarizer.but(chars=chars).summarize_text(" ".join(MESSAGES[:40])).summary) <= chars


@pytest.mark.parametrize(
    "text", ["编号是" + "7" * 3000, "好" + "一" * 3000, "call " + "1, " * 1000], ids=["figure", "han", "digits"]
)
def test_an_endless_number_still_gets_a_summary(default, text):
    assert 0 < len(default.summarize_text(text).summary) <= 140


def test_lead_is_the_start_of_the_message():
    text = "The parcel came this morning and it is waiting at the front desk for you."
    assert Summarizer(method="lead", chars=30).summarize_text(text).summary == "The parcel came this morning"


def test_typography_and_accents_cost_no_room_and_no_letter(default):
    summary = default.summarize_text("It’s Łukasz and José’s façade bill — €40 in all.").summary
    assert summary == "It's Lukasz and José's facade bill, €40 in all"
    assert gsm_units(summary) == len(summary) + 1


@given(st.sampled_from(MESSAGES))
def test_words_join_back_into_the_text(text):
    assert join_words(split_words(text)) == text


def test_text_keeps_its_script_unless_told(default):
    assert default.summarize_text("請給我回電話，明天開会。").summary == "請給我回電話，明天開會"
    assert Summarizer(script="simplified").summarize_text("請給我回電話。").summary == "请给我回电话"


def test_text_in_another_language_is_summarised_by_lead(default):
    result = default.summarize_text("Hola, soy Ana. Te llamo por la cita de mañana, que es a las tres.")
    assert (result.language, result.method, result.category) == (None, "lead", None)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("It’s José.\r\nThe café bill is £40.", name) for name in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(("我是王老师，明天下午开会。", name) for name in ("utf-8", "utf-16", "gb18030")),
        ("我是王老師，明天下午開會。", "big5"),
    ],
)
def test_a_transcript_reads_the_same_however_it_was_saved(default, tmp_path, text, encoding):
    (path := tmp_path / "a.txt").write_bytes(text.encode(encoding))
    assert default.transcribe(path).transcript == text.replace("\r\n", " ")


def test_the_tagger_keeps_the_facts_of_the_development_messages(default):
    english, mandarin = evaluate(list(read_corpus(DEV, default)), default)
    for result in (english, mandarin):
        assert result.measures["facts"] > 0.88
        assert result.measures["callbacks"] == 1
        assert result.measures["misleading"] < 0.03
        assert result.measures["run_length"] > 4
