"""Times each feature through each interface, on a usual input and one ten times its size.

uv run --group bench benchmarks/speed.py CORPORA [voicemail] [folder] [mandarin] [process] [memory] [long]
    [outputs] [training] [service]
"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from statistics import median

import numpy as np
from common import HERE, WORK, Peer, character_error, corpus, load, messages, peer_command, phone_line, save, word_error

from earmark import Parcel, Summarizer
from earmark.records import SAMPLE_RATE
from earmark.settings import METHODS

EARMARK = [sys.executable, "-m", "earmark"]
DATA = HERE.parent / "data"
# The peer is installed with its bytecode, so Earmark must be free to keep its own.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def seconds(job, *arguments, times=3, **options):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        job(*arguments, **options)
        taken.append(time.perf_counter() - began)
    return median(taken)


def in_turn(*jobs, times):
    """Each job's median, after a round to warm up. Taking turns, they share the machine's slow spells."""
    rounds = [[seconds(job, times=1) for job in jobs] for _ in range(times + 1)]
    return np.median(rounds[1:], axis=0)


def peak_megabytes(*command):
    """Through a small process, since a child's peak starts at its parent's."""
    script = "import os, subprocess, sys; print(os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)[2].ru_maxrss)"
    return int(subprocess.check_output([sys.executable, "-c", script, *command]).split()[-1]) * 1024 / 1e6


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
        ours, theirs = in_turn(partial(earmark.summarize, path), partial(peer.transcribe, path), times=3)
        print(f"{path.name}: {ours:.2f} s, the peer {theirs:.2f} s, {theirs / ours:.2f} times;", end=" ")
        message, reading = earmark.read(path), seconds(earmark.read, path)
        after = {name: seconds(earmark.but(method=name).summarize, message) for name in METHODS}
        print("after recognition:", *(f"{name} {taken / (reading + taken):.1%}" for name, taken in after.items()))


def folder(corpora):
    """50 voicemails of about 25 s on average, models loaded, in two halves that each side takes in turn."""
    rows, files = corpus(corpora, "asterisk-prompts") + corpus(corpora, "timit"), {}
    for n, (samples, said) in zip(range(50), messages(rows, [22, 10, 40, 18, 26]), strict=False):
        files[phone_line(WORK / "folder" / f"{n:02}.wav", samples)] = " ".join(row["text"] for row in said)
    peer, earmark, paths = Peer(), Summarizer(), list(files)
    peer.transcribe(paths[1])
    list(earmark.summarize_many([paths[1]] * 16))
    ours, theirs, our_time = [], [], 0
    for half in (paths[:25], paths[25:]):
        our_time += seconds(ours.extend, earmark.summarize_many(half), times=1)
        theirs += map(peer.transcribe, half)
    their_time, said = sum(result["seconds"] for result in theirs), files.values()
    print(
        f"{len(ours)} files, {sum(result.duration for result in ours):.0f} s: {our_time:.1f} s,"
        f" the peer {their_time:.1f} s, {their_time / our_time:.2f} times;"
        f" word error {word_error(said, [result.transcript for result in ours]):.2%}"
        f" (peer {word_error(said, [result['text'] for result in theirs]):.2%})"
    )


def mandarin(corpora):
    """News sentences joined into messages. Detecting the language costs the peer a second pass of its encoder."""
    peer, earmark, heard = Peer("large-v3-turbo"), Summarizer(), []
    joined = zip(range(3), messages(corpus(corpora, "aishell"), [5, 25, 60]), strict=False)
    files = {save(WORK / "speed" / f"zh-{n}.wav", samples): rows for n, (samples, rows) in joined}
    peer.transcribe(warm_up := next(iter(files)), "zh")
    earmark.summarize(warm_up)
    for path, rows in files.items():
        for language in (None, "zh"):
            theirs, began = peer.transcribe(path, language), time.perf_counter()
            ours = earmark.but(language=language).summarize(path)
            taken = time.perf_counter() - began
            print(
                f"{ours.duration:.0f} s, language {'given' if language else 'detected'}: {taken:.2f} s,"
                f" the peer {theirs['seconds']:.2f} s, {theirs['seconds'] / taken:.2f} times"
            )
        heard.append(("".join(row["text"] for row in rows), ours.transcript, theirs["text"]))
    said, ours, theirs = zip(*heard, strict=True)
    print(f"character error {character_error(said, ours):.2%} (peer {character_error(said, theirs):.2%})")


def process(corpora):
    path = speech(corpora, 25)
    peer = partial(run, *peer_command("small"), given=json.dumps({"path": str(path), "language": None}))
    ours, theirs = in_turn(partial(run, *EARMARK, "summarize", path), peer, times=5)
    print(f"whole process: {ours:.2f} s, the peer {theirs:.2f} s, {theirs / ours:.2f} times")
    ours, bare = in_turn(partial(run, *EARMARK, "--help"), partial(run, sys.executable, "-c", "pass"), times=25)
    print(f"--help: {ours * 1000:.0f} ms, {ours / bare:.1f} times a bare Python")


def memory(corpora):
    hour = save(WORK / "speed" / "hour.wav", np.tile(load(speech(corpora, 240)), 15))
    inputs = {"25 s": [speech(corpora, 25)], "4 of 90 s": [speech(corpora, 90)] * 4, "an hour": [hour]}
    for name, paths in inputs.items():
        began = time.perf_counter()
        print(f"{name}: {peak_megabytes(*EARMARK, 'summarize', *paths):.0f} MB, {time.perf_counter() - began:.1f} s")
    with tempfile.TemporaryDirectory() as empty:
        build = ["env", f"EARMARK_CACHE={empty}", *EARMARK, "download", "--language", "zh"]
        print(f"building large-v3-turbo: {peak_megabytes(*build):.0f} MB")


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
        path = speech(corpora, length)
        message, command = earmark.read(path), seconds(run, *EARMARK, "summarize", path, times=1)
        targets = {"summary": {}, "clip": {"clip": WORK / "clip.wav"}, "report": {"report": WORK / "report.html"}}
        print(
            f"{length} s: command line {command:.2f} s, Python {seconds(earmark.summarize, path, times=1):.2f} s;",
            "after recognition:",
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


def service(corpora):
    from service import timings  # which imports this module

    timings(corpora)


PARTS = {
    part.__name__: part for part in (voicemail, folder, mandarin, process, memory, long, outputs, training, service)
}

if __name__ == "__main__":
    for name in sys.argv[2:] or PARTS:
        PARTS[name](sys.argv[1])
