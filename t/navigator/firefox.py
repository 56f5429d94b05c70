"""Drives headless Firefox through Marionette, for browser.py. $FIREFOX names the program."""
import json
import os
import pathlib
import signal
import socket
import subprocess
import sys
import time

PREFERENCES = {
    "marionette.port": 0,  # any free port on loopback, which Firefox writes to a file
    # Firefox's own services must reach no other machine.
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,  # Back loads the page anew, which is the harder case
    "dom.ipc.processPrelaunch.enabled": False,
    "layout.css.prefers-color-scheme.content-override": 1,
}
KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014",
        "ArrowDown": "\ue015"}
ERRORS = """return Services.console.getMessageArray()
    .filter(m => m instanceof Ci.nsIScriptError && !m.flags && /^(http|file):/.test(m.sourceName)).map(String)"""


class Firefox:
    def __init__(self, folder):
        self.folder = pathlib.Path(folder).resolve()
        (self.folder / "user.js").write_text(
            "".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [os.environ.get("FIREFOX", "firefox-esr"), "--headless", "--marionette", "--remote-allow-system-access",
             "--no-remote", "--profile", self.folder],
            env={**os.environ, "HOME": str(self.folder), "MOZ_DISABLE_NONLOCAL_CONNECTIONS": "1"},
            stdin=subprocess.DEVNULL, stdout=sys.stderr)
        self.stream = None
        self.last_id = 0

    def attach(self):
        port = self.folder / "MarionetteActivePort"
        while not (port.exists() and port.read_text()):
            if self.process.poll() is not None:
                sys.exit("browser.py: Firefox has gone")
            time.sleep(0.05)
        self.stream = socket.create_connection(("127.0.0.1", int(port.read_text()))).makefile("rwb")
        self.receive()
        self.call("WebDriver:NewSession")
        self.set_width(1366)

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)) != b":":
            if not byte:
                sys.exit("browser.py: Firefox has gone")
            length += byte
        return json.loads(self.stream.read(int(length)))

    def attempt(self, command, **parameters):
        """Returns the error and the result, of which one is None."""
        self.last_id += 1
        message = json.dumps([0, self.last_id, command, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        return self.receive()[2:]

    def call(self, command, **parameters):
        error, result = self.attempt(command, **parameters)
        if error:
            sys.exit(f"browser.py: {command} {parameters} gave {error['message']}")
        return result and result.get("value")

    def evaluate(self, expression):
        return self.call("WebDriver:ExecuteScript", script=f"return ({expression})", args=[])

    def in_browser(self, script):
        """Runs a script with the rights of Firefox's own code."""
        self.call("Marionette:SetContext", value="chrome")
        result = self.call("WebDriver:ExecuteScript", script=script, args=[])
        self.call("Marionette:SetContext", value="content")
        return result

    def load(self, action):
        before = self.evaluate("performance.timeOrigin")
        action()
        # A script fails if its page is left while it runs.
        script = f"return performance.timeOrigin != {before} && document.readyState == 'complete'"
        while self.attempt("WebDriver:ExecuteScript", script=script, args=[])[1] != {"value": True}:
            time.sleep(0.02)

    def open(self, url):
        # Navigate itself may return before an SVG file has loaded.
        self.load(lambda: self.call("WebDriver:Navigate", url=url))

    def reload(self):
        self.call("WebDriver:Refresh")

    def perform(self, kind, actions):
        self.call("WebDriver:PerformActions", actions=[{"type": kind, "id": kind, "actions": actions}])
        self.call("WebDriver:ReleaseActions")

    def click(self, x, y, times):
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self.perform("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}] + presses * times)

    def drag(self, start, end, y):
        self.perform("pointer", [{"type": "pointerMove", "x": round(start), "y": round(y)}, {"type": "pointerDown", "button": 0},
                                 {"type": "pointerMove", "x": round(end), "y": round(y)}, {"type": "pointerUp", "button": 0}])

    def press(self, key):
        self.type(KEYS.get(key, key))

    def type(self, text):
        self.perform("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    def set_theme(self, theme):
        self.in_browser(f"Services.prefs.setIntPref('layout.css.prefers-color-scheme.content-override', {int(theme == 'light')})")

    def set_scripts(self, are_on):
        self.in_browser(f"Services.prefs.setBoolPref('javascript.enabled', {json.dumps(are_on)})")

    def set_width(self, pixels):
        self.call("WebDriver:SetWindowRect", width=pixels, height=1000)

    def screenshot(self):
        return self.call("WebDriver:TakeScreenshot", full=False)

    def finish(self):
        if errors := self.in_browser(ERRORS):
            sys.exit(f"browser.py: the pages logged {errors}")

    def close(self):
        self.process.send_signal(signal.SIGTERM)
        self.process.wait()
