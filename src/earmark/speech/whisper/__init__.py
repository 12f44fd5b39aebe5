"""Whisper as a recogniser."""

from collections.abc import Iterator, Mapping, Sequence
from threading import Lock

from earmark.errors import SettingsError
from earmark.models.whisper import WhisperModel, whisper_folder
from earmark.records import Recording, Seconds, TimeSpan
from earmark.settings import DEFAULT_RECOGNIZERS, LANGUAGES
from earmark.speech.recognizer import Blank, Hearing
from earmark.speech.track import SpeechTrack
from earmark.speech.whisper.decoding import Windows
from earmark.speech.whisper.forced import force
from earmark.speech.whisper.limited import readings
from earmark.speech.whisper.transcriber import Transcriber

_ENOUGH_TO_TELL: Seconds = 2.5


class WhisperRecognizer:
    """With no `name`, each language has its default model, loaded when first needed."""

    def __init__(self, name: str | None = None) -> None:
        self._name = name
        self._loading = Lock()
        self._models: dict[str, WhisperModel] = {}

    def recognize(self, recording: Recording, speech: Sequence[TimeSpan], language: str | None) -> Hearing:
        track = SpeechTrack(recording, speech)
        transcriber = None
        if language is None:
            transcriber = Transcriber(self._model_for("en"), track)
            language = choose_language(transcriber.language_chances(), sum(end - start for start, end in speech))
        model = self._model_for(language)
        if language not in (model.spec.languages or ["en"]):
            raise SettingsError(f"the recogniser {self._name} does not know the language {language!r}")
        if not transcriber or transcriber.model is not model:
            transcriber = Transcriber(model, track)
        return Hearing(language, tuple(transcriber.transcribe(language)))

    def align(self, recording: Recording, speech: Sequence[TimeSpan], language: str, text: str) -> Hearing:
        # With the words given, the smaller default model times them as well as the larger.
        return Hearing(language, tuple(force(self._model_for("en"), SpeechTrack(recording, speech), language, text)))

    def rehear(
        self, recording: Recording, language: str, blank: Blank, vocabularies: Sequence[Sequence[str]]
    ) -> Iterator[dict[str, float]]:
        window = Windows(self._model_for(language), recording.crop(*blank.span))
        return (readings(window, language, words, blank.before, blank.after) for words in vocabularies)

    def _model_for(self, language: str) -> WhisperModel:
        name = self._name or DEFAULT_RECOGNIZERS.get(language, DEFAULT_RECOGNIZERS["en"])
        with self._loading:
            if name not in self._models:
                self._models[name] = WhisperModel(whisper_folder(name))
        return self._models[name]


def choose_language(chances: Mapping[str, float], speaking: Seconds) -> str:
    """One of Earmark's languages unless it is clearly another: an accent or a very short message misleads Whisper."""
    likeliest = max(chances, key=lambda code: chances[code])
    ours = max(LANGUAGES, key=lambda code: chances.get(code, 0))
    clearly_another = speaking >= _ENOUGH_TO_TELL and chances[likeliest] > 0.5 and chances[ours] < 0.05
    return likeliest if clearly_another else ours
