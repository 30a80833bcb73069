"""Checking a disclosure folder, which may come from anyone. Nothing here needs a home."""
