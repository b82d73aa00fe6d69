import errno
import subprocess
import sys
import types
import warnings

import pytest

from fastsent.cli import _main, main


@pytest.fixture
def command(monkeypatch):
    """Registers `fastsent trial` with the given body."""

    def register(run):
        module = types.SimpleNamespace(__doc__="Tries.\n\nexamples:", configure=lambda parser: None, run=run)
        monkeypatch.setitem(sys.modules, "fastsent.cli.trial", module)
        monkeypatch.setitem(_main.COMMANDS, "trial", "try something")

    return register


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [
        (ValueError("two\nlines"), 1, "fastsent: two lines\n"),
        (FileNotFoundError(errno.ENOENT, "No such file", "a.csv"), 1, "fastsent: a.csv: No such file\n"),
        (KeyboardInterrupt(), 130, ""),
        (BrokenPipeError(), 0, ""),
    ],
)
def test_a_failure_is_at_most_one_line(command, capsys, error, status, said):
    def fail(args):
        raise error

    command(fail)
    assert main(["trial"]) == status
    assert capsys.readouterr().err == said


@pytest.mark.filterwarnings("default")
def test_a_warning_is_one_line(command, capsys):
    command(lambda args: warnings.warn("careful", stacklevel=1))
    assert main(["trial"]) == 0
    assert capsys.readouterr().err == "fastsent: warning: careful\n"


@pytest.mark.parametrize("argv", [["nonsense"], ["trial", "--nonsense"], ["--"]])
def test_a_wrong_argument_is_one_line(command, capsys, argv):
    command(print)
    with pytest.raises(SystemExit, match="2"):
        main(argv)
    assert len(capsys.readouterr().err.splitlines()) == 1


@pytest.mark.parametrize("argv", [[], *([name, "--help"] for name in _main.COMMANDS)], ids=str)
def test_help_shows_examples(capsys, argv):
    with pytest.raises(SystemExit, match="0"):
        main(argv)
    assert "examples:" in capsys.readouterr().out.lower()


def test_help_imports_nothing_heavy():
    run = [sys.executable, "-X", "importtime", "-m", "fastsent", "--help"]
    imported = subprocess.run(run, capture_output=True, text=True, check=True).stderr
    assert "argparse" in imported
    assert "numpy" not in imported
