"""Benchmarks, the plain-Python baseline, and access to the public corpora."""
