"""Train the bundled models and write their cards. Seeded; needs FASTSENT_DATA and the `bench` extra.

python -m scripts.train_bundled
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import fastsent

from .model_cards import as_markdown, card
from .sentiment_data import SOURCES, Example, examples, labelled

ROOT = Path(__file__).parent.parent
# Chosen on held-out parts of the training corpora, IMDB's training set and ParlaSent. The minimum counts
# keep the file under 10 MB, and a low C carries over better to other subjects.
SETTINGS = {
    "language": "both",
    "prefixes": (4, 6),
    "second_half": 0.5,
    "min_count": (2, 8),
    "C": 0.3,
    "alpha": 0.5,
    "beta": 0.6,
    "random_state": 0,
}
KNOWN_SHARE = 0.62  # as high as leaves under 2% of Serbian and English texts declined


def fit(data: list[Example]) -> fastsent.Model:
    model = fastsent.Classifier(**SETTINGS).fit(*zip(*data, strict=True)).model_
    return fastsent.Model(replace(model.contents, known=(KNOWN_SHARE, 0.25)))


def train(name: str, without: str | None = None) -> fastsent.Model:
    """Twice: the first model picks out the plot summaries that the second learns as neutral."""
    corpus = {
        each: list(labelled(each)) for each in SOURCES if name in SOURCES[each].models and each != without
    }
    return fit(examples(corpus, judge=fit(examples(corpus, judge=None))))


def main() -> None:
    for name in ("default", "open"):
        model = train(name)
        about = card(name, model, partial(train, name))
        path = ROOT / f"fastsent/models/bundled/{name}.model"
        fastsent.Model(replace(model.contents, about=about | model.contents.about)).save(path)
        (ROOT / f"docs/model-{name}.md").write_text(as_markdown(about), "utf-8")
        print(f"{path.name}: {path.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
