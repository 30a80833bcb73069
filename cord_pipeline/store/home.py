"""The folder that holds all state. Everything in it is found relative to it, so it can move."""

import os
from dataclasses import dataclass
from pathlib import Path

from cord_pipeline.formats.config import Config, read_config

HOME_VARIABLE = "CORD_PIPELINE_HOME"


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def find(cls, given: Path | None = None) -> "Home":
        """The given folder, else $CORD_PIPELINE_HOME, else ./data."""
        return cls(Path(given or os.environ.get(HOME_VARIABLE) or "data").expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.root / "cord.duckdb"

    @property
    def documents(self) -> Path:
        """Frozen benchmark documents, by content hash."""
        return self.root / "documents"

    @property
    def review_documents(self) -> Path:
        """Production documents, by content hash and apart from every benchmark."""
        return self.root / "review"

    @property
    def inbox(self) -> Path:
        return self.root / "inbox"

    @property
    def summaries(self) -> Path:
        return self.root / "summaries"

    @property
    def dagster(self) -> Path:
        return self.root / "dagster"

    @property
    def journals(self) -> Path:
        """Answers that have arrived but are not yet in the database."""
        return self.root / "journals"

    @property
    def cache(self) -> Path:
        """Whatever can be computed again; safe to delete."""
        return self.root / "cache"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    def config(self) -> Config:
        path = self.root / "config.toml"
        return read_config(path) if path.exists() else Config(path)
