"""Where a table starts among the first rows of a sheet or a delimited file, and whether it has a header."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, zip_longest

from ._source import ReadOptions
from .columns import ANY_TEXT_NAME, KNOWN_NAMES, has_letters, name_key, tidy

_TITLE_ROWS = 30  # how far down a header is looked for
_LONE_TITLE_ROWS = 2  # in one column, a title looks just like a text
_JUDGED_COLUMNS = 100
_SURE = 2  # the weight of a vote that settles a row by itself

Rows = Sequence[Sequence[str]]


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _wanted(options: ReadOptions) -> set[str]:
    return {
        name_key(name) for name in map(str, {options.text, options.label} - {None}) if not name.isdecimal()
    }


def _columns(head: Sequence[str], below: Rows) -> list[tuple[str, Counter[str]]]:
    """Each filled cell of a row, with the values under it."""
    columns = islice(zip_longest(head, *below[:1000], fillvalue=""), min(len(head), _JUDGED_COLUMNS))
    folded = ([tidy(cell).casefold() for cell in column] for column in columns)
    return [(cells[0], Counter(filter(None, cells[1:]))) for cells in folded if cells[0]]


def _naming(head: Sequence[str], options: ReadOptions) -> int:
    """How many usual names a row holds. One that is asked for settles it."""
    keys = {name_key(cell) for cell in head if len(cell) < 500}
    return _SURE if keys & _wanted(options) else len(keys & KNOWN_NAMES)


def names_columns(head: Sequence[str], below: Rows, options: ReadOptions) -> bool:
    """Whether a row holds a name that is usual or asked for, and is not just a record with such a word."""
    count = _naming(head, options)
    return count >= _SURE or (count > 0 and all(_vote(*column) > -_SURE for column in _columns(head, below)))


def _vote(cell: str, below: Counter[str]) -> int:
    """Above 0 if a cell is unlike those under it, as a name is; below 0 if it is like them."""
    if cell in below:  # but among many different texts, one may happen to be "text"
        return 0 if name_key(cell) in KNOWN_NAMES and 2 * len(below) > below.total() + 1 else -_SURE
    if below and not any(map(has_letters, below)):  # numbers, dates and ids
        return _SURE if has_letters(cell) else -_SURE
    if below.total() >= 4 and 50 * list(below.values()).count(1) <= below.total():  # labels, all seen before
        return 1  # or it is a rare label
    if cell.endswith("?") or name_key(cell) in KNOWN_NAMES:  # a survey's columns are questions
        return 0
    if len(cell[:200].split()) >= 4 or (" " in cell and cell.endswith((".", "!"))):
        return -_SURE
    return -1 if " " in cell or cell.endswith("!") else 0  # a short text, or a long name


def _votes(head: Sequence[str], below: Rows) -> int:
    """Names differ, so a rare label that two annotators agree on counts once."""
    return sum(vote for _, vote in {(cell, _vote(cell, under)) for cell, under in _columns(head, below)})


def _is_title(above: Rows, head: Sequence[str]) -> bool:
    """Whether rows can be left out: each is narrower than the header, or set off from it by a blank row."""
    gap = max((i for i, row in enumerate(above) if not filled(row)), default=0)
    return all(filled(row) < filled(head) for row in above[gap:])


def _is_footer(rows: Rows, i: int, options: ReadOptions) -> bool:
    """Whether a row such as "Author, Ana" names no text, and has more of a table above it than below."""
    if set(map(name_key, rows[i])) & (ANY_TEXT_NAME | _wanted(options)):
        return False
    above = sum(filled(row) >= filled(rows[i]) for row in rows[:i])
    return above > sum(filled(row) > 0 for row in rows[i + 1 :])


def _is_among_texts(rows: Rows, i: int, options: ReadOptions) -> bool:
    """Whether a row such as "review, please" is a text in one column: no table of that width follows it."""
    below = [len(row) > 1 for row in rows[i + 1 :] if filled(row)]
    return any(map(filled, rows[:i])) and _naming(rows[i], options) < _SURE and 2 * sum(below) <= len(below)


def named_header(rows: Rows, options: ReadOptions) -> int | None:
    """The position of a header of two or more columns that is known by its names."""
    for i, row in enumerate(rows[:_TITLE_ROWS]):
        if filled(row) > 1 and _is_title(rows[:i], row) and names_columns(row, rows[i + 1 :], options):
            if _is_footer(rows, i, options) or _is_among_texts(rows, i, options):
                continue
            widths = Counter(map(filled, filter(filled, rows[i + 1 : 1000])))
            usual = max(widths, key=widths.__getitem__, default=0)
            wider = (j for j in range(i + 1, min(len(rows), _TITLE_ROWS)) if filled(rows[j]) > filled(row))
            # "Date, 1 May" or a row of group names stands above a wider row that is the real header.
            if usual <= filled(row) or (j := next(wider, None)) is None:
                return i
            if not names_columns(rows[j], rows[j + 1 :], options):
                return i
    return None


def titled_header(rows: Rows) -> int | None:
    """The position of a header of two or more columns that is below a title, and unlike the rows under it."""
    widths = [(i, width) for i, row in enumerate(rows) if (width := filled(row))]
    wide = [i for i, width in widths if width > 1]
    if 2 * len(wide) < len(widths) or not wide or not widths[0][0] < wide[0] < _TITLE_ROWS:
        return None
    return wide[0] if _votes(rows[wide[0]], rows[wide[0] + 1 :]) > 0 else None


def lone_header(rows: Rows, options: ReadOptions) -> int | None:
    """The position of a known name that heads one column: in the first row, or set off from a title above."""
    used = [i for i, row in enumerate(rows[:_TITLE_ROWS]) if filled(row)]
    after_gaps = [i for i in used[1 : _LONE_TITLE_ROWS + 1] if i - 1 not in used]
    named = (
        i
        for i in used[:1] + after_gaps
        if filled(rows[i]) == 1 and names_columns(rows[i], rows[i + 1 :], options)
    )
    return next(named, None)


def find_start(rows: Rows, options: ReadOptions) -> tuple[int, bool]:
    """The position of a table's first row, and whether that row is a header.

    Rows are left out only above a header, so a file without one loses nothing.
    """
    used = [i for i, row in enumerate(rows) if filled(row)]
    if not used:
        raise ValueError("there is no table in it: it is empty")
    if options.header is False:
        return used[0], False
    lone = lone_header(rows, options) if max(map(filled, rows)) == 1 else None
    start = next(
        i for i in (named_header(rows, options), titled_header(rows), lone, used[0]) if i is not None
    )
    head, below = rows[start], rows[start + 1 :]
    n_left_out = used.index(start)
    n_records = len(used) - n_left_out - 1
    if options.header or (_naming(head, options) >= _SURE and (n_records or not n_left_out)):
        return start, True
    if n_left_out <= n_records:
        # One usual name is too little to leave out rows that could be records; so is one rare label.
        if names_columns(head, below, options) and all(filled(row) < filled(head) for row in rows[:start]):
            return start, True
        if (votes := _votes(head, below)) >= _SURE or (votes <= -_SURE and not n_left_out):
            return start, votes > 0
    raise ValueError(
        f"cannot tell whether row {start + 1}, {', '.join(head)[:80]!r}, names the columns or is a record; "
        "say which with --header or --no-header"
    )
