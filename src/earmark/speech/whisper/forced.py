"""Forced alignment: times for a text that is already known."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from earmark.language.words import word_ranges
from earmark.models.sessions import softmax
from earmark.models.whisper import WhisperModel
from earmark.speech.recognizer import Piece
from earmark.speech.track import SpeechTrack
from earmark.speech.whisper.alignment import align
from earmark.speech.whisper.decoding import Step, Windows, heard_frames

_MOST_TOKENS = 300
_HEARD = 3.0  # minus the log-probability that parts tokens spoken in a window from those that are not


def force(model: WhisperModel, track: SpeechTrack, language: str, text: str) -> Iterator[Piece]:
    """The pieces join to `text`, less any end of it for which the sound runs out."""
    edges = [0, *(stop for _, stop in word_ranges(text))][:-1]
    space = " " if text[:1].isascii() else ""
    words = [model.tokens(space * (not a) + text[a:b]) for a, b in zip(edges, [*edges[1:], len(text)], strict=True)]
    start = 0.0
    while words and start < track.duration:
        span = track.window_from(start)
        sound = track.samples(span)
        stops = [stop for stop in np.cumsum([len(word) for word in words]).tolist() if stop <= _MOST_TOKENS]
        tokens, prompt = [token for word in words[: len(stops)] for token in word], model.spec.prompt(language)
        fed = Windows(model, sound).encoded.feed([prompt + tokens], 0)
        logits, attention = (part[0, len(prompt) - 1 :] for part in fed)
        chances = np.maximum(softmax(logits[:, : model.spec.end + 1]), 1e-9)
        own = chances[np.arange(len(tokens)), tokens]
        taken = len(stops)
        if span.end < track.duration:  # this window takes the words up to where the model would stop
            merit = np.append(0, np.cumsum(np.log(own) + _HEARD)) + np.log(chances[:, -1]) / 2
            taken = int(merit[[0, *stops]].argmax())
        steps = [
            Step(tokens[n], float(own[n]), attention[n, :, : heard_frames(sound)]) for n in range([0, *stops][taken])
        ]
        for piece in align(model, sound, steps).pieces:
            yield replace(piece, span=piece.span and track.in_recording(piece.span.shifted(span.start)))
        words, start = words[taken:], span.end
