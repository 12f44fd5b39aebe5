"""One self-contained page that shows why each word stayed or went."""

import base64
import hashlib
from collections.abc import Iterator
from importlib.resources import files
from pathlib import PurePath

import numpy as np
from jinja2 import Environment, PackageLoader

from earmark.records import CONTOUR_PERIOD, Contours, Floats, Message, Summary
from earmark.speech.frames import runs
from earmark.writers.sound import MP3, encode

_MOST_POINTS = 12_000
_PIXELS_A_SECOND, _WIDEST = 110, 30_000


def report_html(summary: Summary, message: Message) -> str:
    script = files(__name__).joinpath("static", "player.js").read_text("utf-8")
    page = Environment(loader=PackageLoader(__name__, "."), autoescape=True).get_template("page.html")
    duration = message.recording.duration if message.recording else 0
    return page.render(
        summary=summary,
        name=PurePath(summary.source).name,
        words=[word.to_json() for word in summary.words],
        evidence=list(next((word.evidence for word in summary.words if word.evidence), {})),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        audio=message.recording and base64.b64encode(encode(message.recording.samples, MP3)).decode(),
        duration=duration,
        width=round(min(_WIDEST, duration * _PIXELS_A_SECOND)),
        curves=message.contours and _curves(message.contours),
    )


def _curves(contours: Contours) -> dict[str, object]:
    energy = np.maximum(contours.energy_db, contours.energy_db.max() - 50)
    voiced = contours.pitch_hz[~np.isnan(contours.pitch_hz)]
    return {
        "energy": " ".join(_path(energy)),
        "pitch": " ".join(_path(contours.pitch_hz)),
        "pitch_range": f"{voiced.min():.0f} to {voiced.max():.0f} Hz" if len(voiced) else "none found",
    }


def _path(values: Floats) -> Iterator[str]:
    """SVG commands, in seconds across and from 100 up to 0. The line lifts where there is no value."""
    step = len(values) // _MOST_POINTS + 1
    shown = values[::step]
    for start, stop in runs(~np.isnan(shown)):
        low, high = np.nanmin(shown), np.nanmax(shown)
        heights = 97 - 94 * (shown[start:stop] - low) / (high - low or 1)
        yield "M" + " ".join(f"{n * step * CONTOUR_PERIOD:.2f},{y:.0f}" for n, y in enumerate(heights, start))
