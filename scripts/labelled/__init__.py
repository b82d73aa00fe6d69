"""Model-labelled word lists and short texts, for training and measuring the bundled models."""

from ._reading import (
    Message,
    customer_messages,
    identity_sentences,
    identity_terms,
    lexicon,
    other_languages,
    row_labels,
    texts,
)

__all__ = [
    "Message",
    "customer_messages",
    "identity_sentences",
    "identity_terms",
    "lexicon",
    "other_languages",
    "row_labels",
    "texts",
]
