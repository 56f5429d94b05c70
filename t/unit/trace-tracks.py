#!/usr/bin/env python3
"""trace-tracks.py counts|spans FILE: checks that an exported trace nests in order of time, and says what it holds.

FILE is JSON, or an OTF2 anchor, which is read by otf2-print. Pids, tids and hosts are left out of the tracks' names.
"""
import collections
import decimal
import json
import re
import subprocess
import sys


def json_steps(path):
    with open(path, encoding="utf-8") as file:
        events = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    names = {(e["name"], e["tid"]): e["args"]["name"] for e in events if e["ph"] == "M" and "name" in e["args"]}
    for event in events:
        if event["ph"] not in "Msf":
            track = (event["tid"], names["process_name", event["pid"]], names["thread_name", event["tid"]])
            for phase in "BE" if event["ph"] == "i" else event["ph"]:
                yield track, phase == "B", int(event["ts"] * 1000), event["name"]


def otf2_steps(path):
    run = subprocess.run(["otf2-print", "-Werror", "-A", path], capture_output=True, text=True, check=True)
    assert not run.stderr, run.stderr
    locations = re.findall(r'^LOCATION +(\d+) +Name: "(.*)" <\d+>, Type: CPU_THREAD, # Events: (\d+), Group: "(.*)" <', run.stdout, re.M)
    tracks = {at: (int(at) + 1, process, thread) for at, thread, _, process in locations}
    events = re.findall(r'^(ENTER|LEAVE) +(\d+) +(\d+) +Region: "(.*)" <\d+>$', run.stdout, re.M)
    messages = re.findall(r"^(MPI_\w+) +(\d+) +\d+ ", run.stdout, re.M)
    assert collections.Counter(e[1] for e in events + messages) == collections.Counter({at: int(n) for at, _, n, _ in locations})
    for kind, at, ns, name in events:
        yield tracks[at], kind == "ENTER", int(ns), name


def spans(path):
    """Sorted (track, begin, end, path of regions)."""
    stacks, latest, found = collections.defaultdict(list), collections.Counter(), []
    for track, is_entry, ns, name in (otf2_steps if path.endswith(".otf2") else json_steps)(path):
        assert ns >= latest[track], f"time runs backwards in {track}"
        latest[track], stack = ns, stacks[track]
        if is_entry:
            stack.append((name, ns))
        else:
            assert name == stack[-1][0], f"{name} ends out of turn"
            found.append((track, stack[-1][1], ns, "/".join(n for n, _ in stack[-3:])))
            stack.pop()
    assert not any(stacks.values()), "a region never ends"
    return sorted(found)


def title(track):
    return re.sub(r" \([pt]id [^)]*\)", "", f"{track[1]}|{track[2]}")


if __name__ == "__main__":
    if sys.argv[1] == "spans":
        for track, begin, end, regions in spans(sys.argv[2]):
            print(title(track), regions, begin, end, sep="|")
    else:
        for (track, regions), count in sorted(collections.Counter((s[0], s[3]) for s in spans(sys.argv[2])).items()):
            print(title(track), regions, count, sep="|")
