"""Writing the disclosure folder of an evaluation."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cord_pipeline.files import replacing_folder
from cord_pipeline.publishing.contents import FILES, SUMMARY, check_language
from cord_pipeline.publishing.format_2.rendering import folder_files
from cord_pipeline.publishing.gathering import gather_disclosure, without_values
from cord_pipeline.publishing.permission import withheld_values
from cord_pipeline.publishing.settings import SiteSettings
from cord_pipeline.store.home import Home
from cord_pipeline.store.stored_evaluation import StoredEvaluation


class Published(NamedTuple):
    files: list[Path]
    advice: str | None  # why it has figures only, and how to change that


def publish(
    home: Home,
    version: str,
    system: str,
    out: Path,
    *,
    input_path: str | None = None,
    lang: str = "en",
    conditions: str | None = None,
    licence: str | None = None,
    public: bool = False,
    figures_only: bool = False,
) -> Published:
    """Write the folder whole or not at all. It has values only if the version is public."""
    language, settings = check_language(lang), home.config().section("site", SiteSettings)
    stored = StoredEvaluation.find(home, version, system, input_path)
    frozen = stored.version
    if licence:
        frozen = replace(frozen, provenance=replace(frozen.provenance, licence=licence))
    disclosure = gather_disclosure(replace(stored, version=frozen), language, conditions)
    withheld = withheld_values(frozen, settings, public=public, figures_only=figures_only)
    files = folder_files(without_values(disclosure) if withheld else disclosure)
    out = out.resolve()
    with replacing_folder(out, marker=SUMMARY) as draft:
        written = write_files(files, draft)
    for stale in set(FILES) - set(written):
        (out / stale).unlink(missing_ok=True)
    advice = withheld.advice("publish") if withheld else None
    return Published([out / name for name in written], advice)


def write_files(files: Mapping[str, str], folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return [name for name in FILES if name in files]
