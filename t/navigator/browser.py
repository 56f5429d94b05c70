"""browser.py STEP... - drives headless Chromium or, with IPP_TEST_BROWSER=firefox, Firefox.

    open URL            load a page
    reload now          load the page again
    back page|step      go back in the history: to another page, or within this one
    width PIXELS        set the window's width
    follow SELECTOR     click with the mouse, and wait for the next page
    click SELECTOR      click with the mouse
    twice SELECTOR      double-click, and wait for the next page
    drag "FROM TO SELECTOR"  drag between two parts of an element's width, and wait for the next page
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
import signal
import sys
import tempfile
import time

sys.dont_write_bytecode = True
from chromium import Chromium
from firefox import Firefox


class Steps:
    def __init__(self, browser):
        self.browser = browser

    def step_open(self, url):
        self.browser.open(url)

    def step_reload(self, _):
        self.browser.reload()

    def step_back(self, how_far):
        if how_far == "page":
            self.browser.load(lambda: self.browser.evaluate("history.back()"))
        else:
            self.browser.evaluate("addEventListener('hashchange', () => document.documentElement.dataset.back = 1, {once: true}),"
                                  "delete document.documentElement.dataset.back, history.back()")
            self.step_until("document.documentElement.dataset.back")

    def step_width(self, pixels):
        self.browser.set_width(int(pixels))
        self.step_until(f"innerWidth == {pixels}")

    def step_follow(self, selector):
        self.browser.load(lambda: self.step_click(selector))

    def step_twice(self, selector):
        self.browser.load(lambda: self.step_click(selector, 2))

    def step_click(self, selector, times=1):
        x, y = self.browser.evaluate("""(element => {
            element.scrollIntoView({block: 'center'});
            const box = element.getClientRects()[0];
            return [box.x + box.width / 2, box.y + box.height / 2];
        })(document.querySelector(%s))""" % json.dumps(selector))
        self.browser.click(x, y, times)

    def step_drag(self, argument):
        start, end, selector = argument.split(" ", 2)
        left, width, y = self.browser.evaluate("""(element => {
            element.scrollIntoView({block: 'center'});
            const box = element.getBoundingClientRect();
            return [box.x, box.width, box.y + box.height / 2];
        })(document.querySelector(%s))""" % json.dumps(selector))
        self.browser.load(lambda: self.browser.drag(left + float(start) * width, left + float(end) * width, y))

    def step_key(self, key):
        self.browser.press(key)

    def step_jump(self, key):
        self.browser.load(lambda: self.step_key(key))

    def step_until(self, expression):
        while not self.browser.evaluate(f"Boolean({expression})"):
            time.sleep(0.02)

    def step_theme(self, theme):
        self.browser.set_theme(theme)

    def step_scripts(self, state):
        self.browser.set_scripts(state == "on")

    def step_type(self, text):
        self.browser.type(text)

    def step_text(self, selector):
        self.step_print("[...document.querySelectorAll(%s)].filter(e => e.checkVisibility())"
                        ".map(e => e.innerText).join('\\n')" % json.dumps(selector))

    def step_print(self, expression):
        sys.stdout.buffer.write(f"{self.browser.evaluate(expression)}\n".encode())

    def step_screenshot(self, path):
        with open(path, "wb") as file:
            file.write(base64.b64decode(self.browser.screenshot()))


def main():
    name = os.environ.get("IPP_TEST_BROWSER", "chromium")
    folder = tempfile.mkdtemp(prefix=name + ".", dir=".")
    browser = {"chromium": Chromium, "firefox": Firefox}[name](folder)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("browser.py: out of time"))
    try:
        browser.attach()
        for step, argument in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
            getattr(Steps(browser), "step_" + step)(argument)
        browser.finish()
    finally:
        browser.close()
        shutil.rmtree(folder, ignore_errors=True)


main()
