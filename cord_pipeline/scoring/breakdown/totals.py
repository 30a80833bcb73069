"""The breakdown's counts, and the precision that they would allow."""

from collections import Counter
from collections.abc import Iterable, Mapping

from cord_pipeline.model.breakdown import CATEGORIES, MATCH, OUT_OF_SCOPE, CategorisedValue
from cord_pipeline.model.scores import ratio

HYPOTHETICAL_WARNING = (
    "The hypothetical precision is not a measurement. It leaves out the values that rules class "
    "as out of scope, and no label confirms that those were read correctly."
)


def count_categories(values: Iterable[CategorisedValue]) -> dict[str, int]:
    """`match` and the seven categories, in order, zeros too."""
    counts = Counter(value.category for value in values)
    return {category: counts[category] for category in CATEGORIES}


def hypothetical_precision(counts: Mapping[str, int]) -> float | None:
    """Pooled precision without the out-of-scope values. Show `HYPOTHETICAL_WARNING` beside it."""
    in_scope = sum(count for category, count in counts.items() if category not in OUT_OF_SCOPE)
    return ratio(counts.get(MATCH, 0), in_scope)
