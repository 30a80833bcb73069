"""The `token-classifier` kind."""
