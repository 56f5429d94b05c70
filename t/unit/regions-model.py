"""Checks the reports on seeded random dumps of regions against a plain model of them."""
import random
import re
import subprocess
from collections import defaultdict

SITES = [("a", ""), ("b", "io"), ("b", "amg"), ("c", "io amg"), ("ns::c", "amg amg"), ("d", "mpi")]
UNITS = {"": 0, "ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


def write_dump(path, rank, stacks):
    """Times are below 1000 ns in sum, so that they are printed exactly."""
    lines = ["P=(HEX ID=1 N=(app) T=0.000000)", "C1 FN0=(F0=()+0 N=(ipp:format=1))+0"]

    def define(text, amount=""):
        lines.append(f"C1 FN{len(lines) - 1:x}=(F0+0 N=({text}))+0{amount}")
        return len(lines) - 2

    define(f"ipp:process=run=1,host=h,pid={rank + 1},start-ns=1,end=exit,mpi-rank={rank}")
    for i, (name, unit) in enumerate([("TIME", "nanoseconds"), ("HITS", "count"), ("OVERHEAD", "nanoseconds")]):
        define(f"ipp:counter=name=REGION_{name},unit={unit},period=1,combine=sum,method=exact",
               f" V{i}=(REGION_{name}):(0,0,0)")
    frames = {}
    for i, site in enumerate(SITES):
        define(f"ipp:frame=index={i},kind=region,file=app.c,line={i + 1}" + (site[1] and f",groups={site[1]}"))
        frames[site] = define(site[0])
    define("ipp:labels=thread=1")
    for stack, hits, ns in stacks:
        lines += [f"C{depth:x} FN{frames[site]:x}+0" for depth, site in enumerate(stack, 1)]
        lines[-1] += f" V0:({hits:x},{ns:x},0) V1:({hits:x},{hits:x},0)"
    number = sum("=(F0" in line for line in lines)
    lines.append(f"C1 FN{number:x}=(F0+0 N=(ipp:end=))+0")
    with open(path, "w") as out:
        out.write("\n".join(lines) + "\n")


def within(stacks, root):
    for stack, hits, ns in stacks:
        starts = [i for i, (name, _) in enumerate(stack) if not root or root in (name, name.split("::")[-1])]
        if starts:
            yield stack[starts[0]:], hits, ns


def tally(stacks, keys_of):
    """keys_of(stack) gives the rows that the stack's innermost region belongs to."""
    rows = defaultdict(lambda: [0, 0, 0])
    for stack, hits, ns in stacks:
        for key in keys_of(stack):
            rows[key][0] += hits
            rows[key][1] += ns
        for key in {key for end in range(len(stack)) for key in keys_of(stack[:end + 1])}:
            rows[key][2] += ns
    return dict(rows)


def path_of(stack):
    names = [name for name, _ in stack]
    return {tuple(name for i, name in enumerate(names) if not i or name != names[i - 1])}


def name_of(stack):
    return {(stack[-1][0],)}


def groups_of(stack):
    return {(group,) for group in stack[-1][1].split()}


def ns_of(text):
    number, unit = re.fullmatch(r"([0-9.]+)(.*)", text).groups()
    return float(number) * UNITS[unit]


def analyse(*words):
    return subprocess.run(["ipp-analyse", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def rows_of(text):
    path = []
    for hits, own, total, indent, name in re.findall(r"(?m)^ +(\d+) +(\S+) +\S+% +(\S+) +\S+%  ( *)(\S+)$", text):
        path[len(indent) // 2:] = [name]
        yield tuple(path), [int(hits), ns_of(own), ns_of(total)]


def check_table(words, stacks, keys_of, column, percent):
    rows = list(rows_of(analyse(*words, "--min-percent", str(percent))))
    whole = sum(ns for _, _, ns in stacks)
    expected = {key: row for key, row in tally(stacks, keys_of).items()
                if 100 * row[1 if column == 1 else 2] >= percent * whole}
    assert len(rows) == len(expected) and dict(rows) == expected, (words, rows, expected)
    for parent in {key[:-1] for key, _ in rows}:
        siblings = [(-row[column], key) for key, row in rows if key[:-1] == parent]
        assert siblings == sorted(siblings), (words, siblings)


def check_spread(words, ranks, column):
    text = analyse("--groups", "--sort", ["", "self", "total"][column], *words).partition("MPI ranks\n")[2]
    tallies = [tally(stacks, groups_of) for stacks in ranks]
    rows = {row[-1]: [ns_of(cell) if i not in (1, 4) else int(cell) for i, cell in enumerate(row[:-1])]
            for row in map(str.split, text.splitlines()[1:])}
    assert set(rows) == {key[0] for rows in tallies for key in rows}, (words, text)
    for group, row in rows.items():
        values = [rows.get((group,), [0, 0, 0])[column] for rows in tallies]
        low, high = min(values), max(values)
        assert row == [low, values.index(low), sum(values) // len(values), high, values.index(high), high - low], text


for seed in range(25):
    rng = random.Random(seed)
    ranks = [[(rng.choices(SITES, k=rng.randint(1, 5)), rng.randint(1, 9), rng.randint(1, 20))
              for _ in range(rng.randint(0 if rank else 1, 12))] for rank in range(rng.randint(2, 4))]
    words = [f"r{rank}.txt" for rank in range(len(ranks))]
    for rank, stacks in enumerate(ranks):
        write_dump(words[rank], rank, stacks)
    if seed % 3 == 0:
        analyse("--merge", "-o", "merged.gz", *words)
        words = ["merged.gz"]
    root = rng.choice(ranks[0][0][0])[0].split("::")[-1] if seed % 2 else None
    words += ["--root", root] if root else []
    ranks = [list(within(stacks, root)) for stacks in ranks]
    stacks, percent = sum(ranks, []), rng.choice([0, 0, 10, 25])
    check_table(["--regions", *words], stacks, path_of, 2, percent)
    for column, key in enumerate(["hits", "self", "total"]):
        check_table(["--regions", "--sort", key, *words], stacks, name_of, column, percent)
    check_table(["--groups", *words], stacks, groups_of, 2, percent)
    check_spread(words, ranks, 1)
    check_spread(words, ranks, 2)

# A merged dump of so many ranks has their trees only as a sum.
ranks = [[(rng.choices(SITES[:2] + SITES[3:], k=rng.randint(1, 4)), 1, rng.randint(1, 90)) for _ in range(6)]
         for _ in range(70)]
words = [f"r{rank}.txt" for rank in range(len(ranks))]
for rank, stacks in enumerate(ranks):
    write_dump(words[rank], rank, stacks)
analyse("--merge", "-o", "merged.gz", *words)
check_spread(words, ranks, 2)
check_spread(["merged.gz"], ranks, 1)
assert "needs the original dumps" in analyse("--groups", "merged.gz")
analyse("--merge", "-o", "few.gz", *words[:5])
for inputs in words, ["few.gz"]:
    check_spread(["--ranks", "0-2", *inputs], ranks[:3], 1)
