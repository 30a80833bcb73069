"""The disclosure folder: what it holds, and the text of each of its files."""
