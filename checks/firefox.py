"""Walk the main path of each page of the app in Firefox, by the keyboard alone.

python checks/firefox.py

It needs selenium, and firefox and geckodriver on the PATH. Each report must hold the command's answer.
"""

import html
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from main_paths import PATHS, wait, walk
from selenium import webdriver

SDTLAB = [sys.executable, "-m", "sdtlab"]


class Firefox:
    def __init__(self, downloads: Path) -> None:
        options = webdriver.FirefoxOptions()
        options.add_argument("--headless")
        options.set_preference("network.dns.disabled", True)  # it has no business with any other host
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(downloads))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        self.driver = webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))
        self.driver.set_window_size(1280, 880)

    def press(self, key: str) -> None:
        names = key.upper().replace("ARROW", "ARROW_").split("+")
        *held, last = [getattr(webdriver.Keys, name) for name in names] if len(key) > 1 else key
        actions = webdriver.ActionChains(self.driver, duration=0)
        if held:
            actions.key_down(*held).send_keys(last).key_up(*held).perform()
        else:
            actions.send_keys(last).perform()

    def choose_file(self, path: str) -> None:
        self.driver.switch_to.active_element.send_keys(path)

    def evaluate(self, expression: str):
        return self.driver.execute_script(f"return {expression}")


def check(firefox: Firefox, page: str, report: Path) -> None:
    walk(firefox, page)
    firefox.press("Enter")
    printed = subprocess.run([*SDTLAB, *PATHS[page].command, "--json"], capture_output=True, check=True)
    answer = json.loads(printed.stdout)["results"][0]["summary"][0]
    wait(firefox, f"document.querySelector('#{page}-answer').textContent.includes({json.dumps(answer)})")
    assert answer in html.unescape(report.read_text(encoding="utf-8"))
    report.unlink()
    print(f"{page}: {answer}")


if __name__ == "__main__":
    app = subprocess.Popen([*SDTLAB, "app", "--no-browser"], stderr=subprocess.PIPE, text=True)
    try:
        address = re.search(r"http://\S+", app.stderr.readline())[0]
        with tempfile.TemporaryDirectory() as folder, (firefox := Firefox(Path(folder))).driver as driver:
            print(f"Firefox {driver.capabilities['browserVersion']}")
            driver.get(address)
            for page in PATHS:
                check(firefox, page, Path(folder) / "report.html")
    finally:
        app.terminate()
