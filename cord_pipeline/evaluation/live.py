"""Which systems the schedule evaluates again, and when."""

from dataclasses import dataclass

from cord_pipeline.evaluation.running import runnable_paths
from cord_pipeline.store.home import Home
from cord_pipeline.store.versions import list_versions
from cord_pipeline.systems.config import configured_systems


@dataclass(frozen=True)
class ScheduleSettings:
    cron: str = "0 3 * * *"
    timezone: str = "UTC"


def runnable_pairs(home: Home, *, live_only: bool) -> list[tuple[str, str]]:
    """Each benchmark's latest version with each configured system that can run on it."""
    latest = {version.benchmark: version for version in list_versions(home, with_unlabelled=True)}
    return [
        (version.name, system.name)
        for system in configured_systems(home.config()).values()
        for version in latest.values()
        if (system.live or not live_only) and runnable_paths(version, system, None)
    ]
