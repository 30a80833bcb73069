"""The kinds of system and the runner that feeds them documents."""
