"""Kešelj and Šipka's kind of rule, an ending and how much of it to cut, written as a table of rules."""

import re
from collections import defaultdict
from collections.abc import Mapping
from textwrap import wrap

from .rules import LONGEST_TABLE, Coding, Rules

# Their two-letter coding, whose second letters x and y are ^ and ~ in a table, so that `only` stays `only`.
SERBIAN_HEADER = """\
letters serbian
code dž d^
code đ d~
code dj d~
code lj l~
code nj n~
code č c^
code ć c~
code š s^
code ž z^
"""
WIDTH = 110
_TWO_COLUMNS = re.compile(r"([a-z-]{1,40})(?:\s+([a-z-]+))?")


def rule_lines(cuts: Mapping[str, int], coding: Coding) -> str:
    """The lines of a `stage longest` that takes `cuts[ending]` characters off each coded ending."""
    contexts = defaultdict(list)
    for ending, cut in sorted(cuts.items(), key=lambda rule: (rule[1], rule[0][::-1])):
        kept = len(ending) - cut
        contexts[coding.undo(ending[kept:]) or "-"].append(coding.undo(ending[:kept]))

    def wrapped(items: list[str], width: int) -> list[str]:
        return wrap(" ".join(items), width, break_long_words=False, break_on_hyphens=False)

    lines = [f": {line}" for line in wrapped([end for end in contexts if "" in contexts[end]], WIDTH - 2)]
    for suffix, before in contexts.items():
        lines += [f"{line} : {suffix}" for line in wrapped([*filter(None, before)], WIDTH - 3 - len(suffix))]
    return "".join(line + "\n" for line in lines)


def has_two_columns(text: str) -> bool:
    return "\t" in text and len(text) <= LONGEST_TABLE and not re.search(r"\bstage\s+(longest|first)\b", text)


def from_two_columns(text: str, source: str) -> str:
    """Rewrite one of Kešelj and Šipka's own files, whose lines are an ending, a tab and the part to cut."""
    header = SERBIAN_HEADER + "\nstage longest shortest-word=4\n"
    coding = Coding(Rules(header, source).codes)
    cuts: dict[str, int] = {}
    for number, line in enumerate(text.lower().split("\n"), 1):
        if not (line := line.partition("#")[0].strip()):
            continue
        found = _TWO_COLUMNS.fullmatch(line)
        if not found or found[2] == "-" or not found[1].endswith(found[2] or ""):
            raise ValueError(
                f"{source}, line {number}: {line[:60]!r} is not an ending in letters from a to z, a tab and "
                "the end of it to remove. Any other table needs a line 'stage longest' or 'stage first'."
            )
        ending = re.sub("(?:^|(?<=[cdln]))y", "~", re.sub("(?:^|(?<=[cdsz]))x", "^", found[1]))
        if coding.apply(coding.undo(ending)) == ending:  # no coded word ends in `djeti`
            cuts[ending] = len(found[2] or "")
    return header + rule_lines(cuts, coding)
