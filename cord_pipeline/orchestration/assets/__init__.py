"""The assets. Each is a few lines around a plain function; `defining` has what they share."""
