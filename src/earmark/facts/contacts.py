"""Spells a name as the user's contacts do, when it sounds the same and can be only one spelling."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.features.spans import find_names
from earmark.language.reading import Reading
from earmark.language.script import has_han
from earmark.language.sounds import sound_of
from earmark.records import Word

_LONGEST_CHINESE_NAME = 4


class Contacts:
    def __init__(self, names: Sequence[str]) -> None:
        self._spellings: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
        for name in names:
            parts = ("".join(name.split()),) if has_han(name) else tuple(name.split())
            # People leave a whole name, a first and a last name, or just one of them.
            for said in {parts, parts[:1], parts[-1:], parts[:1] + parts[1:][-1:], parts[-2:]}:
                self._spellings[tuple(map(sound_of, said))].add(said)

    def respell(self, reading: Reading, known_names: Sequence[range]) -> dict[int, Word]:
        """The words to change. `known_names` are those that a method found, which need no capital."""
        changed: dict[int, Word] = {}
        for name in {*self._chinese(reading, known_names), *self._spaced(reading, known_names)}:
            said = [reading.words[n].text for n in name]
            if has_han(said[0]):
                letters = iter("".join(self._spelling(["".join(said)]) or said))
                spelt = ["".join(next(letters) for _ in word) for word in said]
            else:
                *leading, last = said
                bare = last.removesuffix("'s").removesuffix("’s")
                spelt = list(self._spelling([*leading, bare]) or [*leading, bare])
                spelt[-1] += last[len(bare) :]
            changed |= {
                n: replace(reading.words[n], text=new)
                for n, old, new in zip(name, said, spelt, strict=True)
                if new != old
            }
        return changed

    def _spelling(self, said: Sequence[str]) -> tuple[str, ...] | None:
        options = self._spellings.get(tuple(map(sound_of, said)), set())
        fitting = [option for option in options if not has_han(said[0]) or len(option[0]) == len(said[0])]
        return fitting[0] if len(fitting) == 1 else None

    @staticmethod
    def _spaced(reading: Reading, known_names: Sequence[range]) -> Iterator[range]:
        """Whole names only: Jon Baker is not the contact John Smith."""
        shown = find_names(reading)
        covered = {n for name in shown for n in name}
        titles = {n for title in reading.find(reading.language.title) for n in title}
        for name in (*shown, *(name for name in known_names if covered.isdisjoint(name))):
            if (bare := name[1:] if name.start in titles else name) and not has_han(reading.keys[bare.start]):
                yield bare

    @staticmethod
    def _chinese(reading: Reading, known_names: Sequence[range]) -> Iterator[range]:
        """Two syllables are as likely to be an ordinary word, so they count only where a name is known to be."""
        named = {n for name in known_names for n in name} | {
            w.stop for w in reading.find(reading.language.introduction)
        }
        for start in range(len(reading)):
            length = 0
            for n in range(start, len(reading)):
                length += len(reading.keys[n])
                if length > _LONGEST_CHINESE_NAME or not has_han(reading.keys[n]):
                    break
                if length > 2 or (length == 2 and start in named and named.isdisjoint((start - 1, n + 1))):
                    yield range(start, n + 1)
                if reading.breaks[n]:
                    break
