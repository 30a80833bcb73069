"""The format version of a home, and the steps from each released format to the next.

To change the schema after a release: edit `schema/`, put the SQL that takes the previous format
there into `upgrades/format_N/`, and store a home of the new format for the tests:
`python -m cord_pipeline_tests.store.storing`.
"""

from pathlib import Path

CURRENT_FORMAT = 2


def _upgrade_to(format_number: int) -> str:
    folder = Path(__file__).with_name("upgrades") / f"format_{format_number}"
    return "\n".join(file.read_text("utf-8") for file in sorted(folder.glob("*.sql")))


STEPS = [_upgrade_to(number) for number in range(2, CURRENT_FORMAT + 1)]
"""`STEPS[0]` takes format 1 to format 2, and so on."""


def current_format() -> int:
    return len(STEPS) + 1


def steps_from(stored_format: int) -> list[str]:
    return STEPS[stored_format - 1 :]
