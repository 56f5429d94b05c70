#!/usr/bin/env python3
"""trace-messages.py FILE: checks that each message of an exported trace is received as it was sent, and prints
SENDER RECEIVER TAG BYTES for each. FILE is JSON, or an OTF2 anchor, which is read by otf2-print."""
import collections
import json
import re
import subprocess
import sys

SENDING = r"MPI_(I?[sS]end|Issend|[BSR]send|Start)"
RECEIVING = r"MPI_(Recv|Mrecv|Sendrecv|Wait|Test)"


def from_json(path):
    with open(path, encoding="utf-8") as file:
        events = json.load(file)["traceEvents"]
    ranks = {e["pid"]: int(re.match(r"(?:rank (\d+))?", e["args"]["name"])[1] or 0) for e in events if e["name"] == "process_name"}
    stacks, ends = collections.defaultdict(list), {"s": {}, "f": {}}
    for event in events:
        phase, stack, args = event["ph"], stacks[event["tid"]], event.get("args")
        if phase == "B":
            stack.append(event["name"])
        elif phase == "E":
            stack.pop()
        elif phase in ends:
            assert re.match(SENDING if phase == "s" else RECEIVING, stack[-1]) and event["id"] not in ends[phase], event
            pair = (ranks[event["pid"]], args["to"]) if phase == "s" else (args["from"], ranks[event["pid"]])
            ends[phase][event["id"]] = (*pair, args["tag"], args["bytes"])
    assert ends["s"] == ends["f"]
    return ends["s"].values()


def from_otf2(path):
    run = subprocess.run(["otf2-print", "-Werror", "-A", path], capture_output=True, text=True, check=True)
    assert not run.stderr and "INVALID" not in run.stdout, run.stderr
    ranks = {at: int(rank or 0) for at, rank in re.findall(r'^LOCATION +(\d+) .*Group: "(?:rank (\d+))?', run.stdout, re.M)}
    ends, requests = {"SEND": [], "RECV": []}, collections.Counter()
    for kind, at, other, comm, tag, size in re.findall(
            r'^MPI_I?(SEND|RECV) +(\d+) +\d+ +\w+: \d+ \(".*?" <(\d+)>\), Communicator: .*<(\d+)>, Tag: (\d+), Length: (\d+)', run.stdout, re.M):
        pair = (ranks[at], ranks[other]) if kind == "SEND" else (ranks[other], ranks[at])
        ends[kind].append((*pair, int(tag), int(size), comm))
    for kind, at, request in re.findall(r"^MPI_(\w+) +(\d+) .*Request: (\d+)", run.stdout, re.M):
        requests[ranks[at], request] += 1 if kind in ("ISEND", "IRECV_REQUEST") else -1
    assert not any(requests.values()), "a request does not end once"
    assert sorted(ends["SEND"]) == sorted(ends["RECV"])
    return [message[:4] for message in ends["SEND"]]


for found in sorted((from_otf2 if sys.argv[1].endswith(".otf2") else from_json)(sys.argv[1])):
    print(*found)
