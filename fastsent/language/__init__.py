"""Letters, negation words and stemmers."""
