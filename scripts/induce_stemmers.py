"""Induce the two Kešelj–Šipka tables from the `sr` and `hr` lemma tables of spacy-lookups-data 1.0.5.

python -m scripts.induce_stemmers            # write the tables
python -m scripts.induce_stemmers --sweep    # held-out accuracy and size at each min_gain
"""

import argparse
import gzip
import json
import re
from importlib.resources import files
from pathlib import Path

import fastsent
from fastsent.language.endings import SERBIAN_HEADER

TABLES = Path(__file__).parent.parent / "fastsent/language/tables"
NOTICE = """\
# Induced by scripts/induce_stemmers.py with the {method} method of Vlado Kešelj and Danko Šipka (2008).
# This is not their table. It is derived from the Serbian and Croatian lexicons of Nikola Ljubešić,
# Filip Klubička, Željko Agić and Ivo-Pavao Jazbec (2016), as found in spacy-lookups-data 1.0.5, which are
# under the Apache License 2.0 (LICENSE-lexicon.txt in this folder). docs/stemmers.md explains the format.
"""


def lemma_table(language):
    """A language's dict from word forms to lemmas."""
    path = files("spacy_lookups_data") / "data" / f"{language}_lemma_lookup.json.gz"
    return json.loads(gzip.decompress(path.read_bytes()))


def serbian_pairs():
    """Without foreign spellings, or the genitives that the lexicons repeat with an accent (`filmovâ`)."""
    is_native = re.compile("[a-pr-vzčćđšžа-шђјљњћџ]+", re.IGNORECASE).fullmatch
    return [pair for language in ("sr", "hr") for pair in lemma_table(language).items() if is_native(pair[0])]


def induce(pairs, method, **options):
    header = NOTICE.format(method=method) + SERBIAN_HEADER
    return fastsent.Stemmer.induce(pairs, method, header=header, **options)


def describe(stemmer):
    n_rules = sum(len(line.contexts) * len(line.endings) for line in stemmer.rules.stages[0].lines)
    return f"{n_rules:,} rules, held-out accuracy {stemmer.accuracy:.2%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sweep", action="store_true")
    sweep = parser.parse_args().sweep
    pairs = serbian_pairs()
    for method in ("greedy", "optimal"):
        # The sweep holds out other lemmas than those behind the accuracy in the tables.
        for min_gain in (1, 3, 10, 30) if sweep else [3]:
            stemmer = induce(pairs, method, min_gain=min_gain, random_state=int(sweep))
            print(f"{method}, min_gain={min_gain}: {describe(stemmer)}", flush=True)
            if not sweep:
                stemmer.save(TABLES / f"keselj-sipka-{method}.txt")


if __name__ == "__main__":
    main()
