"""From texts to matrices."""
