"""Model-labelled word lists and short texts, for training and measuring the bundled models."""

from ._reading import lexicon, texts

__all__ = ["lexicon", "texts"]
