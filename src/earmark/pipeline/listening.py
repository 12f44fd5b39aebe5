"""From an input to its words."""

from dataclasses import replace

from earmark.errors import InputError, RecognitionError
from earmark.language import detect_language
from earmark.language.script import in_script, script_of
from earmark.language.words import split_words
from earmark.records import Message, Recording, Transcript
from earmark.settings import SCRIPTS, Settings
from earmark.speech.activity import find_speech, may_be_a_noise
from earmark.speech.prosody import measure_contours, with_prosody
from earmark.speech.recognizer import Recognizer
from earmark.speech.words import heard_words


def from_text(text: str, settings: Settings) -> Transcript:
    if not (words := split_words(text)):
        raise InputError("the transcript holds no words")
    language = settings.language or detect_language(words)
    if language == "zh" and (converted := in_script(text, settings.script or script_of(text))) != text:
        words = split_words(converted)
    return Transcript(words, language)


def from_sound(recording: Recording, recognizer: Recognizer, settings: Settings) -> Transcript:
    if speech := find_speech(recording):
        hearing = recognizer.recognize(recording, speech, settings.language)
        if words := heard_words(hearing, settings.script or SCRIPTS[0]):
            return Transcript(words, hearing.language)
    if may_be_a_noise(speech):
        return Transcript((), None)
    raise RecognitionError("there is speech in it, but no word could be made out")


def measured(message: Message) -> Message:
    """With pitch, energy and pauses, where there is sound to measure them in."""
    if message.contours or not (message.recording and message.transcript.words):
        return message
    contours = measure_contours(message.recording)
    words = with_prosody(message.transcript.words, message.recording, contours)
    return replace(message, transcript=replace(message.transcript, words=words), contours=contours)
