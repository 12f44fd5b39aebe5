"""A contacts list: a vCard file, a CSV export, or one name a line."""

import csv
import io
import re
import unicodedata
from pathlib import Path

from earmark.errors import InputError
from earmark.language.script import has_han
from earmark.readers.text import decode_text, read_at_most

MOST_MB = 50
_COLUMNS = {
    "full": "name|fullname|displayname|contact|contactname|姓名|名称|名稱|联系人|聯絡人",
    "given": "first|firstname|givenname|forename|名|名字",
    "family": "last|lastname|familyname|surname|姓|姓氏",
}
_HEADER_WITHIN = 10  # rows; a title may stand above it


def read_contacts(path: Path) -> list[str]:
    """Full names, given name first (but in Chinese)."""
    try:
        with path.open("rb") as file:
            text = decode_text(read_at_most(file, MOST_MB, "list"))
        found = _from_vcards(text) if text.lstrip().upper().startswith("BEGIN:VCARD") else _from_table(text)
        if not (names := [_bare(name) for name in found if any(map(str.isalpha, name))]):
            raise InputError("it holds no names")
    except (OSError, InputError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    return list(dict.fromkeys(names))


def _bare(name: str) -> str:
    """Without the hearts and ticks that people add to a contact."""
    return " ".join("".join(c for c in name if c.isspace() or unicodedata.category(c)[0] in "LMNP").split())


def _full_name(given: str, family: str) -> str:
    return family.strip() + given.strip() if has_han(given) and has_han(family) else f"{given} {family}"


def _from_vcards(text: str) -> list[str]:
    import vobject

    try:
        cards = list(vobject.readComponents("\n".join(map(str.rstrip, text.strip().splitlines())), allowQP=True))
    except (vobject.base.VObjectError, ValueError) as error:
        raise InputError(f"not a valid vCard file: {error}") from error
    return [
        card.fn.value if "fn" in card.contents else _full_name(str(card.n.value.given), str(card.n.value.family))
        for card in cards
        if {"fn", "n"} & card.contents.keys()
    ]


def _from_table(text: str) -> list[str]:
    opening = [line for line in text.splitlines() if line.strip()][:_HEADER_WITHIN]
    separator = max(
        ",;\t|", key=lambda mark: sum(mark in line for line in opening) + "".join(opening).count(mark) / 1e4
    )
    table = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    rows = [[cell.strip() for cell in row] for row in table if any(cell.strip() for cell in row)]
    for at, header in enumerate(rows[:_HEADER_WITHIN]):
        headings = [re.sub(r"[\W_]", "", cell).casefold() for cell in header]
        columns = {
            part: next((n for n, heading in enumerate(headings) if re.fullmatch(pattern, heading)), None)
            for part, pattern in _COLUMNS.items()
        }
        if any(column is not None for column in columns.values()):
            return [_name_in(row, columns) for row in rows[at + 1 :]]
    names = [[cell for cell in row if any(map(str.isalpha, cell)) and "@" not in cell] for row in rows]
    if any(len(cells) > 1 for cells in names):
        raise InputError('cannot tell which column holds the names: head it "Name", or "First name" and "Last name"')
    return [_given_name_first(cells[0]) for cells in names if cells]


def _name_in(row: list[str], columns: dict[str, int | None]) -> str:
    full, given, family = (row[n] if n is not None and n < len(row) else "" for n in columns.values())
    return _full_name(given or full, family) if given or (family and family not in full) else _given_name_first(full)


def _given_name_first(name: str) -> str:
    family, comma, given = name.partition(",")
    return _full_name(given, family) if comma else name
