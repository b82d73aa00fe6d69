"""The examples in the docs and docstrings run, and print what they show."""

import doctest
import pkgutil
import re
from importlib import import_module
from pathlib import Path

import pytest

import fastsent

ROOT = Path(__file__).parent.parent
MODULES = [module.name for module in pkgutil.walk_packages(fastsent.__path__, "fastsent.")]
MODULES.remove("fastsent.__main__")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_print_their_comments(page, tmp_path, monkeypatch, capsys):
    """The comment on the line after a `print` is what it prints."""
    monkeypatch.chdir(tmp_path)
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL))
    if re.search("pyspark|dask|spacy_lookups", code):
        pytest.skip("needs an engine or a lexicon; its own tests cover it")
    exec(compile(code, page.name, "exec"), {"__name__": "example"})
    printed = capsys.readouterr().out.splitlines()
    assert [
        line for line in re.findall(r"^print\(.*\n# (.*)", code, re.MULTILINE) if line not in printed
    ] == []


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = {"fastsent": fastsent} | {each: getattr(fastsent, each) for each in fastsent.__all__}
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.testmod(import_module(name), extraglobs=public, optionflags=flags).failed == 0
