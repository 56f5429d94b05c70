"""Measures --merge of 1,000 dumps of 20,000 nodes against zcat of them all, and then the merges of a job of 10,000 ranks.

The stacks come from CPU profiles of the compiler. Each of 40 trees is a random choice of them with values of its own,
and each rank has one of those trees. The large job also has a time axis and readings of the resident size. It is merged
in the three steps of ipp-analyse(1). One merge of each step is run, and copies with other rank numbers stand for the rest.
"""
import gzip
import os
import random
import re
import subprocess
import tempfile
import time
from collections import Counter

from measure import ANALYSE, HERE, IPP, alternate, cost, megabytes, output, show

RANKS, NODES, TREES = 1000, 20000, 40
LARGE_RANKS, HOST_RANKS, GROUP_RANKS, ESTIMATED_RANKS = 10_000, 50, 1000, 100_000
BINS, BIN_NS, READINGS = 512, 1_280_000_000, 512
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


def spread_over_time(ticks: int, rng: random.Random) -> str:
    *parts, (last, _) = sorted(Counter(rng.choices(range(BINS), k=ticks)).items())
    return "".join(f"{index}:{count};" for index, count in parts) + str(last)


def write_tree(stacks: list[Stack], objects: dict[str, str], rng: random.Random, is_timed: bool) -> bytes:
    """Returns all of a dump that follows its process fact."""
    nodes: set[Stack] = set()
    ticks = {}
    for stack in rng.sample(stacks, len(stacks)):
        if len(nodes) < NODES:
            count_nodes(stack, nodes)
            ticks[stack] = 1 + int(rng.expovariate(0.1))
    files = {path: i for i, path in enumerate(["", *objects])}
    lines = ["C1 FN2=(F0+0 N=(ipp:counter=name=PERF_TICKS,unit=nanoseconds,period=5000000,combine=sum,method=sampled"
             f"{',timed=1' * is_timed}))+0 V0=(PERF_TICKS):(0,0,0)", "C1 FN3=(F0+0 N=(ipp:labels=thread=1,thread-name=cc1plus))+0"]
    lines += [f"C1 FN{3 + files[path]:x}=(F{files[path]:x}=({path})+0 N=({fact}))+0" for path, fact in objects.items()]
    ids: dict[Frame, int] = {}
    for node in sorted(nodes):
        path, offset, name, symoff = node[-1]
        definition = "" if node[-1] in ids else f"=(F{files[path]:x}+{offset} N=({name}))"
        values = " V0:({0:x},{0:x},{0:x})".format(ticks[node]) if node in ticks else ""
        lines.append(f"C{len(node):x} FN{ids.setdefault(node[-1], 3 + len(files) + len(ids)):x}{definition}+{symoff}{values}")
    first_id = 3 + len(files) + len(ids)
    facts = ["end="]
    if is_timed:
        lines.insert(0, f"C1 FN{first_id:x}=(F0+0 N=(ipp:time-axis=start-ns=0,width-ns={BIN_NS},bins={BINS}))+0")
        step_ms = BINS * BIN_NS // 1_000_000 // READINGS
        facts[:0] = ["times=" + " ".join(spread_over_time(ticks[node], rng) for node in sorted(ticks)),
                     "resident-sizes=" + " ".join(f"{i * step_ms + rng.randrange(step_ms)}:{2_000_000 + 4 * rng.randrange(10_000)}"
                                                  for i in range(READINGS))]
    lines += [f"C1 FN{first_id + 1 + i:x}=(F0+0 N=(ipp:{fact}))+0" for i, fact in enumerate(facts)]
    return gzip.compress("\n".join([*lines, ""]).encode(), compresslevel=1)


def write_job(folder: str, trees: list[bytes], ranks: int, size: int) -> list[str]:
    paths = [f"{folder}/run.r{rank}.gz" for rank in range(ranks)]
    os.makedirs(folder, exist_ok=True)
    for rank, path in enumerate(paths):
        start = (f"P=(HEX ID={rank + 1:x} N=(cc1plus) T=0.005000)\nC1 FN0=(F0=()+0 N=(ipp:format=1))+0\n"
                 f"C1 FN1=(F0+0 N=(ipp:process=run={rank:016x},host=n{rank // 64},pid={rank + 1},start-ns=1,"
                 f"duration-ns={BINS * BIN_NS - 1},mpi-rank={rank},mpi-size={size},program=cc1plus))+0\n")
        with open(path, "wb") as dump:
            dump.write(gzip.compress(start.encode()) + trees[rank % TREES])
    return paths


