"""What Dagster loads: the assets, jobs, sensors and schedule of the current home."""

from cord_pipeline.orchestration.factory import build_definitions
from cord_pipeline.scoring.parallel import use_all_cores
from cord_pipeline.store.home import Home

use_all_cores()
defs = build_definitions(Home.find())
