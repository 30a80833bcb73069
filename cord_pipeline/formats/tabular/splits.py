"""Which Parquet files make up a split. `datasets` decides, as it does for `load_dataset`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from cord_pipeline.formats.text import read_text
from cord_pipeline.model.errors import FileError, some_of, suggest

SHARD = re.compile(r"(.+?)-\d{5}-of-(\d{5})")

_ELSEWHERE = re.compile(r":|\.\.|^[/\\~]")  # `datasets` would follow these out of the data set


class Split(NamedTuple):
    name: str  # empty where nothing tells of splits; `CONFIG/SPLIT` outside the default config
    files: list[str]  # from the data set's folder
    features: Any = None  # as the card gives them


def choose_split(
    files: Sequence[PurePath], card: Path | None, name: str | None, origin: str
) -> Split:
    """Find the split of that name, or the only one, among a data set's files."""
    try:
        splits = {split.name: split for split in _splits(files, read_text(card) if card else "")}
    except Exception as error:  # datasets lets out whatever a faulty card raises
        remedy = "Mend the card, or name one split's file."
        raise FileError(origin, f"has splits that cannot be told: {error}.", remedy) from error
    if name is None and len(splits) > 1:
        remedy = "Choose one with --split, or name one split's file."
        raise FileError(origin, f"has the splits {some_of(sorted(splits))}.", remedy)
    split = splits.get(name or next(iter(splits), "")) or splits.get("")
    if split is None:
        raise FileError(origin, f"has no split '{name}'.", suggest(name or "", splits))
    remedy = "Download it again into an empty folder."
    if not split.files:
        raise FileError(origin, f"has no Parquet file of the split '{split.name}'.", remedy)
    shards = [shard for file in split.files if (shard := SHARD.match(file))]
    for shard in shards:
        if (count := sum(other[1] == shard[1] for other in shards)) != (said := int(shard[2])):
            fault = f"has {count} files for the split '{split.name}', whose names say {said}."
            raise FileError(origin, fault, remedy)
    return split


def _splits(files: Sequence[PurePath], card_text: str) -> Iterator[Split]:
    """Show `datasets` empty files of the same names, so that none has to be downloaded."""
    from datasets.data_files import get_data_patterns, sanitize_patterns
    from datasets.info import DatasetInfosDict
    from datasets.utils.metadata import MetadataConfigs
    from huggingface_hub import DatasetCard

    card = DatasetCard(card_text if card_text.startswith("---") else "---\n{}\n---\n").data
    configs = MetadataConfigs.from_dataset_card_data(card)
    default = configs.get_default_config_name() if configs else "default"
    infos = DatasetInfosDict.from_dataset_card_data(card)
    # Shards are known by their names only in `data`, which may be the folder that was given.
    is_data_folder = not configs and all(len(file.parts) == 1 for file in files)
    with TemporaryDirectory() as scratch:
        root = Path(scratch, "data" if is_data_folder else "")
        for file in files:
            if not file.is_absolute() and ".." not in file.parts:
                (root / file).parent.mkdir(parents=True, exist_ok=True)
                (root / file).touch()
        for config, options in (configs or {"default": {}}).items():
            base = Path(scratch, _inside(options.get("data_dir") or "")).as_posix()
            given = options.get("data_files")
            features = options.get("features") or getattr(infos.get(config), "features", None)
            by_split = sanitize_patterns(given) if given else get_data_patterns(base)
            for split, patterns in by_split.items():
                name = split if config == default else f"{config}/{split}"
                is_named = configs or patterns != ["**"]
                yield Split(
                    str(name) if is_named else "", _matching(patterns, base, root), features
                )


def _matching(patterns: Sequence[str], base: str, root: Path) -> list[str]:
    from datasets.data_files import resolve_pattern

    found: dict[str, None] = {}
    for pattern in patterns:
        try:
            paths = resolve_pattern(_inside(pattern), base)
        except FileNotFoundError:
            continue
        found |= dict.fromkeys(Path(path).relative_to(root).as_posix() for path in paths)
    return list(found)


def _inside(pattern: str) -> str:
    if _ELSEWHERE.search(pattern):
        raise ValueError(f"its card points outside it, to {pattern[:80]!r}")
    return pattern
