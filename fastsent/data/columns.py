"""Which column holds the texts, and which the labels."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

import pyarrow as pa

from .._wording import argument
from ._arrays import is_bytes, is_nested, is_text
from ._casting import as_text
from ._nested import Records, find_values, nested_columns
from ._source import Columns, listed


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
# These name labels only where no column has one of the names above.
_TAG_NAMES = _names("tags cats categories classes topics intents oznake kategorije ознаке категорије")
_LABEL_LAST_WORDS = _names("label labels sentiment polarity intent oznaka polaritet ознака сентимент")
OTHER_NAMES = _names("""id index date time timestamp user author url file split predicted probability datum
    autor korisnik датум аутор корисник""")
ANY_TEXT_NAME = frozenset().union(*TEXT_NAMES)
_NOT_TEXT_NAMES = OTHER_NAMES.union(*LABEL_NAMES)
KNOWN_NAMES = ANY_TEXT_NAME | _NOT_TEXT_NAMES

# Names a last column that holds each JSON object as it was written. The columns before it were parsed from it.
VERBATIM = "\0verbatim"

SAMPLE_ROWS = 1000
_LETTER = re.compile(r"[^\W\d_]")
_TWO_WORDS = re.compile(r"[^\W\d_]\S*+\s.*?[^\W\d_]", re.DOTALL)
_FLAGS = _names("0 1 0.0 1.0 true false True False TRUE FALSE")
_DATE_WORDS = _names("""jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july
august september october november december januar februar mart maj avgust septembar oktobar novembar decembar
mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday
st nd rd th at u am pm t z utc gmt est edt cst cdt mst mdt pst pdt bst cet cest ist godine""")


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


def is_date(cell: str) -> bool:
    """Whether a cell holds digits, and no words but those of dates and times."""
    if len(cell) > 60 or not any(map(str.isdigit, cell)):
        return False
    return _DATE_WORDS.issuperset(re.findall(r"[^\W\d_]+", cell.casefold()))


def is_prose(cells: list[str]) -> bool:
    """Whether a third or more of the filled cells have two words."""
    wordy = (cell for cell in cells if _TWO_WORDS.search(cell, 0, 200) and not is_date(cell))
    needed = max(-(-len(cells) // 3), 1)
    return len(list(islice(wordy, needed))) == needed


def _cells(column: pa.Array | pa.ChunkedArray) -> list[str]:
    return [cell for cell in as_text(column).to_pylist() if cell and not cell.isspace()]


def own_names(table: Records) -> list[str]:
    return [name for name in table.column_names if name != VERBATIM]


def _nested(table: Records) -> dict[str, pa.Array]:
    return dict(nested_columns(table.slice(0, SAMPLE_ROWS)))


def _listing(table: Records) -> str:
    names = [f"{position} {name[:40]!r}" for position, name in enumerate(own_names(table), 1)]
    names += [repr(name[:40]) for name in _nested(table)]
    return "the columns are " + ", ".join(names if len(names) <= 30 else [*names[:30], "..."])


def _named(names: Iterable[str], tiers: Sequence[frozenset[str]]) -> list[str]:
    """The columns that bear a name from the best tier that has any. `text_2` and `data.text` count too."""
    keys = {name: name_key(re.sub(r"^.*\.|_\d+$", "", name)) for name in names}
    return next(filter(None, ([name for name in keys if keys[name] in tier] for tier in tiers)), [])


def _unclear(table: Records, role: str, why: str = "") -> ValueError:
    return ValueError(
        f"cannot tell which column holds the {role}s{why}: {_listing(table)}; "
        f"give its name or number with {argument(role)}"
    )


def say_columns(source: str, /, **columns: str | Sequence[str] | None) -> None:
    """Log which columns are read, by their roles. The command line shows this on standard error.

    Parameters
    ----------
    source : str
        What messages call the input.
    **columns : str, list of str or None

    Examples
    --------
    >>> say_columns("films.csv", text=["title", "body"], label="mood")
    """
    roles = {role: " + ".join(map(repr, listed(names))) for role, names in columns.items() if names}
    said = ", ".join(f"{role} from column {names}" for role, names in roles.items())
    logging.getLogger("fastsent").info("%s: reading %s", source, said)


def find_column(table: Records, column: str | int, name: str = "column") -> str:
    """The name of the column that a user means.

    Parameters
    ----------
    table : pyarrow.Table or pyarrow.RecordBatch
    column : str or int
        A name, in any letter case and spacing; a nested key, as in "data.text"; or a position from 1.
    name : str
        The argument that an error names, such as "group".

    Examples
    --------
    >>> find_column(pa.table({"id": [1], "Film Title": ["Up"]}), "film_title")
    'Film Title'
    """
    names, wanted = own_names(table), str(column)
    known = [*names, *_nested(table)] if "." in wanted and wanted not in names else names
    if column in known:
        return wanted
    alike = [each for each in known if name_key(each) == name_key(wanted)]
    if isinstance(column, str) and len(alike) == 1:
        return alike[0]
    if wanted.isdecimal() and 1 <= int(column) <= len(names):
        return names[int(column) - 1]
    raise ValueError(f"{argument(name, column)} does not name one column: {_listing(table)}")


def _may_be_prompt(name: str, varied: dict[str, list[str]]) -> bool:
    """Whether a column with one value is in doubt. Only a usual name with nothing like answers beside it is not."""
    others = [cells for other, cells in varied.items() if name_key(other) not in _NOT_TEXT_NAMES]
    if _named([name], TEXT_NAMES[:1]):
        return any(map(is_prose, others))
    return not _named([name], TEXT_NAMES) or any(has_letters("".join(cells)) for cells in others)


def _guess_text(table: Records) -> str:
    head, nested = table.slice(0, SAMPLE_ROWS), _nested(table)
    parents = {name.rpartition(".")[0] for name in nested}
    own = {name: head[name] for name in own_names(table) if name not in parents}
    if len(own_names(table)) == 1 and not is_nested(table.column(0).type):
        return own_names(table)[0]
    columns = own | nested
    cells = {name: _cells(c) for name, c in columns.items() if is_text(c.type) or is_bytes(c.type)}
    constant = [
        name for name, found in cells.items() if len(found) > 1 and len(set(map(str.strip, found))) == 1
    ]
    found = _named(own, TEXT_NAMES[:1])
    if not found:
        prose = [name for name in cells if is_prose(cells[name])]
        # A column "review" of ids or stars, or an empty "comments", is not the text when another is prose.
        candidates = prose or list(cells)
        found = _named([n for n in candidates if n in own], TEXT_NAMES) or _named(candidates, TEXT_NAMES)
        if not found and not _named(cells, TEXT_NAMES):
            found = [name for name in prose if name not in constant] or prose
    if len(found) != 1:
        raise _unclear(table, "text")
    varied = {name: cells[name] for name in cells if name not in constant}
    if found[0] in constant and _may_be_prompt(found[0], varied):
        raise _unclear(table, "text", f", as {found[0]!r} has one value throughout")
    return found[0]


def text_columns(table: Records, text: Columns = None) -> tuple[str, ...]:
    """The names of the columns of texts: those given, else the one so named, else the only prose.

    Parameters
    ----------
    table : pyarrow.Table or pyarrow.RecordBatch
    text : str, int or list of them, optional
        As for `find_column`.

    Examples
    --------
    >>> text_columns(pa.table({"no": ["1", "2"], "said": ["a fine film", "too long"]}))
    ('said',)
    """
    names = [find_column(table, column, "text") for column in listed(text)]
    for name in names:
        if inner := [key for key in _nested(table) if key.startswith(f"{name}.")]:
            key = (_named(inner, TEXT_NAMES) or inner)[0]
            raise ValueError(f"column {name!r} holds objects; name a key, as in {argument('text', key)}")
    return tuple(dict.fromkeys(names)) or (_guess_text(table),)


def text_column(table: Records, text: str | int | None = None) -> str:
    """`text_columns`, where there can be only one.

    Examples
    --------
    >>> text_column(pa.table({"no": ["1", "2"], "said": ["a fine film", "too long"]}))
    'said'
    """
    names = text_columns(table, text)
    if len(names) > 1:
        raise ValueError(f"{argument('text')} can name only one column here")
    return names[0]


def _spanned(table: Records, label: str | int) -> list[str]:
    """The columns that `a`, `a,b,c` or `a..c` names."""
    names = own_names(table)
    if isinstance(label, str) and name_key(label) not in map(name_key, names):
        if "," in label:
            return [name for part in label.split(",") for name in _spanned(table, part)]
        if ".." in label:
            first, last = sorted(
                names.index(find_column(table, end, "label")) for end in label.split("..", 1)
            )
            return names[first : last + 1]
    return [find_column(table, label, "label")]


def _last_word(name: str) -> str:
    return re.split(r"[\s_\-.]+|(?<=[a-z])(?=[A-Z])", name.strip())[-1].casefold()


def label_columns(
    table: Records, label: Columns = None, text: str | Sequence[str] | None = None
) -> tuple[str, ...]:
    """The name of the column of labels, or those of several indicator columns.

    They are those given, else the one so named, else the only one whose values repeat, else three or more
    that hold only 0 and 1.

    Parameters
    ----------
    table : pyarrow.Table or pyarrow.RecordBatch
    label : str, int or list of them, optional
        As for `find_column`; "first..last" names a run of columns.
    text : str or list of str, optional
        The names of the columns of texts.

    Examples
    --------
    >>> label_columns(pa.table({"said": ["fine", "dull", "good"], "mood": ["up", "down", "up"]}), text="said")
    ('mood',)
    """
    if given := [name for each in listed(label) for name in _spanned(table, each)]:
        return tuple(dict.fromkeys(given))
    names = [name for name in own_names(table) if name not in listed(text)]
    found = _named(names, [*LABEL_NAMES, _TAG_NAMES]) or _named(_nested(table), LABEL_NAMES[:2])
    if not found:
        cells = {
            name: _cells(find_values(table, name)) for name in names if name_key(name) not in OTHER_NAMES
        }
        values = {name: set(column) for name, column in cells.items()}
        found = [name for name in cells if 2 <= len(values[name]) <= 0.75 * len(cells[name])]
        found = [n for n in found if not all(has_letters(value) and is_date(value) for value in values[n])]
        flags = [n for n in cells if values[n] and not is_nested(table[n].type) and values[n] <= _FLAGS]
        if len(flags) >= 3 and set(found) <= set(flags):
            return tuple(flags)
        compound = [name for name in found if _last_word(name) in _LABEL_LAST_WORDS]
        found = [name for name in compound if not name_key(name).startswith("pred")] or found
    if len(found) != 1:
        raise _unclear(table, "label")
    return (found[0],)


def label_column(
    table: Records, label: str | int | None = None, text: str | Sequence[str] | None = None
) -> str:
    """`label_columns`, where there can be only one.

    Examples
    --------
    >>> label_column(pa.table({"text": ["fine", "dull"], "Class": ["up", "down"]}))
    'Class'
    """
    names = label_columns(table, label, text)
    if len(names) > 1:
        raise _unclear(table, "label")
    return names[0]
