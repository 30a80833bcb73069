import httpx
import pytest

from cord_pipeline_tests.review.queues import serving


@pytest.fixture
def client(home):
    with serving(home) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client
