"""Time and size against the number of classes, on 15,000 generated texts of about 30 words.

python -m benchmarks.many_classes
"""

import time

import fastsent

from .generated import generate

if __name__ == "__main__":
    for n_classes in (2, 20, 77, 150):
        training, (texts, _) = generate(15_000, 30, n_classes), generate(15_000, 30, n_classes, seed=1)
        classifier, started = fastsent.Classifier(), time.perf_counter()
        model = classifier.fit(*training).model_
        fitted = time.perf_counter()
        model.classify(texts, n_jobs=1)
        each, size = (time.perf_counter() - fitted) / len(texts), model.info()["bytes"]
        print(
            f"{n_classes} classes: fit {fitted - started:.1f} s, {1e6 * each:.1f} µs a text, {size / 1e6:.0f} MB"
        )
