"""Guards on meaning: what must stay together so that a summary never says what the speaker did not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile

from earmark.features.phones import find_phone_numbers
from earmark.features.spans import Value, find_names, find_values, opens_a_statement
from earmark.language.reading import Reading

Link = tuple[int, int]

_LONGEST_SCOPE, _LONGEST_SUBJECT, _LONGEST_LIST_ITEM = 14, 4, 3
_CONDITION_CORE = 3  # content words
_REPAIR_REACH, _REPEAT_REACH = 20, 150


@dataclass(frozen=True, slots=True)
class Guards:
    """By word."""

    whole: Sequence[range] = ()
    needs: Sequence[Link] = ()
    repeats: Sequence[Link] = ()
    retracted: Sequence[range] = ()


def find_guards(reading: Reading, known_names: Sequence[range] = ()) -> Guards:
    language = reading.language
    values, names = find_values(reading), [*find_names(reading), *known_names]
    negations = list(reading.find(language.negation))
    hedges, conditions = list(reading.find(language.hedge)), list(reading.find(language.condition))
    limits = {limit.stop: limit for limit in reading.find(language.limit) if not reading.breaks[limit[-1]]}
    plans = list(reading.find(language.own_plan))
    whole = [*names, *negations, *hedges, *conditions, *plans, *reading.find(language.bound)]
    whole += [range(limits.get(value.words.start, value.words).start, value.words.stop) for value in values]
    valued = {n for value in values for n in value.words}
    needs = [link for cue in negations for link in _scope_links(reading, cue, _scope(reading, cue))]
    needs += [link for cue in hedges for link in _scope_links(reading, cue, _hedged(reading, cue))]
    needs += [link for cue in negations for link in _subject_links(reading, cue)]
    needs += [link for cue in conditions for link in _condition_links(reading, cue, valued)]
    # "Saturday at" is no phrase.
    needs += [
        (n, n + 1) for (*_, n) in reading.find(language.leans_forward) if n + 1 in valued and not reading.breaks[n]
    ]
    needs += [*_change_links(reading, values), *_relative_links(reading, names), *_label_links(reading)]
    needs += [(verb, plan.start) for plan in plans for verb in _verb_after(reading, plan)]
    return Guards(
        whole, needs, list(_repeats(reading, names, valued)), [*_retracted(reading, values, names), *_recanted(reading)]
    )


def _scope(reading: Reading, cue: range) -> range:
    """To the end of the clause, and on through a list: "no food, drink or pets"."""
    sentence, stop = reading.sentences[cue[-1]], reading.clauses[cue[-1]].stop
    end = stop
    while end < sentence.stop and not reading.opens_with(reading.language.new_clause, end):
        item = reading.clauses[end]
        if reading.has(reading.language.alternative, item[: _LONGEST_LIST_ITEM + 1]):
            stop = item.stop
        if len(item) > _LONGEST_LIST_ITEM or stop == item.stop:
            break
        end = item.stop
    return range(cue.stop, min(stop, cue.stop + _LONGEST_SCOPE))


def _hedged(reading: Reading, cue: range) -> range:
    """A hedge that opens its sentence reaches over its comma: "Apparently, it's sold"."""
    scope, sentence = _scope(reading, cue), reading.sentences[cue[-1]]
    opens = not any(map(reading.is_content, range(reading.clauses[cue.start].start, cue.start)))
    if opens and cue.stop + len(scope) < sentence.stop and len(scope) <= 1:
        return range(cue.stop, reading.clauses[cue.stop + len(scope)].stop)[:_LONGEST_SCOPE]
    return scope


def _scope_links(reading: Reading, cue: range, scope: range) -> Iterator[Link]:
    """What a "not" governs needs it, and it needs what it denies."""
    yield from ((n, cue.start) for n in scope)
    head = next(filter(reading.is_content, scope), None)
    if head is not None:
        yield cue.start, head
    elif scope:
        yield cue.start, scope[-1]
    elif cue.start > reading.clauses[cue.start].start:
        yield cue.start, cue.start - 1


def _verb_after(reading: Reading, plan: range) -> list[int]:
    """Of "I have to call your mother", "call your mother" alone would be a request."""
    return list(filter(reading.is_content, range(plan.stop, reading.clauses[plan[-1]].stop)[:2]))[:1]


def _subject_links(reading: Reading, cue: range) -> Iterator[Link]:
    """Of "Friday doesn't work", "Friday" alone would read as the plan."""
    start = max(reading.clauses[cue.start].start, cue.start - _LONGEST_SUBJECT)
    subject = [n for n in range(start, cue.start) if reading.is_content(n)]
    if subject and reading.opens_with(reading.language.denies_subject, cue.start):
        yield subject[-1], cue.start


def _condition_links(reading: Reading, cue: range, valued: set[int]) -> Iterator[Link]:
    sentence, clause = reading.sentences[cue.start], reading.clauses[cue[-1]]
    body = range(cue.stop, min(clause.stop, cue.stop + _LONGEST_SCOPE))
    content = [n for n in body if reading.is_content(n)]
    yield from ((n, cue.start) for n in body)
    yield from ((cue.start, n) for n in content[:_CONDITION_CORE] or body)
    yield from ((cue.start, n) for n in content if n in valued)
    governed = [n for n in _conditional(reading, cue, body, sentence) if reading.is_content(n)]
    yield from ((n, cue.start) for n in governed)
    # Where the breaks are only guessed, the condition may govern anything that follows it closely.
    nearby = range(cue.stop, min(len(reading), cue.stop + _LONGEST_SCOPE))
    if not any(word.after.strip() for word in reading.words[max(0, cue.start - _LONGEST_SCOPE) : nearby.stop]):
        yield from ((n, cue.start) for n in nearby if reading.is_content(n))
    if governed and governed[-1] < cue.start:  # or it would seem to govern whatever was kept before it
        yield cue.start, governed[-1]


def _conditional(reading: Reading, cue: range, body: range, sentence: range) -> range:
    """The clause that a condition governs: the one that it hangs on to, or else the one that it leads into."""
    own = reading.clauses[cue.start]
    said_before = range(own.start, cue.start)
    if reading.language.space and any(map(reading.is_content, said_before)):
        return said_before[-_LONGEST_SCOPE:]
    if own.start and reading.has(reading.language.points_back, said_before):
        return range(reading.sentences[own.start - 1].start, own.start)[-_LONGEST_SCOPE:]
    restricts = reading.opens_with(reading.language.afterthought, cue.start)
    if body.stop < sentence.stop and not (restricts and own.start > sentence.start):
        following = reading.clauses[body.stop]
        if not any(map(reading.is_content, following)) and following.stop < sentence.stop:
            following = reading.clauses[following.stop]
        return range(max(body.stop, following.start), following.stop)[:_LONGEST_SCOPE]
    leading = own.start - 1
    while leading > sentence.start and not reading.is_content(leading):
        leading -= 1
    stands_alone = len(body) <= 6 or restricts  # a longer one holds its own consequence, with no comma before it
    if leading >= 0 and stands_alone and (leading >= sentence.start or restricts):
        return reading.clauses[leading][-_LONGEST_SCOPE:]
    return range(0)


def _change_links(reading: Reading, values: Sequence[Value]) -> Iterator[Link]:
    """Of "from Tuesday to Thursday", neither a lone "Tuesday" nor the two days run together."""
    for old, new in pairwise(values):
        if old.kind == new.kind and reading.gap_is(reading.language.change, old.words, new.words):
            yield old.words.start, new.words.start
            yield old.words.start, old.words.stop


def _relative_links(reading: Reading, names: Sequence[range]) -> Iterator[Link]:
    """A firm run by "the son of Li Wei" is not run by "Li Wei"."""
    for cue in reading.find(reading.language.relative):
        if not reading.language.space:
            yield from ((n, cue[-1]) for n in range(max(0, cue.start - 1), cue.start))
            continue
        for name in names:
            if 0 <= name.start - cue.stop <= 2 and name.start in reading.clauses[cue.start]:
                yield from ((name.start, n) for n in cue)


def _label_links(reading: Reading) -> Iterator[Link]:
    """An order or fax number without its label would be rung."""
    for number in find_phone_numbers(reading):
        start = number.words.start
        before = range(max(reading.sentences[start].start, start - _LONGEST_SUBJECT), start)
        yield from ((start, label.start) for label in list(reading.find(reading.language.not_to_ring, before))[-1:])


def _recanted(reading: Reading) -> Iterator[range]:
    """Of "the one on station road? No, sorry, ...", the last words that carry content."""
    for cue in reading.find(reading.language.recantation):
        before = range(cue.start - 1, max(-1, cue.start - 3), -1)
        if before and not reading.has(reading.language.negation, reading.clauses[before[0]]):
            yield from (range(n, n + 1) for n in takewhile(reading.is_content, before))


def _retracted(reading: Reading, values: Sequence[Value], names: Sequence[range]) -> Iterator[range]:
    """Of "October 3rd, sorry, wrong line, October 13th", the first date."""
    things = sorted([*values, *(Value(name, "name") for name in names)], key=lambda thing: thing.words.start)
    for n, thing in enumerate(things):
        if reading.is_followed_by(reading.language.retraction, thing.words):
            later = [
                other for other in things[n + 1 : n + 9] if 0 < other.words.start - thing.words.stop < _REPAIR_REACH
            ]
            if later and opens_a_statement(reading, later[0]):
                continue
            said = [reading.keys[k] for k in thing.words]
            if any(other.kind == thing.kind and [reading.keys[k] for k in other.words] != said for other in later):
                yield thing.words
            if (
                n
                and thing.words.start - things[n - 1].words.stop <= 1
                and later
                and later[0].kind == things[n - 1].kind
            ):
                yield things[n - 1].words


def _repeats(reading: Reading, names: Sequence[range], valued: set[int]) -> Iterator[Link]:
    """A name, or a pair of content words, that comes again."""
    content = [n for n in range(len(reading)) if reading.is_content(n)]
    pairs = [
        range(first, second + 1)
        for first, second in pairwise(content)
        if second - first <= 2 and valued.isdisjoint((first, second)) and not any(reading.breaks[first:second])
    ]
    seen: dict[tuple[str, ...], list[range]] = {}
    for phrase in sorted({*names, *pairs}, key=lambda words: (words.start, words.stop)):
        earlier = seen.setdefault(tuple(reading.keys[n] for n in phrase), [])
        yield from ((other[-1], phrase[-1]) for other in earlier[-3:] if 0 <= phrase.start - other.stop < _REPEAT_REACH)
        earlier.append(phrase)
