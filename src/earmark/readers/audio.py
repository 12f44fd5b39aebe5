"""Decodes any audio that FFmpeg's libraries know to one channel at 16 kHz."""

from collections.abc import Iterator
from typing import BinaryIO

import av
import numpy as np

from earmark.errors import InputError
from earmark.records import SAMPLE_RATE, Floats, Recording

MOST_HOURS = 4

# Telephone formats with no header, as Asterisk names them: FFmpeg's demuxer, and the sample rate.
HEADERLESS = {
    ".gsm": ("gsm", 8000),
    ".ulaw": ("mulaw", 8000),
    ".alaw": ("alaw", 8000),
    ".g722": ("g722", None),
    ".sln": ("s16le", 8000),
    ".sln16": ("s16le", 16000),
}
# A playlist is no recording: reading one would open the files and addresses that it names.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,nistsphere,ogg,qcp,voc,w64,wav,wv"
)
_SAMPLES_AT_ONCE = 1 << 16


def read_audio(file: BinaryIO, suffix: str = "") -> Recording:
    """The format is known by content. `suffix` counts only for headerless formats."""
    demuxer, options = None, {"format_whitelist": _CONTAINERS}
    has_header = file.read(4) in (b"RIFF", b".snd")
    file.seek(0)
    if suffix.lower() in HEADERLESS and not has_header:
        demuxer, rate = HEADERLESS[suffix.lower()]
        options = {"sample_rate": str(rate)} if rate else {}
    try:
        with av.open(_Nameless(file), "r", format=demuxer, options=options, metadata_errors="ignore") as container:
            if not container.streams.audio:
                raise InputError("the file has no sound track")
            return Recording(_gather(_decode(container)))
    except av.FFmpegError as error:
        raise InputError("not audio in a format that can be decoded") from error


class _Nameless:
    """Hides the file's name, from which FFmpeg would guess the format."""

    def __init__(self, file: BinaryIO) -> None:
        self.read, self.tell, self._seek = file.read, file.tell, file.seek

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            return self._seek(offset, whence)
        except (OSError, ValueError):  # a damaged header points outside the file
            return -1


def _decode(container: av.container.InputContainer) -> Iterator[Floats]:
    """Blocks of (channel, sample)."""
    resampler, source_format = None, None
    for frame in _frames(container):
        if (frame_format := (frame.format.name, frame.layout.name, frame.rate)) != source_format:
            if resampler:
                yield from map(_as_array, resampler.resample(None))
            resampler = av.AudioResampler("fltp", rate=SAMPLE_RATE, frame_size=_SAMPLES_AT_ONCE)
            source_format = frame_format
        assert resampler
        frame.pts = None
        yield from map(_as_array, resampler.resample(frame))
    if resampler:
        yield from map(_as_array, resampler.resample(None))


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """A recording that was cut off ends in a broken packet; the sound before it still counts."""
    decoded, broken = 0, []
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            broken.append(error)
            continue
        decoded += len(frames)
        yield from frames
    if len(broken) > max(1, decoded // 50):
        raise InputError(f"the audio is damaged: {len(broken)} of its packets cannot be decoded")


def _as_array(frame: av.AudioFrame) -> Floats:
    return np.nan_to_num(np.asarray(frame.to_ndarray(), np.float32), posinf=0, neginf=0)


def _gather(blocks: Iterator[Floats]) -> Floats:
    samples = bytearray()  # grows in place, where joining blocks would need the memory twice
    for block in blocks:
        samples += _mix(block).tobytes()
        if len(samples) > MOST_HOURS * 3600 * SAMPLE_RATE * block.itemsize:
            raise InputError(f"the recording is longer than the limit of {MOST_HOURS} hours")
    return np.frombuffer(samples, np.float32)


def _mix(block: Floats) -> Floats:
    """The mean of the channels, but for a pair wired in opposite phase, which would cancel out."""
    mean: Floats = block.mean(axis=0)
    power = np.square(block).mean(axis=1)
    loudest: Floats = block[power.argmax()]
    return loudest if np.square(mean).mean() < 0.01 * power.max() else mean
