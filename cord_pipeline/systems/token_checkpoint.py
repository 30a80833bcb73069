"""Where a checkpoint is, and what tells it from another of the same name."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cord_pipeline.model.fingerprints import digest
from cord_pipeline.systems.interface import SystemUnavailable

# Weights, configs and vocabularies; not what a trainer keeps beside them in order to resume.
_DECIDING_SUFFIXES = frozenset({".safetensors", ".bin", ".json", ".txt", ".model"})
_TRAINING_RECORDS = ("trainer_state.json", "training_args.bin", "optimizer.bin", "_results.json")


@dataclass(frozen=True)
class Checkpoint:
    name: str  # as the config wrote it
    folder: Path | None = None  # None on the hub
    commit: str | None = None  # None in a folder


def find_checkpoint(name: str, revision: str | None, config_folder: Path) -> Checkpoint:
    folder = config_folder / Path(name).expanduser()
    if folder.is_dir():
        if revision is not None:
            raise SystemUnavailable(f"{folder} is a folder and has no revisions. Drop 'revision'.")
        if not (folder / "config.json").is_file():
            raise SystemUnavailable(
                f"{folder} has no config.json. Name the folder that save_pretrained() wrote."
            )
        return Checkpoint(name, folder=folder)
    # Transformers would take a folder in the working directory for the hub's model.
    if name.startswith((".", "~")) or Path(name).is_absolute() or Path(name).exists():
        raise SystemUnavailable(
            f"The checkpoint {folder} is not a folder. A relative path starts at the config "
            f"file's folder, {config_folder}."
        )
    return Checkpoint(name, commit=_hub_commit(name, revision, folder))


def identify(checkpoint: Checkpoint) -> str:
    if checkpoint.folder is None:
        return f"{checkpoint.name}@{checkpoint.commit}"
    hashes = {}
    for file in checkpoint.folder.iterdir():
        if _decides_answers(file):
            status = file.stat()
            hashes[file.name] = _hash_file(file, (status.st_size, status.st_ctime_ns))
    return digest(hashes)


def _decides_answers(file: Path) -> bool:
    return (
        file.suffix in _DECIDING_SUFFIXES
        and not file.name.startswith(".")
        and not file.name.endswith(_TRAINING_RECORDS)
        and file.is_file()
    )


@cache
def _hash_file(file: Path, _state: tuple[int, int]) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _hub_commit(name: str, revision: str | None, folder: Path) -> str:
    """The commit that the revision names now or, without a network, when it was last fetched."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    except (OSError, ValueError, EntryNotFoundError) as error:
        at = f" at revision '{revision}'" if revision else ""
        raise SystemUnavailable(
            f"The checkpoint '{name}' is no folder ({folder}), and the Hugging Face hub did not "
            f"give it{at} ({type(error).__name__}). Check the name and the network, and set "
            "HF_TOKEN if it is private. Offline, name a folder that holds it."
        ) from error
