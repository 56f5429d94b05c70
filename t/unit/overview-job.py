"""overview-job.py FOLDER RANKS FAULT [SEED] - writes the dumps of an MPI job of 10 s under -pr, with a known overview.

A sample is 10 ms, and a bin 80 ms. A rank is in MPI_Allreduce whenever it does not compute, and has an idle thread of
MPI's own. With a seed, each sample falls by chance, as it does where calls are much shorter than a tick. The faults:
  none      all ranks compute for 7 ticks in 8
  uneven    rank 3 computes all the time, partly in refine, and the others for half of it
  moving    the even ranks compute all the time for 5.04 s and then for a quarter of it, and the odd ones the other way round
  chatty    all ranks compute for half of the time
  hybrid    as none, but a rank has a second thread, which is idle during MPI and waits at a barrier for 4 ticks in 7
  wrapped   as none, and each rank has a script around it that only waits
"""
import os
import random
import sys

START_NS, WIDTH_NS, BINS, TICKS = 1_600_000_000 * 10**9, 80_000_000, 125, 8
APP, MPI, LIBC = "/opt/none/app", "/opt/none/libmpi.so.40", "/opt/none/libc.so.6"
MAIN, START = [("main", APP)], [("clone", LIBC), ("start_thread", LIBC)]


def busy_ticks(fault, rank, n, rng):
    ticks = {"uneven": 8 if rank == 3 else 4, "moving": 8 if (n < 63) == (rank % 2 == 0) else 2, "chatty": 4}.get(fault, 7)
    return sum(rng.random() < ticks / TICKS for _ in range(TICKS)) if rng else ticks


def threads(fault, rank, rng):
    """Returns (thread, state, stack, samples by bin)."""
    busy = [busy_ticks(fault, rank, n, rng) for n in range(BINS)]
    extra = [4 if fault == "uneven" and rank == 3 else 0] * BINS
    rows = [(1, "user", MAIN + [("forces", APP)], [b - e for b, e in zip(busy, extra)]),
            (1, "user", MAIN + [("refine", APP)], extra),
            (1, "user", MAIN + [("MPI_Allreduce", MPI)], [TICKS - b for b in busy]),
            (2, "waiting", START + [("progress", MPI), ("epoll_wait", LIBC)], [TICKS] * BINS)]
    if fault == "hybrid":
        rows += [(3, "user", MAIN + [("forces", APP)], [3] * BINS),
                 (3, "user", MAIN + [("forces", APP), ("[OpenMP barrier]", "")], [4] * BINS),
                 (3, "waiting", START + [("[OpenMP idle]", "")], [1] * BINS)]
    return [row for row in rows if any(row[3])]


def dump(rank, ranks, pid, rows, cpu_ns):
    files, frames, lines = {}, {}, ["P=(HEX ID=2a N=(app) T=0.010000)"]

    def frame(name, path):
        if name in frames:
            return f"FN{frames[name]:x}+0"
        file = f"F{files[path]:x}" if path in files else f"F{files.setdefault(path, len(files)):x}=({path})"
        return f"FN{frames.setdefault(name, len(frames)):x}=({file}+{16 * sum(name.encode()) if path else 0:x} N=({name}))+0"

    def fact(text, rest=""):
        lines.append("C1 " + frame(f"ipp:{text}" + (f",n={len(lines)}" if text.startswith("labels") else ""), "") + rest)

    fact("format=1")
    fact(f"process=run=1,host=node{rank // 4},pid={pid},start-ns={START_NS},duration-ns={BINS * WIDTH_NS},user-ns={cpu_ns},"
         f"max-rss={(rank + 1 if cpu_ns else 0) << 20},threads={max(row[0] for row in rows)},mpi-rank={rank},mpi-size={ranks},program=app,end=exit")
    fact(f"time-axis=start-ns={START_NS},width-ns={WIDTH_NS},bins={BINS}")
    fact("counter=name=WALL_TICKS,unit=nanoseconds,period=10000000,combine=sum,method=sampled,timed=1", " V0=(WALL_TICKS):(0,0,0)")
    items = []
    for thread, state, stack, samples in rows:
        fact(f"labels=thread={thread},state={state}")
        lines += [f"C{depth:x} {frame(*place)}" for depth, place in enumerate(stack, 1)]
        lines[-1] += " V0:({0:x},{0:x},{0:x})".format(sum(samples))
        parts = [f"{n}:{count}" for n, count in enumerate(samples) if count]
        items.append(";".join(parts).rsplit(":", 1)[0])
    if fault == "hybrid":
        lines += [f"C1 {frame('[OpenMP constructs]', '')}", f"C2 {frame('forces', APP)}"]
    fact("times=" + " ".join(items))
    fact("end=")
    return "\n".join(lines) + "\n"


folder, ranks, fault = sys.argv[1], int(sys.argv[2]), sys.argv[3]
chance = random.Random(sys.argv[4]) if len(sys.argv) > 4 else None
os.makedirs(folder)
for own in range(ranks):
    with open(f"{folder}/out.r{own}", "w") as out:
        out.write(dump(own, ranks, own + 100, threads(fault, own, chance), 10**10))
    if fault == "wrapped":
        with open(f"{folder}/out.r{own}.p1", "w") as out:
            out.write(dump(own, ranks, own + 100000, [(1, "waiting", MAIN + [("waitpid", LIBC)], [TICKS] * BINS)], 0))
