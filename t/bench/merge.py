"""Measures --merge of 1,000 dumps of 20,000 nodes against zcat of them all.

The stacks come from CPU profiles of the compiler. Each of 40 trees is a random choice of them with values of its own,
and each rank has one of those trees.
"""
import gzip
import os
import random
import re
import subprocess
import tempfile
import time

from measure import ANALYSE, HERE, IPP, alternate, megabytes, output, show

RANKS, NODES, TREES = 1000, 20000, 40
ROW_BYTES = 24  # struct rank_cost
NODE = re.compile(r"C(\w+) FN(\w+)(?:=\(F(\w+)(?:=\((.*?)\))?\+(\w+) N=\((.*)\)\))?\+(\w+)( V\w+:.*)?")
Frame = tuple[str, str, str, str]  # path, offset, name, symoff
Stack = tuple[Frame, ...]


def read_dump(path: str, objects: dict[str, str], stacks: set[Stack]) -> None:
    files: dict[str, str] = {}
    frames: dict[str, Frame] = {}
    stack: list[Frame] = []
    with gzip.open(path, "rt") as dump:
        for match in filter(None, map(NODE.match, dump)):
            depth, frame, file, file_path, offset, name, symoff, values = match.groups()
            if name is not None:
                frames[frame] = (files.setdefault(file, file_path), offset, name, symoff)
                if name.startswith("ipp:object="):
                    objects[files[file]] = name
            stack[int(depth, 16) - 1:] = [frames[frame]]
            if values:
                stacks.add(tuple(stack))


def count_nodes(stack: Stack, known: set[Stack]) -> None:
    while stack and stack not in known:
        known.add(stack)
        stack = stack[:-1]


def record(objects: dict[str, str]) -> list[Stack]:
    """Profiles until there are stacks enough for trees that differ."""
    stacks: set[Stack] = set()
    nodes: set[Stack] = set()
    output("g++", "-E", str(HERE / "templates.cc"), "-o", "t.ii")
    while len(nodes) < 1.25 * NODES:
        output(IPP, "-q", "--frequency", "1000", "-o", "real.gz", output("g++", "-print-prog-name=cc1plus"), "-quiet",
               "-O2", "-fpreprocessed", "t.ii", "-o", "/dev/null")
        read_dump("real.gz", objects, stacks)
        for stack in stacks:
            count_nodes(stack, nodes)
    return sorted(stacks)


def write_tree(stacks: list[Stack], objects: dict[str, str], rng: random.Random) -> bytes:
    """Returns all of a dump that follows its process fact."""
    nodes: set[Stack] = set()
    ticks = {}
    for stack in rng.sample(stacks, len(stacks)):
        if len(nodes) < NODES:
            count_nodes(stack, nodes)
            ticks[stack] = 1 + int(rng.expovariate(0.1))
    files = {path: i for i, path in enumerate(["", *objects])}
    lines = ["C1 FN2=(F0+0 N=(ipp:counter=name=PERF_TICKS,unit=nanoseconds,period=5000000,combine=sum,method=sampled))+0"
             " V0=(PERF_TICKS):(0,0,0)", "C1 FN3=(F0+0 N=(ipp:labels=thread=1,thread-name=cc1plus))+0"]
    lines += [f"C1 FN{3 + files[path]:x}=(F{files[path]:x}=({path})+0 N=({fact}))+0" for path, fact in objects.items()]
    ids: dict[Frame, int] = {}
    for node in sorted(nodes):
        path, offset, name, symoff = node[-1]
        definition = "" if node[-1] in ids else f"=(F{files[path]:x}+{offset} N=({name}))"
        values = " V0:({0:x},{0:x},{0:x})".format(ticks[node]) if node in ticks else ""
        lines.append(f"C{len(node):x} FN{ids.setdefault(node[-1], 3 + len(files) + len(ids)):x}{definition}+{symoff}{values}")
    lines.append(f"C1 FN{3 + len(files) + len(ids):x}=(F0+0 N=(ipp:end=))+0\n")
    return gzip.compress("\n".join(lines).encode(), compresslevel=1)


def write_job() -> list[str]:
    objects: dict[str, str] = {}
    stacks, rng = record(objects), random.Random(1)
    trees = [write_tree(stacks, objects, rng) for _ in range(TREES)]
    paths = [f"job/run.r{rank}.gz" for rank in range(RANKS)]
    os.makedirs("job", exist_ok=True)
    for rank, path in enumerate(paths):
        start = (f"P=(HEX ID={rank + 1:x} N=(cc1plus) T=0.005000)\nC1 FN0=(F0=()+0 N=(ipp:format=1))+0\n"
                 f"C1 FN1=(F0+0 N=(ipp:process=run={rank:016x},host=n{rank // 64},pid={rank + 1},start-ns=1,"
                 f"mpi-rank={rank},mpi-size={RANKS},program=cc1plus))+0\n")
        with open(path, "wb") as dump:
            dump.write(gzip.compress(start.encode()) + trees[rank % TREES])
    return paths


def wall_seconds(command: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=600)
    return time.monotonic() - start


def main() -> None:
    paths = write_job()
    merge = [ANALYSE, "--merge", "-o", "merged.gz"]
    ten_mb = megabytes([*merge, *paths[:10]])
    all_mb = megabytes([*merge, "job"])
    with gzip.open("merged.gz", "rb") as dump:
        rows = sum(line.partition(b",costs=")[2].count(b":") // 2 for line in dump)
    table_mb = rows * ROW_BYTES / 1e6
    print(f"ipp-analyse on {RANKS} dumps of {NODES} nodes: {sum(map(os.path.getsize, paths)) / 1e6:.0f} MB, "
          f"merged to {os.path.getsize('merged.gz') / 1e6:.1f} MB")
    zcat_s, merge_s = alternate([["zcat", *paths], [*merge, "job"]], runs=3)
    show("--merge / zcat", merge_s / zcat_s, 2, "", f"{merge_s:.2f} s / {zcat_s:.2f} s")
    show("memory / 10 dumps", (all_mb - table_mb) / ten_mb, 3, "",
         f"({all_mb:.0f} MB - {table_mb:.0f} MB for {rows} rows of the per-rank table) / {ten_mb:.0f} MB")
    cores = len(os.sched_getaffinity(0))
    print(f"  --jobs {cores} takes {wall_seconds([*merge, '--jobs', str(cores), 'job']):.2f} s of wall time")
    print(f"  --imbalance of the merged dump takes {wall_seconds([ANALYSE, '--imbalance', '-o', 'report', 'merged.gz']):.2f} s")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(os.environ.get("KEEP", folder))
    main()
