"""The main path of each page of the app, by the keyboard alone. The tests and firefox.py both walk them."""

import time
from typing import Any, NamedTuple, Protocol

from sdtlab.tables.examples import example_path

_MOST_TABS = 80
_PATIENCE = 120  # seconds, since a first run compiles
_IS_IN_SIGHT = """(() => {
    const { x, y, width, height } = document.activeElement.getBoundingClientRect();
    return document.activeElement.contains(document.elementFromPoint(x + width / 2, y + height / 2));
})()"""


class Browser(Protocol):
    def press(self, key: str) -> None:
        """Press a character's key, or Tab, Shift+Tab, Enter, Space, ArrowDown or ArrowRight."""

    def choose_file(self, path: str) -> None:
        """Answer the dialogue of the upload field that has the focus."""

    def evaluate(self, expression: str) -> Any: ...


class MainPath(NamedTuple):
    """``steps`` gives each control that Tab must reach and what is done there. ``command`` does the same."""

    steps: dict[str, Any]
    command: list[str]


_LAB = example_path("lineups", "lab")
_COUNTS = {"suspect_low": "6", "suspect_medium": "13", "suspect_high": "49"}
_COUNTS |= {"filler_low": "24", "filler_medium": "15", "filler_high": "9", "rejections": "71"}
PATHS = {
    "audit": MainPath(
        {"source": ["ArrowDown", "ArrowDown"], **_COUNTS, "size": ["6", "Enter"]},
        ["lineups", "base-rate", "--example", "police"],
    ),
    "weigh": MainPath(
        {"witness_1": ["ArrowDown"], "witness_2": "N", "size": "6"},
        ["lineups", "case", "--witness", "suspect:high", "--witness", "reject", "--size", "6"],
    ),
    "lineups": MainPath(
        {"file": _LAB, "by_1": "cond", "bootstrap": "200", "run": ["Enter"]},
        ["lineups", "compare", str(_LAB), "--by", "condition", "--bootstrap", "200"],
    ),
    "ratings": MainPath(
        {"source": ["ArrowDown"], "example": "o", "run": ["Space"]},
        ["ratings", "fit", "--example", "observer"],
    ),
}


def walk(browser: Browser, page: str) -> None:
    """From the end of the path before to the button that downloads this page's report."""
    wait(browser, "document.querySelector('#audit-answer > *')")
    tab_to(browser, "[role=tab]", "Shift+Tab" if list(PATHS).index(page) else "Tab")
    if list(PATHS).index(page):
        browser.press("ArrowRight")
    for control, action in PATHS[page].steps.items():
        tab_to(browser, f"#{page}-{control}")
        if action is _LAB:
            browser.choose_file(str(action))
            wait(browser, f"document.querySelector('#{page}-by_1').length > 1")
        else:
            for key in action:
                browser.press(key)
    wait(browser, f"document.querySelector('#{page}-report[href*=session]')")
    assert page == "weigh" or browser.evaluate("document.activeElement.id") == f"{page}-answer"
    tab_to(browser, f"#{page}-report")


def tab_to(browser: Browser, selector: str, key: str = "Tab") -> None:
    """Press Tab until a control has the focus. Nothing may hide it then."""
    wait(browser, f"$('{selector}').is(':visible')")
    for _ in range(_MOST_TABS):
        browser.press(key)
        if browser.evaluate(f"!!document.activeElement.closest('{selector}')"):
            return wait(browser, f"/* {selector} */ {_IS_IN_SIGHT}")
    raise AssertionError(f"Tab does not reach {selector}.")


def wait(browser: Browser, condition: str) -> None:
    deadline = time.monotonic() + _PATIENCE
    while not browser.evaluate(f"!!({condition})"):
        assert time.monotonic() < deadline, f"Never true: {condition}"
        time.sleep(0.05)
