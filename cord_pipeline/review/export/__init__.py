"""Finished reviews as training data."""
