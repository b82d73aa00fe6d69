"""Building a corpus: balancing, ratings and annotators' agreement."""
