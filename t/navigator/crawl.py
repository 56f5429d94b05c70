"""crawl.py URL MOST - follows links from URL, at most MOST per kind of page, and prints the kinds that it met.

It fails on a link that is not relative or leads nowhere, and on any element whose id is "planted"."""
import collections
import re
import sys
import urllib.parse
import urllib.request
from html.parser import HTMLParser

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Page(HTMLParser):
    def __init__(self, url):
        super().__init__()
        self.url, self.links = url, []
        with OPENER.open(url, timeout=60) as response:
            text = response.read().decode()
        if text.startswith("<!DOCTYPE html>"):
            self.feed(text)

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if (name, value) == ("id", "planted") or name.startswith("on"):
                sys.exit(f"{self.url}: text became markup: {self.get_starttag_text()}")
            if name in ("href", "src", "action"):
                if re.match(r"[^?#]*[/:]", value):
                    sys.exit(f"{self.url}: not relative: {value}")
                self.links.append(urllib.parse.urljoin(self.url, value.partition("#")[0]))


def kind(url):
    """The page's name and those of its parameters."""
    parts = urllib.parse.urlsplit(url)
    name = re.sub(r"(-[0-9a-f]{16})?\.html$", "", parts.path.rpartition("/")[2])
    return "function" if name.isdigit() else "cumulative" if name in ("", "index") else name, *urllib.parse.parse_qs(parts.query)


waiting, seen, counts = collections.deque([sys.argv[1]]), {sys.argv[1]}, collections.Counter([kind(sys.argv[1])])
while waiting:
    url = waiting.popleft()
    try:
        links = Page(url).links
    except OSError as error:
        sys.exit(f"{url}: {error}")
    for link in links:
        # Any number of filters can be combined, so only one at a time is followed.
        if link not in seen and counts[kind(link)] < int(sys.argv[2]) and len(kind(link)) <= 3:
            seen.add(link)
            counts[kind(link)] += 1
            waiting.append(link)
print(*sorted({name for name, *_ in counts if "." not in name}))
