"""Equations 7 to 9, summed once over a treebank so that no parser runs when summarising."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from earmark.methods.five_score.tables import Ids, pack, sparse_table
from earmark.models.hub import Array
from earmark.records import Reals
from earmark.training.five_score.hypernyms import Hypernyms
from earmark.training.five_score.treebanks import Parse

STOP_TAGS = ("ADP", "ADV", "AUX", "CCONJ", "CONJ", "DET", "INTJ", "PRON", "SCONJ")
_FEWEST_TOGETHER = 5  # a rarer pair of hypernyms backs off to its parts of speech


class Lexicon:
    """Each word's commonest tag in the treebank, and its class."""

    def __init__(self, parses: Sequence[Parse], hypernyms: Hypernyms) -> None:
        uses = Counter(use for parse in parses for use in zip(parse.words, parse.tags, parse.lemmas, strict=True))
        self._uses = {word: (tag, lemma) for (word, tag, lemma), _ in reversed(uses.most_common())}
        self._hypernyms = hypernyms

    def tag(self, word: str) -> str:
        if word in self._uses:
            return self._uses[word][0]
        return "VERB" if (word, "VERB") in self._hypernyms and (word, "NOUN") not in self._hypernyms else "NOUN"

    def hypernym(self, word: str) -> str:
        """H of equation 8. A word with none stands for its part of speech."""
        tag, lemma = self._uses.get(word) or (self.tag(word), word.removesuffix("s"))
        forms = ((form, use) for form in (word, lemma) for use in ("", tag))
        return next((self._hypernyms[form] for form in forms if form in self._hypernyms), tag)


def dependency_tables(words: Sequence[str], parses: Sequence[Parse], lexicon: Lexicon) -> dict[str, Array]:
    arrays = {}
    for name, class_of, fewest in (("hypernym", lexicon.hypernym, _FEWEST_TOGETHER), ("tag", lexicon.tag, 1)):
        numbers: dict[str, int] = {}
        arrays[name] = np.array([numbers.setdefault(class_of(word), len(numbers)) for word in words], np.uint16)
        pairs, scores = pair_scores(parses, lambda word: numbers.get(class_of(word)), fewest)  # noqa: B023
        arrays |= sparse_table(f"by_{name}", pairs, scores)
    return arrays


def pair_scores(parses: Sequence[Parse], class_of: Callable[[str], int | None], fewest: int) -> tuple[Ids, Reals]:
    """B for each ordered pair of classes: the mean, over their meetings, of f_DR × f_T where a relation joins them."""
    meetings = []
    relations: dict[int, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for parse in parses:
        classes = np.array([-1 if (found := class_of(word)) is None else found for word in parse.words])
        known = classes[classes >= 0]
        earlier, later = np.triu_indices(len(known), 1)
        meetings.append(pack(known[earlier], known[later]))
        for head, dependent, relation in parse.arcs:
            if min(classes[head], classes[dependent]) >= 0:
                pair = pack(*classes[sorted((head, dependent))])
                relations[int(pair)][relation].append(parse.weight)
    pairs, counts = np.unique(np.concatenate(meetings), return_counts=True)
    together = dict(zip(pairs.tolist(), counts.tolist(), strict=True))
    scores = {
        pair: sum(len(weights) / together[pair] * sum(weights) for weights in by_relation.values()) / together[pair]
        for pair, by_relation in relations.items()
        if together.get(pair, 0) >= fewest
    }
    return np.array(list(scores), np.int64), np.array(list(scores.values()))
