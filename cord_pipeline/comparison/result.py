"""The outcome of a comparison."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from cord_pipeline.comparison import report, sections, wording
from cord_pipeline.comparison.values import ValueChanges
from cord_pipeline.model.scores import Signature, Summary, Total
from cord_pipeline.scoring.statistics.gate import Gate
from cord_pipeline.scoring.statistics.paired import Spread, bootstrap_spread
from cord_pipeline.scoring.statistics.verdicts import Contrast, Verdict, smallest_detectable

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Side:
    """The baseline or the candidate."""

    name: str
    summary: Summary
    total: Total  # under the verdict's protocol


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """A verdict and its gate. Scores and changes run from 0 to 1; a point is 0.01."""

    baseline: Side
    candidate: Side
    gate: Gate
    earlier_rounds: tuple[str, ...]
    earlier_basis: str  # how they were chosen
    protocols: Mapping[str, Contrast | None]  # None where not applicable to one of the two
    values: ValueChanges | None  # None where no protocol judges single values
    notes: tuple[str, ...] = ()

    @property
    def signature(self) -> Signature:
        return self.baseline.summary.signature(self.baseline.total)

    @property
    def documents(self) -> int:
        return self.baseline.summary.documents

    @property
    def verdict(self) -> Verdict:
        return self.gate.overall.verdict

    @property
    def change(self) -> float | None:
        return self.gate.overall.change

    @property
    def p(self) -> float | None:
        return self.gate.overall.p

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval of the change."""
        return self._spread.interval if self._spread else None

    @property
    def smallest_detectable(self) -> float | None:
        overall = self.gate.overall
        if not self._spread or np.array_equal(overall.baseline, overall.candidate):
            return None
        return smallest_detectable(self._spread.standard_error, overall.documents)

    @property
    def sentence(self) -> str:
        """The verdict and its size, and whatever stops the gate in spite of it."""
        return wording.sentence(self)

    def to_dict(self) -> dict[str, Any]:
        """Return what `compare --json` prints."""
        return report.comparison_json(self)

    def to_dataframe(
        self, table: Literal["tests", "protocols", "values"] = "tests"
    ) -> "pandas.DataFrame":
        """Return the gate's tests, each protocol's verdict, or the values fixed and broken."""
        from cord_pipeline.comparison.frames import comparison_frame

        return comparison_frame(self, table)

    def __repr__(self) -> str:
        return sections.comparison_text(self)

    @cached_property
    def _spread(self) -> Spread | None:
        return bootstrap_spread(self.gate.overall.baseline, self.gate.overall.candidate)
