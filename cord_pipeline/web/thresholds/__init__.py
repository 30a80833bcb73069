"""The screen on which a threshold is chosen."""
