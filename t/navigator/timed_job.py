"""timed_job.py FOLDER RANKS - writes the dumps of an MPI job of 10 s whose times are known.

Each rank is in read_input for 2 s, and then in step for 8 s. In step it spends a quarter of its time in MPI_Allreduce,
but rank 5 spends none there in the last 4 s. A sample is 10 ms, and a bin 80 ms."""
import os
import sys

START_NS, WIDTH_NS, BINS, SAMPLES_PER_BIN = 1_600_000_000 * 10**9, 80_000_000, 125, 8
APP, MPI = "/opt/none/app", "/opt/none/libmpi.so.40"


def samples(rank):
    """Returns the samples of each stack, by bin."""
    waits = {n: 2 for n in range(25, BINS) if rank != 5 or n < 75}
    return [([("main", APP), ("read_input", APP)], {n: SAMPLES_PER_BIN for n in range(25)}),
            ([("main", APP), ("step", APP), ("forces", APP)], {n: SAMPLES_PER_BIN - waits.get(n, 0) for n in range(25, BINS)}),
            ([("main", APP), ("step", APP), ("MPI_Allreduce", MPI)], waits)]


def dump(rank, ranks):
    files, frames, lines = {}, {}, ["P=(HEX ID=2a N=(app) T=0.010000)"]

    def frame(name, path, offset):
        if name in frames:
            return f"FN{frames[name]:x}+0"
        file = f"F{files[path]:x}" if path in files else f"F{files.setdefault(path, len(files)):x}=({path})"
        return f"FN{frames.setdefault(name, len(frames)):x}=({file}+{offset:x} N=({name}))+0"

    def fact(text, rest=""):
        lines.append("C1 " + frame("ipp:" + text, "", 0) + rest)

    fact("format=1")
    fact(f"process=run=1,host=node{rank // 64},pid={rank + 100},start-ns={START_NS},duration-ns={BINS * WIDTH_NS},"
         f"mpi-rank={rank},mpi-size={ranks},program=app,end=exit")
    fact(f"time-axis=start-ns={START_NS},width-ns={WIDTH_NS},bins={BINS}")
    fact("counter=name=PERF_TICKS,unit=nanoseconds,period=10000000,combine=sum,method=sampled,timed=1", " V0=(PERF_TICKS):(0,0,0)")
    fact("labels=thread=1")
    items = []
    for stack, bins in samples(rank):
        lines += [f"C{depth:x} {frame(name, path, 4096 + 16 * sum(name.encode()))}" for depth, (name, path) in enumerate(stack, 1)]
        total, last = sum(bins.values()), max(bins)
        lines[-1] += f" V0:({total:x},{total:x},{total:x})"
        items.append(";".join(str(n) if n == last else f"{n}:{count}" for n, count in bins.items()))
    fact("times=" + " ".join(items))
    fact("resident-sizes=" + " ".join(f"{80 * n}:{1024 * min(n + 1, 25)}" for n in range(BINS)))
    fact("end=")
    return "\n".join(lines) + "\n"


def main(folder, ranks):
    os.makedirs(folder)
    for rank in range(ranks):
        with open(f"{folder}/out.r{rank}", "w") as file:
            file.write(dump(rank, ranks))


main(sys.argv[1], int(sys.argv[2]))
