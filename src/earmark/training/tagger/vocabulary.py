"""Cuts a 250,000-token multilingual vocabulary down to what English and Chinese need."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from tokenizers import CompiledTokenizer, Tokenizer

from earmark.models.tagger import UNKNOWN

_SIZE = 28_000
_ALPHABET = re.compile("▁?[ -~£€¥À-ž\u4e00-\u9fff]?")
_ENGLISH = re.compile("▁?[!-~]+")


def tokenizer_json(pieces: list[list[Any]]) -> str:
    """Words arrive one at a time with their own spacing, so no space is added."""
    return json.dumps(
        {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": {"type": "NFKC"},
            "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": True},
            "model": {"type": "Unigram", "unk_id": UNKNOWN, "vocab": [[piece, round(p, 3)] for piece, p in pieces]},
        },
        ensure_ascii=False,
        separators=(",", ":"),
    )


def compiled(pieces: list[list[Any]]) -> CompiledTokenizer:
    return Tokenizer.from_str(tokenizer_json(pieces)).compile()


def rows_to_keep(pieces: list[list[Any]], words: Iterable[str]) -> list[int]:
    """The special tokens, the commonest single characters, what `words` use most, then the likeliest in ASCII."""
    tokenizer = compiled(pieces)
    uses: Counter[int] = Counter()
    for word, count in Counter(words).items():
        for token in tokenizer.encode(word, add_special_tokens=False).ids:
            uses[token] += count
    characters = [n for n, (piece, _) in enumerate(pieces) if _ALPHABET.fullmatch(piece)][:6000]
    english = (n for n, (piece, _) in enumerate(pieces) if _ENGLISH.fullmatch(piece))
    ranked = dict.fromkeys([*range(UNKNOWN + 1), *characters, *(n for n, _ in uses.most_common()), *english])
    return sorted(list(ranked)[:_SIZE])
