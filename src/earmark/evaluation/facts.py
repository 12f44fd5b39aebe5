"""Whether a voicemail's summary keeps its listed facts, and says nothing that the caller took back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean, median
from typing import Any

_SMALL_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_CALENDAR = """
    monday tuesday wednesday thursday friday saturday sunday january february march april may june july august
    september october november december
""".split()
_SAME = {word: str(n) for n, word in enumerate(_SMALL_NUMBERS)} | {word[:3]: word for word in _CALENDAR}
_HAN_DIGITS = str.maketrans("零〇幺一二三四五六七八九", "001123456789")


@dataclass(frozen=True, slots=True)
class Verdict:
    facts: list[bool]
    callback: bool | None  # None when the message gives no number
    misleading: bool
    run_length: float


def _words(text: str) -> list[str]:
    plain = re.sub(r"(?<=\d),(?=\d{3})", "", text.lower().replace("’", "'"))
    stems = (word.removesuffix("'s") for word in re.findall(r"[a-z]+(?:'[a-z]+)?|\d+", plain))
    return [_SAME.get(stem, stem) for stem in stems]


def _says_any(summary: str, phrases: Sequence[str], language: str) -> bool:
    if language == "zh":
        return any(re.sub(r"\W", "", phrase) in re.sub(r"\W", "", summary) for phrase in phrases)
    return any(set(_words(phrase)) <= set(_words(summary)) for phrase in phrases)


def _says_number(summary: str, digits: str) -> bool:
    said = " ".join("0" if word in ("oh", "o") else word for word in _words(summary.translate(_HAN_DIGITS)))
    said = re.sub(r"(double|triple) (\d)", lambda found: found[2] * (2 if found[1] == "double" else 3), said)
    return re.search(rf"(?<!\d)1?{' ?'.join(map(re.escape, digits))}(?!\d)", said) is not None


def _run_length(summary: str, message: str, language: str) -> float:
    unit = r"[^\W\d]" if language == "zh" else r"[a-z']+"
    matcher = SequenceMatcher(
        None, re.findall(unit, message.lower()), re.findall(unit, summary.lower()), autojunk=False
    )
    return fmean([run.size for run in matcher.get_matching_blocks() if run.size] or [0])


def judge(case: Mapping[str, Any], summary: str, language: str) -> Verdict:
    def keeps(fact: Mapping[str, Any]) -> bool:
        if fact["kind"] == "number":
            return any(_says_number(summary, digits) for digits in fact["any"])
        return _says_any(summary, fact["any"], language)

    return Verdict(
        facts=[keeps(fact) for fact in case["facts"]],
        callback=_says_number(summary, case["callback"]) if case.get("callback") else None,
        misleading=any(
            _says_any(summary, [rule["if"]], language) and not _says_any(summary, rule["unless"], language)
            for rule in case.get("misleading", ())
        ),
        run_length=_run_length(summary, case["text"], language),
    )


def fact_measures(verdicts: Sequence[Verdict]) -> dict[str, float | None]:
    facts = [kept for verdict in verdicts for kept in verdict.facts]
    callbacks = [verdict.callback for verdict in verdicts if verdict.callback is not None]
    return {
        "facts": fmean(facts) if facts else None,
        "whole_messages": fmean(all(verdict.facts) for verdict in verdicts),
        "callbacks": fmean(callbacks) if callbacks else None,
        "misleading": fmean(verdict.misleading for verdict in verdicts),
        "run_length": median(verdict.run_length for verdict in verdicts),
    }
