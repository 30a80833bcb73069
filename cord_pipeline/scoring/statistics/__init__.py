"""Statistics over documents' counts: paired tests, bounds and the gate."""
