import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

import sdtlab

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


class Server(NamedTuple):
    address: str
    scratch: Path


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """A real ``sdtlab app``, which must stop when its terminal closes, and leave no upload behind."""
    pytest.importorskip("shiny", reason="needs the extra 'app'")
    scratch = tmp_path_factory.mktemp("uploads")
    environment = os.environ | {"PYTHONPATH": str(Path(sdtlab.__file__).parents[1]), "TMPDIR": str(scratch)}
    command = [sys.executable, "-m", "sdtlab", "app", "--no-browser"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Server(re.search(r"http://\S+", process.stderr.readline())[0], scratch)
            process.send_signal(signal.SIGHUP)
            log = process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert process.returncode >= 0 and "Traceback" not in log, log
    assert not [path for path in scratch.rglob("*") if path.is_file()]


@pytest.fixture(scope="module")  # no longer, as Playwright holds this thread's event loop
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    playwright.expect.set_options(timeout=120_000)  # a first run compiles
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture(scope="module")
def faults():
    """The dialogs, errors and outside requests of every page, of which there must be none."""
    return []


@pytest.fixture(scope="module")
def new_tab(server, browser, faults):
    context = browser.new_context(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")

    def open_tab(address=server.address):
        page = context.new_page()
        own = (address, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(own) or faults.append(request.url))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.goto(address)
        return page

    yield open_tab
    context.close()
