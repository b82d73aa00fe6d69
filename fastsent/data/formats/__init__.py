"""One module a file format. Its `read` yields record batches, at least one; its `write` takes them."""
