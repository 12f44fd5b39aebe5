"""From an input to its words."""

from dataclasses import replace

from earmark.errors import InputError, RecognitionError
from earmark.language import detect_language
from earmark.language.script import in_script, script_of
from earmark.pipeline.aligning import with_times
from earmark.readers.inputs import Content
from earmark.readers.transcripts.cues import Cue, Written, words_in
from earmark.records import Message, Recording, Transcript
from earmark.settings import LANGUAGES, SCRIPTS, Settings
from earmark.speech.activity import find_speech, may_be_a_noise
from earmark.speech.prosody import measure_contours, with_prosody
from earmark.speech.recognizer import Recognizer
from earmark.speech.words import heard_words


def listen(content: Content, recognizer: Recognizer, settings: Settings) -> Message:
    recording = content.recording
    if content.written:
        transcript = from_written(content.written, settings)
        transcript = with_times(transcript, recording, recognizer) if recording else transcript
    else:
        assert recording
        transcript = from_sound(recording, recognizer, settings)
    message = Message(content.source, transcript, recording, call=content.call, part=content.part, audio=content.audio)
    return measured(message) if settings.prosody else message


def from_text(text: str, settings: Settings) -> Transcript:
    return from_written(Written([Cue(text)]), settings)


def from_written(written: Written, settings: Settings) -> Transcript:
    """A recogniser's file with nothing in it says that there was no speech. An empty text is a mistake."""
    if written.error:
        raise InputError(written.error)
    text = written.text
    if not (words := words_in(written, text)):
        if written.cues and not (written.in_pieces or written.cues[0].span):
            raise InputError("the transcript holds no words")
        return Transcript((), None)
    # The text tells our two languages apart better than its label, which for a translation names the speech's.
    stated = None if written.language in LANGUAGES else written.language
    language = settings.language or stated or detect_language(words)
    if language == "zh" and (converted := in_script(text, settings.script or script_of(text))) != text:
        words = words_in(written, converted)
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
