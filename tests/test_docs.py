"""The examples in the docs and docstrings run, and print what they show."""

import doctest
import io
import os
import pkgutil
import re
import shutil
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest

import fastsent

ROOT = Path(__file__).parent.parent
MODULES = [module.name for module in pkgutil.walk_packages(fastsent.__path__, "fastsent.")]
MODULES.remove("fastsent.__main__")
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RECIPES_PAGE = ROOT / "docs/recipes.md"
RECIPES = dict(section.split("\n", 1) for section in RECIPES_PAGE.read_text("utf-8").split("\n## ")[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def run(text, capsys, runs_commands=False):
    """Run the Python blocks, in order and in one namespace. The comment after a `print` is what it prints."""
    names = {"__name__": "example"}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        if language == "sh" and runs_commands:
            path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
            subprocess.run(["sh", "-ec", code], check=True, env=os.environ | {"PATH": path})
        elif language == "python":
            exec(code, names)
            promised = re.findall(r"^print\(.*\n# (.*)", code, re.MULTILINE)
            assert set(promised) <= set(capsys.readouterr().out.splitlines())
    return names


@pytest.fixture
def clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", sorted(set(PAGES) - {RECIPES_PAGE}), ids=lambda page: page.name)
def test_examples_run_and_print_their_comments(page, clone, capsys):
    text = page.read_text("utf-8")
    if re.search(r"^(import|from) (pyspark|dask|spacy_lookups)", text, re.MULTILINE):
        pytest.skip("needs an engine or a lexicon; its own tests cover it")
    run(text, capsys, runs_commands=page.name in ("README.md", "tutorial.md"))


@pytest.mark.parametrize("title", RECIPES)
def test_each_recipe_runs_by_itself(title, clone, capsys):
    run(RECIPES[title], capsys, runs_commands=True)


def test_the_recipe_for_wrong_labels_finds_the_planted_one(clone, capsys):
    names = run(RECIPES["Finding wrong labels"], capsys)
    assert names["planted"] in names["result"].mistakes(10)


@pytest.mark.parametrize(
    ("body", "status", "answer"),
    [(b'["Awful", ""]', "200 OK", b'["negative", null]'), (b'"Awful"', "400 Bad Request", b"single str")],
)
def test_the_service_answers(body, status, answer, capsys):
    application, statuses = run(RECIPES["A small service"], capsys)["application"], []
    request = {"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))}
    assert answer in b"".join(application(request, lambda status, _: statuses.append(status)))
    assert statuses == [status]


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    public = {"fastsent": fastsent} | {each: getattr(fastsent, each) for each in fastsent.__all__}
    flags = doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS
    assert doctest.testmod(import_module(name), extraglobs=public, optionflags=flags).failed == 0
