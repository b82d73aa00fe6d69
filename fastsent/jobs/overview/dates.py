"""Dates as exports and spreadsheets write them, and the weeks or months that they fall in."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..._wording import argument
from ...data._arrays import from_numpy, to_numpy
from ...data._casting import as_text

PERIODS = ("day", "week", "month", "quarter", "year")
DATE_ORDERS = ("dmy", "mdy")
_LONGEST_SPANS = {"day": 31, "week": 26 * 7, "month": 6 * 366, "quarter": 18 * 366}  # in days
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_MONTH_NAMES = """\
    jan january januar januara јан јануар јануара
    feb february februar februara феб фебруар фебруара
    mar march mart marta мар март марта
    apr april aprila апр април априла
    may maj maja мај маја
    jun june juni juna јун јуни јуна
    jul july juli jula јул јули јула
    aug august augusta avg avgust avgusta авг август августа
    sep sept september septembar septembra сеп септ септембар септембра
    oct october okt oktobar oktobra окт октобар октобра
    nov november novembar novembra нов новембар новембра
    dec december decembar decembra дец децембар децембра"""
_MONTHS = {name: n for n, names in enumerate(_MONTH_NAMES.splitlines(), 1) for name in names.split()}

# These patterns are read both by Python and by Arrow's RE2.
_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d)"  # a code such as 1001-2 is no date
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SPELLINGS = [
    rf"{_YEAR}[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}\.?",
    rf"{_WEEKDAY}(?:{_DAY}[ -])?{_MONTH},?[ -]{_YEAR}\.?",
    rf"{_DAY}-{_MONTH}-(?P<year>\d\d)",
    rf"{_WEEKDAY}{_MONTH} +{_DAY},? {_YEAR}",
    r"(?P<first>\d\d?)[-/](?P<second>\d\d?)[-/](?P<year>\d{4}|\d\d)",
]
_ANY_SPELLING = "^(?:" + re.sub(r"\?P<\w+>", "?:", "|".join(_SPELLINGS)) + ")$"
_TIME = r"(?:T|,? +(?:at )?)\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?:\s?[aApP][mM])?(?: ?(?:[A-Z]{1,4}|[+-]\d\d:?(?:\d\d)?))*"
# A spreadsheet's day number from 1982 to 2064, or a Unix time in seconds or finer, in digits or as 1.7e+09.
_DAY_OR_TIME_NUMBER = r"^(?:(?:[3-5]\d{4}|\d{9,19})(?:\.\d+)?|\d(?:\.\d+)?e\+(?:0?[89]|1[0-8]))$"
_SERIAL_OF_1970 = 25_569


def look_like_dates(cells: pa.Array) -> pa.Array:
    return pc.match_substring_regex(cells, _ANY_SPELLING, ignore_case=True)


def without_times(cells: pa.Array) -> pa.Array:
    """Strings, with each date and time cut down to its date, so that a day's texts are counted together."""
    days = pc.replace_substring_regex(cells, _TIME, "", max_replacements=1)
    return cells if days.equals(cells) else pc.if_else(look_like_dates(days), days, cells)


def from_numbers(cells: pa.Array) -> pa.Array:
    """Strings, with the numbers that stand for dates spelt out: 20240331, a spreadsheet's 45382, and Unix times."""
    cells = pc.replace_substring_regex(cells, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    are_numbers = pc.match_substring_regex(cells, _DAY_OR_TIME_NUMBER)
    if not are_numbers.true_count:
        return cells
    numbers = to_numpy(cells.filter(are_numbers).cast(pa.float64()))
    seconds = numbers / 1000.0 ** np.searchsorted([1e11, 1e14, 1e17], numbers)  # or thousandths, and so on
    days = np.where(numbers < 1e5, numbers - _SERIAL_OF_1970, seconds / 86_400)
    return pc.replace_with_mask(
        cells, are_numbers, as_text(from_numpy(days.astype(np.int32)).cast(pa.date32()))
    )


def parse_dates(cells: list[str], date_order: str | None) -> np.ndarray:
    """Days, with NaT for a cell that is no date. Whether 03/04 is in March is seen from the other cells."""
    patterns = [re.compile(spelling) for spelling in _SPELLINGS]
    matches = [next(filter(None, (p.fullmatch(cell.lower()) for p in patterns)), None) for cell in cells]
    fields = [match.groupdict() if match else {} for match in matches]

    def read(order: str) -> np.ndarray:
        return np.array([_date(parts, order) for parts in fields], "datetime64[D]")

    if date_order:
        return read(date_order)
    best, other = sorted(map(read, DATE_ORDERS), key=_count_missing)
    is_unclear = (other != best) & ~np.isnat(best)
    if is_unclear.any() and _count_missing(other) == _count_missing(best):
        raise ValueError(
            f"the date {cells[is_unclear.argmax()]!r} may begin with its day or its month; "
            f"say which with {argument('date_order', 'dmy')} or {argument('date_order', 'mdy')}"
        )
    return best


def _count_missing(days: np.ndarray) -> int:
    return int(np.isnat(days).sum())


def _date(parts: dict[str, str], order: str) -> date | None:
    if "first" in parts:
        day, month = ("first", "second") if order == "dmy" else ("second", "first")
        parts = parts | {"day": parts[day], "month": parts[month]}
    with suppress(KeyError, ValueError):
        year = int(parts["year"])
        if len(parts["year"]) == 2:
            year += 2000 if year < 69 else 1900  # as in POSIX
        return date(year, _MONTHS.get(parts["month"]) or int(parts["month"]), int(parts["day"] or 1))
    return None


def bulk_span(times: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The first and last of the times, at each of which there are `sizes` texts, but for a few stray ones."""
    return np.quantile(times, [0.02, 0.98], weights=sizes, method="inverted_cdf")


def fitting_period(days: np.ndarray, sizes: np.ndarray) -> str:
    """The shortest period of which the texts span a readable number."""
    first, last = bulk_span(days.astype(np.int64), sizes)
    are_months = (days == days.astype("datetime64[M]")).all() and last > first
    periods = PERIODS[2:] if are_months else PERIODS
    return next(period for period in periods if last - first <= _LONGEST_SPANS.get(period, np.inf))


def period_starts(days: np.ndarray, period: str) -> np.ndarray:
    """The first day of each day's period. Weeks begin on Monday."""
    if period == "day":
        return days
    if period == "week":
        return days - (days - np.datetime64("1970-01-05")) % np.timedelta64(7, "D")
    months = days.astype("datetime64[M]")
    return (months - months.astype(np.int64) % _MONTHS_IN[period]).astype("datetime64[D]")


def period_numbers(starts: pa.Array, period: str) -> np.ndarray:
    """Numbers that rise by one from each period to the next."""
    days = to_numpy(starts.cast(pa.int32())).astype(np.int64)
    if period in _MONTHS_IN:
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64) // _MONTHS_IN[period]
    return days // 7 if period == "week" else days


def period_name(start: date, period: str) -> str:
    if period == "quarter":
        return f"{start.year} Q{(start.month + 2) // 3}"
    return start.isoformat()[: {"year": 4, "month": 7}.get(period)]
