"""Measures ipp-navigator over loopback, with compression, on the compiler's heap on a tenfold copy of it, and on
the timeline of 1,000 ranks."""
import concurrent.futures
import contextlib
import http.client
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
IPP = os.environ.get("IPP_BUILD", str(HERE / "../../build")) + "/bin/ipp"
LISTS = ["cumulative", "self", "cumulative?page=2", "self?page=3", "cumulative?search=tree"]
FUNCTIONS = [str(rank) for rank in range(2, 3000, 30)]
OTHERS = ["flame", "flame?direction=up", "tree", "tree?direction=up", "path", "path?rank=200&direction=up",
          "flame?rank=200", "libraries", "threads", "source", "heap"]
SLOW = ["heap", "flame?direction=up", "tree?direction=up", "timeline", "self?since=25%25", "self?counter=MEM_PEAK"]
CLIENTS, LOAD_SECONDS = 50, 30
RANKS = 1000

# Ten copies of every function, call, stack and value; each copy has names of its own.
TENFOLD = """
PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
CREATE TEMP TABLE copies AS WITH RECURSIVE n(k) AS (SELECT 1 UNION ALL SELECT k + 1 FROM n WHERE k < 9)
    SELECT k, k * (SELECT max(id) - 1 FROM ipp_functions) fn, k * (SELECT max(id) FROM ipp_frames) fr,
        k * (SELECT max(id) FROM ipp_nodes) nd FROM n;
CREATE TEMP TABLE moved AS SELECT id old, 0 k, iif(id = 1, 1, 10 * id - 18) new FROM mainrows
    UNION ALL SELECT id, k, iif(id = 1, 1, 10 * id - 18 + k) FROM mainrows, copies;
CREATE INDEX temp.by_old ON moved (old);
CREATE TEMP TABLE m AS SELECT * FROM mainrows; DELETE FROM mainrows;
INSERT INTO mainrows SELECT new, symbol_id + coalesce(fn, 0), self_count, cumulative_count * iif(id = 1, 10, 1), kids,
    self_calls, total_calls, self_paths, total_paths, pct / iif(id = 1, 1, 10.0)
    FROM m JOIN moved ON old = id LEFT JOIN copies USING (k) WHERE id > 1 OR k = 0;
CREATE TEMP TABLE c AS SELECT * FROM children; DELETE FROM children; DELETE FROM parents;
INSERT INTO children SELECT a.new, b.new, from_parent_count, from_parent_calls, from_parent_paths, pct / 10
    FROM c JOIN moved a ON a.old = self_id JOIN moved b ON b.old = parent_id AND b.k = a.k;
INSERT INTO parents SELECT parent_id, self_id, from_parent_count, from_parent_calls, from_parent_paths, pct FROM children;
UPDATE summary SET total_count = 10 * total_count, total_freq = 10 * total_freq;
INSERT INTO symbols SELECT id + fn, 'copy' || k || '::' || name, filename_id FROM copies CROSS JOIN symbols WHERE id > 1;
INSERT INTO ipp_functions (id, name, symbol, file, role)
    SELECT id + fn, 'copy' || k || '::' || name, k || symbol, file, role FROM copies CROSS JOIN ipp_functions WHERE id > 1;
INSERT INTO ipp_frames (id, function_id, source_id, line, inline_parent_id)
    SELECT id + fr, function_id + fn, source_id, line, inline_parent_id + fr FROM copies CROSS JOIN ipp_frames;
INSERT INTO ipp_nodes SELECT id + nd, parent_id + nd, frame_id + fr, last_id + nd, continues_parent
    FROM copies CROSS JOIN ipp_nodes;
INSERT INTO ipp_values SELECT counter_id, node_id + nd, labels_id, count, value, peak FROM copies CROSS JOIN ipp_values;
"""


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True, timeout=600).strip()


def show(name: str, figure: float, limit: float, unit: str, detail: str = "") -> None:
    print(f"  {name:32}{figure:8.2f}{unit:3} {'MISS' if figure > limit else 'ok  '} (at most {limit})  {detail}", flush=True)


class Navigator:
    def __init__(self, pid: int, url: str) -> None:
        self.pid, self.url = pid, url

    def connect(self) -> http.client.HTTPConnection:
        return http.client.HTTPConnection(self.url.split("/")[2], timeout=60)

    def get(self, page: str, connection: http.client.HTTPConnection | None = None) -> tuple[float, int]:
        """Returns milliseconds and bytes."""
        start = time.perf_counter()
        connection = connection or self.connect()
        connection.request("GET", f"/{self.url.split('/', 3)[3]}{page}", headers={"Accept-Encoding": "gzip"})
        response = connection.getresponse()
        size = len(response.read())
        if response.status != 200:
            raise OSError(f"{page}: status {response.status}")
        return 1000 * (time.perf_counter() - start), size

    def megabytes(self, field: str = "VmRSS") -> float:
        return int(Path(f"/proc/{self.pid}/status").read_text().split(field + ":")[1].split()[0]) * 1024 / 1e6

    def flame_seconds(self) -> float:
        """From the request until the picture is drawn and its script has made it zoomable."""
        return float(output(sys.executable, str(HERE / "../navigator/browser.py"), "open", self.url + "libraries",
                            "open", self.url + "flame", "until", "document.querySelector('.status').textContent",
                            "print", "document.body.offsetHeight && performance.now()")) / 1000


