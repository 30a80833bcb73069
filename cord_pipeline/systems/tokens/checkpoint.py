"""Where a checkpoint is, and what tells it from another of the same name."""

import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cord_pipeline.model.fingerprints import digest
from cord_pipeline.systems.interface import SystemUnavailable, locate

# Weights, configs and vocabularies; not what a trainer keeps beside them in order to resume.
_DECIDING_SUFFIXES = frozenset({".safetensors", ".bin", ".json", ".txt", ".model"})
_TRAINING_RECORDS = ("trainer_state.json", "training_args.bin", "optimizer.bin", "_results.json")


@dataclass(frozen=True)
class Checkpoint:
    name: str  # as the config wrote it
    folder: Path | None = None  # None on the hub
    commit: str | None = None  # None in a folder


def find_checkpoint(name: str, revision: str | int | None, config_folder: Path) -> Checkpoint:
    if folder := locate(name, config_folder):
        if not (folder / "config.json").is_file():
            raise SystemUnavailable(
                f"{folder} has no config.json. Name the folder that save_pretrained() wrote."
            )
        return Checkpoint(name, folder=folder)
    absent = f"The checkpoint '{name}' is in neither {config_folder} nor the working directory"
    if name.startswith((".", "~")) or Path(name).is_absolute():
        raise SystemUnavailable(f"{absent}. Mend its path.")
    wanted = None if revision is None else str(revision)
    return Checkpoint(name, commit=_hub_commit(name, wanted, absent))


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


def _hub_commit(name: str, revision: str | None, absent: str) -> str:
    """The commit that the revision names now or, without a network, when it was last fetched."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        return Path(hf_hub_download(name, "config.json", revision=revision)).parent.name
    except (OSError, ValueError, EntryNotFoundError) as error:
        at = f" at revision '{revision}'" if revision else ""
        raise SystemUnavailable(
            f"{absent}, and the Hugging Face hub did not give it{at} ({type(error).__name__}). "
            "Check the name and the network, and set HF_TOKEN if it is private. Offline, name a "
            "folder that holds it."
        ) from error
