"""The weight table, the model file and the rule from scores to labels. NumPy alone."""
