"""How a name sounds, as a string that is equal for spellings of the same sound.

Soundex and Metaphone drop the vowels, and would turn Dan into Don. This blurs only the unstressed ones.
"""

import re
from functools import cache

from anyascii import anyascii

from earmark.language.script import has_han, in_script

# Spellings that English rules do not predict.
_IRREGULAR = {
    "sean": "shawn", "siobhan": "shivon", "shavon": "shivon", "chevonne": "shivon", "niamh": "neeve", "neve": "neeve",
    "aoife": "eefa", "saoirse": "seersha", "caoimhe": "keeva", "sinead": "shinaid", "eoin": "owen", "ciaran": "kieran",
    "geoff": "jeff", "geoffrey": "jeffrey", "stephen": "steven", "leigh": "lee", "thompson": "tomson",
    "thomson": "tomson", "thomas": "tomas", "theresa": "teresa", "stewart": "stuart", "meghan": "megan",
    "bryan": "brian", "zoe": "zoey", "chloe": "cloey", "cheryl": "sheryl", "anne": "ann", "lynne": "lyn",
    "marie": "maRE", "maree": "maRE",
}  # fmt: skip
# In order. Capitals stand for long or stressed vowels, and for sounds that take two letters.
_RULES = (
    (r"erine$|arine$|rine$", "rin"), (r"(?<=..)(?:ine|een|ene)$", "En"), (r"(?<=..)e(l|t)\1e$", r"Y\1"),
    (r"(?<=..)anne$", "Yn"), (r"^kn", "n"), (r"^wr", "r"), (r"^mac(?=[^aeiouyk])", "mc"), (r"ph", "f"),
    (r"ch(?=[rl])|(?<=ni)ch|ck|q", "k"), (r"s?ch", "C"), (r"sh", "S"), (r"th", "T"), (r"x", "ks"),
    (r"c(?=[eiy])", "s"), (r"c", "k"), (r"z", "s"), (r"(?<=[aeiou])gh|(?<=[^aeiou])h|(?<=[aeiou])h(?![aeiouy])", ""),
    (r"^([^aeiouy]*)a([^aeiouyr])e$", r"\1A\2"), (r"^([^aeiouy]*)[iy]([^aeiouyr])e$", r"\1I\2"),
    (r"^([^aeiouy]*)o([^aeiouyr])e$", r"\1O\2"), (r"^([^aeiouy]*)u([^aeiouyr])e$", r"\1U\2"),
    (r"^([^aeiouy]*)e([^aeiouyr])e$", r"\1E\2"), (r"^([^aeiouy]*)a[iy]|ay$", r"\1A"),
    (r"(?<=.)(?:ee|ie|ey|y|i)$|ee|ei|ea(?=.)|(?<=k)ie", "E"), (r"a[uw]", "W"), (r"oa", "O"), (r"oo", "U"),
    (r"(?<=[^aeiou])y", "i"), (r"(.)\1", r"\1"), (r"(?<=[aeiouAEIOUWY])([^aeiouAEIOUWY]+)e$", r"\1"),
)  # fmt: skip
_WEAK_VOWEL = re.compile("(?<=[^aeiouAEIOUWY])[aeiou](?=[^aeiouAEIOUWY])")


@cache
def sound_of(name: str) -> str:
    if has_han(name):
        from pypinyin import Style, lazy_pinyin

        return " ".join(lazy_pinyin(in_script(name, "simplified"), Style.TONE3))
    sound = re.sub("[^a-z]", "", anyascii(name).lower())
    sound = _IRREGULAR.get(sound, sound)
    for pattern, replacement in _RULES:
        sound = re.sub(pattern, replacement, sound)
    stressed = re.search("[aeiouAEIOUW]|$", sound)
    assert stressed
    return sound[: stressed.end()] + _WEAK_VOWEL.sub("ə", sound[stressed.end() :])
