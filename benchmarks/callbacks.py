"""Spoken phone numbers through a noisy GSM line: how often the callback is right, and how honest `sure` is.

    uv run --group bench benchmarks/callbacks.py CORPORA [SNR_DB]

The thresholds were chosen on AN4's even-numbered speakers, so this measures the odd-numbered ones. Their failures
were once looked at, and led to mending two faults, so they are not strictly held out.
"""

import sys

from common import WORK, Peer, corpus, load, phone_line

from earmark import Summarizer
from earmark.language import ENGLISH
from earmark.language.reading import Reading
from earmark.language.words import split_words

SEEDS = range(10, 15)


def digits_in(text):
    reading = Reading.of(split_words(text.replace(",", " ").replace(".", " ")), ENGLISH)
    return "".join(group.digits for group in ENGLISH.digit_groups(reading.keys, reading.breaks))


def main(corpora, snr_db="15"):
    rows = [row for row in corpus(corpora, "an4") if row["kind"] == "phone_number"][1::2]
    peer, earmark, outcomes, peer_right = Peer(), Summarizer(), [], 0
    for seed in SEEDS:
        for n, row in enumerate(rows):
            path = phone_line(WORK / "callback.wav", load(row["path"]), float(snr_db), seed * 100 + n)
            truth, callback = digits_in(row["text"]), earmark.summarize(path).callback
            outcomes.append((bool(callback) and callback.number == truth, bool(callback) and callback.sure))
            peer_right += digits_in(peer.transcribe(path, "en")["text"]) == truth
    right = [sure for is_right, sure in outcomes if is_right]
    print(
        f"{len(outcomes)} trials at {snr_db} dB: right {len(right) / len(outcomes):.1%}"
        f" (peer {peer_right / len(outcomes):.1%}), wrong yet sure {outcomes.count((False, True)) / len(outcomes):.1%},"
        f" right but doubted {right.count(False) / len(right):.1%}"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
