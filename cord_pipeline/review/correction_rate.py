"""The correction rate: (edited + deleted + added) ÷ (predicted + added), in finished documents."""

from cord_pipeline.store.database import writing
from cord_pipeline.store.home import Home
from cord_pipeline.store.review.rates import (
    CorrectionRate,
    count_corrections,
    replace_correction_rates,
)


def store_correction_rates(home: Home) -> list[CorrectionRate]:
    """Count again, and replace the table `correction_rate`, in one transaction."""
    with writing(home) as db:
        rates = count_corrections(db)
        replace_correction_rates(db, rates)
    return rates
