"""Build fastsent in a virtual environment of its own (.venv), and run it. Needs Python and a C compiler.

python3 dev.py demo            classify the sample texts in examples/
python3 dev.py test [ARGS]     run the tests; ARGS go to pytest
python3 dev.py lint            ruff, cython-lint, the order of imports and mypy
python3 dev.py docs            build the manual's site in build/site
python3 dev.py bench [ARGS]    time fastsent beside its peers; ARGS go to pytest
python3 dev.py wheels [3.x]    build an sdist and manylinux wheels in dist/
python3 dev.py install EXTRAS  add extras, such as spark and dask, to the environment
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit("fastsent needs Python 3.11 or later.")
import tomllib

ROOT = Path(__file__).resolve().parent
EXT, VENV = ROOT / "fastsent/_ext", ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
CYTHON = sorted([*EXT.glob("*.pyx"), *EXT.glob("*.pxd")])
EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
# A command installs the extra of its own name. The user's arguments go to its last step.
COMMANDS = {
    "demo": [["fastsent", "classify", "examples/reviews.txt"]],
    "test": [["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]],
    "lint": [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["cython-lint", *CYTHON],
        ["lint-imports"],
        ["mypy"],
    ],
    "bench": [["pytest", "benchmarks", "-W", "ignore", "--benchmark-columns=median,iqr,rounds"]],
    "docs": [["sphinx-build", "--quiet", "--fail-on-warning", "docs", "build/site"]],
    "wheels": [["python", "-m", "scripts.build_wheels"]],
    "install": [],
}


def run(program: str, *arguments: str | Path) -> None:
    environment = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ.get('PATH', '')}"}
    if status := subprocess.run([BIN / program, *arguments], cwd=ROOT, env=environment).returncode:
        sys.exit(status)


def pip_once(name: str, arguments: list[str], sources: list[Path], force: bool = False) -> None:
    """Install unless that was done when the sources were as they are now."""
    stamp = VENV / f"{name}.installed"
    state = hashlib.sha256(
        b"".join(path.read_bytes() for path in [ROOT / "pyproject.toml", *sources])
    ).hexdigest()
    if force or not stamp.exists() or stamp.read_text() != state:
        print(f"Installing {name} into .venv ...", file=sys.stderr)
        run("python", "-m", "pip", "install", "--quiet", *arguments)
        stamp.write_text(state)


def main(command: str = "", *arguments: str) -> None:
    extras = arguments if command == "install" else [name for name in EXTRAS if name == command]
    if command not in COMMANDS or not set(extras) <= set(EXTRAS):
        sys.exit(__doc__)
    if not any(BIN.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # In editable mode the source folder is the package, so it cannot shadow another copy.
    is_built = any(EXT.glob("*.so")) or any(EXT.glob("*.pyd"))
    pip_once(
        "fastsent",
        ["--editable", "."],
        [*CYTHON, *sorted(EXT.glob("*.h")), ROOT / "setup.py"],
        force=not is_built,
    )
    for extra in extras:
        pip_once(f"{extra} extra", EXTRAS[extra], [])
    for step in COMMANDS[command]:
        run(*step, *(arguments if step is COMMANDS[command][-1] else []))


if __name__ == "__main__":
    main(*sys.argv[1:])
