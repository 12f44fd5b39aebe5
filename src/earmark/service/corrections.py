"""A summary as its owner has corrected it, and those corrections as training data."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from rapidfuzz.distance import Levenshtein

from earmark.errors import InputError
from earmark.facts.callback import number_text
from earmark.facts.certainty import MOST_MENDED_IF_ILL_FORMED
from earmark.features.phones import find_phone_numbers
from earmark.language import language_for
from earmark.language.reading import Reading
from earmark.readers.json_lines import FORMAT
from earmark.records import Word
from earmark.selection.phrasing import Phrasing
from earmark.service.store import Store
from earmark.service.store.messages import Stored


def correct(store: Store, message: Stored, kept: Collection[int]) -> None:
    """`kept` are the places of the words that the summary should hold."""
    words = store.messages.words(message.id)
    if message.status != "ok":
        raise InputError("this message has no summary to correct")
    if not kept or not all(0 <= n < len(words) for n in kept):
        raise InputError(f"keep at least one word, numbered from 0 to {len(words) - 1}")
    text, kept = _phrased(words, {*kept}, message.result)
    result = {"first_summary": message.result["summary"], **message.result, "summary": text, "corrected": True}
    store.messages.change(message.id, result=result, words=[word | {"kept": n in kept} for n, word in enumerate(words)])


def _phrased(words: Sequence[Mapping[str, Any]], kept: set[int], result: Mapping[str, Any]) -> tuple[str, set[int]]:
    """A phone number stays whole. The words are the first hearing, so the callback is written as it was settled."""
    reading = Reading.of([Word(word["text"], word["after"]) for word in words], language_for(result["language"]))
    callback, texts = result["callback"], {}
    for number in find_phone_numbers(reading) if callback else ():
        distance = Levenshtein.distance(number.digits, callback["number"])
        chosen_before = all(words[n]["kept"] for n in number.words) and number.digits not in _digits(result["summary"])
        if not distance or (distance <= MOST_MENDED_IF_ILL_FORMED and chosen_before):
            texts[number.words] = number_text(reading, number, callback["number"]) + ("" if callback["sure"] else "?")
        elif distance <= MOST_MENDED_IF_ILL_FORMED:  # another line, or the same one misheard
            texts[number.words] = number_text(reading, number, number.digits) + "?"
    phrasing = Phrasing(reading, (), texts)
    items = [n for n, item in enumerate(phrasing.items) if kept.intersection(item.words)]
    whole = {word for n in items for word in phrasing.items[n].words}
    return phrasing.render(items) + phrasing.closing_mark(items[-1]), whole


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def corrected_lines(store: Store, mailbox: str | None) -> Iterator[str]:
    """As "timed words". The category and urgency are the model's own guesses, so they are no labels."""
    for message in store.messages.each(mailbox=mailbox, corrected=True):
        fields = ("text", "after", "start", "end", "confidence", "kept")
        words = [{name: word[name] for name in fields} for word in store.messages.words(message.id)]
        yield json.dumps({"format": FORMAT, "id": message.id, "words": words}, ensure_ascii=False) + "\n"
