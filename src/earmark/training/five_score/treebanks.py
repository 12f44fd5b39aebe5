"""Reads CoNLL-U, Penn and Sinica treebanks as weighted dependency parses."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from math import exp, log
from pathlib import Path
from statistics import fmean

from earmark.errors import InputError
from earmark.language.words import key
from earmark.readers.text import read_lines

_DEEPEST = 200
# Universal tags by the start of a Penn or Sinica tag; the first match counts.
_PENN_TAGS = {
    "NNP": "PROPN", "N": "NOUN", "V": "VERB", "J": "ADJ", "RB": "ADV", "WRB": "ADV", "PRP": "PRON", "WP": "PRON",
    "EX": "PRON", "DT": "DET", "WDT": "DET", "PDT": "DET", "IN": "ADP", "RP": "ADP", "MD": "AUX", "CC": "CCONJ",
    "CD": "NUM", "TO": "PART", "POS": "PART", "UH": "INTJ",
}  # fmt: skip
_SINICA_TAGS = {
    "Nb": "PROPN", "Nh": "PRON", "Neu": "NUM", "Ne": "DET", "DM": "NUM", "Ng": "ADP", "N": "NOUN", "VH": "ADJ",
    "V": "VERB", "A": "ADJ", "DE": "PART", "Di": "PART", "D": "ADV", "P": "ADP", "C": "CCONJ", "T": "PART", "I": "INTJ",
}  # fmt: skip
# Penn trees mark no heads. For each kind of phrase: the children to look for in turn, and whether from the right.
_HEADS = {
    "NP": (("NN", "NP", "PRP|CD|JJ|QP"), True),
    "VP": (("VP", "VB", "ADJP"), False),
    "S": (("VP", "S", "ADJP|NP"), False),
    "PP": (("NP", "S", "PP"), False),
    "ADJP": (("JJ|VBN|VBG", "ADJP"), True),
    "ADVP": (("RB", "ADVP"), True),
}


@dataclass
class Parse:
    words: list[str] = field(default_factory=list)
    lemmas: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    arcs: list[tuple[int, int, str]] = field(default_factory=list)  # head, dependent, relation
    weight: float = 1.0


@dataclass
class _Node:
    label: str
    role: str = ""
    word: str = ""
    children: list["_Node"] = field(default_factory=list)

    def phrases(self) -> Iterator["_Node"]:
        if self.children:
            yield self
            for child in self.children:
                yield from child.phrases()

    @property
    def rule(self) -> tuple[str, ...]:
        return (self.label, *(child.label for child in self.children))


def read_treebank(path: Path) -> list[Parse]:
    """The format is known by content."""
    lines = [(number, line.strip()) for number, line in enumerate(read_lines(path), 1)]
    if not any(line for _, line in lines):
        raise InputError(f"{path}: the file is empty")
    try:
        if any(re.match(r"\d+\t", line) for _, line in lines[:100]):
            return list(_conllu(lines))
        if next((line for _, line in lines if line), "").startswith("("):
            return _weighted(list(_penn(lines)), _PENN_TAGS)
        return _weighted([_sinica(number, line) for number, line in lines if line], _SINICA_TAGS)
    except InputError as error:
        raise InputError(f"{path}, {error}") from error


def _conllu(lines: Sequence[tuple[int, str]]) -> Iterator[Parse]:
    parse = Parse()
    for number, line in [*lines, (len(lines), "")]:
        if not line and parse.words:
            if any(head >= len(parse.words) for head, _, _ in parse.arcs):
                raise InputError(f"line {number - 1}: a head lies outside its sentence")
            yield parse
            parse = Parse()
        elif line and not re.match(r"#|\d+[-.]", line):
            cells = line.split("\t")
            if len(cells) < 8 or not cells[6].isdecimal():
                raise InputError(f"line {number}: not CoNLL-U, which has ten columns with the head in the seventh")
            if int(cells[6]):
                parse.arcs.append((int(cells[6]) - 1, len(parse.words), cells[7].partition(":")[0]))
            parse.words.append(key(cells[1]))
            parse.lemmas.append(key(cells[1] if cells[2] == "_" else cells[2]))
            parse.tags.append(cells[3])


def _penn(lines: Sequence[tuple[int, str]]) -> Iterator[_Node]:
    stack: list[_Node] = []
    for number, line in lines:
        for opening, label, word in re.findall(r"(\()\s*([^\s()]*)|([^\s()]+|\))", line):
            if opening and len(stack) < _DEEPEST:
                name, _, function = label.partition("-") if label[:1] != "-" else (label, "", "")
                stack.append(_Node(name or "ROOT", function.strip("0123456789-=")))
            elif opening or not stack:
                raise InputError(f"line {number}: the brackets of a Penn tree do not match, or nest too deeply")
            elif word != ")":
                stack[-1].word = word
            elif (node := stack.pop()).label != "-NONE-" and (node.word or node.children):
                if stack:
                    stack[-1].children.append(node)
                else:
                    yield node
    if stack:
        raise InputError(f"line {len(lines)}: the last tree is not closed")


def _sinica(number: int, line: str) -> _Node:
    stack = [_Node("ROOT")]
    tree = re.search(r"[^\s#\]]+\(.*\)(?=#|$)", re.sub(r"#[^#]*CATEGORY\)$", "", line))
    for text, mark in re.findall(r"([^()|]*)([()|])", tree[0] if tree else ""):
        *roles, last = text.split(":")
        if mark == "(":
            stack[-1].children.append(node := _Node(last, roles[0] if roles else "Head"))
            stack.append(node)
        elif len(roles) > 1:
            stack[-1].children.append(_Node(roles[-1], roles[0], last))
        if mark == ")" and len(stack) > 1:
            stack.pop()
        if len(stack) > _DEEPEST:
            break
    if len(stack) > 1 or not stack[0].children:
        raise InputError(f"line {number}: not a tree in CoNLL-U, Penn or Sinica format")
    return stack[0]


def _weighted(trees: Sequence[_Node], tags: dict[str, str]) -> list[Parse]:
    """Equation 7's f_T, from the PCFG of these trees.

    It is the geometric mean over a tree's rules: by their product, only the shortest trees would count.
    """
    rules = Counter(phrase.rule for tree in trees for phrase in tree.phrases())
    expansions = Counter(phrase.label for tree in trees for phrase in tree.phrases())
    parses = []
    for tree in trees:
        parse = Parse(weight=exp(fmean([log(rules[p.rule] / expansions[p.label]) for p in tree.phrases()] or [0])))
        _attach(tree, parse, tags)
        parses.append(parse)
    return parses


def _attach(node: _Node, parse: Parse, tags: dict[str, str]) -> int:
    """Adds the node's words and arcs to `parse`, and returns its head word."""
    if not node.children:
        parse.words.append(key(node.word))
        parse.lemmas.append(key(node.word))
        parse.tags.append(next((tag for start, tag in tags.items() if node.label.startswith(start)), "X"))
        return len(parse.words) - 1
    heads, main = [_attach(child, parse, tags) for child in node.children], _head_child(node)
    for n, child in enumerate(node.children):
        if n != main:
            parse.arcs.append((heads[main], heads[n], child.role or f"{node.label}/{child.label}"))
    return heads[main]


def _head_child(node: _Node) -> int:
    if marked := [n for n, child in enumerate(node.children) if child.role == "Head"]:
        return marked[-1]
    wanted, from_right = _HEADS.get(node.label) or _HEADS["S" if node.label.startswith("S") else "NP"]
    for pattern in wanted:
        if found := [n for n, child in enumerate(node.children) if re.match(pattern, child.label)]:
            return found[-1] if from_right and pattern != "NP" else found[0]
    return 0
