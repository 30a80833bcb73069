"""The templates and static files, which the app and the offline comparison share."""

from pathlib import Path

import jinja2

from cord_pipeline.scoring.score_text import counted, points, signed_points
from cord_pipeline.scoring.totals import started_from_warnings

STATIC = Path(__file__).with_name("static")

templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.policies["json.dumps_kwargs"] = {"sort_keys": True, "separators": (",", ":")}
templates.globals["counted"] = counted
templates.filters |= {
    "number": lambda count: f"{count:,}",
    "points": points,
    "started_from": started_from_warnings,
    "signed_points": signed_points,
    "percent": lambda share: points(share) + ("" if share is None else "%"),
}
