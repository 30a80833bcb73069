import httpx
import pytest

from cord_pipeline_tests.review.queues import serving
from cord_pipeline_tests.web.relay import relaying


@pytest.fixture
def client(home):
    with serving(home) as url, httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
        yield client


@pytest.fixture
def relay(home):
    with serving(home) as url, relaying(url) as relay:
        yield relay


@pytest.fixture
def visit(relay, browser):
    """Open a page as a reviewer. No script error, CSP refusal or outside request may occur."""
    contexts, faults, url = [], [], relay.url

    def open_page(path, reviewer="Ann"):
        contexts.append(context := browser.new_context(base_url=url))
        context.set_default_timeout(60_000)
        if reviewer:
            context.add_init_script(f"localStorage.setItem('reviewer', '{reviewer}')")
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on(
            "request",
            lambda sent: sent.url.removeprefix("blob:").startswith(url) or faults.append(sent.url),
        )
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(autouse=True)
def no_waiting_page(monkeypatch):
    """On a busy machine too, a request gets its comparison."""
    monkeypatch.setattr("cord_pipeline.web.prepared.PATIENCE_SECONDS", 60)
