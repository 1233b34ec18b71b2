"""Real browsers, with their background networking off."""

import base64
import json
import os
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.servers import eventually

# The default of 5 s is too short on a busy machine. Playwright's other waits also last 30 s.
expect.set_options(timeout=30_000)

FIREFOX_PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.download.folderList": 2,
    "browser.region.network.url": "",
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "marionette.port": 0,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    # This is the default, which Marionette would turn off: each local file is its own origin.
    "security.fileuri.strict_origin_policy": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextmanager
def chromium(program):
    """Playwright holds this thread's event loop, so leave the block before another module runs."""
    # Full Chromium builds a window and its address bar for each tab, which doubles a test's time.
    path = program("chromium-headless-shell")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking"]
        with playwright.chromium.launch(executable_path=path, args=flags) as browser:
            yield browser


@contextmanager
def firefox(program):
    """The one tab of a new Firefox. It resolves no names, so give it addresses or files."""
    command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        (downloads := Path(profile, "saved")).mkdir()
        preferences = FIREFOX_PREFERENCES | {"browser.download.dir": str(downloads)}
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
        Path(profile, "user.js").write_text("".join(lines))
        # Without the second, a release build ignores services.settings.server.
        env = os.environ | {"HOME": profile, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        with subprocess.Popen([*command, profile], env=env) as process:
            try:
                announced = Path(profile, "MarionetteActivePort")
                port = eventually(lambda: announced.exists() and announced.read_text(), 120)
                with socket.create_connection(("127.0.0.1", int(port)), 120) as connection:
                    yield FirefoxTab(connection, downloads)
            finally:
                process.kill()


class FirefoxTab:
    """Speaks Marionette, Firefox's own WebDriver protocol. Playwright needs a newer Firefox."""

    def __init__(self, connection, downloads):
        self._connection, self.downloads = connection, downloads
        self._receive()
        self.send("NewSession")

    def send(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._connection.sendall(b"%d:%b" % (len(message), message))
        *_, error, result = self._receive()
        assert not error, error
        return result.get("value", result) if isinstance(result, dict) else result

    def goto(self, url):
        self.send("Navigate", url=url)

    def evaluate(self, expression):
        return self.send("ExecuteScript", script=f"return ({expression})", args=[])

    def click(self, selector):
        self.send("ElementClick", id=self._find(selector))

    def fill(self, selector, text):
        self.send("ElementClear", id=self._find(selector))
        self.send("ElementSendKeys", id=self._find(selector), text=text)

    def drag(self, start, end):
        press, release = ({"type": f"pointer{way}", "button": 0} for way in ("Down", "Up"))
        reach, move = ({"type": "pointerMove", "x": x, "y": y} for x, y in (start, end))
        mouse = {"type": "pointer", "id": "mouse", "actions": [reach, press, move, release]}
        self.send("PerformActions", actions=[mouse])

    def screenshot(self):
        return base64.b64decode(self.send("TakeScreenshot"))

    def pdf(self):
        return base64.b64decode(self.send("Print"))

    def _find(self, selector):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        return element

    def _receive(self):
        size = int(b"".join(iter(lambda: self._read(1), b":")))
        return json.loads(self._read(size))

    def _read(self, size):
        data = b""
        while len(data) < size:
            data += (chunk := self._connection.recv(size - len(data)))
            assert chunk, "Firefox hung up"
        return data
