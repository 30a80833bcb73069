"""The kinds of system that call a team's own program or service."""
