"""Drives headless Chromium through its DevTools pipe, for browser.py. $CHROMIUM names the program."""
import json
import os
import subprocess
import sys

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-features=BackForwardCache --disable-component-update --disable-sync --no-proxy-server --remote-debugging-pipe
    --log-level=3 --window-size=1366,900""".split() + [
    "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Chromium:
    def __init__(self, folder):
        # Chromium refuses to run as root with its sandbox on. It wants the pipe as descriptors 3 and 4.
        flags = FLAGS + ["--user-data-dir=" + folder] + (["--no-sandbox"] if os.geteuid() == 0 else [])
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", os.environ.get("CHROMIUM", "chromium"), *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.unread = b""
        self.last_id = 0
        self.session = {}
        self.loaded = False

    def attach(self):
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Log.enable")
        self.call("Runtime.enable")

    def receive(self):
        while b"\0" not in self.unread:
            data = self.process.stdout.read1()
            if not data:
                sys.exit("browser.py: Chromium has gone")
            self.unread += data
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if message.get("method") == "Page.loadEventFired":
            self.loaded = True
        elif message.get("method") == "Log.entryAdded" and message["params"]["entry"]["level"] == "error":
            sys.exit(f"browser.py: the page logged {message['params']['entry']}")
        elif message.get("method") == "Runtime.exceptionThrown":
            sys.exit(f"browser.py: a script threw {message['params']}")
        return message

    def call(self, method, **parameters):
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()
        while (reply := self.receive()).get("id") != self.last_id:
            pass
        if "error" in reply or {"exceptionDetails", "errorText"} & reply["result"].keys():
            sys.exit(f"browser.py: {message} gave {reply}")
        return reply["result"]

    def evaluate(self, expression):
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"].get("value")

    def load(self, action):
        self.loaded = False
        action()
        while True:
            while not self.loaded:
                self.receive()
            self.loaded = False
            # The blank page that the tab starts with may report its own load late.
            if self.evaluate("location.protocol != 'about:' && document.readyState == 'complete'"):
                return

    def open(self, url):
        self.load(lambda: self.call("Page.navigate", url=url))

    def reload(self):
        self.load(lambda: self.call("Page.reload"))

    def click(self, x, y, times):
        for count in range(1, times + 1):
            for kind in "mousePressed", "mouseReleased":
                self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count)

    def drag(self, start, end, y):
        for kind, x in ("mousePressed", start), ("mouseMoved", (start + end) / 2), ("mouseMoved", end), ("mouseReleased", end):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key):
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        code = {"Enter": 13, "Escape": 27}.get(key, 0)
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=code)

    def type(self, text):
        self.call("Input.insertText", text=text)

    def set_theme(self, theme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def set_scripts(self, are_on):
        self.call("Emulation.setScriptExecutionDisabled", value=not are_on)

    def set_width(self, pixels):
        self.call("Emulation.setDeviceMetricsOverride", width=pixels, height=900, deviceScaleFactor=1, mobile=False)

    def screenshot(self):
        return self.call("Page.captureScreenshot")["data"]

    def finish(self):
        """Errors have been reported as they came."""

    def close(self):
        self.process.stdin.close()  # Chromium ends with its pipe
        self.process.wait()
