"""A first visit to the page in WebKit, Safari's engine, through WebDriver. `make test-webkit` runs
it; the file's name keeps it out of `make test`, which would need a second browser and a display."""

import json
import socket
import subprocess
import time
from http.client import HTTPConnection

import pytest

from harness import BUILD, TIME_LIMIT

ENTER = "\ue007"  # as WebDriver names that key


def wait_until(is_so, what):
    deadline = time.monotonic() + TIME_LIMIT
    while not is_so():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Page:
    def __init__(self, port):
        self.port, self.session = port, "/session"
        self.session += "/" + self.ask("", capabilities={})["sessionId"]

    def ask(self, path, **request):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=TIME_LIMIT)
        connection.request("POST", self.session + path, json.dumps(request))
        response = connection.getresponse()
        assert response.status == 200, response.read()
        return json.load(response)["value"]

    def evaluate(self, script, *arguments):
        return self.ask("/execute/sync", script=script, args=arguments)

    def element(self, xpath):
        (name,) = self.ask("/element", using="xpath", value=xpath).values()
        return f"/element/{name}"

    def click(self, text):
        self.ask(self.element(f"//button[normalize-space()='{text}']") + "/click")

    def type(self, text):
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        self.ask("/actions", actions=[{"type": "key", "id": "keyboard", "actions": keys}])

    def sees(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent ?? ''"
        wait_until(lambda: text in self.evaluate(script, selector), f"{text} in {selector}")


@pytest.fixture
def page():
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    command = ["timeout", "300", "xvfb-run", "-a", "WebKitWebDriver", f"--port={port}"]
    with subprocess.Popen(command) as driver:
        try:
            wait_until(lambda: is_listening(port), "WebKitWebDriver")
            yield Page(port)
        finally:
            driver.terminate()


def test_a_page_on_disk_runs_opens_a_file_and_keeps_it(page, tmp_path):
    page.ask("/url", url=(BUILD / "web/rvbox.html").as_uri())
    page.sees(".status", "Ready")
    page.click("Run")
    page.sees(".console .xterm-rows", "The sum is 55")

    source = tmp_path / "twice.s"
    source.write_text("li a7, 5\necall\nadd a0, a0, a0\nli a7, 1\necall\n")
    # WebDriver can choose a file only for a field that is in the page.
    page.evaluate("HTMLInputElement.prototype.click = function () { document.body.append(this) }")
    page.click("Open")
    page.ask(page.element("//input[@type='file']") + "/value", text=str(source))
    page.sees('.project[data-saving="false"]', "twice")

    page.ask("/refresh")
    page.sees(".status", "Ready")
    page.click("Run")
    page.sees(".status", "Waiting for input")
    page.type("617" + ENTER)
    page.sees(".console .xterm-rows", "1234")
