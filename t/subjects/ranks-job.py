"""ranks-job.py SEED RANKS FOLDER: writes a random job's dumps, and prints what ipp_rank_values must hold."""
import collections
import os
import random
import sys

seed, ranks, folder = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
rng = random.Random(seed)
APP, MPI = "/opt/none/app", "/opt/none/libmpi.so.40"
# name, object, and the function that reports show
SYMBOLS = [(name, APP, name) for name in "main a b c d malloc".split()] + [
    ("a.constprop.0", APP, "a"), ("b._omp_fn.0", APP, "b"), ("PMPI_Wait", MPI, "PMPI_Wait"), ("poll", MPI, "poll")]
FRAMES = [(symbol, 4096 + 256 * i + site) for i, symbol in enumerate(SYMBOLS) for site in (0, 8)]


def write(rank, pid, out, table):
    ids, files, count = {}, {}, 0

    def node(depth, key, path, offset, name, rest=""):
        nonlocal count
        definition = ""
        if key not in ids:
            ids[key], count = count, count + 1
            file = f"F{files[path]:x}" if path in files else f"F{len(files):x}=({path})"
            files.setdefault(path, len(files))
            definition = f"=({file}+{offset:x} N=({name}))"
        print(f"C{depth:x} FN{ids[key]:x}{definition}+0{rest}", file=out)

    def fact(text, rest=""):
        node(1, count, "", 0, "ipp:" + text, rest)

    period = rng.choice([2, 3]) * 1000000
    print(f"P=(HEX ID={pid:x} N=(app) T=0.005000)", file=out)
    fact("format=1")
    fact(f"process=run={rank:016x},host=h,pid={pid},start-ns=1,mpi-rank={rank},mpi-size={ranks},program=app")
    fact(f"counter=name=PERF_TICKS,unit=nanoseconds,period={period},method=sampled", " V0=(PERF_TICKS):(0,0,0)")
    fact("counter=name=MEM_TOTAL,unit=bytes", " V1=(MEM_TOTAL):(0,0,0)")
    fact("counter=name=MEM_MAX,unit=bytes,combine=max", " V2=(MEM_MAX):(0,0,0)")
    for thread in range(1, rng.randint(1, 4)):
        fact(f"labels=thread={thread},tid={pid + thread},thread-name=app")
        for _ in range(rng.randint(0, 12)):
            stack = rng.choices(FRAMES, k=rng.randint(1, 6))
            ticks, size = rng.randint(0, 9), rng.randint(1, 999)
            for depth, ((name, path, _), offset) in enumerate(stack, 1):
                values = f" V0:({ticks},{ticks},{ticks}) V1:(1,{size:x},{size:x}) V2:(1,{size:x},0)"
                node(depth, (name, offset), path, offset, name, values if depth == len(stack) else "")
            for counter, value in ("PERF_TICKS", ticks * period), ("MEM_TOTAL", size), ("MEM_MAX", size):
                names = ["<spontaneous>"] + [s[2] for s, _ in stack if s[2] != "malloc" or counter == "PERF_TICKS"]
                in_mpi = counter != "MEM_MAX" and any(s[1] == MPI for s, _ in stack)
                for name in set(names) if value else ():
                    own = value * (name == names[-1])
                    row = table[counter, rank, name]
                    for i, part in enumerate([own, value, own * in_mpi, value * in_mpi]):
                        row[i] = max(row[i], part) if counter == "MEM_MAX" else row[i] + part
    fact("end=")


os.makedirs(folder)
expected = collections.defaultdict(lambda: [0] * 4)
for number in range(ranks):
    for child in range(1 + (rng.random() < 0.1)):
        with open(f"{folder}/run.r{number}.p{child}", "w", encoding="ascii") as file:
            write(number, 1000 + 20 * number + 10 * child, file, expected)
for key in sorted(expected):
    print(*key, *expected[key], sep="|")
