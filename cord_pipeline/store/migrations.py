"""The format version of a home, and the steps from each released format to the next.

To change the schema after a release: edit `schema/`, add the SQL that takes the previous format
there to `STEPS`, and store a home of the new format for the tests:
`python -m cord_pipeline_tests.store.storing`.
"""

STEPS: list[str] = []
"""`STEPS[0]` takes format 1 to format 2, and so on."""


def current_format() -> int:
    return len(STEPS) + 1


def steps_from(stored_format: int) -> list[str]:
    return STEPS[stored_format - 1 :]
