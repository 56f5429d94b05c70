"""browser.py STEP... - drives headless Chromium through its DevTools pipe. $CHROMIUM names the program.

    open URL            load a page
    reload now          load the page again
    follow SELECTOR     click with the mouse, and wait for the next page
    click SELECTOR      click with the mouse
    twice SELECTOR      double-click, and wait for the next page
    key KEY             press a key
    jump KEY            press a key, and wait for the next page
    until EXPRESSION    wait until a JavaScript expression is true
    theme light|dark    set the system's theme
    scripts on|off      let pages run scripts, or not
    type TEXT           type into what was clicked
    text SELECTOR       print the visible text of each element that matches and is on show
    print EXPRESSION    print the value of a JavaScript expression
    screenshot FILE     save the window as PNG

It fails if a script throws or a page logs an error, as it does for a missing file or a breach of its security policy."""
import base64
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --no-proxy-server --remote-debugging-pipe
    --log-level=3 --window-size=1366,900""".split() + [
    "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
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

    def step_open(self, url):
        self.load(lambda: self.call("Page.navigate", url=url))

    def step_reload(self, _):
        self.load(lambda: self.call("Page.reload"))

    def step_follow(self, selector):
        self.load(lambda: self.step_click(selector))

    def step_twice(self, selector):
        self.load(lambda: self.step_click(selector, 2))

    def step_click(self, selector, times=1):
        x, y = self.evaluate("""(element => {
            element.scrollIntoView({block: 'center'});
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        })(document.querySelector(%s))""" % json.dumps(selector))
        for count in range(1, times + 1):
            for kind in "mousePressed", "mouseReleased":
                self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=count)

    def step_key(self, key):
        text = "\r" if key == "Enter" else key if len(key) == 1 else ""
        code = {"Enter": 13, "Escape": 27}.get(key, 0)
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=code)

    def step_jump(self, key):
        self.load(lambda: self.step_key(key))

    def step_until(self, expression):
        while not self.evaluate(f"Boolean({expression})"):
            time.sleep(0.02)

    def step_theme(self, theme):
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": theme}])

    def step_scripts(self, state):
        self.call("Emulation.setScriptExecutionDisabled", value=state == "off")

    def step_type(self, text):
        self.call("Input.insertText", text=text)

    def step_text(self, selector):
        self.step_print("[...document.querySelectorAll(%s)].filter(e => e.checkVisibility())"
                        ".map(e => e.innerText).join('\\n')" % json.dumps(selector))

    def step_print(self, expression):
        sys.stdout.buffer.write(f"{self.evaluate(expression)}\n".encode())

    def step_screenshot(self, path):
        with open(path, "wb") as file:
            file.write(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


def main():
    folder = tempfile.mkdtemp(prefix="chromium.", dir=".")
    browser = Browser(folder)
    try:
        browser.attach()
        for step, argument in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
            getattr(browser, "step_" + step)(argument)
    finally:
        browser.process.stdin.close()  # Chromium ends with its pipe
        browser.process.wait()
        shutil.rmtree(folder, ignore_errors=True)


main()
