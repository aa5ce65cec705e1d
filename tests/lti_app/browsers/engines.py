"""Firefox and WebKit, as Debian ships them, driven through Selenium."""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver

from tests import needs


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = needs.program("firefox-esr")
    options.add_argument("-headless")
    service = webdriver.FirefoxService(needs.program("geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        yield driver


@contextmanager
def virtual_display():
    command = [needs.program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def webkit():
    """WebKitGTK has no headless mode."""
    program = needs.program("WebKitWebDriver")
    with virtual_display() as display:
        environment = os.environ | {"DISPLAY": display, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(program, env=environment)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield driver
