"""A trained tagger: a small text encoder that labels each word, and the message as a whole."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from earmark.models.hub import read_description, read_json
from earmark.models.sessions import Session, softmax
from earmark.records import CATEGORIES, Floats

FORMAT = 1
FACT_LABELS = ("who", "org", "why", "ask", "when", "where", "amount", "if", "number", "key")
LABELS = ("drop", "detail", "wrong", *FACT_LABELS)
BREAKS = ("none", "clause", "sentence", "question")
# The outputs for each word, side by side: its label, the break after it, and whether its phrase goes on.
WORD_HEADS = (len(LABELS), len(BREAKS), 2)
MESSAGE_HEADS = (len(CATEGORIES), 2)

START, PADDING, END, UNKNOWN = range(4)
MOST_TOKENS = 384
_MOST_TOKENS_A_WORD = 8


@dataclass(frozen=True, slots=True)
class Tags:
    """Probabilities."""

    labels: Floats  # (word, LABELS)
    breaks: Floats  # (word, BREAKS)
    goes_on: Floats  # (word,)
    category: Floats  # (CATEGORIES,)
    urgent: float

    def chance(self, *labels: str) -> Floats:
        total: Floats = self.labels[:, [LABELS.index(label) for label in labels]].sum(axis=1)
        return total


@dataclass(frozen=True, slots=True)
class Passage:
    """As many words as the encoder reads at once."""

    words: range
    tokens: list[int]
    first_tokens: list[int]  # where in `tokens` each word starts


def passages(tokenizer: CompiledTokenizer, texts: Sequence[tuple[str, str]]) -> Iterator[Passage]:
    """`texts` holds each word, with any space before it, and its punctuation. Passages overlap."""

    def encode(text: str) -> list[int]:
        return tokenizer.encode(text, add_special_tokens=False, encode_special_tokens=True).ids

    encoded = [(encode(word)[:_MOST_TOKENS_A_WORD] or [UNKNOWN]) + encode(mark) for word, mark in texts]
    start = 0
    while True:
        tokens, first_tokens = [START], []
        for word in encoded[start : start + MOST_TOKENS]:
            if len(tokens) + len(word) >= MOST_TOKENS:
                break
            first_tokens.append(len(tokens))
            tokens += word
        stop = start + len(first_tokens)
        yield Passage(range(start, stop), [*tokens, END], first_tokens)
        if stop == len(encoded):
            return
        start = stop - len(first_tokens) // 5


def split_heads(logits: Floats, heads: Sequence[int]) -> list[Floats]:
    return [softmax(part) for part in np.split(logits, np.cumsum(heads)[:-1], axis=-1)]


class TaggerModel:
    def __init__(self, folder: Path) -> None:
        read_description(folder / "tagger.json", FORMAT)
        self._session = Session(folder / "tagger.onnx")
        self._tokenizer = Tokenizer.from_str(json.dumps(read_json(folder / "tokenizer.json"))).compile()

    def tag(self, texts: Sequence[tuple[str, str]]) -> Tags:
        words = np.zeros((len(texts), sum(WORD_HEADS)), np.float32)
        messages, done = [], 0
        for passage in passages(self._tokenizer, texts):
            word_logits, message_logits = self._session.run(tokens=np.array([passage.tokens]))
            # Of two passages that hold a word, the one with more context around it decides.
            skip = (done - passage.words.start) // 2
            words[passage.words.start + skip : passage.words.stop] = word_logits[0, passage.first_tokens[skip:]]
            messages.append(message_logits[0, 0])
            done = passage.words.stop
        labels, breaks, goes_on = split_heads(words, WORD_HEADS)
        category, urgent = split_heads(np.array(messages), MESSAGE_HEADS)
        return Tags(labels, breaks, goes_on[:, 1], category.mean(axis=0), float(urgent[:, 1].max()))
