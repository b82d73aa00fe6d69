#!/usr/bin/env bash
# Check under QEMU that older x86-64 processors, and an aarch64 build, give this machine's scores to the last bit.
# Run it on x86-64 Linux, with the Python that has fastsent on the PATH. It needs qemu-user,
# gcc-aarch64-linux-gnu and micromamba, which fetches an aarch64 Python from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."
unset OPENBLAS_CORETYPE  # a forced kernel would stop NumPy on an older processor
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python - "$work" << 'END'
import pickle, random, sys
import fastsent
from benchmarks.generated import generate
from scripts.fuzz import any_text

texts = [*generate(500, 100, 12, seed=1)[0], *(any_text(random.Random(seed)) for seed in range(1500))]
models = {name: fastsent.load(name) for name in ("default", "films")}
for n_classes, values in (2, "presence"), (5, "log"), (12, "counts"):
    models[f"{n_classes} classes, {values}"] = fastsent.Classifier(values=values).fit(*generate(600, 60, n_classes)).model_
cases = {name: (model, texts, model.scores(texts).tobytes()) for name, model in models.items()}
with open(f"{sys.argv[1]}/cases", "wb") as file:
    pickle.dump(cases, file)
END
check='
import pickle, platform, sys
from fastsent._ext.generator import BEST_LEVEL
cases = pickle.load(open(sys.argv[1], "rb"))
different = [name for name, (model, texts, scores) in cases.items() if model.scores(texts).tobytes() != scores]
print(platform.machine(), ["portable", "AVX2", "AVX-512"][BEST_LEVEL], different or f"{len(cases)} models identical")
sys.exit(bool(different))
'
for cpu in Nehalem Haswell; do
  qemu-x86_64 -cpu "$cpu" "$(python -c 'import sys; print(sys.executable)')" -c "$check" "$work/cases"
done

micromamba create --quiet --yes --prefix "$work/arm" --platform linux-aarch64 --channel conda-forge python=3.11
python -m pip install --quiet --target "$work/packages" --python-version 3.11 --only-binary :all: \
  --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy cython setuptools
mkdir "$work/source"
git ls-files -z | tar --null -T - -c | tar -x -C "$work/source"
cd "$work/source"
python setup.py --quiet --version > /dev/null  # runs Cython, which is slow under emulation
export PYTHONPATH="$work/packages" CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared"
arm() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$work/arm/bin/python3.11" "$@"; }
arm setup.py --quiet build_ext --inplace
arm -c "$check" "$work/cases"
