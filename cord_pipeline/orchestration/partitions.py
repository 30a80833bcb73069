"""The one partition set, keyed `VERSION/SYSTEM`."""

import dagster as dg

from cord_pipeline.evaluation.live import runnable_pairs
from cord_pipeline.model.errors import InputError
from cord_pipeline.model.names import check_name
from cord_pipeline.store.evaluations import list_evaluations
from cord_pipeline.store.home import Home

PARTITION_TAG = "dagster/partition"
PARTITIONS_NAME = "version_system"
PARTITIONS = dg.DynamicPartitionsDefinition(name=PARTITIONS_NAME)


def partition_key(version: str, system: str) -> str:
    return f"{version}/{check_name(system, 'system')}"


def split_key(key: str) -> tuple[str, str]:
    """Dagster's UI accepts any key, even an empty one."""
    version, slash, system = key.partition("/")
    if not slash:
        raise InputError(f"{key!r} is no partition key. Write VERSION/SYSTEM: cord100-v1/ocr.")
    return version, check_name(system, "system")


def register_partitions(instance: dg.DagsterInstance, home: Home) -> list[str]:
    """Add what the store holds and what the config could run. Returns the keys that were new."""
    pairs = [(evaluation.version, evaluation.system) for evaluation in list_evaluations(home)]
    keys = dict.fromkeys(
        partition_key(*pair) for pair in pairs + runnable_pairs(home, live_only=False)
    )
    known = set(instance.get_dynamic_partitions(PARTITIONS_NAME))
    new = [key for key in keys if key not in known]
    instance.add_dynamic_partitions(PARTITIONS_NAME, new)
    return new