@contextlib.contextmanager
def serving(database: str) -> Iterator[Navigator]:
    with subprocess.Popen([IPP + "-navigator", "-p", "0", database], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield Navigator(process.pid, process.stdout.readline().split()[-1])
        finally:
            process.terminate()


def compare(one: Navigator, ten: Navigator) -> None:
    sizes = {}
    for name, pages in ("list", LISTS * 8), ("function", FUNCTIONS):
        pairs = [(one.get(page), ten.get(page)) for page in pages]
        one_ms, ten_ms = (statistics.median(pair[side][0] for pair in pairs) for side in (0, 1))
        sizes.update({page: max(a[1], b[1]) for page, (a, b) in zip(pages, pairs)})
        show(f"median {name} page, 10x / 1x", ten_ms / one_ms, 3, "", f"{ten_ms:.1f} ms / {one_ms:.1f} ms")
        show(f"median {name} page, 10x", ten_ms, 20, " ms")
    for name, navigator in ("1x", one), ("10x", ten):
        show(f"flame graph usable, {name}", navigator.flame_seconds(), 1, " s", "in Chromium, once the tree is ready")
        results = {page: navigator.get(page) for page in OTHERS}
        sizes.update({page: max(sizes.get(page, 0), size) for page, (_, size) in results.items()})
        print("    first requests:", ", ".join(f"{page} {ms:.0f} ms" for page, (ms, _) in results.items()))
    largest = max(sizes, key=sizes.__getitem__)
    show("largest page, compressed", sizes[largest] / 1000, 300, " kB", largest)


def first_heap_page(database: str) -> None:
    """The heap page reads about a quarter as many rows as the sum of the tree, so that sum is its yardstick."""
    start = time.perf_counter()
    with serving(database) as navigator:
        navigator.get("path")
        tree_seconds = time.perf_counter() - start
        heap_seconds = navigator.get("heap")[0] / 1000
        show("first heap page / first sum", heap_seconds / tree_seconds, 0.5, "", f"{heap_seconds:.2f} s / {tree_seconds:.2f} s")
        show("peak memory by then, 10x", navigator.megabytes("VmHWM"), 465, " MB")


def quick_beside_slow(database: str) -> None:
    """More slow pages are asked for than are made at once."""
    with serving(database) as navigator, concurrent.futures.ThreadPoolExecutor(len(SLOW)) as pool:
        slow = [pool.submit(navigator.get, page) for page in SLOW]
        quick_ms = []
        while not all(page.done() for page in slow):
            time.sleep(0.05)
            quick_ms.append(navigator.get(FUNCTIONS[len(quick_ms) % len(FUNCTIONS)])[0])
        slow_ms = max(page.result()[0] for page in slow)
        show("quick page beside slow ones", max(quick_ms) / slow_ms, 0.05, "",
             f"the longest of each: {max(quick_ms):.0f} ms / {slow_ms:.0f} ms")


def load(navigator: Navigator) -> None:
    pages = LISTS + FUNCTIONS[::5] + ["path", "tree", "flame"]
    end = time.monotonic() + LOAD_SECONDS

    def client(turn: int) -> list[bool]:
        connection, results = navigator.connect(), []
        while time.monotonic() < end:
            try:
                results.append(bool(navigator.get(pages[(turn + len(results)) % len(pages)], connection)))
            except (OSError, http.client.HTTPException):
                results.append(False)
                connection.close()
        return results

    with concurrent.futures.ThreadPoolExecutor(CLIENTS) as pool:
        clients = pool.map(client, range(CLIENTS))
        memory = []
        while time.monotonic() < end - 1:
            time.sleep(1)
            memory.append(navigator.megabytes())
        results = [result for each in clients for result in each]
    early, late = max(memory[:len(memory) // 3]), max(memory[-(len(memory) // 3):])
    show(f"errors, {CLIENTS} clients, {LOAD_SECONDS} s", results.count(False), 0, "", f"of {len(results)} pages")
    show("memory, last third / first", late / early, 1.1, "", f"{late:.0f} MB / {early:.0f} MB")
    show("peak memory after all that, 10x", navigator.megabytes("VmHWM"), 465, " MB")


def timeline() -> None:
    output(sys.executable, str(HERE / "../navigator/timed_job.py"), "job", str(RANKS))
    output(IPP + "-analyse", "--db", "job.db", "job")
    print(f"ipp-navigator on a job of {RANKS} ranks:")
    with serving("job.db") as navigator:
        seconds = float(output(sys.executable, str(HERE / "../navigator/browser.py"), "open", navigator.url + "libraries",
                               "open", navigator.url + "timeline", "until", "document.getElementById('time-tip')",
                               "print", "document.body.offsetHeight && performance.now()")) / 1000
        ms, size = navigator.get("timeline?colour=function")
        show("timeline usable", seconds, 1, " s", f"in Chromium; by function, {ms:.0f} ms and {size / 1000:.0f} kB")
        show("first page of a range", navigator.get("self?since=25%25&until=75%25")[0], 100, " ms")


def main() -> None:
    timeline()
    output("g++", "-E", str(HERE / "templates.cc"), "-o", "t.ii")
    output(IPP, "-q", "-mp", "-o", "one.gz", output("g++", "-print-prog-name=cc1plus"), "-quiet", "-O2",
           "-fpreprocessed", "t.ii", "-o", "/dev/null")
    output(IPP + "-analyse", "--db", "one.db", "one.gz")
    output("cp", "one.db", "ten.db")
    output("sqlite3", "-bail", "ten.db", TENFOLD)
    for name in "one", "ten":
        print(f"ipp-navigator on {name}.db:", output("sqlite3", f"{name}.db", """
            SELECT (SELECT count(*) FROM mainrows) || ' functions, ' || (SELECT max(id) FROM ipp_nodes) || ' nodes'"""))
    first_heap_page("ten.db")
    quick_beside_slow("ten.db")
    with serving("one.db") as one, serving("ten.db") as ten:
        ten.get("path")
        compare(one, ten)
        load(ten)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
