"""Score a bundled model on texts that it was not trained on, and write its card."""

import textwrap
from collections import Counter
from collections.abc import Callable
from functools import cache

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

import fastsent
from benchmarks import corpora

from .sentiment_data import LABELS, RENAMED, SOURCES, labelled

Pairs = list[tuple[str, str]]
LICENCES = {
    "default": "CC BY-NC-SA 4.0: for non-commercial use only, because SerbMR and SentiComments.SR are.",
    "open": "CC BY-SA 4.0: commercial use is allowed, with credit and under the same terms.",
}
WEAKNESSES = [
    "It adds up words and word pairs, so it misses irony, sarcasm, comparisons and most long-range negation.",
    "Neutral means that no sentiment is expressed. A mixed review gets the stronger side, or at times neutral.",
    "Its probabilities assume that the three labels are equally common, and are less reliable on other subjects.",
    "It often answers for Slovene, Macedonian and Bulgarian, and at times for short sentences in other languages.",
    "Names and topics can carry sentiment learnt from the training texts. Do not use it to judge people.",
]
OWN_WEAKNESS = {
    "default": "Its real Serbian texts are all about films; it takes much political criticism for neutral.",
    "open": "It has seen few Serbian reviews or comments, and is much weaker on them than the default model.",
}


def verified_comments() -> Pairs:
    """Those whose commonest label among six annotators is +1, -1 or no sentiment."""
    pairs = []
    path = corpora.data_path("files/SentiComments.SR.verif.movies.txt")
    for line in filter(None, path.read_text("utf-8").replace("\ufeff", "").split("\n")):
        *votes, text = line.split("\t", 6)
        (label, n_votes), *others = Counter(votes).most_common()
        if label in ("+1", "-1", "+NS", "-NS") and not (others and others[0][1] == n_votes):
            pairs.append((text, RENAMED[label]))
    return pairs


@cache
def test_sets(name: str) -> dict[str, tuple[str, Pairs]]:
    seen = {"".join(text.split()) for text in corpora.load("cro-movie-reviews-thakkar")[0]}
    fireda = [pair for pair in labelled("cro-fireda-train") if "".join(pair[0].split()) not in seen]
    sets = {
        "SentiComments.SR verification set": ("serbian", verified_comments()),
        "Cro-FiReDa, less the rows in the training data": ("serbian", fireda),
        "IMDB test set": ("english", list(zip(*corpora.load("imdb", "test"), strict=True))),
        "MPQA phrases": ("english", list(labelled("mpqa"))),
    }
    unused = (corpus for corpus, source in SOURCES.items() if name not in source.models)
    return sets | {corpus: (SOURCES[corpus].language, list(labelled(corpus))) for corpus in unused}


def _measures(labels: np.ndarray, leans_positive: np.ndarray, answers: np.ndarray) -> str:
    polar = labels != "neutral"
    text = f"{100 * balanced_accuracy_score(labels[polar] == 'positive', leans_positive[polar]):.1f}"
    return text if polar.all() else f"{text} / {100 * f1_score(labels, answers, average='macro'):.1f}"


def score(model: fastsent.Model, language: str, pairs: Pairs) -> dict[str, str]:
    texts, labels = [text for text, _ in pairs], np.array([label for _, label in pairs])
    codes, probabilities = model.judge(texts)
    answers = np.array(LABELS)[probabilities.argmax(axis=1)]
    row = {
        "texts": f"{len(texts):,}",
        "score": _measures(labels, probabilities[:, 2] > probabilities[:, 0], answers),
    }
    row |= {"called neutral": f"{np.mean(answers == 'neutral'):.0%}", "declined": f"{np.mean(codes < 0):.1%}"}
    if language == "english":
        compound = _vader(tuple(texts))
        row["VADER"] = _measures(
            labels, compound > 0, np.array(LABELS)[1 + (compound >= 0.05) - (compound <= -0.05)]
        )
    return row


@cache
def _vader(texts: tuple[str, ...]) -> np.ndarray:
    analyser = SentimentIntensityAnalyzer()
    return np.array([analyser.polarity_scores(text)["compound"] for text in texts])


def card(name: str, model: fastsent.Model, train_without: Callable[[str], fastsent.Model]) -> dict:
    scores = {title: score(model, *test_set) for title, test_set in test_sets(name).items()}
    for corpus, parts in {
        "uci-sentences": {"yelp": "restaurants", "amazon": "phones"},
        "vader": {"tweets": "tweets", "amazon": "products"},
        "dynasent-devtest": {"round": "restaurants and services"},
    }.items():
        without = train_without(corpus)
        for part, subject in parts.items():
            scores[f"{corpus}, {subject} (left out)"] = score(
                without, "english", list(labelled(corpus, part))
            )
    czech = np.mean(model.judge(corpora.load("parlasent-cz")[0])[0] < 0)
    return {
        "name": name,
        "task": "Sentiment (negative, neutral, positive) in Serbian, Croatian, Bosnian and English.",
        "licence": LICENCES[name],
        "data": [source.credit for source in SOURCES.values() if name in source.models],
        "measure": (
            "A score is the balanced accuracy of positive against negative, by the larger of the two probabilities; "
            "after the slash comes three-class macro-F1, where the corpus has neutral texts. For a corpus marked "
            "'left out', the model was trained again without it. VADER was built on the corpus of that name. "
            f"Of the Czech sentences of ParlaSent, {czech:.1%} are declined."
        ),
        "scores": scores,
        "weaknesses": [OWN_WEAKNESS[name], *WEAKNESSES],
    }


def as_markdown(card: dict) -> str:
    columns = ["texts", "score", "VADER", "called neutral", "declined"]
    rows = [["Corpus", *(column[0].upper() + column[1:] for column in columns)], ["---"] * (1 + len(columns))]
    rows += [[title, *(row.get(column, "") for column in columns)] for title, row in card["scores"].items()]
    blocks = [
        f'# The "{card["name"]}" model',
        f"{card['task']}\n`fastsent info {card['name']}` prints this card; [models.md](models.md) has the recipe.",
        f"## Licence\n\n{card['licence']}",
        "## Training data\n\n" + "\n".join(f"- {credit}" for credit in card["data"]),
        f"## Scores on texts that it was not trained on\n\n{textwrap.fill(card['measure'], 110)}",
        "\n".join(f"| {' | '.join(row)} |" for row in rows),
        "## Known weaknesses\n\n" + "\n".join(f"- {weakness}" for weakness in card["weaknesses"]),
    ]
    return "\n\n".join(blocks) + "\n"
