"""Batch jobs: file to file, Spark and Dask."""
