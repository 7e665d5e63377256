"""The dashboard's views in Chromium: served, as an exported folder under a sub-path, and as a single file."""

import csv
import io
import json
import os
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlencode

import pytest
from conftest import ROOT, Wattmark

KINDS = ("served", "folder", "file")
every_kind = pytest.mark.parametrize("kind", KINDS)
AXE = ROOT / "web/node_modules/axe-core/axe.min.js"
SETTLED = """() => document.querySelector('main h1, main [role=alert]')
  && !document.querySelector('[aria-busy=true], [data-drawn=false]')"""
OVERFLOWING = """() => [...document.querySelectorAll('html, button, label, .badge, .tile, .card')]
  .filter((node) => node.clientWidth > 1 && node.scrollWidth > node.clientWidth + 1)
  .map((node) => node.outerHTML.slice(0, 120))"""


def serve_other_bundle(context):
    """WATTMARK_BUNDLE names the output of web/bundle.js, so a change to the page can be tried with no build."""
    if folder := os.environ.get("WATTMARK_BUNDLE"):
        context.route("**/app.js", lambda route: route.fulfill(path=f"{folder}/app.js"))
        context.route("**/app.css", lambda route: route.fulfill(path=f"{folder}/app.css"))


class QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Site:
    """One store's dashboard. Fill the store through `wattmark` first; each kind is made when first opened."""

    def __init__(self, browser, folder):
        self.browser, self.wattmark = browser, Wattmark(folder)
        self.roots, self.contexts, self.faults, self.host = {}, [], [], None

    def root(self, kind):
        if kind == "served" and kind not in self.roots:
            self.roots[kind] = self.wattmark.listen("serve") + "/"
        elif kind == "file" and kind not in self.roots:
            self.wattmark.run("export-site", "site.html", timeout=600)
            self.roots[kind] = (self.wattmark.folder / "site.html").as_uri()
        elif kind not in self.roots:
            self.host_folder()
        return self.roots[kind]

    def host_folder(self):
        """As GitHub Pages has a project's site. The kind "disk" is the same folder with no server."""
        pages = self.wattmark.folder / "pages"
        self.wattmark.run("export-site", pages / "project", timeout=600)
        self.host = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietFiles, directory=pages))
        threading.Thread(target=self.host.serve_forever, args=[0.05], daemon=True).start()
        self.roots["folder"] = f"http://127.0.0.1:{self.host.server_port}/project/"
        self.roots["disk"] = (pages / "project").as_uri() + "/"

    def open(self, view, query=None, *, kind="served", zh=False, dark=False, width=1280):
        """The test fails on any script error, policy violation or request for anything outside."""
        root = self.root(kind)
        name = {"served": ("", "zh"), "folder": ("", "zh.html"), "disk": ("index.html", "zh.html"), "file": ("", "")}[
            kind
        ][zh]
        query = {"view": view} | (query or {}) | ({"lang": "zh"} if zh and kind == "file" else {})
        context = self.browser.new_context(
            viewport={"width": width, "height": 900}, color_scheme="dark" if dark else "light"
        )
        self.contexts.append(context)
        serve_other_bundle(context)
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        inside = (root, "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(inside) or self.faults.append(request.url))
        page.goto(f"{root}{name}?{urlencode(query, doseq=True)}")
        return settled(page)

    def close_pages(self):
        while self.contexts:
            self.contexts.pop().close()
        faults, self.faults = self.faults, []
        assert not faults

    def close(self):
        if self.host:
            self.host.shutdown()
            self.host.server_close()
        for process in self.wattmark.started:
            process.terminate()
            process.communicate(timeout=30)


def settled(page):
    """Waits until every answer has come and every chart is drawn."""
    frames = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
    for _ in range(1500):
        page.evaluate(frames)
        if page.evaluate(SETTLED):
            return page
    raise TimeoutError(page.inner_text("main"))


def downloaded(scope, name):
    """Presses "CSV", "JSON" or "PNG" in a page or panel. Gives the rows by heading, the document or the bytes."""
    with getattr(scope, "page", scope).expect_download() as event:
        scope.get_by_role("button", name=name, exact=True).first.click()
    content = Path(event.value.path()).read_bytes()
    if name == "CSV":
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    return json.loads(content) if name == "JSON" else content


def axis_ranges(scope):
    """The ends of the first chart's x and y axes."""
    overlay = scope.locator(".chart .overlay").first
    return [tuple(map(float, overlay.get_attribute(f"data-{axis}").split(","))) for axis in "xy"]


def layout_faults(page):
    """Serious faults by axe-core, and whatever is wider than its box."""
    if not AXE.exists():
        subprocess.run([ROOT / "web/packages.sh", "--dev"], check=True)
    page.evaluate(AXE.read_text() + "; 0")
    found = page.evaluate(
        "axe.run({ preload: false, resultTypes: ['violations'] }).then((result) => result.violations)"
    )
    serious = [fault for fault in found if fault["impact"] in ("serious", "critical")]
    return [f"{fault['id']}: {fault['nodes'][0]['html'][:160]}" for fault in serious] + page.evaluate(OVERFLOWING)


@pytest.fixture(scope="module")
def module_site(browser, tmp_path_factory):
    """For a module's own fixture to fill once."""
    made = Site(browser, tmp_path_factory.mktemp("site"))
    yield made
    made.close()


@pytest.fixture
def site(module_site):
    yield module_site
    module_site.close_pages()
