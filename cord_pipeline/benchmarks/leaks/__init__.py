"""The leak guard: benchmark documents among training files, and twins within a benchmark."""
