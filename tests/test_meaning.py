"""Whatever a method scores and however small the budget, a summary must not change what was said."""

import re

import numpy as np
import pytest

from earmark.features.fluency import fluent
from earmark.language import detect_language, language_for
from earmark.language.reading import Reading
from earmark.language.words import split_words
from earmark.methods.scores import Scores
from earmark.selection import Numbers, select
from earmark.selection.budget import TextBudget
from earmark.selection.guards import find_guards


def summaries(text):
    """Under many random scores and budgets."""
    words, chance = split_words(text), np.random.default_rng(0)
    reading = fluent(Reading.of(words, language_for(detect_language(words))))
    guards, found = find_guards(reading), set()
    for _ in range(150):
        gains = chance.normal(0.3, 1, len(reading)).astype(np.float32)
        scores = Scores(importance=gains, gains=gains, cut_losses=gains * 0)
        found.add(
            select(reading, scores, guards, Numbers(), TextBudget(int(chance.integers(3, len(text) + 5)))).text.lower()
        )
    return found


@pytest.mark.parametrize(
    ("text", "word", "companion"),
    [
        ("Do not come in on Friday, we are shut.", "come|friday", "not"),
        ("Please do not, um, come in on Friday, we are shut.", "come|friday", "not"),
        ("Do not come in on Friday, we are shut.", "not", "come"),
        ("I'm afraid Friday doesn't work for us this time.", "friday", "doesn't"),
        ("Don't bring food, drinks or pets to the hall.", "pets|drinks", "don't"),
        ("We meet on Thursday instead of Tuesday this week.", "tuesday", "instead of"),
        ("The flight might be cancelled tonight, they say.", "cancelled", "might"),
        ("The match is cancelled only if it rains.", "cancelled", "only if.*rains"),
        ("The match is cancelled, but only if it rains.", "cancelled", "only if.*rains"),
        ("If the part arrives, we will fit it tomorrow.", "fit|tomorrow", "if.*part arrives"),
        ("The price is £450 for the move. That's if you strip the beds.", "450", "if.*strip"),
        ("if the wind stays over twenty knots the ferry is cancelled tonight", "cancelled", "if"),
        ("Your neighbour claims your dog bit her son on Sunday.", "bit", "neighbour claims"),
        ("According to the driver, it was left with number 42.", "left|42", "according to the driver"),
        ("听说公司下个月要裁员，周四开会。", "裁员", "听说"),
        ("It's a girl, and now I have to call your mother.", "call", "i have to call"),
        ("We moved the visit from Tuesday to Thursday for you.", "tuesday", "tuesday to thursday"),
        (
            "The bill is two hundred and fifty dollars in all.",
            "two|hundred|fifty|dollars",
            "two hundred and fifty dollars",
        ),
        ("We open on March 3rd before 9 a.m. for staff.", "march|3rd", "march 3rd"),
        ("We open on March 3rd before 9 a.m. for staff.", "9", "before 9 a.m."),
        ("Please ask for Dr. Priya Raman at the desk.", "priya|raman", "dr. priya raman"),
        ("The parcel's tracking number is 773055219046, in case.", "7730", "tracking"),
        ("The firm is run by the son of Li Wei these days.", "li wei", "son of"),
        ("你周五不要来公司，我们放假。", "来|公司", "不要"),
        ("如果明天下雨，比赛就取消。", "取消", "如果.*下雨"),
        ("一共是860块，下周三下午三点来取。", "860", "860块"),
    ],
)
def test_a_word_is_never_kept_without_its_companion(text, word, companion):
    holding = [summary for summary in summaries(text) if re.search(word, summary)]
    assert holding
    assert [summary for summary in holding if not re.search(companion, summary)] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Come on Tuesday, sorry, Wednesday.", "Come on Wednesday"),
        ("it's at 10 no sorry 11 o'clock", "It's at 11 o'clock"),
        ("Come Tuesday at 3, I mean, Wednesday.", "Come at 3, Wednesday"),
        ("Don't come Tuesday, sorry, Wednesday.", "Don't come Wednesday"),
        ("I can't do Tuesday, sorry, Wednesday is better.", "I can't do Tuesday, sorry, Wednesday is better"),
        ("Come on Tuesday, not Wednesday.", "Come on Tuesday, not Wednesday"),
        ("Um, I, I need the, uh, keys back. He's in the ER.", "I need the keys back. He's in the ER"),
        ("我们周二，不对，周三见。", "我们周三见"),
    ],
)
def test_a_message_that_fits_is_whole_but_for_fillers_and_slips(default, text, expected):
    assert default.summarize_text(text).summary == expected


def test_a_value_that_was_taken_back_goes_even_when_the_repair_comes_later():
    text = "It is set for October 3rd, sorry, I'm looking at the wrong line, October 13th, at our office."
    shortened = [summary for summary in summaries(text) if "wrong line, october 13th, at our office" not in summary]
    assert any("13th" in summary for summary in shortened)
    assert not any("3rd" in summary for summary in shortened)


def test_a_plain_retraction_takes_back_any_phrase():
    found = summaries("go to the one on station road, no, sorry, that one is shut, try the one on kingsway")
    assert any("kingsway" in summary for summary in found)
    assert not any("station" in summary for summary in found)


def test_nothing_is_said_twice():
    found = summaries("Bring the signed lease on Monday, and I do mean the signed lease, all right")
    assert max(summary.count("signed lease") for summary in found if len(summary) < 70) == 1


def test_a_cut_never_makes_one_sentence_of_two():
    found = summaries("Walter is fine. The dog died last night and Anna called.")
    assert not any(re.search(r"walter (is )?(died|dog)|dog (died )?called", summary) for summary in found)
    assert any(re.search(r"walter\. (the|dog|died)", summary) for summary in found)


def test_the_caller_is_not_the_first_name_heard(default):
    assert default.summarize_text("Hi Sam, Priya said to ring you, this is Omar.").caller == "Omar"
