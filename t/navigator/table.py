"""table.py [CLASS] <PAGE - prints a page's table rows, with | between the cells.

CLASS picks one tbody, or the headings if it is "thead". The default is every tbody."""
import signal
import sys
from html.parser import HTMLParser


class Table(HTMLParser):
    def __init__(self, wanted):
        super().__init__()
        self.wanted = wanted
        self.printing = self.in_cell = False
        self.cells = []

    def handle_starttag(self, tag, attributes):
        if tag == "thead":
            self.printing = self.wanted == "thead"
        elif tag == "tbody":
            self.printing = self.wanted in (None, dict(attributes).get("class"))
        elif tag in ("td", "th"):
            self.cells.append("")
            self.in_cell = True

    def handle_data(self, text):
        if self.in_cell:
            self.cells[-1] += text

    def handle_endtag(self, tag):
        if tag in ("td", "th"):
            self.in_cell = False
        elif tag == "tr":
            if self.printing:
                sys.stdout.buffer.write("|".join(self.cells).encode() + b"\n")
            self.cells = []


signal.signal(signal.SIGPIPE, signal.SIG_DFL)
Table(sys.argv[1] if len(sys.argv) > 1 else None).feed(sys.stdin.buffer.read().decode(errors="replace"))
