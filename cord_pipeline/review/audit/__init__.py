"""Auditing a benchmark: marks on an evaluation's values, and mends of labels."""
