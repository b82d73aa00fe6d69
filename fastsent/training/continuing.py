"""Go on from a trained model, without its texts: teach it a few phrases, or merge it with a sample of a subject."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..features.weighting import Weighting, fit_weighting
from ..scoring.contents import Contents, Evidence
from ..scoring.decision import Decision
from .examples import Corpus, Examples
from .held_out import Fold, folds_of
from .known import DECLINED, known_rule, shares_reached
from .linear_fit import LinearFit
from .logits import Features, Logits, per_class, per_score
from .merging import Fresh, merged
from .recipe import Recipe
from .teaching import FEWEST_MERGED, is_sample, taught
from .trainer import decide, refit, train_one

CREDITS = ("name", "licence", "data")  # what a model passes on from its card


class JoinedClasses(NamedTuple):
    classes: np.ndarray
    old_codes: np.ndarray  # each of the start's classes' place among them, or -1 if it is left out
    new_codes: np.ndarray  # the same for the new texts' classes


def keeps_absent_classes(start: Contents, n_words: np.ndarray, n_classes: int) -> bool:
    """A bundled model, which alone has a licence, is adapted to the classes of a sample.

    To a user's own model, the new texts are more of the same, and may lack a class by chance.
    """
    return "licence" not in start.about or not is_sample(n_words, n_classes)


@dataclass(frozen=True)
class Continuation:
    """The corpus is read with the start's text options, and the recipe has its `values` and normalisation."""

    start: Contents
    recipe: Recipe
    corpus: Corpus
    examples: Examples
    n_words: np.ndarray  # of each example

    @cached_property
    def _folds(self) -> list[Fold]:
        """None where the texts are to be taught."""
        if len(self.n_words) < FEWEST_MERGED or not is_sample(self.n_words, self.examples.n_classes):
            return []
        return list(folds_of(self.corpus, self.examples, self.recipe.seed))

    @property
    def keeps_absent_classes(self) -> bool:
        return keeps_absent_classes(self.start, self.n_words, self.examples.n_classes)

    def train(self, joined: JoinedClasses) -> tuple[Contents, LinearFit]:
        """The model, and its weights for the new texts' features."""
        start = Logits.of(self.start, joined.old_codes, len(joined.classes))
        examples = self.examples._replace(
            codes=joined.new_codes[self.examples.codes], n_classes=start.n_classes
        )
        learn = self._merge if self._folds else self._teach
        model, decision = learn(start, examples, joined)
        table, intercepts = model.to_table(decision.slope)
        evidence = Evidence.of(model.class_sizes, model.frequencies)
        contents = replace(
            self.start,
            classes=joined.classes,
            intercepts=intercepts,
            decision=decision,
            known=self._known_rule(start),
            table=table,
            about=self._about(evidence),
            evidence=evidence,
        )
        return contents, self._on_new_features(model, decision.slope, intercepts)

    @cached_property
    def _features(self) -> Features:
        return Features(self.corpus.counts, self.examples.rows, self.start.values, self.start.normalises)

    @cached_property
    def _weighting(self) -> Weighting:
        """Says which of the new texts' features may be kept. Each one counts in a taught phrase."""
        options = self.recipe.candidates[0].weighting
        options = options if self._folds else replace(options, min_count=1)
        return fit_weighting(options, self.corpus.counts, self.examples.rows, self.examples.codes)

    def _teach(self, start: Logits, examples: Examples, joined: JoinedClasses) -> tuple[Logits, Decision]:
        if self.recipe.min_precision is not None:
            raise ValueError(
                "min_precision needs a sample of texts to hold out, and these are too few or too alike."
            )
        decision = self._old_decision(joined)
        n_scores = decision.count_scores(start.n_classes)
        offsets = decision.offsets_for(n_scores) @ per_class(n_scores)
        new_keys = self._features.keys[self._features.row_of_column[self._weighting.columns] // 2]
        return taught(start, decision.slope * offsets, self._features, examples, new_keys), decision

    def _merge(self, start: Logits, examples: Examples, joined: JoinedClasses) -> tuple[Logits, Decision]:
        new_codes, plain = joined.new_codes, replace(self.recipe, measure=None, min_precision=None)
        fit = train_one(plain, self.corpus, self.examples)

        def fit_afresh(places: np.ndarray) -> Fresh:
            some, is_fold = self.examples.take(places), len(places) < len(examples.rows)
            linear = refit(fit, plain, self.corpus, some) if is_fold else fit.linear
            return Fresh(
                *(
                    Logits.of_fit(
                        each, fit.decision.slope, self.corpus, some, new_codes, start.n_classes, is_fold
                    )
                    for each in (linear, linear._replace(vectors=None))
                )
            )

        model, held_out, logits = merged(start, fit_afresh, self._features, examples, self._folds)
        # The decision is among the new texts' classes, since nothing is known of how the others fare.
        own_codes = np.zeros(start.n_classes, np.int64)
        own_codes[new_codes] = np.arange(len(new_codes))
        scores = logits[:, new_codes] @ per_score(len(new_codes))
        decision = decide(self.recipe, 1.0, scores, own_codes[held_out.codes])
        return model, self._with_kept_choices(_among(decision, new_codes, start.n_classes), joined)

    def _old_decision(self, joined: JoinedClasses) -> Decision:
        return _among(self.start.decision, joined.old_codes, len(joined.classes))

    def _with_kept_choices(self, decision: Decision, joined: JoinedClasses) -> Decision:
        """An update keeps what `scoring` and `min_precision` gave its start, unless it has its own."""
        if not self.keeps_absent_classes:
            return decision
        old = self._old_decision(joined)
        if self.recipe.measure is None and old.offsets is not None:
            decision = replace(decision, offsets=old.offsets * old.slope / decision.slope)
        if self.recipe.min_precision is None:
            decision = replace(decision, min_probability=old.min_probability)
        return decision

    def _known_rule(self, start: Logits) -> tuple[float, float]:
        """The start's rule, eased so that it answers texts like the new ones; or a new rule if it has none."""
        share, slack = self.start.known
        if not self._folds:
            return share, slack
        reading = self.corpus, self.examples, self._weighting, self.recipe.candidates[0].weighting, start.keys
        if share == 0:
            return known_rule(*reading)
        return float(
            np.quantile(np.append(shares_reached(*reading, slack), share), DECLINED).clip(0, share)
        ), slack

    def _about(self, evidence: Evidence) -> dict[str, Any]:
        """A taught model is still its start, but for the scores on its card."""
        about = self.start.about
        credits = about.get("started_from") or {key: about[key] for key in CREDITS if key in about}
        kept = {"licence": about["licence"]} if "licence" in about and not self._folds else {}
        options = self.recipe.candidates[0]
        sizes = {"texts": evidence.class_sizes.tolist(), "new_texts": len(self.examples.rows)}
        settings = vars(options.weighting) | vars(options.linear) | {"prefixes": self.start.text.prefixes}
        return {**kept, "started_from": credits, "training": sizes | settings}

    def _on_new_features(self, model: Logits, slope: float, intercepts: np.ndarray) -> LinearFit:
        rows = self._features.row_of_column[self._weighting.columns]
        coef = csr_array((model.on(self._features.keys).weights[rows] @ per_score(model.n_classes) / slope).T)
        weighting = replace(self._weighting, terms=np.ones_like(self._weighting.terms))
        return LinearFit(weighting, coef.toarray() if len(intercepts) == 1 else coef, intercepts)


def _among(decision: Decision, codes: np.ndarray, n_classes: int) -> Decision:
    """The decision for another list of classes, in which its own have these codes, or -1 if they are left out."""
    if decision.offsets is None:
        return decision
    offsets = np.zeros(n_classes)
    offsets[codes[codes >= 0]] = (decision.offsets @ per_class(len(decision.offsets)))[codes >= 0]
    return replace(decision, offsets=offsets @ per_score(n_classes))
