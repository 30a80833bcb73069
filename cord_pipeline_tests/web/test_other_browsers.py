"""The main path in Firefox and WebKit, through their WebDrivers, where those are on the PATH."""

import os
import shutil
import subprocess
from contextlib import ExitStack

import pytest

from cord_pipeline_tests.review.labelling.invoices import INVOICE, PIE, TEA, add, frozen_labels

webdriver = pytest.importorskip("selenium.webdriver")
ENTER, TAB = webdriver.Keys.ENTER, webdriver.Keys.TAB


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"no {names[0]}")


def firefox(stack):
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(program("firefox-esr", "firefox"))
    options.add_argument("-headless")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit(stack):
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    driver, screen = program("WebKitWebDriver"), [program("Xvfb"), "-displayfd", "1"]
    server = stack.enter_context(subprocess.Popen(screen, stdout=subprocess.PIPE, text=True))
    stack.callback(server.terminate)
    environment = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(driver, env=environment))


@pytest.fixture(params=[firefox, webkit])
def driver(request, relay):
    with ExitStack() as stack:
        yield stack.enter_context(request.param(stack))


def test_from_the_queue_through_a_lost_reply_to_a_frozen_version(driver, relay, cli, tmp_path):
    from selenium.webdriver.support.wait import WebDriverWait

    def press(*keys):
        webdriver.ActionChains(driver).send_keys(*keys).perform()

    def see(selector, text):
        # WebKit's driver goes on before a page's scripts have run.
        found = "document.readyState == 'complete' && document.querySelector(arguments[0])"
        script = f"return ({found})?.textContent ?? ''"
        WebDriverWait(driver, 60).until(lambda _: text in driver.execute_script(script, selector))

    add(cli, tmp_path, "one", a=INVOICE)
    add(cli, tmp_path, "two", a=INVOICE | {"total": 8.5})
    driver.get(f"{relay.url}/labelling")
    see("#start", "Start labelling")
    press(ENTER)
    see(".row[aria-current]", "8.5")
    press("2")
    see("dialog[open]", "Who is reviewing?")
    press("Ann", ENTER)
    see("#saving", "Saved")
    relay.faults = ["drop reply"]
    press("e", "김7", ENTER, "l", "Jam", TAB, "5", ENTER)
    see(".row.added", "Jam")
    see("#saving", "Saved")
    driver.refresh()
    see(".row.added", "Jam")
    press("f")
    see("main", "All done")
    changed = {"number": "김7", "items": [TEA, PIE, {"name": "Jam", "amount": "5"}], "total": 8.5}
    assert frozen_labels(cli, tmp_path)["a"] == INVOICE | changed
