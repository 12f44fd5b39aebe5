"""Earmark's recogniser beside faster-whisper: errors and word times.

uv run --group bench benchmarks/recognition.py CORPORA [telephone] [times] [mandarin]
"""

import json
import re
import sys
from difflib import SequenceMatcher

import numpy as np
from common import WORK, Peer, Remembering, character_error, corpus, messages, phone_line, word_error

from earmark import Summarizer


def telephone(corpora):
    """Each file goes to both, with the language detected."""
    sets = {"harper-valley": [(row["path"], row["text"]) for row in corpus(corpora, "harper-valley")]}
    for name in ("asterisk-prompts", "timit"):
        sets[name] = [
            (phone_line(WORK / "telephone" / f"{name}-{n}.wav", samples), " ".join(row["text"] for row in rows))
            for n, (samples, rows) in enumerate(messages(corpus(corpora, name), [25, 12, 45, 20, 70]))
        ]
    peer, earmark, results = Peer(), Summarizer(), {}
    for name, files in sets.items():
        heard = earmark.transcribe_many([path for path, _ in files])
        results[name] = [
            (reference, ours.transcript, peer.transcribe(path)["text"], ours.duration)
            for (path, reference), ours in zip(files, heard, strict=True)
        ]
    (WORK / "telephone" / "heard.json").write_text(json.dumps(results, indent=1))
    results["all"] = [row for rows in results.values() for row in rows]
    for name, rows in results.items():
        references, ours, theirs, audio = zip(*rows, strict=True)
        print(
            f"{name}: {len(rows)} files, {sum(audio):.0f} s; word error {word_error(references, ours):.2%}"
            f" (peer {word_error(references, theirs):.2%})"
        )


def times(corpora):
    """Distance from TIMIT's word boundaries, over the words that each got right."""
    peer, earmark, errors = Peer(), Summarizer(language="en"), {"earmark": [], "peer": []}
    for row in corpus(corpora, "timit"):
        ours = [(word.text, *word.span) for word in earmark.transcribe(row["path"]).words]
        for name, words in (("earmark", ours), ("peer", peer.transcribe(row["path"], "en")["words"])):
            heard = [re.sub(r"[^a-z']", "", text.lower()) for text, _, _ in words]
            for a, b, size in SequenceMatcher(None, [w["word"] for w in row["words"]], heard).get_matching_blocks():
                for true, (_, start, end) in zip(row["words"][a : a + size], words[b : b + size], strict=True):
                    errors[name] += [abs(start - true["start"]), abs(end - true["end"])]
    for name, found in errors.items():
        print(
            f"{name}: {len(found)} boundaries, mean error {np.mean(found) * 1000:.0f} ms,"
            f" median {np.median(found) * 1000:.0f} ms, {np.mean(np.array(found) <= 0.1):.1%} within 100 ms"
        )


def mandarin(corpora):
    """Each sentence as a file of its own, with the language detected. Hearings are kept in .work/hearings."""
    earmark, rows = Summarizer(engine=Remembering()), corpus(corpora, "aishell")
    heard = [result.transcript for result in earmark.transcribe_many(row["path"] for row in rows)]
    print(
        f"aishell: {len(rows)} sentences, character error {character_error([row['text'] for row in rows], heard):.2%}"
    )


if __name__ == "__main__":
    for part in sys.argv[2:] or ["telephone", "times", "mandarin"]:
        {"telephone": telephone, "times": times, "mandarin": mandarin}[part](sys.argv[1])
