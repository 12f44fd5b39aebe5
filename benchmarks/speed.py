"""Times each feature through each interface, on a usual input and one ten times its size.

uv run --group bench benchmarks/speed.py CORPORA [voicemail] [process] [long] [outputs] [training]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import time
from statistics import median

import numpy as np
from common import HERE, WORK, Peer, corpus, messages, peer_command, phone_line

from earmark import Parcel, Summarizer
from earmark.records import SAMPLE_RATE
from earmark.settings import METHODS

EARMARK = [sys.executable, "-m", "earmark"]
DATA = HERE.parent / "data"


def seconds(job, *arguments, times=3, **options):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        job(*arguments, **options)
        taken.append(time.perf_counter() - began)
    return median(taken)


def run(*command, given=None):
    subprocess.run(command, input=given, text=True, check=True, capture_output=True)


def speech(corpora, length):
    """Dense speech through a phone codec."""
    rows = [row for row in corpus(corpora, "asterisk-prompts") if 3 < row["seconds"] < 20]
    random.Random(length).shuffle(rows)
    samples, _ = next(messages(rows, [length + 1.5]))
    return phone_line(WORK / "speed" / f"{length}.wav", samples[: length * SAMPLE_RATE])


def voicemail(corpora):
    """Models loaded: audio to finished summary, beside the peer's transcription alone."""
    peer, earmark = Peer(), Summarizer()
    for path in [*(speech(corpora, length) for length in (5, 25, 90)), HERE.parent / "examples" / "voicemail.wav"]:
        ours, theirs, message = seconds(earmark.summarize, path), seconds(peer.transcribe, path), earmark.read(path)
        after = (f"{name} {seconds(earmark.but(method=name).summarize, message) / ours:.1%}" for name in METHODS)
        print(f"{path.name}: {ours:.2f} s, {theirs / ours:.2f} times the peer; after recognition:", *after)


def process(corpora):
    path = speech(corpora, 25)
    ours = seconds(run, *EARMARK, "summarize", path)
    theirs = seconds(run, *peer_command("small"), given=json.dumps({"path": str(path), "language": None}))
    usage = os.wait4(subprocess.Popen([*EARMARK, "summarize", path], stdout=subprocess.DEVNULL).pid, 0)[2]
    print(f"whole process: {ours:.2f} s, {theirs / ours:.2f} times the peer, peak {usage.ru_maxrss / 1000:.0f} MB")
    bare = seconds(run, sys.executable, "-c", "pass", times=15)
    print(f"--help: {seconds(run, *EARMARK, '--help', times=15) / bare:.1f} times a bare Python")


def long(corpora):
    """An hour is about 9,000 words."""
    lines = (DATA / "train" / "news-en-1.jsonl").read_text("utf-8").replace("key: ", "").splitlines()
    words = " ".join(json.loads(line)["text"] for line in lines).replace("[", "").replace("]", "").split()
    for method in METHODS:
        for budget in ({}, {"ratio": 0.3}):
            summarize = Summarizer(method=method, **budget).summarize_text
            summarize("Loads the model.")
            print(
                method,
                budget,
                *(
                    f"{count} words {seconds(summarize, ' '.join(words[:count]), times=1):.2f} s"
                    for count in (900, 9000)
                ),
            )


def outputs(corpora):
    earmark = Summarizer()
    for length in (25, 250):
        message = earmark.read(speech(corpora, length))
        targets = {"summary": {}, "clip": {"clip": WORK / "clip.wav"}, "report": {"report": WORK / "report.html"}}
        print(
            f"{length} s:",
            *(f"{name} {seconds(earmark.summarize, message, **to):.2f} s" for name, to in targets.items()),
        )


def training(corpora):
    """Parcel on ten features of 90 words a message, of which four carry some signal."""
    chance = np.random.default_rng(0)
    lines = [
        line for path in sorted(DATA.glob("train/voicemails-en*")) for line in path.read_text("utf-8").splitlines()
    ]
    for count in (200, 2000):
        labels = chance.random(count * 90) < 0.32
        matrix = chance.normal(size=(len(labels), 10)) + labels[:, None] * [0.2, 1, 0.8, 0.6, 0, 0, 0, 0, 0, 0]
        matrix[:, [2, 4, 5]] = matrix[:, [2, 4, 5]] > 1
        fit = seconds(Parcel().fit, matrix, labels, np.arange(len(labels)) // 90, times=1)
        (data := WORK / "speed.jsonl").write_text("\n".join(lines[:count]), "utf-8")
        shutil.rmtree(model := WORK / "speed-model", ignore_errors=True)
        train = seconds(run, *EARMARK, "train", "parcel", data, "-o", model, times=1)
        evaluate = seconds(run, *EARMARK, "evaluate", data, "--method", "parcel", times=1)
        print(
            f"{count} messages: Parcel.fit {fit:.0f} s; on text, train parcel {train:.0f} s, evaluate {evaluate:.0f} s"
        )


PARTS = {
    part.__name__: part for part in (process, voicemail, long, outputs, training)
}  # a child's peak counts this process's

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](sys.argv[1])
