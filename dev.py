"""Build fastsent in a virtual environment of its own (.venv), and run it. Needs Python and a C compiler.

python3 dev.py demo          classify the sample texts in examples/
python3 dev.py test [ARGS]   run the tests; ARGS go to pytest
python3 dev.py lint          ruff, cython-lint and mypy
python3 dev.py bench [ARGS]  time fastsent beside its peers; ARGS go to pytest
python3 dev.py wheels [3.x]  build an sdist and manylinux wheels in dist/
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
CYTHON = [os.fspath(path) for path in sorted((ROOT / "fastsent/_ext").glob("*.p[xy][dx]"))]
# Each command's extras and steps. The user's arguments go to the last step.
COMMANDS = {
    "demo": ("", [["fastsent", "classify", "examples/reviews.txt"]]),
    "test": ("[test]", [["pytest"]]),
    "lint": (
        "[lint]",
        [["ruff", "check"], ["ruff", "format", "--check"], ["cython-lint", *CYTHON], ["mypy"]],
    ),
    "bench": ("[bench]", [["pytest", "benchmarks", "-W", "ignore", "--benchmark-columns=median,iqr,rounds"]]),
    "wheels": ("[wheels]", [["python", "-m", "scripts.build_wheels"]]),
}


def run(program: str, *arguments: str) -> None:
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
    if status := subprocess.run([BIN / program, *arguments], cwd=ROOT, env=environment).returncode:
        sys.exit(status)


def install(extras: str) -> None:
    """In editable mode, so that the source folder is the package; again when a compiled source changes."""
    sources = [*CYTHON, ROOT / "fastsent/_ext/simd.h", ROOT / "setup.py", ROOT / "pyproject.toml"]
    state = hashlib.sha256(b"".join(Path(source).read_bytes() for source in sources)).hexdigest()
    stamp = VENV / "installed.txt"
    done = stamp.read_text().split() if stamp.exists() else []
    is_current = state in done and any((ROOT / "fastsent/_ext").glob("scorer.*[!xi]"))
    if is_current and (not extras or extras in done):
        return
    print("Building fastsent and installing its dependencies into .venv ...", file=sys.stderr)
    if not done:
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    run("python", "-m", "pip", "install", "--quiet", "--editable", "." + extras)
    stamp.write_text(" ".join([*(done if is_current else [state]), extras]))


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("fastsent needs Python 3.11 or later.")
    if len(sys.argv) < 2 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    extras, steps = COMMANDS[sys.argv[1]]
    install(extras)
    for step in steps:
        run(*step, *(sys.argv[2:] if step is steps[-1] else []))


if __name__ == "__main__":
    main()
