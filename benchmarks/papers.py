"""Builds the corpora for the two papers' methods, trains the shipped models, and measures the papers' tables.

    uv run --group bench benchmarks/papers.py CORPORA [corpora] [parcel] [five-score] [table-3] [ablation] [table-1]

`corpora` comes first, and needs Piper in the peers' environment. What was heard is remembered in .work/hearings:
delete that after changing the recogniser.
"""

import json
import logging
import random
import shutil
import subprocess
import sys
from itertools import compress
from pathlib import Path

import numpy as np
from common import HERE, PEER_BIN, WORK, Remembering, corpus, load, phone_line
from sklearn.metrics import roc_auc_score

from earmark import Summarizer
from earmark.evaluation import bootstrap, evaluate
from earmark.evaluation.corpus import read_corpus
from earmark.evaluation.marks import parse_marks
from earmark.features.columns import FEATURE_NAMES, Collection
from earmark.language.words import split_words
from earmark.methods.parcel import as_matrix
from earmark.methods.parcel.model import ParcelModel
from earmark.models.sessions import ASSETS
from earmark.readers.json_lines import read_json_lines
from earmark.settings import PRESETS
from earmark.training.five_score import Sources, train_five_score
from earmark.training.parcel import corpus_columns, readings_of, train_parcel
from earmark.training.parcel.selection import ParcelSearch

PAPERS, TRAIN = WORK / "papers", HERE.parent / "data" / "train"
SYNTHETIC_TRAIN, SYNTHETIC_TEST, TEXT_MESSAGES, TUNING_SENTENCES = 60, 30, 600, 150
listener = Summarizer(engine=Remembering(), prosody=True)


def write(name, rows):
    PAPERS.mkdir(parents=True, exist_ok=True)
    (PAPERS / f"{name}.jsonl").write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), "utf-8")


def read(*names):
    return [item for name in names for item in read_corpus(PAPERS / f"{name}.jsonl", listener)]


def rows_of(*paths):
    return [row for path in paths for _, row in read_json_lines(path)]


def shuffled(pattern):
    rows = rows_of(*sorted(TRAIN.glob(pattern)))
    random.Random(0).shuffle(rows)
    return rows


def make_corpora(corpora):
    """real-speech.jsonl holds a level for each word: 2 for the core, 1 for what is kept next, 0 for the rest."""
    known = {
        row["audio"]: row for name in ("harper-valley", "asterisk-prompts", "aishell") for row in corpus(corpora, name)
    }
    parts = {}
    for label in rows_of(HERE / "real-speech.jsonl"):
        row = known[label["audio"]]
        tokens = [word.text + word.after.strip() for word in split_words(row["text"])]
        for level, depth in (("2", "core"), ("1", "longer")):
            keep = [[int(mark >= level) for mark in label["levels"]]]
            name = f"real-{label['language']}-{depth}-{label['split']}"
            parts.setdefault(name, []).append({"audio": str(row["path"].resolve()), "tokens": tokens, "keep": keep})
    for name, rows in parts.items():
        write(name, rows)

    english = [
        row
        for row in shuffled("voicemails-en-[1-4].jsonl")
        if 200 < len(row["text"]) < 520 and row["text"][0].isupper()
    ]
    spoken = english[: SYNTHETIC_TRAIN + SYNTHETIC_TEST]
    jobs = [
        {
            "text": "".join(w.text + w.after for w in parse_marks(row["text"]).words),
            "path": str(PAPERS / f"voice-{n}.wav"),
        }
        for n, row in enumerate(spoken)
    ]
    if not Path(jobs[-1]["path"]).exists():
        subprocess.run([PEER_BIN / "python", HERE / "speak.py"], input=json.dumps(jobs), text=True, check=True)
        for n, job in enumerate(jobs):
            phone_line(Path(job["path"]), load(job["path"]), 25, n)
    spoken = [{"text": row["text"], "audio": job["path"]} for row, job in zip(spoken, jobs, strict=True)]
    write("synthetic-train", spoken[:SYNTHETIC_TRAIN])
    write("synthetic-test", spoken[SYNTHETIC_TRAIN:])
    for language, rows in (("en", english[len(spoken) :]), ("zh", shuffled("voicemails-zh-*"))):
        write(f"text-{language}-train", rows[:TEXT_MESSAGES])
        write(f"text-{language}-test", rows[TEXT_MESSAGES : TEXT_MESSAGES + 200])
        write(f"news-{language}", shuffled(f"news-{language}-[2-9].jsonl")[:TUNING_SENTENCES])

    text = Path(corpora) / "text"
    # Headlines that are deletions from a news item's first sentence stand in for English titles.
    sentences = rows_of(text / "google-compression" / "eval_rest.jsonl.gz")
    write(
        "articles-en",
        ({"title": " ".join(compress(r["tokens"], r["keep"][0])), "text": " ".join(r["tokens"])} for r in sentences),
    )
    news = rows_of(text / "zh-tv-news" / "briefs.jsonl.gz") + rows_of(text / "zh-tv-news" / "stories.jsonl.gz")[::4]
    write("articles-zh", ({"title": row["title"], "text": row["text"]} for row in news if row["title"] and row["text"]))


