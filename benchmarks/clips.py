"""Transcribes clips of summaries again, to see whether the kept words survive the cutting and the dropped ones go.

uv run --group bench benchmarks/clips.py CORPORA
"""

import sys
from collections import Counter

from common import WORK, Remembering, corpus, messages, save

from earmark import Summarizer
from earmark.evaluation.overlap import letters

EVERY = {"asterisk-prompts": 2, "aishell": 3}


def units(words, language):
    """Characters for Chinese, where a clip is segmented otherwise than its source."""
    texts = [letters(word.text) for word in words]
    return Counter("".join(texts) if language == "zh" else texts)


def main(corpora):
    summarizer = Summarizer(engine=Remembering(), ratio=0.5)
    for name, every in EVERY.items():
        kept, dropped, clips = [], [], []
        for n, row in enumerate(corpus(corpora, name)[::every]):
            summary = summarizer.summarize(row["path"], clip=(path := WORK / f"clip-{n}.wav"))
            kept.append(units([word for word in summary.words if word.kept], summary.language))
            dropped.append(units([word for word in summary.words if not word.kept], summary.language))
            clips.append({"path": path, "n": n})
        total = found = leaked = 0
        # A few clips at a time, as a listener would hear a summary of several sentences.
        for samples, group in messages(clips, [15]):
            heard = summarizer.but(language=summary.language).transcribe(save(WORK / "clip.wav", samples))
            wanted, unwanted = (sum((part[clip["n"]] for clip in group), Counter()) for part in (kept, dropped))
            said = units(heard.words, summary.language)
            total, found, leaked = (
                total + wanted.total(),
                found + (wanted & said).total(),
                leaked + (said - wanted & unwanted).total(),
            )
        print(f"{name}: {len(clips)} clips, {total} kept;", end=" ")
        print(f"{found / total:.1%} heard, dropped ones add {leaked / total:.1%}")


if __name__ == "__main__":
    main(sys.argv[1])
