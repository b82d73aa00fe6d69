"""Train the bundled models, and write their cards and NOTICE.md. Seeded; needs FASTSENT_DATA and the `bench` extra.

python -m scripts.bundled [default] [films]
"""

import sys
from dataclasses import replace
from pathlib import Path

import fastsent

from . import cards, default, films, glossing, rows, teaching_texts, vocabulary
from .sources import credits_of

ROOT = Path(__file__).parents[2]
OF_VECTORS = [source.split("/")[1] for texts in vocabulary.TEXTS.values() for source in texts]
OF_VECTORS += ["polarity-sr", "lemmas", "encoder", "own"]
OF_DEFAULT = [*default.WEIGHTS, *teaching_texts.READ, *glossing.PARALLEL]
OF_DEFAULT += ["emoji", "frequent", "wordfreq", "tuned"]
SOURCES = {"default": OF_DEFAULT + OF_VECTORS, "films": [*films.WEIGHTS, "own"]}
NOTICE = """\
# Credits and licences

fastsent's code is under the MIT licence in LICENSE. The files below are adapted from other people's work: they
hold weights or vectors learnt from it, and none of its texts. An asterisk marks a licence that only third parties
state. Sources under MIT are copyright their authors, on the terms in LICENSE. The Apache License 2.0 is in
fastsent/language/tables/LICENSE-lexicon.txt, and also covers the two Kešelj–Šipka tables in that folder. The Creative
Commons licences are at https://creativecommons.org/licenses/, under by/4.0, by-sa/4.0, by-nc-sa/4.0 and by/2.0/fr.

## The word vectors

fastsent/features/tables/word-vectors.npz is under CC BY 4.0. No source has share-alike or non-commercial terms.

{vectors}

## The "default" model

fastsent/models/bundled/default.model is under CC BY-SA 4.0. Its sources are those of the word vectors, and:

{default}

## The "films" model

fastsent/models/bundled/films.model is under CC BY-NC-SA 4.0, for non-commercial use only.

{films}
"""


def write_notice() -> None:
    credits = {name: credits_of(sources) for name, sources in (SOURCES | {"vectors": OF_VECTORS}).items()}
    credits["default"] = [credit for credit in credits["default"] if credit not in credits["vectors"]]
    lists = {name: "\n".join(f"- {credit}" for credit in own) for name, own in credits.items()}
    (ROOT / "NOTICE.md").write_text(NOTICE.format(**lists), "utf-8")


def publish(name: str, model: fastsent.Model) -> None:
    card = cards.card(name, model, credits_of(SOURCES[name]))
    if name == "default":  # the terms that were kept back for the card's figure
        model = rows.silenced(model, default.group_words(held_out=True))
    path = ROOT / f"fastsent/models/bundled/{name}.model"
    fastsent.Model(replace(model.contents, about=card | model.contents.about)).save(path)
    (ROOT / f"docs/model-{name}.md").write_text(cards.as_markdown(card), "utf-8")
    print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    recipes = {"default": default.train, "films": films.train}
    for name in sys.argv[1:] or recipes:
        publish(name, recipes[name]())
    write_notice()
