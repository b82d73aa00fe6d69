"""Which column holds the texts, and which the labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import TypeAlias

import pyarrow as pa

from ._arrays import as_text, is_text


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# In order of preference, as `name_key` spells them.
TEXT_NAMES = (
    _names("text tekst текст"),
    _names("""texts review reviews reviewtext reviewbody comment comments commenttext sentence tweet
    tweettext fulltext message body content document feedback phrase utterance komentar komentari recenzija
    rečenica recenica poruka sadržaj sadrzaj коментар коментари рецензија реченица порука садржај"""),
)
LABEL_NAMES = (
    _names("label class classatt oznaka klasa ознака класа"),
    _names("""labels sentiment polarity category target intent topic polaritet kategorija сентимент поларитет
    категорија"""),
    _names("rating stars score ocena ocjena оцена"),
)
OTHER_NAMES = _names("""id index date time timestamp user author url file split predicted probability datum
    autor korisnik датум аутор корисник""")
ANY_TEXT_NAME = frozenset().union(*TEXT_NAMES)
KNOWN_NAMES = ANY_TEXT_NAME.union(*LABEL_NAMES, OTHER_NAMES)

# Names a last column that holds each JSON object as it was written. The columns before it were parsed from it.
VERBATIM = "\0verbatim"

_SAMPLE_ROWS = 1000
_LETTER = re.compile(r"[^\W\d_]")

Table: TypeAlias = pa.Table | pa.RecordBatch


def tidy(cell: str) -> str:
    """A name or a label without the spaces and invisible marks around it."""
    return cell.strip().strip("\ufeff\u200b").strip()


def name_key(name: str) -> str:
    """What is left of a column's name without letter case, spaces and joining marks."""
    return re.sub(r"[\s_\-@\ufeff]", "", unicodedata.normalize("NFKC", name).casefold())


def unique_names(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Names for columns: a blank one is called by its position, and a repeated one is numbered."""
    used, result, numbers = set(taken), [], Counter[str]()
    for position, name in enumerate(names, 1):
        name = base = name or f"column_{position}"
        while name in used:
            numbers[base] += 1
            name = f"{base}_{numbers[base] + 1}"
        used.add(name)
        result.append(name)
    return result


def has_letters(cell: str) -> bool:
    return bool(_LETTER.search(cell))


def is_prose(cells: list[str]) -> bool:
    """Whether a third or more of the filled cells have two words."""
    wordy = sum(sum(map(has_letters, cell[:200].split())) >= 2 for cell in cells)
    return wordy > 0 and 3 * wordy >= len(cells)


def _cells(column: pa.Array | pa.ChunkedArray) -> list[str]:
    return [cell for cell in as_text(column).to_pylist() if cell and not cell.isspace()]


def own_names(table: Table) -> list[str]:
    return [name for name in table.column_names if name != VERBATIM]


def _listing(table: Table) -> str:
    listed = [f"{position} {name[:40]!r}" for position, name in enumerate(own_names(table)[:30], 1)]
    return "the columns are " + ", ".join(listed + ["..."] * (table.num_columns > 30))


def _named(names: list[str], tiers: tuple[frozenset[str], ...]) -> list[str]:
    """The columns that bear a name from the best tier that has any. `text_2` is as good as `text`."""
    found = ([name for name in names if name_key(re.sub(r"_\d+$", "", name)) in tier] for tier in tiers)
    return next(filter(None, found), [])


def _only(candidates: list[str], table: Table, role: str) -> str:
    if len(candidates) != 1:
        raise ValueError(
            f"cannot tell which column holds the {role}s: {_listing(table)}; "
            f"give its name or number with --{role}"
        )
    return candidates[0]


def find_column(table: Table, column: str | int, flag: str = "column") -> str:
    """The name of the column that a user means.

    Parameters
    ----------
    table : pyarrow.Table or pyarrow.RecordBatch
    column : str or int
        A name, in any letter case and spacing, or a position counted from 1.
    flag : str
        What an error calls the argument, such as "--group".

    Examples
    --------
    >>> find_column(pa.table({"id": [1], "Film Title": ["Up"]}), "film_title")
    'Film Title'
    """
    names = own_names(table)
    if column in names:
        return str(column)
    alike = [name for name in names if name_key(name) == name_key(str(column))]
    if isinstance(column, str) and len(alike) == 1:
        return alike[0]
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return names[int(column) - 1]
    raise ValueError(f"{flag} {column!r} does not name one column: {_listing(table)}")


def text_column(table: Table, text: str | int | None = None) -> str:
    """The name of the column of texts: `text` if given, else the one so named, else the only prose.

    Examples
    --------
    >>> text_column(pa.table({"no": ["1", "2"], "said": ["a fine film", "too long"]}))
    'said'
    """
    if text is not None:
        return find_column(table, text, "--text")
    names = own_names(table)
    found = _named(names, TEXT_NAMES[:1]) if len(names) > 1 else names
    if not found:
        head = table.slice(0, _SAMPLE_ROWS)
        cells = {name: _cells(head[name]) for name in names if is_text(head[name].type)}
        prose = [name for name in cells if is_prose(cells[name])]
        # A column "review" of ids or stars, or an empty "comments", is not the text when another is prose.
        found = _named(prose or list(cells), TEXT_NAMES) or prose
        if _named(list(cells), TEXT_NAMES) and not _named(found, TEXT_NAMES):
            found = []
    return _only(found, table, "text")


def label_column(table: Table, label: str | int | None = None, text: str | None = None) -> str:
    """The name of the column of labels: `label` if given, else the one so named, else the only one whose
    values repeat. `text` is the name of the column of texts.

    Examples
    --------
    >>> label_column(pa.table({"said": ["fine", "dull", "good"], "mood": ["up", "down", "up"]}), text="said")
    'mood'
    """
    if label is not None:
        return find_column(table, label, "--label")
    names = [name for name in own_names(table) if name != text]
    found = _named(names, LABEL_NAMES)
    if not found:
        cells = {name: _cells(table[name]) for name in names if name_key(name) not in OTHER_NAMES}
        found = [name for name in cells if 2 <= len(set(cells[name])) <= 0.75 * len(cells[name])]
    return _only(found, table, "label")
