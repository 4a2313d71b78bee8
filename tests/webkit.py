"""A phone with Safari's engine: WebKitGTK. On Debian, it takes webkit2gtk-driver, xvfb and xauth."""

import base64
import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
import urllib3

from benchmarks.chromium import HURRIED_CLOCK
from tests.processes import eventually, free_port, is_listening

_WATCH = """window.errors = [];
addEventListener("error", ({ message }) => errors.push(message));
addEventListener("unhandledrejection", ({ reason }) => errors.push(String(reason)));"""
_FIND = """const [selector, name] = arguments;
const root = document.querySelector("dialog[open]") ?? document;
const found = [...root.querySelectorAll(selector)].find((each) =>
  !each.disabled && (each.getAttribute("aria-label") ?? each.textContent).trim().startsWith(name));
found?.scrollIntoView({ block: "center" });
return found;"""
_FAULTS = """const width = document.documentElement.clientWidth;
const wide = [...document.querySelectorAll("body *:not(.crop > img, svg *)")]
  .filter((each) => each.getBoundingClientRect().right > width + 1);
const small = [...document.querySelectorAll("button:not(.square)")]
  .filter((each) => each.offsetWidth && Math.min(each.offsetWidth, each.offsetHeight) < 44);
const told = document.querySelectorAll("#old-browser:not([hidden])");
return [...errors, ...[...wide, ...small, ...told].map((each) => each.outerHTML.slice(0, 200))];"""


@contextlib.contextmanager
def webkit_phone(screenshots):
    if not (shutil.which("WebKitWebDriver") and shutil.which("xvfb-run")):
        pytest.skip("WebKitWebDriver or xvfb-run is not installed.")
    port = free_port()
    command = ["xvfb-run", "--auto-servernum", "WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
    with subprocess.Popen(command, start_new_session=True) as driver:
        try:
            eventually(lambda: is_listening(port))
            yield WebKitPhone(f"http://127.0.0.1:{port}/session", screenshots)
        finally:
            os.killpg(driver.pid, signal.SIGTERM)


class WebKitPhone:
    def __init__(self, driver, screenshots):
        self._session, self._screenshots = driver, screenshots
        self._session += "/" + self._ask("", {"capabilities": {}})["sessionId"]

    def go(self, url, width=390, height=844):
        self._ask("/window/rect", {"width": width, "height": height})
        self._ask("/url", {"url": url})
        self.run(HURRIED_CLOCK + _WATCH)

    def run(self, script, *arguments):
        return self._ask("/execute/sync", {"script": script, "args": arguments})

    def tap(self, name, among="button"):
        self._ask(f"/element/{self._find(among, name)}/click", {})

    def type(self, name, text, among="input"):
        self._ask(f"/element/{self._find(among, name)}/value", {"text": text})

    def shows(self, text):
        eventually(lambda: text in self.run("return document.body.innerText"))

    def shows_scores(self, *scores):
        script = "return [...document.querySelectorAll('.score b')].map((each) => Number(each.textContent))"
        eventually(lambda: self.run(script) == list(scores))

    def check_layout(self, name):
        """No script has failed, nothing sticks out, and every button suits a child's finger."""
        self.run("for (const each of document.getAnimations()) try { each.finish() } catch {}")
        painted = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))"
        self._ask("/execute/async", {"script": painted, "args": []})
        if self._screenshots:
            Path(self._screenshots, f"webkit-{name}.png").write_bytes(
                base64.b64decode(self._ask("/screenshot"))
            )
        assert self.run(_FAULTS) == []

    def _find(self, selector, name):
        (element,) = eventually(lambda: self.run(_FIND, selector, name)).values()
        return element

    def _ask(self, path, body=None):
        method = "GET" if body is None else "POST"
        answer = urllib3.request(method, self._session + path, json=body, timeout=60, retries=False)
        assert answer.status == 200, answer.data
        return answer.json()["value"]
