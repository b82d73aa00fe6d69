"""Write docs/api.md from the public names' signatures and docstrings.

python -m scripts.api_page
"""

import inspect
import re
import textwrap
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import fastsent

PAGE = Path(__file__).parent.parent / "docs/api.md"
HEAD = """# API reference

Every public name of `fastsent`. `help(fastsent.NAME)` describes each parameter and gives an example, and the
[command line](cli.md) has its own reference. `texts` and `X` are any iterable of `str`, or a NumPy, pandas, polars or
Arrow column. The estimators also have scikit-learn's usual methods. What the manual does not name may change
in any release. `python -m scripts.api_page` writes this page.
"""
INTERNAL = r"_.*|set_\w+_request|recipe|deal|of|is_share|tables"
RETURNED = ("Model", "Explanation", "Result", "Comparison", "Tuning")  # users do not construct these
TOPICS = {
    "[Classifying](models.md)": "classify load Model Explanation",
    "[Training](classifiers.md)": "Classifier NBSVM",
    "[Features](features.md) and [stemmers](stemmers.md)": "Vectorizer Language stem stem_texts Stemmer",
    "[Evaluation](evaluation.md)": (
        "cross_validate PAPER_GRID evaluate Result Folds compare compare_all Comparison summarise tune Tuning "
        "write_report"
    ),
    "[Files](files.md) and [clusters](clusters.md)": (
        "classify_file read_labelled read_table write_table classify_spark classify_dask"
    ),
    "[Balancing](balancing.md) and [agreement](agreement.md)": "balance convert_ratings agreement",
}


def call(name: str, work: Any) -> str:
    """Its signature, without the types."""
    parameters = [p for p in inspect.signature(work).parameters.values() if p.name != "self"]
    return f"{name}{inspect.Signature([p.replace(annotation=p.empty) for p in parameters])}"


def summary(thing: Any) -> str:
    return " ".join(thing.__doc__.strip().split("\n\n")[0].split())


def entry(name: str) -> Iterator[str]:
    thing = getattr(fastsent, name)
    yield f"\n### {name}\n"
    if not callable(thing):
        yield from (f"- `{key}`: {value}" for key, value in thing.items())
        return
    if name not in RETURNED:
        yield textwrap.indent(textwrap.fill(call(name, thing), 110, subsequent_indent="    "), "    ") + "\n"
    yield summary(thing)
    if not inspect.isclass(thing):
        return
    if listed := re.search(r"^Attributes\n-+\n(.*?)(\n\n|\Z)", inspect.getdoc(thing) or "", re.S | re.M):
        names = ", ".join(re.findall(r"^(\w[\w, ]*?)(?: :.*)?$", listed[1], re.M)).split(", ")
        yield "\nAttributes: " + ", ".join(f"`{name}`" for name in names) + "."
    members = {
        name: member if isinstance(member, property | cached_property) else getattr(thing, name)
        for name, member in vars(thing).items()
        if not re.fullmatch(INTERNAL, name)
    }
    lines = [
        f"- `{call(name, member) if callable(member) else name}`: {summary(member)}"
        for name, member in members.items()
        if (callable(member) or isinstance(member, property | cached_property)) and member.__doc__
    ]
    yield from ["", *lines] * bool(lines)


def page() -> str:
    lines = [HEAD]
    for title, names in TOPICS.items():
        lines += [f"## {title}", *(line for name in names.split() for line in entry(name)), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
