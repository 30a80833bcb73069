"""The checks that a document's fields must pass."""
