"""The options of `evaluate` as the config of a run, and back."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import dagster as dg
from pydantic import Field, create_model

from cord_pipeline.evaluation.request import OPTIONS, Request
from cord_pipeline.formats.config import parse_settings
from cord_pipeline.model.reading import OPTION_NAMES

EVALUATE_JOB = "evaluate"

AssetsFor = Callable[[str], list[dg.AssetKey]]
"""Given a version, lists the job's assets that have rows on it."""

if TYPE_CHECKING:
    AnswersConfig = dg.Config
else:
    AnswersConfig = create_model(
        "AnswersConfig",
        __base__=dg.Config,
        __doc__="The options of `evaluate`. A relative path starts in the home.",
        **{o.name: (o.type, Field(o.default, description=o.metadata["help"])) for o in OPTIONS},
        reading_options=(
            dict[str, Any],
            Field({}, description=f"How answers are read: {', '.join(OPTION_NAMES)}."),
        ),
    )


class GateConfig(dg.Config):
    fail_run: bool = Field(False, description="Fail the run too, where a check is an error.")


UNATTENDED = {asset: {"config": {"fail_run": True}} for asset in ("comparison", "disputes")}
"""Nobody reads the output of a sensor's or schedule's run, so a failed gate turns it red."""


def request_of(config: AnswersConfig) -> Request:
    return parse_settings(Request, config.model_dump(), Path("config"), "raw_predictions")


def run_config(request: Request, *, unattended: bool = False) -> dict[str, Any]:
    options = asdict(request) | {"reading_options": request.reading_options.given()}
    return {"ops": {"raw_predictions": {"config": options}, **(UNATTENDED if unattended else {})}}
