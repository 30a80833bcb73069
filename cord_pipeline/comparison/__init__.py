"""Paired statistics, verdicts and forgetting."""
