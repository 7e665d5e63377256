"""The system's Chromium, and the dashboard as a reader sees it."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

READ_CHART = """svg => {
  const middle = (box) => [box.x + box.width / 2, box.y + box.height / 2];
  const origin = svg.getBoundingClientRect();
  const centre = (node) => middle(node.getBoundingClientRect()).map((at, axis) => at - [origin.x, origin.y][axis]);
  const all = (selector, read) => [...svg.querySelectorAll(selector)].map(read);
  return {
    texts: all("text", (node) => (
      { text: node.textContent, anchor: node.getAttribute("text-anchor"), at: centre(node) })),
    lines: all("path[fill=none]", (node) => ({ color: node.getAttribute("stroke"), path: node.getAttribute("d") })),
    marks: all("path:not([fill=none])", (node) => ({ color: node.getAttribute("fill"), at: centre(node) })),
  };
}"""


class Chart:
    """What is drawn, with figures placed by the axes' own labels."""

    def __init__(self, page):
        self.page = page
        self.svg = page.locator(".chart svg:not(.mark)")
        self.svg.locator("text").first.wait_for()
        self.drawn = self.svg.evaluate(READ_CHART)
        self.texts = [each["text"] for each in self.drawn["texts"]]

    def pixel(self, *figures):
        def along(axis, anchor):
            ticks = [
                (float(each["text"].replace(",", "")), each["at"][axis])
                for each in self.drawn["texts"]
                if each["anchor"] == anchor and re.fullmatch(r"[\d,.]+", each["text"])
            ]
            (low, start), (high, end) = min(ticks), max(ticks)
            return start + (figures[axis] - low) / (high - low) * (end - start)

        return along(0, "middle"), along(1, "end")

    def color(self, variable):
        return self.page.evaluate("name => getComputedStyle(document.body).getPropertyValue(name).trim()", variable)

    def line(self, variable):
        color = self.color(variable)
        path = " ".join(each["path"] for each in self.drawn["lines"] if each["color"] == color)
        numbers = [float(number) for number in re.findall(r"-?[\d.]+", path)]
        return list(zip(numbers[::2], numbers[1::2], strict=True))

    def marks(self, variable):
        color = self.color(variable)
        return [tuple(each["at"]) for each in self.drawn["marks"] if each["color"] == color]


@pytest.fixture(scope="module")
def browser():
    programs = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    program = os.environ.get("WATTMARK_CHROMIUM") or next(programs, None)
    assert program, "Chromium is neither on PATH nor in WATTMARK_CHROMIUM; scripts/test installs it"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def open_page(browser):
    """Opens a URL. The test then fails on any script error, policy violation or request to another origin."""
    contexts, faults = [], []

    def visit(url, width=1280, **options):
        origin = re.match(r"http://[^/?]+", url).group()
        contexts.append(browser.new_context(viewport={"width": width, "height": 900}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(f"{origin}/") or faults.append(request.url))
        page.goto(url)
        page.locator("h1").wait_for()
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not faults
