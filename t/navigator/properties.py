"""properties.py SEED URL - checks the pages of the job that random_job.py makes from SEED against its stacks.

On every page the shares must add up to the total that the page states, and a function must have the cost that its
stacks give it. It prints the kinds of page that it has checked. A baseline must change none of these figures."""
import collections
import html
import itertools
import random
import re
import sys
import urllib.parse
import urllib.request

sys.dont_write_bytecode = True
import random_job

OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))
ROOT = "<spontaneous>"
seed, base = int(sys.argv[1]), sys.argv[2]
job = [stack for stack in random_job.stacks(seed) if stack.frames[-1] != random_job.OVERHEAD]
rng = random.Random(seed)
kinds = set()


def text_of(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


class Page:
    def __init__(self, kind, **parameters):
        kinds.add(kind)
        self.url = f"{base}{kind}?{urllib.parse.urlencode(parameters)}"
        with OPENER.open(self.url, timeout=60) as response:
            self.markup = response.read().decode()

    def rows(self, within="<tbody", end="</table>"):
        """The texts of the cells of one table, without the changes from a baseline."""
        body = self.markup.partition(within)[2].partition(end)[0]
        rows = ([text_of(cell) for cell in re.findall('<td(?! class="change)[^>]*>(.*?)</td>', row)] for row in body.split("<tr"))
        return [row for row in rows if row]

    def find(self, pattern):
        match = re.search(pattern, self.markup, re.S)
        self.expect(bool(match), True, pattern)
        return match[1]

    def expect(self, shown, right, what, slack=0):
        if abs(shown - right) > slack + 1e-9 if slack else shown != right:
            sys.exit(f"seed {seed}, {self.url}: {what} is {shown}, not {right}")


class Scope:
    """One counter of the stacks that pass the filters."""

    def __init__(self, counter, **filters):
        self.counter, self.filters = counter, filters
        self.stacks = [s for s in job if s.costs[counter][1] and filters.get("mpi_rank", s.rank) == s.rank
                       and filters.get("region", s.region) == s.region and filters.get("file", s.path) == s.path
                       and self.has_time(s)]
        self.total = self.cost(lambda s: True)
        self.names = sorted({name for s in self.stacks for name in s.frames})

    def has_time(self, stack):
        return int(self.filters.get("since", "0%")[:-1]) <= 10 * stack.bin < int(self.filters.get("until", "100%")[:-1])

    def page(self, kind, **parameters):
        page = Page(kind, counter=self.counter, **self.filters, **parameters)
        page.expect(self.value(page.find('<dl class="facts"><div><dt>[^<]*</dt><dd>([^<]*)')), self.total, "the total")
        if "name" in parameters:
            for term, right in ("Cumulative", self.cumulative), ("Self", self.own):
                page.expect(self.value(page.find(f"<dt>{term}</dt><dd>([^<]*)")), right(parameters["name"]), term)
        return page

    def value(self, text):
        number = float(text.split()[0].replace(",", "")) if text else 0
        return round(number / 0.005) if self.counter == "PERF_TICKS" else number

    def cost(self, test):
        return sum(s.costs[self.counter][1] for s in self.stacks if test(s))

    def cumulative(self, name):
        return self.cost(lambda s: name in (ROOT, *s.frames))

    def own(self, name):
        return self.cost(lambda s: s.frames[-1] == name)

    def chain(self, names, start=None, up=False):
        """The cost of the stacks that begin with these frames: at the outermost call of `start`, or at their end."""
        def test(stack):
            if start and start not in stack.frames:
                return False
            at = stack.frames.index(start) if start else -1 if up else 0
            return (stack.frames[at::-1] if up else stack.frames[at:])[:len(names)] == tuple(names)
        return self.cost(test)

    def expect_parts(self, page, rows, right, whole):
        """Each row is a share, an amount and a name, and together they are the whole."""
        for share, amount, name in rows:
            page.expect(self.value(amount), right(name), name)
            page.expect(float(share), 100 * right(name) / whole, f"the share of {name}", 0.0051)
        page.expect(sum(self.value(row[1]) for row in rows), whole, "the sum of the rows")


def check_lists(scope):
    page = scope.page("self")
    scope.expect_parts(page, [(r[1], r[2], r[-1]) for r in page.rows()], scope.own, scope.total)
    page = scope.page("cumulative")
    page.expect({r[-1]: scope.value(r[2]) for r in page.rows() if scope.value(r[2])},
                {name: scope.cumulative(name) for name in (ROOT, *scope.names)}, "the list")
    page = scope.page("libraries")
    library = random_job.LIBRARIES.get
    scope.expect_parts(page, [(r[0], r[1], r[5]) for r in page.rows()],
                       lambda name: scope.cost(lambda s: library(s.frames[-1]) == name), scope.total)
    for row in page.rows():
        page.expect(scope.value(row[3]), scope.cost(lambda s: row[5] in map(library, s.frames)), row[5])
    page = scope.page("ratios")
    for row in page.rows():
        page.expect(float(row[0]), 100 * scope.own(row[-1]) / scope.total, row[-1], 0.0051)
    page = scope.page("source")
    scope.expect_parts(page, [(r[0], r[1], r[-1]) for r in page.rows()], scope.own, scope.total)


def check_function(scope, name):
    page = scope.page("function", name=name)
    sums = {"parents": 0, "children": scope.own(name)}
    for side in sums:
        for row in page.rows(f'<tbody class="{side}"', "</tbody>"):
            call = (row[-1], name) if side == "parents" else (name, row[-1])
            page.expect(scope.value(row[2]), scope.cost(lambda s: call in zip((ROOT, *s.frames), s.frames)), call)
            page.expect(scope.value(row[3]), scope.cumulative(row[-1]), row[-1])
            sums[side] += scope.value(row[2])
    page.expect("is recursive" in page.markup, set(sums.values()) != {scope.cumulative(name)}, "the note on recursion")
    if "<dt>Since" not in page.markup:
        paths = {s.frames[:i + 1] for s in scope.stacks for i, frame in enumerate(s.frames) if frame == name}
        page.expect(int(page.rows('<tbody class="mainrow"', "</tbody>")[0][-2]), len(paths), "the number of paths")


def check_branches(scope, start, up):
    parameters = {"direction": "up" if up else "down", **({"name": start} if start else {})}
    whole, first = scope.chain([], start), 0 if start else 1
    page, way = scope.page("tree", **parameters), []
    depth = 0
    for tag, amount, name in re.findall(r'(<details|</details)|</meter></span><span>([^<]*).*?<a class="function"[^>]*>(.*?)</a>',
                                        page.markup):
        if tag:
            depth += 1 if tag == "<details" else -1
            way[depth - (tag == "<details"):] = []
        else:
            page.expect(scope.value(amount), scope.chain((way + [text_of(name)])[first:], start, up), way + [name])
            way += [text_of(name)] * (len(way) < depth)

    page = scope.page("flame", **parameters)
    for width, depth, name, amount in re.findall(r'data-w="(.*?)" data-depth="(.*?)".*?<title>(.*)\n(\S*)', page.markup):
        way[int(depth):] = [name]
        page.expect(scope.value(amount), scope.chain(way[first:], start, up), way)
        if "<dt>Since" not in page.markup:
            page.expect(float(width), scope.value(amount) / whole, f"the width of {way}", 1e-7)

    page, way = scope.page("path", **parameters), []
    for row in page.rows('<tbody class="steps"', "</tbody>"):
        way.append(row[-1])
        page.expect(scope.value(row[2]), scope.chain(way, start, up), way)
        page.expect(float(row[1]), 100 * scope.value(row[2]) / scope.total, f"the share of {way}", 0.0051)
    if "cost is spent in" in page.markup:
        page.expect(scope.value(row[4]) > scope.value(row[2]) / 2, True, "that most of the cost is spent there")

    def beyond(stack):
        at = stack.frames.index(start) if start else -1 if up else 0
        return stack.frames[at::-1] if up else stack.frames[at:]

    def cost_through(test):
        return scope.cost(lambda s: (not start or start in s.frames) and any(map(test, beyond(s))))
    page = scope.page("matches", search="AXPY", **parameters)
    page.expect(scope.value(page.find("width: ([^<]*) of ")), cost_through(lambda name: "axpy" in name), "the matches")
    for row in page.rows():
        page.expect(scope.value(row[1]), cost_through(row[-1].__eq__), row[-1])


def check_splits(scope, name):
    parameters = {"name": name} if name else {}
    titles = {"ranks": "MPI rank {0.rank}", "processes": "MPI rank {0.rank}", "threads": "thread {0.thread}",
              "regions": "{0.region}", "states": "{0.state}"}

    def cost(title, kind, test=lambda s: True):
        return scope.cost(lambda s: (not name or name in s.frames) and titles[kind].format(s) in title and test(s))
    for kind in titles:
        page = scope.page(kind, **parameters)
        scope.expect_parts(page, [(r[0], r[1], r[-1]) for r in page.rows()], lambda title: cost(title, kind),
                           scope.cumulative(name or ROOT))
        if kind == "ranks" and "<th>Outside MPI" in page.markup:
            for row in page.rows():
                page.expect(scope.value(row[2]), cost(row[-1], kind, lambda s: "PMPI_Wait" not in s.frames), row[-1])
                page.expect(scope.value(row[2]) + scope.value(row[3]), scope.value(row[1]), f"the parts of {row[-1]}")
            if scope.filters.keys() <= {"since", "until"}:
                page.expect(scope.value(page.find("<dt>Max</dt><dd>([^<]*)")), max(scope.value(r[2]) for r in page.rows()), "Max")


def check_imbalance(scope):
    page = scope.page("imbalance", measure="cumulative")
    for row in page.rows():
        costs = [scope.cost(lambda s: s.rank == rank and row[-1] in s.frames and "PMPI_Wait" not in s.frames)
                 for rank in range(random_job.RANKS)]
        page.expect((scope.value(row[-8]), scope.value(row[-5])), (min(costs), max(costs)), row[-1])


def check_graph(scope, name):
    page = scope.page("graph", name=name)
    for other, total, own in re.findall(r"<title>([^<]*)</title><rect.*>([0-9.]*)%, self ([0-9.]*)%", page.markup):
        page.expect(float(total), 100 * scope.cumulative(text_of(other)) / scope.total, other, 0.051)
        page.expect(float(own), 100 * scope.own(other) / scope.total, other, 0.051)


def check_timeline(scope):
    def check_legend(page, section, band_of):
        markup = page.find(f'<section id="{section}"(.*?)</section>')
        shown = {text_of(name): float(share) for share, name in re.findall("<b>([0-9.]*)%</b> <span>(.*?)</span>", markup)}
        for name, share in shown.items():
            right = scope.cost(lambda s: band_of(s) == name or (name == "other functions" and band_of(s) not in shown))
            page.expect(share, 100 * right / scope.total, name, 0.051)
        page.expect(sum(shown.values()), 100, f"the sum of {section}", 0.051 * len(shown))

    page = scope.page("timeline", colour="state")
    check_legend(page, "lanes", lambda s: "in MPI" if "PMPI_Wait" in s.frames else s.state.replace("user", "running"))
    check_legend(page, "shares", lambda s: s.frames[-1])

    def second(stack):
        frames = list(itertools.dropwhile("std::fill".__eq__, stack.frames))
        return frames[:2][-1] if frames else "std::fill"
    check_legend(scope.page("timeline", depth=2), "lanes", second)


def check_stacks():
    page = Page("stacks")
    shown = {tuple(text_of(name) for name in reversed(re.findall('<a class="function"[^>]*>(.*?)</a>', frames))): int(count)
             for count, frames in re.findall("<h2>([0-9]*) thread(.*?)</section>", page.markup, re.S)}
    page.expect(shown, collections.Counter(stack.frames for stack in random_job.standing(job)), "the groups")


def check_traffic():
    page, sent = Page("traffic"), collections.Counter()
    for stack in job:
        sent[stack.rank, stack.peer] += stack.costs["MPI_BYTES"][1]
    cells = re.findall("From rank (.) to rank (.): ([0-9]*) bytes", page.markup)
    for shown in cells, [row[:3] for row in page.rows('<tbody class="pairs"')]:
        page.expect({(int(a), int(b)): int(size) for a, b, size in shown if int(size)}, +sent, "the pairs")


def check_files(**filters):
    time, read = Scope("IO_TIME", **filters), Scope("IO_READ", **filters)
    for name in None, *rng.sample(time.names, min(1, len(time.names))):
        page = time.page("files", **({"name": name} if name else {}))
        rows = page.rows('<tbody class="files"')

        def cost(scope, path, name=name):
            return scope.cost(lambda s: s.path == path and (not name or name in s.frames))
        if time.total:
            time.expect_parts(page, [(r[0], r[1], r[-2]) for r in rows], lambda path: cost(time, path), time.cumulative(name or ROOT))
        for row in rows:
            page.expect(read.value(row[2]), cost(read, row[-2]), f"what was read from {row[-2]}")


def check_overview(**filters):
    page, time = Page("overview", **filters), Scope("PERF_TICKS", **filters)
    shares = [float(row[1][:-1]) for row in page.rows('<tbody class="parts"')]
    page.expect(sum(shares), 100, "the sum of the parts", len(shares) / 2 + 2)
    for _, name in page.rows('<tbody class="computing"'):
        page.expect(time.cumulative(name) > 0, True, f"whether {name} has time")


def client_of(stack):
    return next((name for name in reversed(stack.frames) if name not in (stack.frames[-1], "std::fill")), "")


def check_heap():
    page = Page("heap")
    peak = Scope("MEM_PEAK", mpi_rank=int(page.find("processes</dt><dd>MPI rank ([0-9]*)")))
    page.expect(peak.value(page.find("<dt>Peak</dt><dd>([^<]*)")), peak.total, "the peak")
    for section, scope, column in (("peak", peak, 1), ("peaks", Scope("MEM_PEAK"), 1), ("leaks", Scope("MEM_LIVE"), 1),
                                   ("temporaries", Scope("MEM_TEMP"), 1), ("temporaries-by-count", Scope("MEM_TEMP"), 0)):
        parts = collections.defaultdict(collections.Counter)
        for stack in scope.stacks:
            parts[stack.frames[-1]][client_of(stack)] += stack.costs[scope.counter][column]
        held = collections.Counter({name: sum(clients.values()) for name, clients in parts.items()})
        whole, rows = sum(held.values()), page.rows(f'<section id="{section}"', "</section>")
        page.expect(scope.value(page.find(f'<section id="{section}".*?<p>([^<]*)')), whole, section)
        rest = whole - sum(held[row[3]] for row in rows)
        scope.expect_parts(page, [(r[0], r[1], r[3]) for r in rows], lambda name: rest if " more" in name else held[name], whole)
        for _, _, _, name, client, part in rows:
            if held[name]:
                page.expect(parts[name][client], max(parts[name].values()), f"what {name} holds for {client}")
            if held[name] and client:
                page.expect(float(part[:-1]), 100 * parts[name][client] / held[name], f"the part of {client}", 0.51)


for scope in (Scope("PERF_TICKS"), Scope("MEM_TOTAL"), Scope("PERF_TICKS", mpi_rank=1), Scope("MEM_LIVE", region="step"),
              Scope("IO_READ", file="/a"), Scope("PERF_TICKS", since="20%", until="70%")):
    if not scope.total:
        continue
    check_lists(scope)
    for name in scope.names:
        check_function(scope, name)
    for name in None, rng.choice(scope.names):
        check_branches(scope, name, False)
        check_branches(scope, name, True)
        check_splits(scope, name)
    if scope.filters.keys() <= {"since", "until"}:
        check_imbalance(scope)
    if scope.counter != "MEM_LIVE":
        check_timeline(scope)
check_graph(Scope("PERF_TICKS"), rng.choice(Scope("PERF_TICKS").names))
check_heap()
check_stacks()
check_overview()
check_overview(since="20%", until="70%")
check_traffic()
check_files()
check_files(since="20%", until="70%")
print(*sorted(kinds))