def write_copies(source: str, ranks: int, count: int) -> list[str]:
    """The source is a merged dump of the first so many ranks. Each copy has the next so many."""
    with gzip.open(source, "rb") as dump:
        pieces = re.split(rb"(summed-ranks=0-\d+|mpi-rank=\d+|pid=\d+|run=[0-9a-f]{16})", dump.read())
    paths = [f"{copy}-{source}" for copy in range(count)]
    for copy, path in enumerate(paths):
        moved = pieces.copy()
        moved[1::2] = [b"run=%016x" % (int(piece[4:], 16) + copy * ranks) if piece.startswith(b"run=") else
                       re.sub(rb"\d+", lambda number: b"%d" % (int(number[0]) + copy * ranks), piece) for piece in pieces[1::2]]
        with gzip.open(path, "wb", compresslevel=1) as dump:
            dump.write(b"".join(moved))
    return paths


def wall_seconds(command: list[str]) -> float:
    start = time.monotonic()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=600)
    return time.monotonic() - start


def show_cost(name: str, *options: str) -> None:
    print("  {:34}{:6.1f} s {:6.0f} MB".format(name, *cost([ANALYSE, *options])), flush=True)


def measure_one_pass(trees: list[bytes]) -> None:
    paths = write_job("job", trees, RANKS, RANKS)
    merge = [ANALYSE, "--merge", "-o", "merged.gz"]
    ten_mb = megabytes([*merge, *paths[:10]])
    all_mb = megabytes([*merge, "job"])
    print(f"ipp-analyse on {RANKS} dumps of {NODES} nodes: {sum(map(os.path.getsize, paths)) / 1e6:.0f} MB, "
          f"merged to {os.path.getsize('merged.gz') / 1e6:.1f} MB")
    zcat_s, merge_s = alternate([["zcat", *paths], [*merge, "job"]], runs=3)
    show("--merge / zcat", merge_s / zcat_s, 2, "", f"{merge_s:.2f} s / {zcat_s:.2f} s")
    show("memory / 10 dumps", all_mb / ten_mb, 3, "", f"{all_mb:.0f} MB / {ten_mb:.0f} MB")
    cores = len(os.sched_getaffinity(0))
    print(f"  --jobs {cores} takes {wall_seconds([*merge, '--jobs', str(cores), 'job']):.2f} s of wall time")
    print(f"  --imbalance of the merged dump takes {wall_seconds([ANALYSE, '--imbalance', '-o', 'report', 'merged.gz']):.2f} s")


def measure_steps(trees: list[bytes]) -> None:
    print(f"ipp-analyse on {LARGE_RANKS} such ranks with times, on one core")
    partial = ["--merge", "--partial", "-o"]
    show_cost(f"merge of a host's {HOST_RANKS} ranks", *partial, "host.gz", *write_job("host", trees, HOST_RANKS, LARGE_RANKS))
    hosts = write_copies("host.gz", HOST_RANKS, GROUP_RANKS // HOST_RANKS)
    show_cost(f"merge of {len(hosts)} hosts", *partial, "group.gz", *hosts)
    groups = write_copies("group.gz", GROUP_RANKS, LARGE_RANKS // GROUP_RANKS)
    few = 2
    _, few_mb = cost([ANALYSE, *partial, "large.gz", *groups[:few]])
    seconds, all_mb = cost([ANALYSE, "--merge", "-o", "large.gz", *groups])
    print(f"  {f'last merge, of {len(groups)} groups':34}{seconds:6.1f} s {all_mb:6.0f} MB, to {os.path.getsize('large.gz') / 1e6:.0f} MB")
    # The summed tree needs the same memory for any number of ranks, so only the growth is scaled.
    mb_per_rank = (all_mb - few_mb) / (LARGE_RANKS - few * GROUP_RANKS)
    show("last of 100,000, time", seconds * ESTIMATED_RANKS / LARGE_RANKS, 60, " s", "estimated")
    show("last of 100,000, memory", all_mb + mb_per_rank * (ESTIMATED_RANKS - LARGE_RANKS), 2000, " MB",
         f"estimated from {mb_per_rank * 1000:.1f} kB for each rank")
    for options in (["--overview", "-o", "report"], ["--imbalance", "-o", "report"], ["--db", "large.db"]):
        show_cost(f"{options[0]} of the result", *options, "large.gz")


def main() -> None:
    objects: dict[str, str] = {}
    stacks, rng = record(objects), random.Random(1)
    measure_one_pass([write_tree(stacks, objects, rng, False) for _ in range(TREES)])
    measure_steps([write_tree(stacks, objects, rng, True) for _ in range(TREES)])


with tempfile.TemporaryDirectory() as folder:
    os.chdir(os.environ.get("KEEP", folder))
    main()
