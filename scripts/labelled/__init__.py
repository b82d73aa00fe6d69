"""Model-labelled word lists and short texts, for training and measuring the bundled models."""

from ._reading import identity_sentences, identity_terms, lexicon, texts

__all__ = ["identity_sentences", "identity_terms", "lexicon", "texts"]
