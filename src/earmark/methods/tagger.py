"""The default method: a fine-tuned encoder says what part each word plays in the message."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from earmark.language.punctuation import Break, plain_texts
from earmark.language.reading import Reading
from earmark.methods.scores import Request, Scores
from earmark.models.sessions import ASSETS
from earmark.models.tagger import FACT_LABELS, TaggerModel, Tags
from earmark.records import CATEGORIES, Floats, Reals
from earmark.speech.frames import Mask, runs

# Chosen on data/dev. Gains are in units of one certain fact word.
_DETAIL, _FUNCTION_WORD, _WORTH_A_PLACE = 0.35, 0.2, 0.04
_BOLDNESS = 0.5  # an exponent: a missed fact costs more than a spare word, so middling chances count for more
_TIME_OR_PLACE, _FIRM_OF_A_NAMED_CALLER, _CROWDING = 1.4, 0.45, 0.4
_NEW_STRETCH, _CUT, _CUT_IN_PHRASE, _DANGLING = 0.06, 0.04, 0.16, 0.25
_RATIO_DETAIL, _RATIO_CUT, _RATIO_DANGLING = 0.9, 0.05, 0.15
_URGENT = 0.1  # missing an urgent message costs more than a false alarm
_LONGEST_NAME, _LONGEST_CLAUSE = 4, 16


class Tagger:
    needs_prosody = False

    def __init__(self, weights: Path | None = None) -> None:
        self._model = TaggerModel(weights or ASSETS / "tagger")

    def score(self, reading: Reading, request: Request) -> Scores:
        tags = self._model.tag(plain_texts(reading.words, reading.breaks))
        breaks = _with_missing_breaks(reading, tags)
        scores = (_for_a_shorter_text if request.by_ratio else _for_the_facts)(replace(reading, breaks=breaks), tags)
        # A doubtful word may be a wrong one. Names are doubtful by nature, and useful even when misspelt.
        confidence = np.array([1 if word.confidence is None else word.confidence for word in reading.words])
        trust = np.maximum(np.minimum(0.5 + confidence, 1), tags.chance("who", "org"))
        scores = replace(
            scores,
            gains=scores.gains * trust - 2 * tags.chance("wrong"),
            breaks=breaks,
            names=_stretches(tags.chance("who"), breaks),
            evidence={
                "fact": tags.chance(*FACT_LABELS),
                "detail": tags.chance("detail"),
                "taken back": tags.chance("wrong"),
            },
            callback_chances=tags.chance("number"),
        )
        if tags.chance("key").sum() > tags.chance(*FACT_LABELS).sum() / 2:  # news, which has no caller
            return scores
        category = CATEGORIES[int(tags.category.argmax())]
        return replace(scores, caller=_caller(tags, breaks), category=category, urgent=tags.urgent > _URGENT)


def _for_the_facts(reading: Reading, tags: Tags) -> Scores:
    language, fact, detail = reading.language, tags.chance(*FACT_LABELS), tags.chance("detail")
    is_content = np.array([reading.is_content(n) for n in range(len(reading))])
    weights = np.where(is_content, 1, _FUNCTION_WORD) * _by_kind(reading, tags, fact + 0.1 * detail + 1e-4)
    # A fact of five words is not worth five of one word.
    neighbours = np.convolve(np.pad(fact * is_content, 2), [0.5, 1, 0, 1, 0.5], "valid")
    weights *= ((1 + neighbours) / 2) ** -_CROWDING
    weights[_found(reading, language.courtesy)] = 0
    runs_on = np.equal(reading.breaks, Break.NONE)
    return Scores(
        importance=np.minimum(fact + detail, 1),
        gains=(fact + _DETAIL * detail) ** _BOLDNESS * weights - _WORTH_A_PLACE,
        cut_losses=runs_on * (_CUT + _DANGLING * _found(reading, language.leans_forward))
        + _CUT_IN_PHRASE * tags.goes_on,
        opening_losses=_NEW_STRETCH + _DANGLING * _found(reading, language.leans_back) * (fact < 0.5),
    )


def _by_kind(reading: Reading, tags: Tags, whole: Reals) -> Reals:
    """A time or a place cannot be guessed from the rest, and a firm says little once the caller is named."""
    is_named = tags.chance("who").max() > 0.5 and reading.language.code != "zh"  # there, a name is often a surname
    firm = _FIRM_OF_A_NAMED_CALLER if is_named else 1
    weights: Reals = 1 + ((_TIME_OR_PLACE - 1) * tags.chance("when", "where") + (firm - 1) * tags.chance("org")) / whole
    return weights


def _for_a_shorter_text(reading: Reading, tags: Tags) -> Scores:
    fact, detail = tags.chance(*FACT_LABELS), tags.chance("detail")
    sizes = np.array([reading.language.size(word.text) for word in reading.words])
    dangling = _found(reading, reading.language.leans_forward) & np.equal(reading.breaks, Break.NONE)
    return Scores(
        importance=np.minimum(fact + detail, 1),
        gains=(fact + _RATIO_DETAIL * detail) * sizes,
        cut_losses=_RATIO_CUT * tags.goes_on + _RATIO_DANGLING * dangling,
    )


def _found(reading: Reading, pattern: str) -> Mask:
    mask = np.zeros(len(reading), bool)
    mask[[n for words in reading.find(pattern) for n in words]] = True
    return mask


def _with_missing_breaks(reading: Reading, tags: Tags) -> list[Break]:
    """Predicted breaks count only in stretches too long to have been punctuated."""
    predicted = np.where(tags.breaks[:, Break.NONE] < 0.5, tags.breaks[:, 1:].argmax(axis=1) + 1, Break.NONE)
    predicted[[n for words in reading.find(reading.language.beside_a_zero) for n in words]] = Break.NONE
    breaks = list(reading.breaks)
    for start, stop in runs(np.equal(breaks, Break.NONE)):
        if stop - start > _LONGEST_CLAUSE:
            breaks[start:stop] = map(Break, predicted[start:stop].tolist())
    return breaks


def _stretches(chances: Floats, breaks: list[Break]) -> list[range]:
    found: list[range] = []
    for n in np.flatnonzero(chances > min(0.5, max(0.25, float(chances.max()) / 2))).tolist():
        if found and found[-1].stop == n and not breaks[n - 1] and len(found[-1]) < _LONGEST_NAME:
            found[-1] = range(found[-1].start, n + 1)
        else:
            found.append(range(n, n + 1))
    return found


def _caller(tags: Tags, breaks: list[Break]) -> range | None:
    """The person, or failing that the firm."""
    for chances in (tags.chance("who"), tags.chance("org")):
        if chances.max() > 0.4:
            return next(name for name in _stretches(chances, breaks) if int(chances.argmax()) in name)
    return None
