"""Writing the disclosure folder of an evaluation."""

from pathlib import Path

from cord_pipeline.files import replacing_folder
from cord_pipeline.publishing.contents import FILES, SUMMARY, Disclosure, check_language
from cord_pipeline.publishing.format_2.rendering import folder_files
from cord_pipeline.publishing.gathering import gather_disclosure
from cord_pipeline.store.database import reading
from cord_pipeline.store.home import Home
from cord_pipeline.store.scores import load_evaluated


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
) -> list[Path]:
    """Write the folder whole or not at all, and return its files."""
    language = check_language(lang)
    with reading(home) as db:
        evaluated = load_evaluated(db, version, system, input_path)
        disclosure = gather_disclosure(db, evaluated, language, conditions, licence)
    out = out.resolve()
    with replacing_folder(out, marker=SUMMARY) as draft:
        written = write_files(disclosure, draft)
    for stale in set(FILES) - set(written):
        (out / stale).unlink(missing_ok=True)
    return [out / name for name in written]


def write_files(disclosure: Disclosure, folder: Path) -> list[str]:
    files = folder_files(disclosure)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    return [name for name in FILES if name in files]
