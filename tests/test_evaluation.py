import json

import numpy as np
import pytest
from conftest import DATA, EXAMPLE, ROOT, load, run_earmark, silence, write_wav

from earmark import Summarizer
from earmark.errors import InputError
from earmark.evaluation import evaluate
from earmark.evaluation.agreement import character_errors
from earmark.evaluation.corpus import read_corpus
from earmark.evaluation.slots import Slots, count_slots, slot_measures


def corpus_file(tmp_path, *rows):
    (path := tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return path


def test_slots_of_a_worked_alignment():
    reference = {"Dana": (0, 1), "cleaning": (2, 3), "Thursday": (4, 5), "three": (6, 7), "call": (8, 9)}
    kept = {
        "dana": (0.1, 1.1),  # correct
        "the": (1.2, 1.8),  # inserted
        "clearing": (2, 3),  # substituted
        "Thursday": (4.5, 5.5),  # only half overlaps: inserted, and its reference deleted
        "three": (6.2, 6.6),  # inside its reference, but not half of it: the same
    }
    slots = count_slots(list(kept), np.array(list(kept.values())), list(reference), np.array(list(reference.values())))
    assert slots == Slots(correct=1, substituted=1, deleted=3, inserted=3)
    measures = slot_measures(slots)
    assert (measures["ser"], measures["ser_table"], measures["ser_weighted"]) == (7 / 5, 7 / 6, 5 / 5)


def test_the_papers_best_column_comes_out_of_its_counts():
    measures = slot_measures(Slots(44.5, 15.3, 24.9, 10.4))
    assert (measures["ser_table"], measures["ser"]) == pytest.approx((0.506, 0.597), abs=1e-3)


def test_character_errors_follow_equation_10():
    assert character_errors("今天北京下雨", "北京下雨") == (1 - 2 / 6, 0, 2 / 6, 0)
    assert character_errors("北京下雨", "北京今天下雪") == (1 - 3 / 4, 2 / 4, 0, 1 / 4)


def test_measures_match_a_worked_example(tmp_path):
    facts = [
        {"kind": "who", "any": ["Omar"]},
        {"kind": "when", "any": ["3 Friday"]},
        {"kind": "number", "any": ["5550142"]},
    ]
    path = corpus_file(
        tmp_path,
        {
            "text": "Omar here on Fri, three it is, call 555-0142",
            "facts": facts,
            "callback": "5550142",
            "misleading": [{"if": "Omar", "unless": ["call"]}],
        },
        {
            "tokens": "Alpha beta , gamma delta epsilon zeta eta theta .".split(),
            "keep": [[1, 1, 1, 0, 0, 0, 0, 0, 0, 1]],
        },
    )
    summarizer = Summarizer(method="lead", chars=24)
    message, sentence = (result.measures for result in evaluate(list(read_corpus(path, summarizer)), summarizer))
    assert message == {"facts": 2 / 3, "whole_messages": 0, "callbacks": 0, "misleading": 1, "run_length": 5}
    assert (sentence["word_f1"], sentence["share_kept"], sentence["roc_area"]) == (2 * 2 / (4 + 2), 4 / 8, 1)
    assert (sentence["corr"], sentence["ins"]) == (1, 1)


def test_methods_are_compared_at_the_references_length_with_intervals(tmp_path):
    lines = (ROOT / "data" / "train" / "news-en-2.jsonl").read_text("utf-8").splitlines()[:30]
    path = corpus_file(tmp_path, *map(json.loads, lines))
    run = run_earmark("evaluate", path, "--method", "tagger", "--method", "lead", "--json", check=True)
    tagger, lead = map(json.loads, run.stdout.splitlines())
    assert tagger["measures"]["share_kept"] == pytest.approx(lead["measures"]["share_kept"], abs=0.03)
    low, high = lead["intervals"]["word_f1"]
    assert low < lead["measures"]["word_f1"] < high < tagger["measures"]["word_f1"]
    table = run_earmark("evaluate", path, "--method", "five-score", "--scores", "R", "--scores", "LB").stdout.decode()
    assert all(text in table for text in ("five-score R", "five-score LB", "character_accuracy", "ser_weighted"))


def test_labels_carry_over_to_recognised_words_by_time(default, tmp_path):
    """Across two windows, and where the recogniser writes the words otherwise."""
    write_wav(
        tmp_path / "a.wav",
        np.concatenate([load(EXAMPLE), load(DATA / "parcel.flac"), silence(1), load(DATA / "number.flac")]),
    )
    text = (ROOT / "examples" / "voicemail.txt").read_text().replace("Thursday", "[when: Thursday]")
    text += " The [parcel] is waiting at the front desk. My number is [six one seven five five five zero one nine two]"
    (item,) = read_corpus(corpus_file(tmp_path, {"audio": "a.wav", "text": text}), default)
    important = "".join(
        word.text for word, kept in zip(item.message.transcript.words, item.important, strict=True) if kept
    )
    assert important.replace("-", "") == "Thursdayparcel6175550192"


def test_timed_words_are_a_corpus_and_gain_prosody_from_their_audio(tiny, tmp_path):
    words = tiny.but(chars=20).summarize(DATA / "parcel.flac").to_json()["words"]
    (item,) = read_corpus(corpus_file(tmp_path, {"words": words, "audio": str(DATA / "parcel.flac")}), tiny)
    assert item.important.tolist() == [word["kept"] for word in words]
    assert item.message.transcript.words[1].prosody.pitch_hz > 60


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (
            {"audio": str(DATA / "parcel.flac"), "text": "Our [quarterly budget] meeting has been postponed"},
            "does not match",
        ),
        ({"audio": "lost.wav", "text": "[Hello]"}, "lost.wav: no such file"),
        ({"audio": str(DATA / "short.flac"), "words": [{"text": "a", "start": 8, "end": 9, "kept": True}]}, "ends at"),
        ({"tokens": ["a", "b"], "keep": [[1]]}, "one entry for each of the 2 tokens"),
        ({"text": "a", "facts": [{"kind": "who", "any": "Omar"}]}, "must be lists"),
        ({"title": "a"}, "not a labelled example"),
    ],
)
def test_a_bad_line_is_refused_with_its_place_and_cause(tiny, tmp_path, row, cause):
    with pytest.raises(InputError, match=f"corpus.jsonl, line 2: .*{cause}"):
        list(read_corpus(corpus_file(tmp_path, {"text": "[Hello] there"}, row), tiny))
