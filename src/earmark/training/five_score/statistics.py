"""What the significance and trigram scores take from a collection of articles."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from earmark.methods.five_score.tables import ID_BITS, START, UNKNOWN, Ids, Tables, pack, sparse_table
from earmark.models.hub import Array

_LSI_RANK = 48
_WORDS_AN_ARTICLE, _WORDS_A_TITLE = 20, 8
_MOST_NGRAMS = 100_000
_HELD_OUT_EVERY = 20


def retrieval_tables(articles: Sequence[Ids], titles: Sequence[Ids], vocabulary: int) -> dict[str, Array]:
    """Each article is kept only as its heaviest words, in no order that could be read."""
    counts = _counts([np.concatenate(pair) for pair in zip(articles, titles, strict=True)], vocabulary)
    idf = np.log(len(articles) / np.maximum((counts > 0).sum(axis=0), 1))
    weighted = csr_array(normalize(counts.log1p() * idf))
    _, strengths, directions = randomized_svd(weighted, min(_LSI_RANK, *weighted.shape), random_state=0)
    article_words, article_weights = _heaviest(weighted, _WORDS_AN_ARTICLE)
    return {
        "idf": idf.astype(np.float16),
        "lsi": np.rint(normalize(directions.T * strengths) * 127).astype(np.int8),
        "article_words": article_words,
        "article_weights": np.rint(normalize(article_weights) * 63).astype(np.uint8),
        "title_words": _heaviest(csr_array(_counts(titles, vocabulary) * idf), _WORDS_A_TITLE)[0],
    }


def _counts(documents: Sequence[Ids], vocabulary: int) -> csr_array:
    words = np.concatenate(documents)
    rows = np.repeat(np.arange(len(documents)), list(map(len, documents)))
    return csr_array(((words != UNKNOWN).astype(float), (rows, words)), shape=(len(documents), vocabulary))


def _heaviest(matrix: csr_array, count: int) -> tuple[Array, Array]:
    words, weights = np.zeros((matrix.shape[0], count), np.uint16), np.zeros((matrix.shape[0], count))
    for row in range(matrix.shape[0]):
        own = slice(*matrix.indptr[row : row + 2])
        best = np.sort(np.argsort(-matrix.data[own])[:count])
        words[row, : len(best)], weights[row, : len(best)] = matrix.indices[own][best], matrix.data[own][best]
    return words, weights


def trigram_tables(sentences: Sequence[Ids], vocabulary: int) -> dict[str, Array]:
    """The interpolation weights are fitted by EM on sentences held out from the counts."""
    trained = [sentence for n, sentence in enumerate(sentences) if n % _HELD_OUT_EVERY]
    partial = Tables((), _ngrams(trained, vocabulary), {})
    first, second, third = _triples(sentences[::_HELD_OUT_EVERY])
    unigram = partial.arrays["unigram"][third] + 1e-9
    chances = np.array(
        [unigram, partial.look_up("bigram", second, third), partial.look_up("trigram", first, second, third)]
    )
    mix = np.full(3, 1 / 3)
    for _ in range(30 if len(third) else 0):
        shares = chances * mix[:, None]
        mix = (shares / shares.sum(axis=0)).mean(axis=1)
    return _ngrams(sentences, vocabulary) | {"interpolation": mix.astype(np.float32)}


def _triples(sentences: Sequence[Ids]) -> tuple[Ids, Ids, Ids]:
    stream = np.concatenate([np.concatenate([[START, START], sentence]) for sentence in sentences])
    at = np.flatnonzero(stream > START)
    return stream[at - 2], stream[at - 1], stream[at]


def _ngrams(sentences: Sequence[Ids], vocabulary: int) -> dict[str, Array]:
    first, second, third = _triples(sentences)
    arrays = {"unigram": (np.bincount(third, minlength=vocabulary) / max(1, len(third))).astype(np.float32)}
    for name, ngrams in (("bigram", pack(second, third)), ("trigram", pack(first, second, third))):
        keys, counts = np.unique(ngrams, return_counts=True)
        _, context = np.unique(keys >> ID_BITS, return_inverse=True)
        chances = counts / np.bincount(context, counts)[context]
        # What was said only once is no statistic, and could be read back as text.
        kept = np.argsort(-counts, kind="stable")[: min(_MOST_NGRAMS, int((counts > 1).sum()))]
        arrays |= sparse_table(name, keys[kept], chances[kept])
    return arrays
