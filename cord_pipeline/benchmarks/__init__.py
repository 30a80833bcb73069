"""Sources, freezing, versions and the leak guard."""
