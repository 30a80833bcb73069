from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from cord_pipeline.systems.kinds.services import retry_after


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        (" 0.5", 0.5),
        ("-3", 0),
        ("Sun, 06 Nov 1994 08:49:37 GMT", 0),
        ("Sun Nov  6 08:49:37 1994", 0),
        ("soon", None),
        ("", None),
        ("nan", None),
        (None, None),
    ],
)
def test_retry_after_is_seconds_or_a_date_or_nothing(header, seconds):
    assert retry_after(header) == seconds


def test_a_date_to_come_is_the_time_until_then():
    header = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert retry_after(header) == pytest.approx(3600, abs=60)
