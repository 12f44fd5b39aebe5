"""Corpora, and the measures of a summary against them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from earmark.errors import InputError
from earmark.evaluation.compression import Agreement, compare, compression_measures
from earmark.evaluation.facts import Verdict, fact_measures, judge
from earmark.language.script import has_han
from earmark.pipeline import Summarizer
from earmark.progress import progress
from earmark.readers.json_lines import read_json_lines


def evaluate(data: Path, summarizer: Summarizer, min_tokens: int = 0) -> Iterator[dict[str, object]]:
    """The measures for each language and kind of label in `data`."""
    rows = list(read_json_lines(data))
    verdicts: dict[str, list[Verdict]] = defaultdict(list)
    agreements: dict[str, list[Agreement]] = defaultdict(list)
    with progress("Evaluating", len(rows)) as done:
        for count, (place, row) in enumerate(rows, 1):
            try:
                if "facts" in row:
                    summary = summarizer.summarize_text(row["text"])
                    language = row.get("lang") or summary.language or "other"
                    verdicts[language].append(judge(row, summary.summary or "", language))
                elif len(row["tokens"]) >= min_tokens:
                    summary = summarizer.summarize_text(
                        ("" if has_han("".join(row["tokens"])) else " ").join(row["tokens"])
                    )
                    language = summary.language or "other"
                    agreements[language].append(compare(row["tokens"], row["keep"], summary.words, language))
            except InputError as error:
                raise InputError(f"{place}: {error}") from error
            except (KeyError, TypeError, ValueError, AttributeError) as error:
                shapes = 'a message has "text" and "facts"; a sentence has "tokens" and masks of that length in "keep"'
                raise InputError(f"{place}: not a labelled example ({shapes})") from error
            done(count)
    if not verdicts and not agreements:
        raise InputError(f"{data}: there is nothing to measure")
    for language in sorted(verdicts):
        yield {"language": language, "messages": len(verdicts[language]), **fact_measures(verdicts[language])}
    for language in sorted(agreements):
        yield {
            "language": language,
            "sentences": len(agreements[language]),
            **compression_measures(agreements[language]),
        }
