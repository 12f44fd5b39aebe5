"""Decodes any audio that FFmpeg's libraries know to one channel at 16 kHz."""

from collections.abc import Iterator
from itertools import accumulate
from typing import Any, BinaryIO

import av
import numpy as np

from earmark.errors import InputError
from earmark.records import SAMPLE_RATE, Floats, Recording, Seconds

MOST_SECONDS: Seconds = 4 * 3600

# Telephone formats with no header, as Asterisk names them: FFmpeg's demuxer, and the sample rate.
HEADERLESS: dict[str, tuple[str, int | None]] = {
    ".gsm": ("gsm", 8000),
    ".g722": ("g722", None),
    **dict.fromkeys((".ulaw", ".pcm", ".ul", ".ulw", ".mu"), ("mulaw", 8000)),
    **dict.fromkeys((".alaw", ".al", ".alw"), ("alaw", 8000)),
    **dict.fromkeys((".sln", ".slin"), ("s16le", 8000)),
    **{f".sln{khz}": ("s16le", 44100 if khz == 44 else khz * 1000) for khz in (12, 16, 24, 32, 44, 48, 96, 192)},
}
_WITH_HEADER = """
    .3ga .3gp .aac .aif .aiff .amr .au .avi .awb .caf .flac .m4a .m4v .mka .mkv .mov .mp3 .mp4 .oga .ogg .opus .sph
    .wav .wav16 .wav49 .webm .wma
""".split()
SUFFIXES = frozenset((*_WITH_HEADER, *HEADERLESS))
_HEADERS = (b"RIFF", b".snd", b"OggS", b"fLaC", b"#!AMR", b"NIST_1A")
# A playlist is no recording: reading one would open the files and addresses that it names.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,nistsphere,ogg,qcp,voc,w64,wav,wv"
)
# PyAV 18, the last for Python 3.11, fails on a tag that is not UTF-8 unless told not to. Later ones refuse the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if av.__version__.startswith("18.") else {}
_SAMPLES_AT_ONCE = 1 << 16
_LOWEST_RATE = 2000
_UNITS = (("hours", 3600), ("minutes", 60), ("seconds", 1))


def read_audio(file: BinaryIO, suffix: str = "", *, most_seconds: Seconds = MOST_SECONDS) -> Recording:
    """The format is known by content. `suffix` counts only for headerless formats."""
    try:
        with _opened(file, suffix.lower()) as container:
            if _lasts_longer(container, most_seconds):
                raise _too_long(most_seconds)
        with _opened(file, suffix.lower()) as container:
            return Recording(_gather(_decode(container), most_seconds))
    except av.FFmpegError as error:
        raise InputError("not audio in a format that can be decoded") from error


def _opened(file: BinaryIO, suffix: str) -> av.container.InputContainer:
    demuxer, options = None, {"format_whitelist": _CONTAINERS}
    file.seek(0)
    opening = file.read(_SAMPLES_AT_ONCE)
    file.seek(0)
    if suffix in HEADERLESS and not opening.startswith(_HEADERS):
        if suffix == ".pcm" and _has_two_bytes_a_sample(opening):
            raise InputError("16-bit samples at an unknown rate: name it .sln for 8 kHz, or .sln16 for 16 kHz")
        demuxer, rate = HEADERLESS[suffix]
        options = {"sample_rate": str(rate)} if rate else {}
    container: av.container.InputContainer = av.open(_Nameless(file), "r", format=demuxer, options=options, **_ANY_TAGS)
    if not container.streams.audio:
        container.close()
        raise InputError("the file has no sound track")
    return container


def _has_two_bytes_a_sample(data: bytes) -> bool:
    """Asterisk's `.pcm` is µ-law, but other programs' is linear, whose high bytes are far smaller than its low ones."""
    sizes = np.abs(np.frombuffer(data, np.int8, len(data) // 2 * 2).astype(int))
    return bool(sizes[::2].sum() > 2 * sizes[1::2].sum())


def _lasts_longer(container: av.container.InputContainer, seconds: Seconds) -> bool:
    """Without decoding, so that a refusal takes no memory. Packets are counted, as a header may claim too much."""
    if container.duration and container.duration <= seconds * av.time_base:
        return False
    stream = container.streams.audio[0]
    tick = float(stream.time_base or 0)
    return any(ticks * tick > seconds + 1 for ticks in accumulate(p.duration or 0 for p in container.demux(stream)))


def _too_long(most: Seconds) -> InputError:
    count, unit = next((most / size, unit) for unit, size in _UNITS if most >= 2 * size or size == 1)
    return InputError(f"the recording is longer than the limit of {count:g} {unit}")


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
            if frame.rate < _LOWEST_RATE:
                raise InputError(f"a sample rate of {frame.rate} Hz is too low to hold speech")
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
    return np.asarray(np.nan_to_num(frame.to_ndarray(), posinf=0, neginf=0), np.float32)


def _gather(blocks: Iterator[Floats], most_seconds: Seconds) -> Floats:
    samples = bytearray()  # grows in place, where joining blocks would need the memory twice
    for block in blocks:
        samples += _mix(block).tobytes()
        if len(samples) > most_seconds * SAMPLE_RATE * block.itemsize:
            raise _too_long(most_seconds)
    return np.frombuffer(samples, np.float32)


def _mix(block: Floats) -> Floats:
    """The mean of the channels, but for a pair wired in opposite phase, which would cancel out."""
    mean: Floats = block.mean(axis=0)
    power = np.square(block).mean(axis=1)
    loudest: Floats = block[power.argmax()]
    return loudest if np.square(mean).mean() < 0.01 * power.max() else mean
