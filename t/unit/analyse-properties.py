"""analyse-properties.py PROPERTY - checks ipp-analyse on seeded random profiles, against sums made here."""
import collections
import json
import random
import subprocess
import sys

SEEDS = range(12)
COUNTERS = [("PERF_TICKS", "nanoseconds", "sum"), ("MEM_TOTAL", "bytes", "sum"), ("MEM_MAX", "bytes", "max")]


def analyse(*arguments):
    return subprocess.run(["ipp-analyse", *arguments], check=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL).stdout


def write_profile(rng, path):
    """Writes a dump, and returns its stacks of names with an amount, in the counter's unit, for each counter."""
    periods = [rng.choice([1000000, 4000000, 5000000]), 1, 1]
    lines, ids, stacks = ["P=(HEX ID=1 N=(app) T=0.005000)"], {}, []

    def node(depth, key, definition, tail=""):
        known = key in ids
        lines.append("C%x FN%x%s+0%s" % (depth, ids.setdefault(key, len(ids)), "" if known else definition, tail))

    def fact(text, file="F0", tail=""):
        node(1, len(lines), "=(%s+0 N=(ipp:%s))" % (file, text), tail)

    fact("format=1", "F0=()")
    fact("process=run=1,host=%s,pid=%d,start-ns=1" % (path, rng.randrange(9)))
    for i, (name, unit, combine) in enumerate(COUNTERS):
        fact("counter=name=%s,unit=%s,period=%d,combine=%s,error=%d" % (name, unit, periods[i], combine, rng.randrange(9)),
             tail=" V%x=(%s):(0,0,0)" % (i, name))
    fact("object=build-id=%02x" % rng.randrange(2), "F1=(/opt/none/app)")
    for _ in range(rng.randrange(3)):
        fact("loss=counter=MEM_TOTAL,count=%d,cause=c%d" % (rng.randrange(9), rng.randrange(2)))
        fact("heap-point=time-ns=%d,heap=%d" % (rng.randrange(99), rng.randrange(99)))
        fact("warning=w%d" % rng.randrange(4))
    functions, deepest = rng.choice([(3, 12), (8, 6), (40, 2)])
    for _ in range(rng.randint(1, 4)):
        fact("labels=thread=%d" % rng.randrange(3))
        stack = []
        for _ in range(rng.randint(1, 80)):
            function, site = rng.randrange(functions), rng.randrange(2)
            stack = stack[:min(rng.choice([len(stack), rng.randint(0, len(stack))]), deepest)] + ["f%d" % function]
            values = [rng.choice([0, rng.randint(1, 999)]) for _ in COUNTERS]
            node(len(stack), (function, site), "=(F1+%x N=(%s))" % (16 + 16 * function + site, stack[-1]),
                 "".join(" V%x:(1,%x,%x)" % (i, value, value) for i, value in enumerate(values) if value))
            stacks.append((stack, [value * period for value, period in zip(values, periods)]))
    fact("end=")
    with open(path, "w") as out:
        out.write("\n".join(lines) + "\n")
    return stacks


def sums(rng):
    stacks = write_profile(rng, "a") + write_profile(rng, "b")
    for i, (counter, _, combine) in enumerate(COUNTERS):
        add = max if combine == "max" else lambda a, b: a + b
        own, cumulative, edges = (collections.defaultdict(int) for _ in range(3))
        for stack, values in stacks:
            stack = ["<spontaneous>"] + stack
            if values[i]:
                own[stack[-1]] = add(own[stack[-1]], values[i])
                for name in set(stack):
                    cumulative[name] = add(cumulative[name], values[i])
                for edge in {pair for pair in zip(stack, stack[1:]) if pair[0] != pair[1]}:
                    edges[edge] = add(edges[edge], values[i])

        report = json.loads(analyse("--json", "-r", counter, "a", "b"))
        scale = round(report["summary"]["tick_period"] * 1e9) or 1
        names = {row[0]: report["symbols"][row[1]] for row in report["mainrows"]}
        assert {names[r[0]]: (r[3] * scale, r[4] * scale) for r in report["mainrows"]} == \
            {name: (own[name], value) for name, value in cumulative.items()}
        assert {(names[e[0]], names[e[1]]): e[2] * scale for e in report["callees"]} == edges
        assert {(names[e[1]], names[e[0]]): e[2] * scale for e in report["callers"]} == edges

        for report in report, json.loads(analyse("--json", "--igprof", "-r", counter, "a", "b")):
            total = report["summary"]["total_counts"]
            assert total * scale == cumulative["<spontaneous>"]
            assert combine == "max" or sum(row[3] for row in report["mainrows"]) == total
            assert all(row[3] <= row[4] <= total for row in report["mainrows"])


def merging(rng):
    for path in "abc":
        write_profile(rng, path)
    whole = analyse("--merge", "a", "b", "c")
    analyse("--merge", "-o", "ab", "a", "b")
    analyse("--merge", "-o", "bc.gz", "b", "c")
    assert whole == analyse("--merge", "ab", "c") == analyse("--merge", "a", "bc.gz")
    assert whole == analyse("--merge", "c", "a", "b") == analyse("--merge", "b", "a", "c")
    assert analyse("--folded", "a", "b", "c") == analyse("--folded", "c", "b", "a")


def round_trip(rng):
    write_profile(rng, "a")
    analyse("--merge", "-o", "again", "a")
    assert analyse("--merge", "again") == analyse("--merge", "a")
    for counter, _, _ in COUNTERS:
        before, after = (json.loads(analyse("--json", "-r", counter, path)) for path in ("a", "again"))
        assert sorted(before.pop("notes")) == sorted(after.pop("notes")) and before == after


for seed in SEEDS:
    print("seed", seed, flush=True)
    {"sums": sums, "merging": merging, "round-trip": round_trip}[sys.argv[1]](random.Random(seed))
