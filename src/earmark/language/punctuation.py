"""How strongly the punctuation after a word parts it from the next."""

import re
from collections.abc import Sequence
from enum import IntEnum

from earmark.language.script import has_han, in_script
from earmark.records import Word


class Break(IntEnum):
    NONE = 0
    CLAUSE = 1
    SENTENCE = 2
    QUESTION = 3


_MARKS = {
    Break.QUESTION: "[?？]",
    Break.SENTENCE: r"(?<!\.)\.(?!\.)|[!。！]",
    Break.CLAUSE: r"[,;:，；：、—–…()（）]|\.\.|--| - ",
}
_PLAIN = {Break.NONE: "", Break.CLAUSE: ",", Break.SENTENCE: ".", Break.QUESTION: "?"}


def written_breaks(words: Sequence[Word]) -> list[Break]:
    breaks = []
    for word, following in zip(words, [*words[1:], None], strict=False):
        found = next((kind for kind, mark in _MARKS.items() if re.search(mark, word.after)), Break.NONE)
        if found is Break.NONE and following:
            if word.after == " " and has_han(word.text) and has_han(following.text):
                found = Break.CLAUSE
            elif re.fullmatch(r"(?i)[ap]\.m\.", word.text) and re.fullmatch(
                r"I|I'\w+|[A-Z][a-z']*(?<!day)", following.text
            ):
                found = Break.SENTENCE  # the abbreviation's last dot does double duty
        breaks.append(found)
    # Chinese that comes with a space after every word is segmented, not punctuated.
    spaced = [n for n, word in enumerate(words) if word.after == " " and has_han(word.text)]
    if len(spaced) > max(3, len(words) / 2):
        for n in spaced:
            breaks[n] = Break.NONE
    return breaks


def plain_texts(words: Sequence[Word], breaks: Sequence[Break]) -> list[tuple[str, str]]:
    """Each word as a text model should see it, with its leading space, and one plain mark for its break."""
    shouted = sum(word.text.isupper() for word in words) > 0.6 * len(words)
    texts: list[tuple[str, str]] = []
    glued = False
    for word, kind in zip(words, breaks, strict=True):
        text = in_script(word.text.lower() if shouted else word.text, "simplified").replace("’", "'")
        han = has_han(text)
        ending = text.startswith("'") or text == "n't"
        texts.append((text if ending or ((han or glued) and texts) else f" {text}", _PLAIN[kind]))
        glued = han
    return texts
