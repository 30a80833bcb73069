"""The folder that holds all state. Everything in it is found relative to it, so it can move."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from cord_pipeline.formats.config import Config, read_config
from cord_pipeline.model.errors import InputError

HOME_VARIABLE = "CORD_PIPELINE_HOME"

_PART_OF_A_URL = re.compile(r"\?|%[0-9A-Fa-f]{2}")


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def find(cls, given: Path | None = None) -> "Home":
        """The given folder, else $CORD_PIPELINE_HOME, else ./data."""
        root = Path(given or os.environ.get(HOME_VARIABLE) or "data").expanduser().resolve()
        if found := _PART_OF_A_URL.search(str(root)):
            raise InputError(
                f"The home {root} has '{found[0]}' in its path, which Dagster's and DuckDB's "
                "databases read as part of a URL. Rename the folder, or choose another --home."
            )
        if root.is_file():
            raise InputError(f"The home {root} is a file. Name a folder with --home.")
        return cls(root)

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
