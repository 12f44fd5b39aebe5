"""Corpora, and the measures of a summary against them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from earmark.evaluation.agreement import agreement_measures, compare
from earmark.evaluation.corpus import Case, Labelled
from earmark.evaluation.facts import fact_measures, judge
from earmark.evaluation.overlap import letters
from earmark.pipeline import Summarizer
from earmark.progress import progress
from earmark.records import Summary

Outcome = TypeVar("Outcome")
Measures = Mapping[str, float | None]

_RESAMPLES = 400


@dataclass(frozen=True)
class Result:
    language: str
    labels: str  # "facts" or "words"
    messages: int
    measures: Measures
    intervals: Mapping[str, tuple[float, float]]  # 95%, from resampling whole messages


def evaluate(corpus: Sequence[Labelled | Case], summarizer: Summarizer) -> Iterator[Result]:
    """One result for each language and kind of label."""
    pairs = []
    with progress(f"Evaluating {summarizer.settings.method}", len(corpus)) as done:
        for count, item in enumerate(corpus, 1):
            pairs.append((item, summarize_item(item, summarizer)))
            done(count)
    for language in sorted({_language(item) for item in corpus}):
        own = [(item, summary) for item, summary in pairs if _language(item) == language]
        if verdicts := [judge(item.row, s.summary or "", language) for item, s in own if isinstance(item, Case)]:
            yield Result(language, "facts", len(verdicts), fact_measures(verdicts), bootstrap(verdicts, fact_measures))
        if found := [compare(item, summary) for item, summary in own if isinstance(item, Labelled)]:
            yield Result(language, "words", len(found), agreement_measures(found), bootstrap(found, agreement_measures))


def _language(item: Labelled | Case) -> str:
    return (item.row.get("lang") if isinstance(item, Case) else None) or item.message.transcript.language or "other"


def summarize_item(item: Labelled | Case, summarizer: Summarizer) -> Summary:
    """With no budget given, marked words are compared at the reference's own length: keeping all would score well."""
    settings = summarizer.settings
    if isinstance(item, Labelled) and settings.ratio is None and settings.chars is None:
        by_operating_point = settings.false_positive_rate is not None or settings.miss_cost is not None
        summarizer = summarizer.but(ratio=1.0 if by_operating_point else at_reference_length(item))
    return summarizer.summarize(item.message)


def at_reference_length(item: Labelled) -> float:
    sizes = np.array([len(letters(text)) if _language(item) == "zh" else 1 for text in item.reference])
    return max(float((item.masks @ sizes).mean() / max(1, sizes.sum())), 1e-6)


def bootstrap(
    outcomes: Sequence[Outcome], measure: Callable[[Sequence[Outcome]], Measures]
) -> dict[str, tuple[float, float]]:
    draws = np.random.default_rng(0).integers(len(outcomes), size=(_RESAMPLES, len(outcomes)))
    samples = [measure([outcomes[n] for n in draw]) for draw in draws.tolist()]
    intervals = {}
    for name in samples[0]:
        if values := [value for sample in samples if (value := sample[name]) is not None]:
            low, high = np.percentile(values, [2.5, 97.5]).tolist()
            intervals[name] = (low, high)
    return intervals
