"""What an owner is told about a message, and whether a destination's rules let it through."""

from dataclasses import dataclass

from earmark.service.config import Destination
from earmark.service.store.messages import Stored
from earmark.writers.sms import caller_prefix, fits_one_segment, gsm_spelling

# No number or name that was not in the caller ID, and short enough to follow any of those in one segment.
_INSTEAD_OF_A_SUMMARY = {
    "en": ("Missed call, no message", "New voicemail, not summarised. Please listen to it"),
    "zh": ("未接来电，没有留言", "有新留言，未能摘要，请收听"),
}
_TITLES = {
    "en": ("Missed call", "Urgent voicemail", "Voicemail", " from "),
    "zh": ("未接来电", "紧急留言", "留言", "："),
}


@dataclass(frozen=True)
class Notice:
    title: str
    text: str  # one SMS segment
    transcript: str | None = None
    link: str | None = None


def notice_of(message: Stored, language: str | None = None, public_url: str | None = None) -> Notice:
    result = message.result
    missed, unsummarised = _INSTEAD_OF_A_SUMMARY[language or "en"]
    if message.status == "ok" and result["summary"]:
        prefix = caller_prefix(message.call, result["transcript"])
        # A correction by hand may be too long, and then the first summary stands.
        options = (result["summary"], gsm_spelling(result["summary"]), result.get("first_summary", unsummarised))
        text = prefix + next((each for each in options if fits_one_segment(prefix + each)), unsummarised)
    else:
        words = missed if message.status == "no_speech" else unsummarised
        text = caller_prefix(message.call, words) + words
    who = message.call.caller_id
    of_missed, of_urgent, of_other, joint = _TITLES[language or "en"]
    title = of_missed if message.status == "no_speech" else of_urgent if message.urgent else of_other
    link = public_url and f"{public_url}/messages/{message.id}"
    return Notice(header_text(title + joint + who if who else title)[:120], text, result.get("transcript"), link)


def header_text(text: str) -> str:
    """One line, in which nothing reads as an encoded word."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split()).replace("=?", "= ?")


def held_back(message: Stored, destination: Destination) -> str | None:
    """Why a rule holds it back. What could not be judged goes through, as does what the caller marked urgent."""
    kind = "missed" if message.status == "no_speech" else message.result.get("category")
    if message.call.urgent:
        return None
    if kind in destination.skip:
        return f"a rule skips {kind}"
    if destination.only_urgent and (kind == "missed" or message.result.get("urgent") is False):
        return "a rule lets only urgent messages through"
    return None
