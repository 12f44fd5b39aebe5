"""Builds the five-score tables for one language."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from earmark.errors import InputError
from earmark.evaluation.corpus import Labelled, read_corpus
from earmark.language import detect_language, language_for
from earmark.language.punctuation import Break, written_breaks
from earmark.language.script import in_script
from earmark.language.words import split_words
from earmark.methods.five_score.tables import PAPER_WEIGHTS, SPECIAL_WORDS, Ids, Tables
from earmark.pipeline import Summarizer
from earmark.progress import progress
from earmark.readers.json_lines import read_json_lines
from earmark.training.five_score.dependencies import STOP_TAGS, Lexicon, dependency_tables
from earmark.training.five_score.hypernyms import read_hypernyms
from earmark.training.five_score.statistics import retrieval_tables, trigram_tables
from earmark.training.five_score.treebanks import read_treebank
from earmark.training.five_score.tuning import tuned_weights

FEWEST_ARTICLES = 10
_VOCABULARY = 24_000
_COMMON, _SHUNNED = 15, 0.25
Sentences = list[list[str]]


@dataclass(frozen=True)
class Sources:
    articles: Sequence[Path]
    treebanks: Sequence[Path]
    hypernyms: Path | None = None
    lemmas: Sequence[Path] = ()
    held_out: Sequence[Path] = ()


def train_five_score(sources: Sources, target: Path, listener: Summarizer) -> None:
    rows = list(_articles(sources.articles))
    if len(rows) < FEWEST_ARTICLES:
        raise InputError(f"{sources.articles[0]}: {len(rows)} articles are too few; give {FEWEST_ARTICLES} or more")
    language = listener.settings.language or detect_language(split_words(" ".join(text for _, text in rows[:50])))
    if language is None:
        raise InputError(f"{sources.articles[0]}: the articles are in neither English nor Mandarin")
    parses = [parse for path in sources.treebanks for parse in read_treebank(path)]
    if not any(parse.arcs for parse in parses):
        raise InputError(f"{sources.treebanks[0]}: it holds no trees")
    lexicon = Lexicon(parses, read_hypernyms(sources.hypernyms, sources.lemmas) if sources.hypernyms else {})
    titles, texts = [], []
    with progress("Reading articles", len(rows)) as done:
        for count, (title, text) in enumerate(rows, 1):
            titles.append(_sentences(title))
            texts.append(_sentences(text))
            done(count)

    uses = Counter(chain.from_iterable(chain(*titles, *texts, (parse.words for parse in parses))))
    function_words = language_for(language).function_words
    common = (word for word, _ in uses.most_common(_VOCABULARY) if any(map(str.isalnum, word)))
    words = list(dict.fromkeys([*SPECIAL_WORDS, *sorted(function_words), *common]))
    stop_words = function_words | _shunned_by_titles(titles, texts)
    is_stop = np.array([word in stop_words or lexicon.tag(word) in STOP_TAGS for word in words])
    tables = Tables(words, {}, PAPER_WEIGHTS)

    def content(sentence: Sequence[str]) -> Ids:
        """Summaries hold no stop words, so neither do the sequences that they are scored against."""
        ids = tables.ids(sentence)
        return np.compress(~is_stop[ids], ids)

    def whole(documents: Sequence[Sentences]) -> list[Ids]:
        return [content([*chain(*document)]) for document in documents]

    arrays = {"is_stop": is_stop} | retrieval_tables(whole(texts), whole(titles), len(words))
    arrays |= trigram_tables([content(sentence) for sentence in chain(*titles, *texts)], len(words))
    tables = replace(tables, arrays=arrays | dependency_tables(words, parses, lexicon))
    if sources.held_out:
        corpus = (item for path in sources.held_out for item in read_corpus(path, listener))
        own = [item for item in corpus if isinstance(item, Labelled) and item.message.transcript.language == language]
        if not own:
            raise InputError(f"{sources.held_out[0]}: it holds no marked sentence in the articles' language")
        tables = replace(tables, weights=tuned_weights(tables, own))
    tables.save(target, language)


def _shunned_by_titles(titles: Sequence[Sentences], texts: Sequence[Sentences]) -> set[str]:
    """Words such as "said" and "yesterday": common in an article's opening, yet seldom taken into its title."""
    opened, titled = Counter[str](), Counter[str]()
    for title, text in zip(titles, texts, strict=True):
        opened.update(opening := {*text[0]})
        titled.update(opening.intersection(chain(*title)))
    usual = titled.total() / max(1, opened.total())
    return {word for word, count in opened.items() if count >= _COMMON and titled[word] < _SHUNNED * usual * count}


def _articles(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for place, row in chain.from_iterable(map(read_json_lines, paths)):
        if not all(isinstance(row.get(name), str) and row[name].strip() for name in ("title", "text")):
            raise InputError(f'{place}: an article needs a "title" and a "text"')
        yield row["title"], row["text"]


def _sentences(text: str) -> Sentences:
    words = split_words(in_script(text.casefold().replace("’", "'"), "simplified"))
    sentences: Sentences = [[]]
    for word, kind in zip(words, written_breaks(words), strict=True):
        sentences[-1].append(word.text)
        if kind >= Break.SENTENCE:
            sentences.append([])
    return sentences
