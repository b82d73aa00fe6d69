"""Training, scoring and the model file."""
