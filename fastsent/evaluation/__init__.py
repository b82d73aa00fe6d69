"""Cross-validation, fixed splits, significance tests and the search for settings."""
