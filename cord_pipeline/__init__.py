"""Did the document-extraction system get better? Start with `score` and `compare`."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cord_pipeline.comparison.files import compare
    from cord_pipeline.comparison.result import Comparison
    from cord_pipeline.library import score
    from cord_pipeline.model.errors import InputError
    from cord_pipeline.model.scores import DocumentScore, Judgement, Summary, Total
    from cord_pipeline.scoring.breakdown.losses import Cause, KeyScore
    from cord_pipeline.scoring.result import Result

__all__ = [
    "Cause",
    "Comparison",
    "DocumentScore",
    "InputError",
    "Judgement",
    "KeyScore",
    "Result",
    "Summary",
    "Total",
    "compare",
    "score",
]

_MODULES = (
    "model.errors",
    "model.scores",
    "scoring.breakdown.losses",
    "scoring.result",
    "library",
    "comparison.files",
)

if not TYPE_CHECKING:  # hidden, so that a type checker still catches a misspelt name

    def __getattr__(name: str) -> object:
        """Import on first use, so that importing one submodule does not import them all."""
        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
