"""SerbMR accuracy with each stemmer, and with Kešelj and Šipka's own tables where the data folder has them.

python -m benchmarks.stemmer_accuracy serbmr-2c [STEMMER...]
"""

import argparse

import numpy as np
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

import fastsent
from fastsent.language.stemmer import STEMMERS

from . import corpora

ALGORITHMS = ("mnb", "svm", "nbsvm")


def main():
    stemmers = {"none": None, **{name: name for name in STEMMERS}}
    for method in ("greedy", "optimal"):
        if path := corpora.data_path(f"stemmers/keselj-sipka-{method}.tsv"):
            stemmers[f"original-{method}"] = fastsent.Stemmer.load(path)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", choices=["serbmr-2c", "serbmr-3c"])
    parser.add_argument("stemmers", nargs="*", default=list(stemmers), help=", ".join(stemmers))
    args = parser.parse_args()
    texts, labels = corpora.load(args.corpus)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=3, random_state=0)
    print(f"{args.corpus:22}", *(f"{name:>6}" for name in (*ALGORITHMS, "mean")))
    for name in args.stemmers:
        model = fastsent.Classifier.preset(args.corpus, stemmer=stemmers[name], calibration=None, n_jobs=1)
        scores = [
            100 * cross_val_score(model.set_params(algorithm=algorithm), texts, labels, cv=folds).mean()
            for algorithm in ALGORITHMS
        ]
        print(f"{name:22}", *(f"{score:6.2f}" for score in (*scores, np.mean(scores))), flush=True)


if __name__ == "__main__":
    main()
