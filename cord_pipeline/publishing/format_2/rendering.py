"""The text of every file in a disclosure folder."""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import asdict

from cord_pipeline.publishing.contents import (
    ANSWERS,
    CONFIG,
    EVALUATION,
    MANIFEST,
    README,
    SUMMARY,
    Disclosure,
)
from cord_pipeline.publishing.format_2.figures import summary_of, summary_record
from cord_pipeline.publishing.format_2.readme import readme_text
from cord_pipeline.publishing.format_2.tables import table_files

NUMBER = 2

_CRLF = re.compile(r"(?<!\r)\r+\n")


def folder_files(disclosure: Disclosure) -> dict[str, str]:
    """Write each file, by name. A file comes after those that it is derived from."""
    evidence, summary = disclosure.evidence, summary_of(disclosure)
    rows = {CONFIG: evidence.config_file, ANSWERS: evidence.answers_file} if evidence else {}
    files = {name: with_line_feeds(text) for name, text in (rows | table_files(disclosure)).items()}
    row_hashes = _hashes(files)
    files[SUMMARY] = json_text(summary_record(disclosure, summary))
    files[README] = readme_text(disclosure, summary, row_hashes)
    manifest = {
        "format": NUMBER,
        "kind": EVALUATION,
        "figures_only": evidence is None,
        "files": dict(sorted(_hashes(files).items())),
        "statement": asdict(disclosure.statement),
        "labels": evidence.label_hashes if evidence else [],
    }
    return files | {MANIFEST: json_text(manifest)}


def with_line_feeds(text: str) -> str:
    """Files are written and hashed so, which makes git's conversion of line ends harmless."""
    return _CRLF.sub("\n", text)


def file_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _hashes(files: Mapping[str, str]) -> dict[str, str]:
    return {name: file_hash(text) for name, text in files.items()}


def json_text(content: object) -> str:
    return json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False) + "\n"
