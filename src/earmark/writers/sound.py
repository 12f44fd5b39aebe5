"""Encodes samples as a sound file."""

import io

import av
import numpy as np

from earmark.records import SAMPLE_RATE, Floats

WAV, MP3 = ("wav", "pcm_s16le"), ("mp3", "mp3")
_MP3_BIT_RATE = 32_000


def encode(samples: Floats, form: tuple[str, str]) -> bytes:
    data = io.BytesIO()
    with av.open(data, "w", format=form[0]) as output:
        stream = output.add_stream(form[1], rate=SAMPLE_RATE, layout="mono", bit_rate=_MP3_BIT_RATE)
        assert isinstance(stream, av.AudioStream)
        frame = av.AudioFrame.from_ndarray(np.clip(samples, -1, 1)[None], "fltp", "mono")
        frame.rate = SAMPLE_RATE
        output.mux(stream.encode(frame) + stream.encode(None))
    return data.getvalue()
