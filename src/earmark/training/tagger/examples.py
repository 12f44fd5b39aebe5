"""What the tagger learns from: marked messages, public corpora, and the damage that recognisers do to both."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from earmark.errors import InputError
from earmark.evaluation.marks import parse_marks
from earmark.language.punctuation import Break, plain_texts, written_breaks
from earmark.language.words import placed_words, split_words
from earmark.models.tagger import FACT_LABELS, LABELS
from earmark.readers.json_lines import read_json_lines
from earmark.records import CATEGORIES, Word

# A corpus with coarser labels than ours says only that a word's label is one of several.
Allowed = tuple[str, ...]
_NOT_CORE, _KEPT = ("drop", "detail"), ("key", "detail")


@dataclass(frozen=True, slots=True)
class Example:
    words: tuple[Word, ...]
    labels: tuple[Allowed, ...]
    goes_on: tuple[bool | None, ...]  # None where neither this word nor the next is kept
    category: str | None = None
    urgent: bool | None = None

    def __add__(self, other: "Example") -> "Example":
        return Example(self.words + other.words, self.labels + other.labels, self.goes_on + other.goes_on)


def _example(words: Sequence[Word], labels: Sequence[Allowed], marks: Sequence[int | None]) -> Example:
    goes_on = [None if a is None and b is None else a == b for a, b in zip(marks, [*marks[1:], None], strict=True)]
    return Example(tuple(words), tuple(labels), tuple(goes_on))


def marked_examples(path: Path) -> Iterator[Example]:
    for place, row in read_json_lines(path):
        if "words" in row:
            yield _corrected(place, row["words"])
            continue
        try:
            if not isinstance(row.get("text"), str) or not (marked := parse_marks(row["text"])).words:
                raise InputError('it has no "text"')
            if (category := str(row.get("category") or "").strip().lower() or None) not in (*CATEGORIES, None):
                raise InputError(f"category must be one of {', '.join(CATEGORIES)}, not {row['category']!r}")
            if row.get("urgent") not in (True, False, None):
                raise InputError(f"urgent must be true or false, not {row['urgent']!r}")
        except InputError as error:
            raise InputError(f"{place}: {error}") from error
        example = _example(marked.words, [(label,) for label in marked.labels], marked.marks)
        yield replace(example, category=category, urgent=row.get("urgent"))


def _corrected(place: str, rows: Any) -> Example:
    """From timed words, which say only whether each is kept."""
    try:
        words, kept = [Word(row["text"], row.get("after", " ")) for row in rows], [row["kept"] for row in rows]
        if not (words and all(word.text.strip() for word in words)):
            raise InputError(f'{place}: "words" is empty, or holds a word with no text')
    except (KeyError, TypeError, AttributeError) as error:
        raise InputError(f'{place}: each of its "words" needs "text" and "kept"') from error
    labels = [("detail", *FACT_LABELS) if is_kept else ("drop", "wrong") for is_kept in kept]
    return Example(tuple(words), tuple(labels), (None,) * len(words))


def public_examples(corpora: Path) -> dict[str, list[Example]]:
    def rows(name: str) -> Iterator[dict]:  # type: ignore[type-arg]
        return (row for _, row in read_json_lines(corpora / "text" / f"{name}.jsonl.gz"))

    robocalls = {row["cluster"]: split_words(row["text"]) for row in rows("robocalls/all")}
    return {
        "google-compression": [
            _masked(row["tokens"], row["keep"][0], " ", ("key",), _NOT_CORE)
            for row in rows("google-compression/eval_rest")
        ],
        "zh-colloquial-compression": [
            _masked(row["tokens"], row["keep"][0], "", _KEPT, ("drop",))
            for row in rows("zh-colloquial-compression/train")
        ],
        "zh-tv-news": [
            example for row in rows("zh-tv-news/briefs") if (example := _headlined(row["title"], row["text"]))
        ],
        "robocalls": [
            Example(words, (LABELS,) * len(words), (None,) * len(words), "spam")
            for words in robocalls.values()
            if words
        ],
    }


def _masked(tokens: Sequence[str], keep: Sequence[int], space: str, kept: Allowed, dropped: Allowed) -> Example:
    placed = placed_words(space.join(tokens))
    by_character = [flag for token, flag in zip(tokens, keep, strict=True) for _ in token + space]
    flags = [by_character[where.start] for _, where in placed]
    labels = [kept if flag else dropped for flag in flags]
    return Example(tuple(word for word, _ in placed), tuple(labels), (None,) * len(placed))


def _headlined(title: str, text: str) -> Example | None:
    """The first sentence, if deleting words from it gives the headline."""
    words = split_words(text.partition("。")[0] + "。")
    wanted, flags = re.sub(r"\W", "", title), []
    for word in reversed(words):
        flags.append(wanted.endswith(word.text))
        wanted = wanted.removesuffix(word.text)
    if wanted or len(words) > 50 or sum(flags) > 0.6 * len(words):
        return None
    return Example(words, tuple(_KEPT if flag else _NOT_CORE for flag in reversed(flags)), (None,) * len(words))


def as_heard(example: Example, chance: random.Random) -> tuple[list[tuple[str, str]], list[Break] | None]:
    """The example's text as some recogniser might give it, and its true breaks if it has any."""
    words, true_breaks = list(example.words), written_breaks(example.words)
    breaks, roll = true_breaks, chance.random()
    if roll < 0.17:
        breaks = [Break.NONE] * len(words)
        if chance.random() < 0.8:
            words = [replace(word, text=word.text.lower()) for word in words]
    elif roll < 0.27:
        breaks = [min(kind, Break.CLAUSE) if chance.random() < 0.7 else Break.NONE for kind in breaks]
    texts = plain_texts(words, breaks)
    if chance.random() < 0.5:
        texts = [(_misheard(text, chance) if chance.random() < 0.05 else text, mark) for text, mark in texts]
    return texts, true_breaks if sum(map(bool, true_breaks)) > len(words) / 40 else None


def _misheard(text: str, chance: random.Random) -> str:
    """A letter or character swapped for another of its kind, which makes a word that the model has not met."""
    at = chance.randrange(len(text))
    if text[at].isascii():
        swapped = chance.choice("aeioudnrst") if text[at].islower() else text[at]
    else:
        swapped = chance.choice("是事市时在再做作和合新心李里张章王往成程明名元原")
    return text[:at] + swapped + text[at + 1 :]
