"""Judging the disputes of two rounds, blind to which round said what."""
