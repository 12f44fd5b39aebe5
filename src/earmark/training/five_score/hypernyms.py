"""The broader class of each word, from WordNet or from a table such as HowNet's."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path

from earmark.errors import InputError
from earmark.language.words import key
from earmark.readers.text import read_lines

Hypernyms = dict[tuple[str, str], str]
"""By word and universal tag. The tag is "" where a class holds for every use."""

# A direct hypernym is nearly as rare as its word, so the class is the ancestor at most this far below the root.
_DEPTH = 5
_PARTS = {"noun": ("n", "NOUN"), "verb": ("v", "VERB")}


def read_hypernyms(path: Path, lemmas: Sequence[Path]) -> Hypernyms:
    """`lemmas` are Open Multilingual Wordnet files, which give another language's words for WordNet 3.0's synsets."""
    if not path.is_dir():
        return {(key(row[0]), ""): row[1] for row in _rows(path, 2)}
    parents, senses = {}, dict[tuple[str, str], str]()
    for part, (letter, tag) in _PARTS.items():
        for line in read_lines(path / f"data.{part}"):
            if line[:1].isdigit() and (parent := re.search(r" @i? (\d{8}) ", line)):
                parents[f"{line[:8]}-{letter}"] = f"{parent[1]}-{letter}"
        for line in () if lemmas else read_lines(path / f"index.{part}"):
            if commonest := re.match(r"(\S+) .*? (\d{8})\b", line):
                senses[commonest[1], tag] = f"{commonest[2]}-{letter}"
    tags = dict(_PARTS.values())
    for synset, _, word, *_ in (row for file in lemmas for row in _rows(file, 3)):
        if synset[-1] in tags:
            senses.setdefault((key(word), tags[synset[-1]]), synset)
    return {word: _ancestor(synset, parents) for word, synset in senses.items()}


def _rows(path: Path, columns: int) -> list[list[str]]:
    """A row with an empty cell is a title, or a word with no class."""
    rows = []
    for number, line in enumerate(read_lines(path), 1):
        if line.strip(" \t,;") and not line.startswith("#"):
            cells = [cell.strip() for cell in _cells(line)]
            if len(cells) < columns:
                raise InputError(f"{path}, line {number}: it needs {columns} columns, parted by tabs or commas")
            if all(cells[:columns]):
                rows.append(cells)
    if not rows:
        raise InputError(f"{path}: no row has its first {columns} columns filled")
    return rows


def _cells(line: str) -> list[str]:
    if "\t" in line:  # wordnets hold stray quotation marks, which `csv` would pair up
        return [cell.strip(' "') for cell in line.split("\t")]
    separator = next(iter(re.findall("[,;]", re.sub('"[^"]*"', "", line))), ",")
    return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True))


def _ancestor(synset: str, parents: dict[str, str]) -> str:
    path = [synset]
    while path[0] in parents and parents[path[0]] not in path:
        path.insert(0, parents[path[0]])
    return path[min(_DEPTH, max(0, len(path) - 2))]
