"""All that differs between English and Mandarin."""

import re
from collections.abc import Sequence

from earmark.language.base import Language
from earmark.language.digits import written_groups
from earmark.language.english import ENGLISH
from earmark.language.mandarin import MANDARIN
from earmark.language.script import has_han
from earmark.records import Word

OTHER = Language(code=None, digit_groups=written_groups, is_phone_number=lambda digits: 7 <= len(digits) <= 12)

# Common in Spanish, French, German, Portuguese, Italian or Dutch, and no English word.
_FOREIGN = frozenset(
    """
    el la los las que de por para una es soy su con pero hola gracias le les je vous est et une pour pas du c'est
    der das ich sie und ist nicht ein zu bitte não você com uma il che di sono non è het een ik van niet
    """.split()
)


def language_for(code: str | None) -> Language:
    return {"en": ENGLISH, "zh": MANDARIN}.get(code or "", OTHER)


def detect_language(words: Sequence[Word]) -> str | None:
    """The language of a text. None when it is clearly neither of ours."""
    texts = [word.text.casefold() for word in words if not word.text[0].isdigit()]
    latin = [text for text in texts if re.search("[a-z]", text)]
    han = sum(map(has_han, texts))
    if sum(any(map(str.isalpha, text)) for text in texts) - len(latin) - han > len(texts) / 4:
        return None
    if han > len(latin) / 2:
        return "zh"
    foreign = sum(text in _FOREIGN for text in latin)
    return None if foreign > max(1, sum(text in ENGLISH.function_words for text in latin)) else "en"


def mentions_number(text: str) -> bool:
    return any(re.search(language.number_word, text.casefold()) for language in (ENGLISH, MANDARIN))
