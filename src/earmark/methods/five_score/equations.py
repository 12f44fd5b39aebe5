"""The five scores of Huang, Hsieh and Wu (2005), before they are scaled and weighted."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from earmark.methods.five_score.tables import START, UNKNOWN, Ids, Tables
from earmark.records import Contours, Reals, Word

_PASSAGE = 200  # words; a longer recording changes topic, so each passage retrieves its own article


def min_max(values: Reals) -> Reals:
    """From 0 to 1. A constant becomes 0, and NaN stays."""
    if np.isnan(values).all():
        return values
    scaled: Reals = (values - np.nanmin(values)) / ((np.nanmax(values) - np.nanmin(values)) or 1)
    return scaled


def prosody(words: Sequence[Word], contours: Contours) -> Reals:
    """A, equations 2 to 5. Equation 4's factor of 24 is left out, as it would swamp the energy."""
    energy, pitch = min_max(10 ** (contours.energy_db / 20)), min_max(80 * np.log10(contours.pitch_hz))

    def mean(frames: Reals, word: Word) -> float:
        own = frames[contours.frames(word.span)] if word.span else frames[:0]
        voiced = own[~np.isnan(own)]
        return float(voiced.mean()) if len(voiced) else 0.0

    return np.array([0.5 * mean(energy, word) + 0.5 * mean(pitch, word) for word in words])


def confidence(words: Sequence[Word]) -> Reals | None:
    """C, section 2.2. None if the transcript has no confidences."""
    known = np.array([word.confidence for word in words], float)
    return None if np.isnan(known).all() else np.where(np.isnan(known), np.nanmean(known), known)


def title_similarity(ids: Ids, tables: Tables) -> Reals:
    """P_LSI of equation 6: how near each word is to the title of the nearest article. 0 where none matches."""
    arrays, similarity = tables.arrays, np.zeros(len(ids))
    for passage in np.array_split(np.arange(len(ids)), -(-len(ids) // _PASSAGE)):
        own = ids[passage]
        query = np.bincount(own, minlength=len(tables.words)) * arrays["idf"] * ~arrays["is_stop"]
        query[UNKNOWN] = 0
        cosines = (query[arrays["article_words"]] * arrays["article_weights"]).sum(axis=1)
        title = arrays["title_words"][cosines.argmax()]
        if cosines.max() > 0:
            words, title_words = (arrays["lsi"][chosen].astype(np.float32) / 127 for chosen in (own, title))
            nearest = np.clip((words @ title_words.T).max(axis=1), 0, 1)
            # An unknown word is often a name, so it gets the passage's mean and not 0.
            similarity[passage] = np.where(own == UNKNOWN, nearest[own != UNKNOWN].mean(), nearest)
    return similarity


def significance(keys: Sequence[str], ids: Ids, similarity: Reals, tables: Tables) -> Reals:
    """R, equation 6."""
    counts = Counter(keys)
    scores: Reals = similarity * [counts[key] for key in keys] * tables.arrays["idf"][ids]
    return scores


def trigram(first: Ids, second: Ids, third: Ids, tables: Tables) -> Reals:
    """L, section 2.4: the interpolated probability of `third`."""
    uni, bi, tri = tables.arrays["interpolation"]
    shorter = uni * tables.arrays["unigram"][third] + bi * tables.look_up("bigram", second, third)
    probability: Reals = shorter + tri * tables.look_up("trigram", first, second, third)
    return probability


def dependency(earlier: Ids, later: Ids, tables: Tables) -> Reals:
    """B, equations 7 to 9, summed at training time: by the words' hypernyms, or else their parts of speech."""
    hypernyms, tags = tables.arrays["hypernym"].astype(np.int64), tables.arrays["tag"].astype(np.int64)
    specific = tables.look_up("by_hypernym", hypernyms[earlier], hypernyms[later])
    general = tables.look_up("by_tag", tags[earlier], tags[later])
    return np.where(earlier == START, 0, np.where(specific > 0, specific, general))
