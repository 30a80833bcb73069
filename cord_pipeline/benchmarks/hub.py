"""Data sets on the Hugging Face hub.

`load_dataset("owner/name")` downloads every split, and where the hub fails it quietly answers
from an older cached copy. So the revision is pinned first, just the split's files are fetched,
and those are read as in a folder.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from cord_pipeline.formats.licences import card_licence
from cord_pipeline.formats.records.record import FoundDocument
from cord_pipeline.formats.tabular.parquet_file import parquet_rows
from cord_pipeline.formats.tabular.splits import choose_split
from cord_pipeline.formats.tabular.typed_rows import read_typed_rows
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.progress import Progress

HUB_PREFIX = "hf:"
_TIMEOUT_SECONDS = 8


class HubSplit(NamedTuple):
    split: str
    revision: str  # the commit, also where a branch or tag was asked for
    licence: str | None
    entries: Iterator[FoundDocument]  # fetches each file as it is reached


def open_hub_split(
    source: str, split: str | None, revision: str | None, progress: Progress
) -> HubSplit:
    from huggingface_hub import HfApi, constants

    constants.HF_HUB_DISABLE_TELEMETRY = True  # which would make a request of its own
    name = source.removeprefix(HUB_PREFIX).removeprefix("//datasets/")
    api = HfApi(endpoint=os.environ.get("HF_ENDPOINT"))
    with _explaining_faults(name):
        info = api.dataset_info(name, revision=revision, timeout=_TIMEOUT_SECONDS)
        if not info.sha:
            raise OSError("it named no revision")
        files = [file.rfilename for file in info.siblings or ()] or api.list_repo_files(
            name, repo_type="dataset", revision=info.sha
        )
    parquet = [PurePosixPath(file) for file in files if file.endswith(".parquet")]
    if not parquet:
        raise InputError(f"{source} has no Parquet files. {_by_hand(name)}")

    def download(file: str) -> Path:
        with _explaining_faults(name):
            return Path(api.hf_hub_download(name, file, repo_type="dataset", revision=info.sha))

    card = download("README.md") if "README.md" in files else None
    split, shards, features = choose_split(parquet, card, split, source)

    def rows() -> Iterator[Mapping[str, Any]]:
        for done, shard in enumerate(shards):
            progress("Downloading", done, len(shards))
            file = download(shard)
            progress("Downloading", done + 1, len(shards))
            yield from parquet_rows(file, features)

    licence = card_licence(card) if card else None
    entries = read_typed_rows(rows(), source, "labels", hub_split=split)
    return HubSplit(split, info.sha, licence, entries)


@contextmanager
def _explaining_faults(name: str) -> Iterator[None]:
    from huggingface_hub import errors
    from huggingface_hub.utils.tqdm import are_progress_bars_disabled, disable_progress_bars

    try:
        with nullcontext() if are_progress_bars_disabled() else disable_progress_bars():
            yield
    except errors.HFValidationError as error:
        raise InputError(f"'{name}' is no data set's name. Write hf:owner/name.") from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"hf:{name} has no such revision. Check --revision.") from error
    except errors.RepositoryNotFoundError as error:
        raise InputError(
            f"hf:{name} is not on the hub, or is private or gated. Check the name, or set "
            "HF_TOKEN to a token that may read it."
        ) from error
    except Exception as error:  # the client's transport has errors of its own, outside OSError
        raise InputError(
            f"hf:{name} could not be downloaded ({type(error).__name__}). Check the connection. "
            f"{_by_hand(name)}"
        ) from error


def _by_hand(name: str) -> str:
    return (
        f"To work offline, run `hf download {name} --repo-type dataset --local-dir DIR` where the "
        "hub can be reached, and give that folder as the source."
    )
