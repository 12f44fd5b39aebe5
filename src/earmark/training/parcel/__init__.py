"""Trains Parcel on a marked corpus: one hull for each kind of input that the corpus has."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.errors import InputError
from earmark.evaluation.corpus import Labelled, read_corpus
from earmark.features.columns import TAGGER_FEATURE, Collection, Columns, word_columns
from earmark.language import language_for
from earmark.language.reading import Reading
from earmark.methods.parcel import as_matrix, tagger_column
from earmark.methods.parcel.model import PAPER_VERTICES, Entry, ParcelModel
from earmark.methods.tagger import Tagger
from earmark.pipeline import Summarizer
from earmark.settings import LANGUAGES
from earmark.training.parcel.plots import plot_hull, plot_single_features
from earmark.training.parcel.selection import ParcelSearch

FEWEST_MESSAGES = 6
_TEXT, _TIMES, _SOUND = (2, 3), (4, 5, 6), (7, 8, 9, 10)
# What each kind of input gives: plain text, a timed transcript, one with confidences, and each of those with audio.
_KINDS_OF_INPUT = (_TEXT, _TEXT + _TIMES, (1, *_TEXT, *_TIMES), _TEXT + _TIMES + _SOUND, (1, *_TEXT, *_TIMES, *_SOUND))

log = logging.getLogger(__name__)


def train_parcel(data: Sequence[Path], target: Path, listener: Summarizer, *, with_tagger: bool = False) -> None:
    """`listener` hears the corpus's audio, and must measure prosody."""
    corpus = [item for path in data for item in read_corpus(path, listener) if isinstance(item, Labelled)]
    if not corpus:
        raise InputError(f"{data[0]}: it holds no message with marked words")
    for language in sorted({item.message.transcript.language or "" for item in corpus}):
        own = [item for item in corpus if (item.message.transcript.language or "") == language]
        if language not in LANGUAGES:
            log.warning(
                "%s and %d more are in neither English nor Mandarin, and are left out", own[0].place, len(own) - 1
            )
            continue
        fit_parcel(own, language, target, Tagger() if with_tagger else None).save(target, language)
    if not any(target.iterdir()):
        raise InputError(f"{data[0]}: it holds no message in English or Mandarin")


def corpus_columns(corpus: Sequence[Labelled], collection: Collection, *, trained_on: bool) -> list[Columns]:
    return [word_columns(reading, collection, in_collection=trained_on) for reading in readings_of(corpus)]


def readings_of(corpus: Sequence[Labelled]) -> list[Reading]:
    return [
        Reading.of(item.message.transcript.words, language_for(item.message.transcript.language)) for item in corpus
    ]


def fit_parcel(
    corpus: Sequence[Labelled], language: str, plots: Path | None, tagger: Tagger | None = None
) -> ParcelModel:
    if len(corpus) < FEWEST_MESSAGES:
        raise InputError(
            f"{corpus[0].place}: {len(corpus)} messages in {language} are too few; give {FEWEST_MESSAGES} or more"
        )
    readings = readings_of(corpus)
    collection = Collection.of(readings)
    columns = corpus_columns(corpus, collection, trained_on=True)
    if tagger:
        columns = [own | tagger_column(tagger, reading) for own, reading in zip(columns, readings, strict=True)]
    searches: dict[tuple[int, ...], ParcelSearch] = {}
    entries = []
    for kind in _KINDS_OF_INPUT:
        features = (*kind, TAGGER_FEATURE) if tagger else kind
        messages = tuple(n for n, own in enumerate(columns) if {*features} <= {*own})
        if len(messages) < FEWEST_MESSAGES:
            continue
        if messages not in searches:  # kinds that the same messages serve share their curves
            searches[messages] = _search([corpus[n] for n in messages], [columns[n] for n in messages])
        search = searches[messages]
        hull = search.select(features)
        entries.append(Entry(features, None, hull))
        for name, (classifier, wanted) in PAPER_VERTICES.items():
            entries.append(
                Entry(features, name, search.hull([(classifier, tuple(n for n in wanted if n in features))]))
            )
        log.info(
            "%s, features %s: %d messages, area %.3f", language, ",".join(map(str, features)), len(messages), hull.area
        )
    if plots:
        plot_single_features(search.curves, plots / f"figure-1-{language}.png")
        plot_hull(hull, plots / f"figure-2-{language}.png")
    return ParcelModel(collection, entries)


def _search(corpus: Sequence[Labelled], columns: Sequence[Columns]) -> ParcelSearch:
    labels = np.concatenate([item.important for item in corpus])
    if labels.all() or not labels.any():
        which = "every word is marked" if labels.any() else "no word is marked"
        raise InputError(f"{corpus[0].place} and on: {which}, so there is only one class")
    groups = np.repeat(np.arange(len(corpus)), [len(item.important) for item in corpus])
    try:
        return ParcelSearch(np.concatenate([as_matrix(own) for own in columns]), labels, groups)
    except ValueError as error:
        raise InputError(f"{corpus[0].place} and on: too few messages have both marked and unmarked words") from error