def ship_parcel(corpora):
    names = ["text-en-train", "text-zh-train", "synthetic-train", "real-en-core-train", "real-zh-core-train"]
    target = ASSETS / "parcel"
    target.mkdir(exist_ok=True)
    train_parcel([PAPERS / f"{name}.jsonl" for name in names], target, listener)
    for figure in target.glob("*.png"):
        shutil.move(figure, (HERE.parent / "docs" if "-en" in figure.name else PAPERS) / figure.name)


def ship_five_score(corpora):
    text, wordnet, target = Path(corpora) / "text", Path("/usr/share/wordnet"), ASSETS / "five_score"
    target.mkdir(exist_ok=True)
    treebanks = {
        "en": [text / "gum" / "open_train.ptb.gz", text / "ud-english" / "train.conllu.gz"],
        "zh": [
            text / "ud-chinese" / f"{name}.conllu.gz"
            for name in ("gsd_train_r1.4", "gsdsimp_dev", "gsdsimp_test", "pud")
        ],
    }
    for language, lemmas in (("en", []), ("zh", sorted((text / "zh-wordnets").glob("*.tab.gz")))):
        held_out = [PAPERS / f"news-{language}.jsonl", PAPERS / f"real-{language}-longer-train.jsonl"]
        train_five_score(
            Sources([PAPERS / f"articles-{language}.jsonl"], treebanks[language], wordnet, lemmas, held_out),
            target,
            listener,
        )


def show(name, items, measures, **options):
    for result in evaluate(items, listener.but(**options)):
        cells = (
            f"{result.measures[m]:.3f} ({result.intervals[m][0]:.2f} to {result.intervals[m][1]:.2f})" for m in measures
        )
        print(f"| {name} | {result.language}, {result.messages} |", " | ".join(cells), "|")


def table_3(corpora):
    for names in (["real-en-core-test"], ["real-zh-core-test"], ["synthetic-test"]):
        items = read(*names)
        for preset in (*PRESETS["parcel"], None):
            show(
                f"{names[0]} {preset}",
                items,
                ("corr", "sub", "del", "ins", "ser", "ser_table"),
                method="parcel",
                preset=preset,
                guards=False,
            )
    for language, names in (
        ("en", ["real-en-core-test", "synthetic-test"]),
        ("en", ["text-en-test"]),
        ("zh", ["real-zh-core-test"]),
        ("zh", ["text-zh-test"]),
    ):
        model, items = ParcelModel.load(ASSETS / "parcel", language), read(*names)
        columns = corpus_columns(items, model.collection, trained_on=False)
        matrix, labels = (
            np.concatenate([as_matrix(own) for own in columns]),
            np.concatenate([item.important for item in items]),
        )
        hull = model.hull_for(columns[0], None)
        # The shipped vertices as they fall on new words, in their own order: none is dropped for falling badly.
        accepted = hull.acceptances(matrix)
        area = np.trapezoid(accepted[:, labels].mean(axis=1), accepted[:, ~labels].mean(axis=1))
        single = {n: max(own := roc_auc_score(labels, matrix[:, n]), 1 - own) for n in columns[0]}
        best = max(single, key=single.get)
        print(f"{names}: hull {area:.3f}, best single feature ({FEATURE_NAMES[best]}) {single[best]:.3f}")


def ablation(corpora):
    """Trained and measured on real speech alone. Intervals resample whole test recordings."""
    for language in ("en", "zh"):
        train, test = read(f"real-{language}-core-train"), read(f"real-{language}-core-test")
        collection = Collection.of(readings_of(train))
        matrix = np.concatenate([as_matrix(own) for own in corpus_columns(train, collection, trained_on=True)])
        groups = np.repeat(np.arange(len(train)), [len(item.important) for item in train])
        search = ParcelSearch(matrix, np.concatenate([item.important for item in train]), groups)
        hulls = {
            name: search.select(features)
            for name, features in (("lexical", (1, 2, 3)), ("prosodic", range(4, 11)), ("both", range(1, 11)))
        }
        outcomes = [
            (item.important, {name: hull.ranking(hull.acceptances(as_matrix(own))) for name, hull in hulls.items()})
            for item, own in zip(test, corpus_columns(test, collection, trained_on=False), strict=True)
        ]

        def areas(chosen):
            labels = np.concatenate([important for important, _ in chosen])
            found = {
                name: roc_auc_score(labels, np.concatenate([ranks[name] for _, ranks in chosen]))
                for name in chosen[0][1]
            }
            return found | {"both less lexical": found["both"] - found["lexical"]}

        intervals = bootstrap(outcomes, areas)
        print(
            language,
            len(train),
            len(test),
            *(
                f"| {name} {area:.3f} ({intervals[name][0]:.2f} to {intervals[name][1]:.2f})"
                for name, area in areas(outcomes).items()
            ),
        )


def table_1(corpora):
    items, measures = (
        read("real-zh-longer-test"),
        ("character_accuracy", "character_ins", "character_del", "character_sub"),
    )
    for scores in ("A", "C", "R", "L", "B", "CLRB", "ACLRB"):
        show(scores, items, measures, method="five-score", scores=scores, preset="paper", guards=False)
    show("tuned, with guards", items, measures, method="five-score")
    show("tagger", items, measures)


STEPS = {
    "corpora": make_corpora,
    "parcel": ship_parcel,
    "five-score": ship_five_score,
    "table-3": table_3,
    "ablation": ablation,
    "table-1": table_1,
}

if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("earmark").setLevel(logging.INFO)
    for step in sys.argv[2:] or STEPS:
        STEPS[step](sys.argv[1])
