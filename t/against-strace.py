#!/usr/bin/env python3
"""against-strace.py COMMAND...: runs it under ipp --io and strace at once, and compares each file's bytes and
requests. It prints the totals, and fails if a file differs. What the loader and ipp itself read is left out."""
import collections
import glob
import gzip
import os
import re
import subprocess
import sys
import tempfile
import urllib.parse

READS = "read pread64 readv preadv preadv2".split()
WRITES = "write pwrite64 writev pwritev pwritev2".split()
COPIES = {"sendfile": (1, 0), "copy_file_range": (0, 1), "splice": (0, 1)}


def is_programs_own(path, folder):
    if not path.startswith("/") or path.startswith((folder, "/proc/", "/sys/", "/dev/", "/usr/lib/debug/")):
        return False
    if path.startswith(os.getcwd()) or not os.path.isfile(path):
        return True
    with open(path, "rb") as file:
        head = file.read(18)
    return not (head[:4] == b"\x7fELF" and head[16] in (2, 3))


def traced(folder):
    figures = collections.defaultdict(lambda: [0, 0])
    for name in glob.glob(folder + "/trace.*"):
        for line in open(name):
            call = re.match(r"(\w+)\(.* = (\d+)$", line)
            paths = [bytes.fromhex(text.replace("\\x", "")).decode(errors="replace").removesuffix(" (deleted)")
                     for text in re.findall(r"\d+<((?:\\x..)+)>", line)]
            if not call or not paths:
                continue
            if call[1] in COPIES:
                keys = zip(("IO_READ", "IO_WRITTEN"), (paths[i] for i in COPIES[call[1]]))
            else:
                keys = [("IO_READ" if call[1] in READS else "IO_WRITTEN", paths[0])]
            for key in keys:
                figures[key][0] += 1
                figures[key][1] += int(call[2])
    return figures


def recorded(folder):
    """Reports leave out the stacks without bytes, and so the requests that meet the end of a file."""
    figures = collections.defaultdict(lambda: [0, 0])
    for dump in glob.glob(folder + "/dump*.gz"):
        frames = {}
        for line in gzip.open(dump, "rt", errors="replace"):
            node = re.match(r"C\w+ FN(\w+)(?:=.* N=\((.*)\)\))?\+\w+(.*)", line)
            if node and node[2]:
                frames[node[1]] = urllib.parse.unquote(node[2])
            for index, count, value in re.findall(r"V([12]):\((\w+),(\w+),", node[3] if node else ""):
                figure = figures["IO_READ" if index == "1" else "IO_WRITTEN", frames[node[1]]]
                figure[:] = figure[0] + int(count, 16), figure[1] + int(value, 16)
    return figures


with tempfile.TemporaryDirectory() as folder:
    subprocess.run(["strace", "-ff", "-qq", "-y", "-xx", "-s0", "-o", folder + "/trace",
                    "-e", "trace=" + ",".join([*READS, *WRITES, *COPIES]),
                    "ipp", "-q", "--io", "-o", folder + "/dump.gz", *sys.argv[1:]], check=True)
    wanted, found = traced(folder), recorded(folder)
    keys = sorted(key for key in {*wanted, *found} if is_programs_own(key[1], folder))
wrong = [key for key in keys if wanted[key] != found[key]]
for key in wrong:
    print(*key, "strace has", wanted[key], "and ipp", found[key], file=sys.stderr)
print(len({path for _, path in keys}), "files;", *(
    f"{counter} {sum(wanted[key][1] for key in keys if key[0] == counter)} bytes in "
    f"{sum(wanted[key][0] for key in keys if key[0] == counter)} requests;" for counter in ("IO_READ", "IO_WRITTEN")),
    len(wrong), "differ", file=sys.stderr)
sys.exit(bool(wrong) or not keys)
