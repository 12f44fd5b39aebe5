"""From a message's words to its summary."""

from collections.abc import Sequence
from dataclasses import replace

from earmark.facts.callback import mentions_to_ring, number_text
from earmark.facts.caller import caller_text, introduced_name
from earmark.facts.certainty import Rehear, garbled_figures, is_same_number, settle
from earmark.facts.contacts import Contacts
from earmark.features.fluency import fluent
from earmark.features.phones import find_phone_numbers
from earmark.language import language_for
from earmark.language.reading import Reading
from earmark.methods.scores import Method, Request, Scores
from earmark.records import Callback, Message, Summary, Word
from earmark.selection import Numbers, Selection, select
from earmark.selection.budget import Budget, TextBudget, WordBudget
from earmark.selection.guards import Guards, find_guards
from earmark.settings import Settings
from earmark.writers.sms import sms_budgets


def summary_of(
    message: Message, method: Method, settings: Settings, contacts: Contacts | None, rehear: Rehear | None
) -> Summary:
    words = list(message.transcript.words)
    reading = Reading.of(words, language_for(message.transcript.language))
    size = sum(reading.language.size(word.text) for word in words)
    if settings.guards:
        reading = fluent(reading)
    scores = method.score(reading, Request(settings, _room(reading, settings), message.contours))
    reading = replace(reading, breaks=scores.breaks or reading.breaks)
    if contacts:
        for n, word in contacts.respell(reading, scores.names).items():
            words[reading.origins[n]] = word
        reading = replace(reading, words=[words[origin] for origin in reading.origins])

    callback, numbers = _callback(reading, scores, rehear, message.call.number if message.call else None)
    guards = find_guards(reading, scores.names) if settings.guards else Guards()
    if not settings.guards:  # even so, a doubtful number must show its doubt
        numbers = Numbers(numbers.texts)
    budgets = _budgets(reading, settings, size, scores.size_limit)
    chosen = max((select(reading, scores, guards, numbers, budget) for budget in budgets), key=lambda each: each.gain)
    caller = scores.caller or introduced_name(reading)
    return Summary(
        **message.fields(_marked(words, reading, scores, chosen)),
        summary=chosen.text,
        caller=caller_text(reading, caller) if caller else None,
        callback=callback,
        category=scores.category,
        urgent=scores.urgent,
        method=settings.method,
    )


def _budgets(reading: Reading, settings: Settings, size: int, size_limit: int | None) -> Sequence[Budget]:
    if settings.ratio is not None:
        wanted = size if settings.ratio == "auto" else round(settings.ratio * size)
        return [WordBudget(max(1, min(wanted, size_limit or size)))]
    if settings.chars is not None:
        return [TextBudget(settings.chars)]
    return sms_budgets(" ".join(word.text for word in reading.words), reading.language.code, settings.prefix)


def _room(reading: Reading, settings: Settings) -> float:
    if settings.ratio is not None:
        return 1 if settings.ratio == "auto" else settings.ratio
    length = sum(len(word.text + word.after) for word in reading.words)
    return min(1, _budgets(reading, settings, length, None)[0].limit / length)


def _callback(
    reading: Reading, scores: Scores, rehear: Rehear | None, caller_id: str | None
) -> tuple[Callback | None, Numbers]:
    found = find_phone_numbers(reading)
    # Any other may be a sum or an order number, so it is not dressed as a phone number.
    texts = {n.words: n.digits for n in found if len(n.words) > 4 and not (n.international or n.mended)}
    mentions = mentions_to_ring(reading, found, scores.callback_chances)
    spelt = {n for words in (*texts, *(mention.words for mention in mentions)) for n in words}
    texts |= {range(n, n + 1): f"{reading.words[n].text}?" for n in garbled_figures(reading) if n not in spelt}
    if not mentions:
        return None, Numbers(texts)
    callback, (best, *repeats) = settle(reading, mentions, rehear), mentions
    if caller_id and not callback.sure and is_same_number(callback.number, caller_id, reading.language.code):
        callback = replace(callback, sure=True)
    texts[best.words] = number_text(reading, best, callback.number) + ("" if callback.sure else "?")
    wanted = [best.words]
    if extension := next((mention.extension for mention in mentions if mention.extension), None):
        texts[extension.words] = reading.words[extension.words.start].text + reading.language.space + extension.digits
        wanted.append(extension.words)
    return callback, Numbers(texts, wanted if scores.keeps_callback else (), [repeat.words for repeat in repeats])


def _marked(words: Sequence[Word], reading: Reading, scores: Scores, chosen: Selection) -> list[Word]:
    """Fillers and slips were never scored, and count as worth nothing."""
    marked = [replace(word, score=0.0, kept=False) for word in words]
    for n, origin in enumerate(reading.origins):
        evidence = {name: round(float(column[n]), 3) for name, column in scores.evidence.items()}
        score = round(float(scores.importance[n]), 3)
        marked[origin] = replace(words[origin], score=score, kept=n in chosen.kept, evidence=evidence)
    return marked
