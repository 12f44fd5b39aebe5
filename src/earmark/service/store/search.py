"""The search index. Filters are terms too, so that any mix of words and filters is one look-up.

Neither database can split Chinese or match part of a phone number, so the terms are made here.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2s

from sqlalchemy import Connection, cast, column, delete, func, insert, literal_column, select, table
from sqlalchemy.dialects.postgresql import TSQUERY

from earmark.language.script import HAN, in_script

_search = table("search", column("rowid"), column("terms"))
_PART = re.compile(rf"(?P<han>[{HAN}]+)|(?P<number>\d+(?:[ ().-]{{1,2}}\d+)*)|[^\W\d_{HAN}]+")
_SHORTEST_START, _LONGEST = 3, 16


def index(connection: Connection, message_id: int, texts: Iterable[str], facets: Mapping[str, object]) -> None:
    terms = _joined({term for text in texts for term in _found_by(text)}, facets)
    unindex(connection, message_id)
    stored = terms if connection.dialect.name == "sqlite" else func.array_to_tsvector(terms.split())
    connection.execute(insert(_search).values(rowid=message_id, terms=stored))


def unindex(connection: Connection, message_id: int) -> None:
    connection.execute(delete(_search).where(_search.c.rowid == message_id))


def find(connection: Connection, query: str, facets: Mapping[str, object], before: int | None, limit: int) -> list[int]:
    """The newest messages that have every word and facet."""
    sought = set(_sought(query))
    if query.strip() and not sought:
        return []
    terms = _joined(sought, facets)
    if connection.dialect.name == "sqlite":
        matching = literal_column("search").match(terms)
    else:
        matching = _search.c.terms.op("@@")(cast(terms.replace(" ", "&"), TSQUERY))
    found = select(_search.c.rowid).where(matching).order_by(_search.c.rowid.desc()).limit(limit)
    return list(connection.scalars(found if before is None else found.where(_search.c.rowid < before)))


def _joined(words: set[str], facets: Mapping[str, object]) -> str:
    """As digests, which mean nothing in either database's query language."""
    terms = [*words, "", *(f"{name}={value}" for name, value in facets.items() if value is not None)]
    return " ".join(blake2s(term.encode(errors="replace"), digest_size=6).hexdigest() for term in terms)


def _parts(text: str) -> Iterator[tuple[str | None, str]]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return ((part.lastgroup, part[0]) for part in _PART.finditer(in_script(bare, "simplified")))


def _sought(query: str) -> Iterator[str]:
    for kind, part in _parts(query):
        if kind == "han":
            yield from _pairs(part) or [part]
        else:  # ten digits find a number with or without its country code
            yield re.sub(r"\D", "", part)[-10:] if kind == "number" else part[:_LONGEST]


def _found_by(text: str) -> Iterator[str]:
    for kind, part in _parts(text):
        if kind == "han":
            yield from (*part, *_pairs(part))
        elif kind == "number":
            digits = re.sub(r"\D", "", part)
            yield from re.findall(r"\d+", part)
            yield from (digits[at : at + size] for at in range(len(digits)) for size in range(_SHORTEST_START, 11))
        else:
            yield from (part[:size] for size in range(_SHORTEST_START, _LONGEST + 1))


def _pairs(characters: str) -> list[str]:
    return [characters[at : at + 2] for at in range(len(characters) - 1)]
