"""A proxy that the environment names never gets what is meant for this machine."""

import pytest
from PIL import Image

from cord_pipeline.systems.interface import Task
from cord_pipeline.systems.kinds import services
from cord_pipeline_tests.systems.kinds.test_openai_service import completion
from cord_pipeline_tests.systems.loopback import serving
from cord_pipeline_tests.systems.rigs import answers_of, configure, python_command

POST = "import urllib.request as web; print(web.urlopen('URL', b'page').read().decode())"


@pytest.fixture
def proxy(monkeypatch):
    with serving(lambda _: completion("{}")) as server:
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            for spelling in (name, name.upper()):
                monkeypatch.setenv(spelling, "" if name == "no_proxy" else server.url)
        yield server


@pytest.fixture
def requests_seen(tmp_path, proxy):
    """Run one document, and count the requests of the service and of the proxy."""
    Image.new("L", (8, 8)).save(tmp_path / "a.png")

    def run(kind, host):
        with serving(lambda _: completion("{}")) as service:
            url = f"http://{host}:{service.server_port}"
            tables = {
                "http": {"url": url},
                "openai": {"base_url": url, "model": "m"},
                "command": {"command": python_command("-Sc", POST.replace("URL", url))},
            }
            system = configure(tmp_path, kind=kind, **tables[kind])
            answers_of(system, [Task("a", tmp_path / "a.png")])
        return len(service.requests), len(proxy.requests)

    return run


@pytest.mark.parametrize("kind", ["http", "openai", "command"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_loopback_service_is_reached_directly(requests_seen, kind, host):
    assert requests_seen(kind, host) == (1, 0)


def test_a_service_elsewhere_is_reached_through_the_proxy(requests_seen, monkeypatch):
    monkeypatch.setattr(services, "_is_loopback", lambda _: False)
    assert requests_seen("http", "127.0.0.1") == (0, 1)


@pytest.mark.parametrize("host", ["127.8.0.1", "127.1", "0.0.0.0", "::1", "a.localhost."])
def test_every_spelling_of_this_machine_is_loopback(host):
    assert services._is_loopback(host)
    assert not services._is_loopback("192.0.2.1")
