"""What the README's and the page's templates share, so that both write a figure alike."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from cord_pipeline.model.scores import ratio
from cord_pipeline.scoring.score_text import points


def template_environment(package: str, *, autoescape: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader(package, "templates"),
        autoescape=autoescape,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"points": points, "share": _share, "number": "{:,}".format}
    return environment


def _share(count: int, total: int) -> str:
    return points(ratio(count, total)) + ("%" if total else "")
