"""Who called."""

from earmark.features.spans import find_names
from earmark.language.reading import Reading
from earmark.records import join_words


def introduced_name(reading: Reading) -> range | None:
    """The name after "this is", for methods that cannot tell the caller themselves."""
    names = {name.start: name for name in find_names(reading)}
    introductions = reading.find(reading.language.introduction)
    return next((names[words.stop] for words in introductions if words.stop in names), None)


def caller_text(reading: Reading, name: range) -> str:
    *leading, last = (reading.words[n] for n in name)
    return (join_words(leading) + (reading.language.space if leading else "") + last.text).strip()
