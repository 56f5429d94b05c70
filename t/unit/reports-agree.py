"""reports-agree.py SEED... - checks every report on functions against sums made here, on a random job.

Each report must give a function the same cost, and shares that fit its stated total. t/unit/regions-model.py does the
same for the reports on regions."""
import gzip
import json
import math
import random
import re
import sqlite3
import subprocess
import sys
from collections import Counter, namedtuple
from xml.etree import ElementTree

ROOT = "<spontaneous>"
UNITS = {"": 1, "B": 1, "KiB": 2**10, "MiB": 2**20, "ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
KINDS = {"PERF_TICKS": "unit=nanoseconds,method=sampled", "MEM_LIVE": "unit=bytes,method=exact"}

# A stack is a tuple of (function, line), outermost first. The value is in the counter's unit.
Sample = namedtuple("Sample", "rank thread stack value")


def binary_of(function):
    return "libf.so" if int(function[1:]) % 3 == 0 else "app"


def write_rank(rng, path, rank, size, counter, period, functions):
    """Writes a dump, and returns what the reports should show of it."""
    lines, ids, samples = ["P=(HEX ID=1 N=(app) T=0.005000)"], {}, []
    files = {"": "F0=()", "app": "F1=(/opt/none/app)", "libf.so": "F2=(/opt/none/libf.so)"}

    def define(key, name, binary="", offset=0, tail=""):
        lines.append(f"C1 FN{len(ids):x}=({files[binary]}+{offset:x} N=({name}))+0{tail}")
        ids[key], files[binary] = len(ids), files[binary][:2]

    def fact(text, tail=""):
        define(len(lines), "ipp:" + text, tail=tail)

    fact("format=1")
    fact(f"process=run={path[0]}{rank},host=h,pid={rank + 10},start-ns=1,end=exit,mpi-rank={rank},mpi-size={size}")
    fact(f"counter=name={counter},period={period},combine=sum,{KINDS[counter]}", f" V0=({counter}):(0,0,0)")
    fact("counter=name=THROWS,period=1,combine=sum,unit=count,method=exact", " V1=(THROWS):(0,0,0)")
    sites = [(function, line) for function in functions for line in (1, 2)]
    for index, (function, line) in enumerate(sites):
        fact(f"frame=index={index},resolved=1,file=/opt/none/{function}.c,line={line}")
        define((function, line), function, binary_of(function), 16 * int(function[1:]) + line)
    # An allocator's cost goes to its caller, and the profiler's own is left out.
    define("last", *(("malloc", "libf.so", 4096) if counter == "MEM_LIVE" else ("[ipp overhead]",)))
    for thread in (1, 2):
        fact(f"labels=thread={thread},tid={thread}")
        stack = ()
        for _ in range(rng.randint(3, 25)):
            stack = stack[:min(rng.choice([len(stack), rng.randint(0, len(stack))]), 6)] + (rng.choice(sites),)
            ticks = rng.choice([0, rng.randint(1, 9), rng.randint(1, 999)])
            has_last = rng.random() < 0.2 and stack[0][0] != stack[-1][0]  # --hide must leave it a caller
            lines += [f"C{depth:x} FN{ids[key]:x}+0" for depth, key in enumerate(stack + ("last",) * has_last, 1)]
            lines[-1] += f" V0:({ticks:x},{ticks:x},0)" if ticks else " V1:(1,1,0)"
            if ticks and not (has_last and counter == "PERF_TICKS"):
                samples.append(Sample(rank, thread, stack, ticks * period))
    fact("end=")
    with open(path, "w") as out:
        out.write("\n".join(lines) + "\n")
    return samples


def names(sample):
    return tuple(function for function, _ in sample.stack)


def choose_filter(rng, samples):
    """Returns the options, and what they make of a sample."""
    word = rng.choice(rng.choice(samples).stack)[0]

    def hide(sample):
        stack = tuple(site for site in sample.stack if site[0] != word)
        return stack and sample._replace(stack=stack)

    return rng.choice([([], lambda s: s), ([], lambda s: s), (["--hide", f"^{word}$"], hide),
                       (["--focus", f"^{word}$"], lambda s: word in names(s) and s),
                       (["--ignore", f"^{word}$"], lambda s: word not in names(s) and s),
                       (["--thread", "2"], lambda s: s.thread == 2 and s)])


class Case:
    def __init__(self, seed):
        rng = random.Random(seed)
        self.counter, self.size, self.period = list(KINDS)[seed % 2], rng.randint(2, 3), 0
        functions = [f"f{i}" for i in range(rng.choice([4, 8, 24]))]
        new, self.run = self.write_job(rng, "a", functions[1:])
        old, self.old = self.write_job(rng, "b", functions[:-1]) if seed % 4 >= 2 else (None, [])
        options, keep = choose_filter(rng, self.run)
        self.run, self.old = (list(filter(None, map(keep, side))) for side in (self.run, self.old))
        self.words = options + (["-b", old] if old else []) + [new]
        self.has_baseline = old is not None
        self.samples = self.run + [s._replace(value=-s.value) for s in self.old]
        self.total = sum(s.value for s in self.run)
        self.own, self.cumulative = self.sums(lambda s: names(s)[-1:]), self.sums(names)
        self.edges = self.sums(lambda s: [(a, b) for a, b in zip((ROOT,) + names(s), names(s)) if a != b])
        self.stacks = self.sums(lambda s: [names(s)])
        self.branches = self.sums(lambda s: [names(s)[:end + 1] for end in range(len(s.stack))])
        self.cumulative[ROOT] = sum(s.value for s in self.samples)

    def write_job(self, rng, stem, functions):
        samples = []
        for rank in range(self.size):
            period = rng.choice([2000000, 4000000, 5000000]) if self.counter == "PERF_TICKS" else 1
            samples += write_rank(rng, f"{stem}.r{rank}", rank, self.size, self.counter, period, functions)
            self.period = math.gcd(self.period, period)
        ranks = f"{stem}.r[0-{self.size - 1}]"
        if rng.random() < 0.7:
            return ranks, samples
        analyse("--merge", "-o", stem + ".gz", ranks)
        return stem + ".gz", samples

    def sums(self, keys_of, samples=None):
        """A sample counts once for each of its keys."""
        sums = Counter()
        for sample in self.samples if samples is None else samples:
            for key in set(keys_of(sample)):
                sums[key] += sample.value
        return sums

    def report(self, *words, commands=None):
        print(" ", *words, *self.words, flush=True)
        return analyse(*words, *self.words, commands=commands).decode()

    def share(self, text, value):
        shown(text.rstrip("%"), 100 * value / self.total)

    def heading(self, text):
        shown(re.search(self.counter + r": (\S+) in all", text)[1], self.total)


def analyse(*words, commands=None):
    done = subprocess.run(["ipp-analyse", *words], input=commands, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    assert not done.returncode, done.stderr
    return done.stdout


def shown(text, value, unit=1):
    """Asserts that the text is the value, as rounded to its digits."""
    number, suffix = re.fullmatch(r"([-+]?[0-9.]+)(\w*)~?", "0" if text == "." else text.replace("'", "")).groups()
    unit *= UNITS[suffix]
    assert abs(float(number) * unit - value) <= 0.501 * unit / 10**len(number.partition(".")[2]), (text, value)


def equal(found, expected):
    found, expected = ({key: value for key, value in sums.items() if value} for sums in (found, expected))
    assert found == expected, set(found.items()) ^ set(expected.items())


def flat_rows(case, text, own, cumulative):
    """Checks the table of --flat, and returns the keys of its rows."""
    case.heading(text)
    keys, so_far = [], 0
    for row in map(str.split, re.findall(r"(?m)^ *\S+ +\S+\d% +\S+% .*", text)):
        keys.append(" ".join(row[5 + case.has_baseline:]))
        so_far += own[keys[-1]]
        shown(row[0], own[keys[-1]]), case.share(row[1], own[keys[-1]]), case.share(row[2], so_far)
        shown(row[3], cumulative[keys[-1]]), case.share(row[4], cumulative[keys[-1]])
    sizes = [abs(own[key]) for key in keys]
    assert sizes == sorted(sizes, reverse=True) and len(set(keys)) == len(keys), text
    return keys


def check_flat(case):
    for by, keys_of in [("function", names), ("object", lambda s: [binary_of(name) for name in names(s)]),
                        ("rank,function", lambda s: [f"{s.rank} {name}" for name in names(s)])]:
        own, cumulative = case.sums(lambda s: keys_of(s)[-1:]), case.sums(keys_of)
        keys = flat_rows(case, case.report("--flat", "--by", by), own, cumulative)
        assert set(keys) == {key for key in cumulative if own[key] or cumulative[key]}, keys


def check_summary(case):
    text = case.report("--summary")
    assert flat_rows(case, text, case.own, case.cumulative)
    shown(re.search(rf"(?m)^{case.counter} +([0-9.]+\w*)", text)[1], case.total)
    path = ()
    for value, percent, name in re.findall(r"(?m)^ *(\S+) +(\S+)%  (\w+)$", text.partition("(outermost first)")[2]):
        path += (name,)
        shown(value, case.branches[path]), case.share(percent, case.branches[path])
    assert path, text


def check_text(case):
    text = case.report("--text")
    unit = 1e9 if case.counter == "PERF_TICKS" else 1
    _, by_total, by_self, graph = re.split(r"-{70}\n", text)
    for table, costs in (by_total, case.cumulative), (by_self, case.own):
        rows = re.findall(r"(?m)^ *(\S+) +(\S+) .*?(\S+) \[\d+\]$", table)
        for percent, value, name in rows:
            case.share(percent, costs[name]), shown(value, costs[name], unit)
        assert {name for name in costs if abs(costs[name]) > case.total / 100} <= {row[2] for row in rows}, table
    edges = set()
    for block in re.split(r"(?m)^- - .*", graph)[1:]:
        line = re.search(r"(?m)^\[\d+\] +(\S+) +(\S+) +(\S+) / (\S+) .*?(\S+)$", block)
        percent, total, own, kids, name = line.groups()
        case.share(percent, case.cumulative[name]), shown(total, case.cumulative[name], unit)
        shown(own, case.own[name], unit), shown(kids, case.cumulative[name] - case.own[name], unit)
        for row in re.finditer(r"(?m)^ +(\S+) +\.+ +(\S+) / (\S+) .*?(\S+) \[\d+\]$", block):
            edge = (row[4], name) if row.start() < line.start() else (name, row[4])
            case.share(row[1], case.edges[edge]), shown(row[2], case.edges[edge], unit)
            shown(row[3], case.cumulative[row[4]], unit)
            edges.add(edge)
    assert edges == {edge for edge, value in case.edges.items() if value}


def check_rows(case, total, period, rows, edges):
    """For --json and the databases. A row is (name, self, cumulative, percent), and an edge (caller, callee, value)."""
    period = round(period * 1e9) or 1
    assert total * period == case.total
    equal({row[0]: row[1] * period for row in rows}, case.own)
    equal({row[0]: row[2] * period for row in rows}, case.cumulative)
    equal({edge[:2]: edge[2] * period for edge in edges}, case.edges)
    for name, _, _, percent in rows:
        case.share(f"{percent:.2f}", case.cumulative[name])


def check_json(case):
    data = json.loads(case.report("--json"))
    name = {row[0]: data["symbols"][row[1]] for row in data["mainrows"]}
    check_rows(case, data["summary"]["total_counts"], data["summary"]["tick_period"],
               [(name[row[0]], row[3], row[4], row[10]) for row in data["mainrows"]],
               [(name[edge[0]], name[edge[1]], edge[2]) for edge in data["callees"]])


def check_databases(case):
    case.report("--db", "out.db")
    from_text = sqlite3.connect(":memory:")
    from_text.executescript(case.report("--sqlite"))
    for db in sqlite3.connect("out.db"), from_text:
        name = dict(db.execute("SELECT m.id, name FROM mainrows m JOIN symbols s ON s.id = symbol_id"))
        check_rows(case, *db.execute("SELECT total_count, tick_period FROM summary").fetchone(),
                   [(name[row[0]], *row[1:]) for row in db.execute("SELECT id, self_count, cumulative_count, pct FROM mainrows")],
                   [(name[a], name[b], value) for a, b, value in db.execute("SELECT parent_id, self_id, from_parent_count FROM children")])
        by_rank = db.execute("SELECT mpi_rank, f.name, self * period FROM ipp_rank_values JOIN ipp_functions f ON f.id = function_id"
                             " JOIN ipp_counters c ON c.id = counter_id WHERE c.name = ?", [case.counter])
        equal({row[:2]: row[2] for row in by_rank}, case.sums(lambda s: [(s.rank, names(s)[-1])], case.run))
        db.close()


def listed_functions(case, text):
    case.heading(text)
    blocks = re.findall(r"(?s)== (\w+)\nflat (\S+) \(([^%]+)%[^)]*\), cum (\S+) \(([^%]+)%(.*?)(?=\n\n|\Z)", text)
    assert {block[0] for block in blocks} >= {name for name, value in case.own.items() if value}, text
    for name, own, own_share, total, total_share, rest in blocks:
        shown(own, case.own[name]), case.share(own_share, case.own[name])
        shown(total, case.cumulative[name]), case.share(total_share, case.cumulative[name])
        yield name, rest


def check_list(case):
    own, cumulative, found = case.sums(lambda s: s.stack[-1:]), case.sums(lambda s: s.stack), set()
    for name, rest in listed_functions(case, case.report("--list", r"^f\d")):
        for flat, total, line in re.findall(r"(?m)^ +(\S+) +(\S+) +(\d+)(?::|$)", rest):
            site = name, int(line)
            shown(flat, own[site]), shown(total, cumulative[site])
            found.add(site)
    assert found >= {site for site, value in own.items() if value}


def check_prompt(case):
    top, _, peek = case.report("--interactive", commands=b"top 0\npeek ^f\\d\n").partition("\n== ")
    assert flat_rows(case, top, case.own, case.cumulative)
    for name, rest in listed_functions(case, top + "\n== " + peek):
        for value, percent, way, other in re.findall(r"(?m)^ +(\S+) +(\S+)%  (from |calls) (\S+)$", rest):
            edge = (other, name) if way == "from " else (name, other)
            shown(value, case.edges[edge]), case.share(percent, case.edges[edge])


def check_tree(case):
    path, found = [], set()
    for line in re.finditer(r"(?m)^([ |]*\|)(?:->\(([^)~]+)~?\))?~? ?(f\d+)", case.report("--tree")):
        path[len(line[1]) // 2 - 1:] = [line[3]]
        found.add(tuple(path))
        if line[2]:
            case.share(line[2], case.branches[tuple(path)])
    assert found >= {path for path, value in case.branches.items() if abs(value) > case.total / 50}


def stacks_in(text, title):
    for value, frames in re.findall(rf"## {title} \d+ \(([-+0-9.']+).*\n((?:#.*\n)+)", text):
        yield value, reversed(re.findall(r"#\d+ (f\d+)(?: at \S+:(\d+))?", frames))


def check_top(case):
    stacks = {tuple(name for name, _ in frames): value for value, frames in stacks_in(case.report("--top", "999"), "Entry")}
    assert set(stacks) == {stack for stack, value in case.stacks.items() if value}
    for stack, value in stacks.items():
        shown(value, case.stacks[stack], 1e9 if case.counter == "PERF_TICKS" else 1)


def check_leaks(case):
    if case.counter != "MEM_LIVE":
        return
    text, grown = case.report("--leaks"), +case.sums(lambda s: [s.stack])
    shown(re.search(r"Leaked: (\S+)", text)[1], sum(grown.values()))
    equal({tuple((name, int(line)) for name, line in frames): int(value.replace("'", ""))
           for value, frames in stacks_in(text, "Leak")}, grown)


def check_imbalance(case):
    def spread(samples, keys_of, key):
        values = [sum(s.value for s in samples if s.rank == rank and key in keys_of(s)) for rank in range(case.size)]
        return max(values) - sum(values) / case.size, sum(values) / case.size, max(values), min(values)

    for order, keys_of in ("self", lambda s: ("[total]", names(s)[-1])), ("total", lambda s: ("[total]",) + names(s)):
        rows = [line.split() for line in case.report("--imbalance", "--sort", order, "--limit", "99").splitlines()
                if re.search(r" (f\d+|\[total\])$", line)]
        assert {row[-1] for row in rows} == {key for s in case.samples for key in keys_of(s)}
        for row in rows:
            now, before = spread(case.run, keys_of, row[-1]), spread(case.old, keys_of, row[-1])
            cells = row[:6] if case.has_baseline else [row[0], row[3], row[4], row[1]]
            values = [x for a, b in zip(now, before) for x in (a, a - b)] if case.has_baseline else now
            for cell, value in zip(cells, values):
                shown(cell, value)


def check_graph(case):
    text = case.report("--graph", "dot")
    case.heading(text)
    boxes = re.findall(r'(?m)^(\w+) \[label="(f\d+)\\nflat ([^ \\]+).*?\\ncum (\S+) \(([^%]+)%', text)
    for _, name, own, total, percent in boxes:
        shown(own, case.own[name]), shown(total, case.cumulative[name]), case.share(percent, case.cumulative[name])
    shown(re.search(r"whose flat cost is (\S+)", text)[1], sum(case.own[box[1]] for box in boxes))
    name = {box[0]: box[1] for box in boxes}
    for caller, callee, value, rest in re.findall(r'(?m)^(\w+) -> (\w+) \[label=" ([^" ]+)(.*)', text):
        if "dashed" not in rest:
            shown(value, case.edges[name[caller], name[callee]])
    assert boxes


def check_flame(case):
    text, path, found = case.report("--flame"), [], set()
    case.heading(text)
    for frame in ElementTree.fromstring(text).iterfind(".//*[@data-depth]"):
        name, value, percent = re.match(r"(\S+)\n(\S+) \(([^%]+)%", frame[0].text).groups()
        path[int(frame.get("data-depth")):] = [name]
        cost = case.branches[tuple(path[1:])] if path[1:] else case.cumulative[ROOT]
        shown(value, cost), case.share(percent, cost)
        assert case.has_baseline or abs(float(frame.get("data-w")) - cost / case.total) < 1e-7
        found.add(tuple(path[1:]))
    widest = sum(abs(s.value) for s in case.samples)
    assert found >= {path for path, value in case.branches.items() if abs(value) > widest / 1000}


def check_folded(case):
    stacks = {tuple(stack.split(";")): int(value) * case.period
              for stack, value in re.findall(r"(?m)^(\S+) (\S+)$", case.report("--folded"))}
    equal(stacks, case.stacks)


def check_callgrind(case):
    spelt, own, inward, function, callee = {}, Counter(), Counter(), None, None
    for line in case.report("--callgrind").splitlines():
        named = re.fullmatch(r"(c?fn)=(\(\d+\)) ?(.*)", line)
        if named and named[1] == "fn":
            function = spelt.setdefault(named[2], named[3])
        elif named:
            callee = spelt.setdefault(named[2], named[3])
        elif line.startswith("summary:"):
            assert int(line.split()[1]) == case.total
        elif line[:1].isdigit():
            values = [int(word) for word in line.split()[1:]]
            (inward if callee else own)[callee or function] += values[0] - sum(values[1:])
            callee = None
    equal(own, case.own), equal({**inward, ROOT: case.cumulative[ROOT]}, case.cumulative)


def proto_fields(data):
    """Returns the fields of a message by number."""
    fields, numbers = {}, iter(data)
    for tag in varints(numbers):
        value = next(varints(numbers))
        fields.setdefault(tag >> 3, []).append(bytes(next(numbers) for _ in range(value)) if tag & 7 == 2 else value)
    return fields


def varints(data):
    number = shift = 0
    for byte in data:
        number, shift = number | (byte & 127) << shift, shift + 7
        if byte < 128:
            yield number - (number >> 63 << 64)
            number = shift = 0


def check_pprof(case):
    case.report("--pprof", "-o", "out.pb.gz")
    with gzip.open("out.pb.gz") as file:
        profile = proto_fields(file.read())
    strings, stacks = [text.decode() for text in profile[6]], Counter()
    types = [strings[proto_fields(message)[1][0]] for message in profile[1]]
    function = {f[1][0]: strings[f[2][0]] for f in map(proto_fields, profile[5])}
    place = {f[1][0]: function[proto_fields(f[4][0])[1][0]] for f in map(proto_fields, profile[4])}
    for sample in map(proto_fields, profile[2]):
        stack = tuple(place[location] for location in varints(sample[1][0]))[::-1]
        if "[ipp overhead]" not in stack:
            stacks[stack] += list(varints(sample[2][0]))[types.index("cpu" if case.counter == "PERF_TICKS" else "inuse_space")]
    equal(stacks, case.stacks)


CHECKS = [check_flat, check_summary, check_text, check_json, check_databases, check_list, check_prompt, check_tree, check_top,
          check_leaks, check_imbalance, check_graph, check_flame, check_folded, check_callgrind, check_pprof]

for seed in sys.argv[1:]:
    print("seed", seed, flush=True)
    case = Case(int(seed))
    for check in CHECKS:
        check(case)
