"""Splits text into words, in any mix of spaced and Chinese writing."""

import re
from collections.abc import Iterator
from functools import lru_cache

from earmark.language.script import HAN, in_script
from earmark.records import Word

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff"  # Thai, Lao and kana: cut into short runs, having no segmenter
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # part of a letter, though not `\w`
_LETTER = rf"(?:[^\W_{HAN}{_UNSPACED}]|[{_MARKS}])"
_WORD = re.compile(
    rf"""
    (?P<han>[{HAN}]+)
    | [{_UNSPACED}]{{1,8}}
    | \(\d{{2,5}}\)                                                # an area code
    | (?i:[ap]\.m\.|(?:[a-z]\.){{2,}}|(?:mr|mrs|ms|dr|prof|st|mt|jr|sr|ext|apt|vs)\.)(?!{_LETTER})
    | (?i:['’](?:s|re|ve|ll|d|m|em|til|cause))(?!{_LETTER})        # an ending that stands apart
    | (?:[$£€¥￥₹\#+]|(?<![\w-])-(?=\d))? {_LETTER}+
      (?:(?:[-'’/@&_]|(?<=\d)[.:](?=\d)|\.(?=[a-z\d])|(?<=\d),(?=\d{{3}}(?!\d))) {_LETTER}+)* (?:[%％℃℉]|°[CF]?)?
    | [&$£€¥￥₹%℃℉×=]
    """,
    re.VERBOSE,
)
# Digits read out one by one, which the segmenter would cut up and glue to their neighbours.
_DIGIT = "[零〇幺一二三四五六七八九]"
_DIGIT_RUN = re.compile(
    rf"([幺一][三四五六七八九]{_DIGIT}{{9}}|{_DIGIT}{{3,}}(?![十百千万点月])(?<!一(?=[起定会直般样共])))"
)


def word_ranges(text: str) -> Iterator[tuple[int, int]]:
    """The start and stop of each word. What lies between is punctuation and space."""
    for found in _WORD.finditer(text):
        if not found["han"]:
            yield found.span()
            continue
        start = found.start()
        for word in _segment(in_script(found[0], "simplified")):
            yield start, start + len(word)
            start += len(word)


def _segment(simplified: str) -> Iterator[str]:
    import rjieba

    for n, part in enumerate(_DIGIT_RUN.split(simplified)):
        yield from [part] if n % 2 else rjieba.cut(part)


def placed_words(text: str) -> list[tuple[Word, range]]:
    """Each word, with the positions of its characters in `text`."""
    ranges = list(word_ranges(text))
    following = [start for start, _ in ranges[1:]] + [len(text)]
    return [
        (Word(text[start:stop], re.sub(r"\s+", " ", text[stop:next_start])), range(start, stop))
        for (start, stop), next_start in zip(ranges, following, strict=False)
    ]


def split_words(text: str) -> tuple[Word, ...]:
    return tuple(word for word, _ in placed_words(text))


@lru_cache(maxsize=1 << 16)
def key(text: str) -> str:
    """The form in which a word is looked up."""
    return in_script(text.casefold().replace("’", "'"), "simplified")
