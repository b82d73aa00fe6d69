"""What becomes of an output path: as with the shell's `>`, but whole or not at all."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from fastsent._atomic import atomic_write
from fastsent._outputs import check_outputs

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals, owners and links")
as_root = pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="needs to act as other users")
CLASSIFY = [sys.executable, "-m", "fastsent", "classify"]


def write(path, content=b"new"):
    with atomic_write(path) as file:
        file.write(content)


def test_the_input_is_protected_under_any_name(save, tmp_path):
    path = save("pos/a.csv", "text\n")
    (tmp_path / "link.csv").hardlink_to(path)
    spellings = [f"{path}/", f"{path}/.", f"{tmp_path}/none/../pos/a.csv", tmp_path / "link.csv"]
    for inputs, output in [([tmp_path], path), *(([None, ["b.csv", path]], name) for name in spellings)]:
        with pytest.raises(ValueError, match="would overwrite the input"):
            check_outputs(inputs, [output])
    check_outputs([path, object()], [save("other.csv", ""), None, os.devnull, os.devnull])


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [
        (["-"], "must name a file"),
        ([""], "must name a file"),
        (["."], "Is a directory"),
        (["new/"], "Is a directory"),
        (["no/a.csv"], "No such file"),
        (["a.csv", "./a.csv"], "two outputs"),
    ],
)
def test_an_unusable_output_is_refused_before_the_work(tmp_path, monkeypatch, outputs, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises((ValueError, OSError), match=cause):
        check_outputs([], outputs)


@pytest.mark.parametrize("spelling", ["/dev/fd/{}", "link"])
def test_an_open_stream_is_appended_to(save, tmp_path, spelling):
    log = save("log", "earlier\n")
    with open(log, "ab") as stream:
        (tmp_path / "link").symlink_to(f"/dev/fd/{stream.fileno()}")
        write(tmp_path / spelling.format(stream.fileno()), b"new\n")
        stream.write(b"later\n")
    assert log.read_text() == "earlier\nnew\nlater\n"


def test_a_command_appends_to_its_redirected_output(save):
    log = save("log", "earlier\n")
    with open(log, "ab") as stream:
        subprocess.run([*CLASSIFY, "-o", "/dev/stdout"], input=b"awful", stdout=stream, check=True)
    assert log.read_text().startswith("earlier\ntext\tpredicted\tprobability\nawful\tnegative")


@pytest.mark.parametrize("attempt", [write, lambda path: check_outputs([], [path])])
def test_a_read_only_file_is_refused(save, attempt):
    path = save("kept", "earlier")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="kept"):
        attempt(path)
    assert path.read_text() == "earlier"


def test_links_lead_to_the_new_contents(save, tmp_path):
    path = save("a", "earlier and longer")
    (tmp_path / "hard").hardlink_to(path)
    (tmp_path / "soft").symlink_to(path)
    write(tmp_path / "soft")
    assert [(tmp_path / name).read_text() for name in ("a", "hard", "soft")] == ["new"] * 3
    with pytest.raises(TypeError):
        write(path, "not bytes")
    assert path.read_text() == "new"


@as_root
@pytest.mark.parametrize(("writer", "folder_mode"), [(0, 0o777), (2000, 0o777), (1000, 0o755)])
def test_owner_and_mode_are_kept(writer, folder_mode):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, folder_mode)
        path = Path(folder, "theirs")
        path.write_text("earlier")
        os.chown(path, 1000, 1001)
        path.chmod(0o646)
        os.setreuid(writer, 0)
        os.seteuid(writer)
        try:
            write(path)
        finally:
            os.setresuid(0, 0, 0)
        found = path.stat()
        assert (found.st_uid, found.st_gid, found.st_mode & 0o777) == (1000, 1001, 0o646)
        assert (path.read_text(), os.listdir(folder)) == ("new", ["theirs"])


def interrupted(command, folder, name, disposition=signal.SIG_DFL):
    """The exit status of a job that gets a signal while it writes."""
    number = getattr(signal, name)
    prepare = None if name == "SIGKILL" else lambda: signal.signal(number, disposition)
    with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, preexec_fn=prepare) as process:
        process.stdin.write(b"good\n")
        while process.poll() is None and not any(part.stat().st_size for part in folder.glob(".*.part")):
            time.sleep(0.01)
        process.send_signal(number)
    return process.returncode


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGKILL"])
def test_a_signal_leaves_the_earlier_file_and_nothing_else(save, tmp_path, capfd, name):
    path = save("out.csv", "earlier")
    assert interrupted([*CLASSIFY, "-o", path], tmp_path, name) != 0
    assert (path.read_text(), "Traceback" in capfd.readouterr().err) == ("earlier", False)
    assert name == "SIGKILL" or list(tmp_path.iterdir()) == [path]


def test_a_user_s_program_ends_by_the_signal_and_leaves_nothing(tmp_path):
    code = f"import fastsent; fastsent.classify_file('-', {str(tmp_path / 'out.csv')!r})"
    assert interrupted([sys.executable, "-c", code], tmp_path, "SIGHUP") == -signal.SIGHUP
    assert not list(tmp_path.iterdir())


def test_a_job_under_nohup_goes_on(tmp_path):
    assert interrupted([*CLASSIFY, "-o", tmp_path / "out.csv"], tmp_path, "SIGHUP", signal.SIG_IGN) == 0
    assert (tmp_path / "out.csv").read_text().startswith("text,predicted,probability\ngood,")
