"""large_dump.py FOLDER [DIMENSION=SIZE]... - writes the dumps of a job that is large in the given dimensions.

Every dimension that is not given is small. Each stack has a cost in the counters of CPU time, MPI, I/O and the heap."""
import itertools
import os
import sys
from collections.abc import Iterator

SIZES = {"nodes": 0, "depth": 0, "recursion": 0, "fan": 0, "callers": 0, "namesakes": 0, "files": 0, "name": 0, "threads": 2,
         "regions": 2, "nesting": 0, "paths": 2, "ranks": 2, "hosts": 1, "bins": 8}
START_NS, WIDTH_NS = 1_600_000_000 * 10**9, 10**7
APP = "/opt/none/app"
COUNTERS = {"PERF_TICKS": "unit=nanoseconds,period=1000000,method=sampled,timed=1", "MEM_TOTAL": "unit=bytes,timed=1",
            "MEM_LIVE": "unit=bytes,timed=1", "MEM_PEAK": "unit=bytes", "MEM_TEMP": "unit=bytes",
            "MPI_TIME": "unit=nanoseconds", "MPI_BYTES": "unit=bytes", "IO_TIME": "unit=nanoseconds", "IO_READ": "unit=bytes",
            "THREAD_STACKS": "unit=count"}
TIMED = 3

# A frame is a depth, a name and a file. Every frame but main has a cost of its own.
Frame = tuple[int, str, str]


def binary_tree(nodes: int, depth: int = 2) -> Iterator[Frame]:
    for side, size in enumerate((nodes // 2, nodes - nodes // 2)):
        if size:
            yield depth, f"level{depth}_{side}", APP
            yield from binary_tree(size - 1, depth + 1)


def shaped_frames(size: dict[str, int]) -> Iterator[Frame]:
    yield from binary_tree(size["nodes"])
    yield from ((2 + i, f"deep{i}", APP) for i in range(size["depth"]))
    yield from ((2 + i, ("even", "odd")[i % 2], APP) for i in range(size["recursion"]))
    yield from ((2, f"wide{i}", APP) for i in range(size["fan"]))
    for i in range(size["callers"]):
        yield from ((2, f"caller{i}", APP), (3, "shared", APP))
    yield from ((2, "namesake", f"/opt/none/{i}/lib.so") for i in range(size["namesakes"]))
    yield from ((2, f"member{i}", f"/opt/none/lib{i}.so") for i in range(size["files"]))
    for i in range(20 if size["name"] else 0):
        nested = size["name"] // 12
        yield 2, f"long<{'pair<int, ' * nested}type{i}{' >' * nested}>::run(int)", APP
        yield 2, f"_Z5long{i % 10}{'PK'[i // 10] + 'P' * size['name']}i", APP


def label_sets(size: dict[str, int]) -> Iterator[str]:
    yield from (f"thread={i + 1},thread-name=worker{i}" for i in range(size["threads"]))
    yield from (f"thread=1,thread-name=worker0,region=outer/region{i}" for i in range(size["regions"]))
    yield from (f"thread=1,thread-name=worker0,region={'/'.join('r' * (i + 1))}" for i in range(size["nesting"]))
    yield from (f"thread=1,thread-name=worker0,path=/data/{i % 7}/file{i}" for i in range(size["paths"]))


def dump(size: dict[str, int], rank: int) -> Iterator[str]:
    files: dict[str, int] = {}
    frames: dict[tuple[str, str], int] = {}
    turns = itertools.count(rank)

    def frame(name: str, path: str) -> str:
        if (name, path) in frames:
            return f"FN{frames[name, path]:x}+0"
        file = f"F{files[path]:x}" if path in files else f"F{files.setdefault(path, len(files)):x}=({path})"
        number = frames.setdefault((name, path), len(frames))
        return f"FN{number:x}=({file}+{4096 + 16 * number if path else 0:x} N=({name}))+0"

    def fact(text: str) -> str:
        return "C1 " + frame("ipp:" + text, "")

    def stacks(chosen: list[Frame], bins: int) -> Iterator[str]:
        """Each stack has a cost in so many bins. The thread stands in the last stack."""
        items = []
        yield "C1 " + frame("main", APP)
        for index, (depth, name, path) in enumerate(chosen, 1):
            turn = next(turns)
            each, first = 1 + turn % 7, turn % (size["bins"] - bins + 1)
            amounts = [each * bins] * (len(COUNTERS) - 1) + [1] * (index == len(chosen))
            yield f"C{depth:x} {frame(name, path)}" + "".join(f" V{i:x}:({n:x},{n:x},{n:x})" for i, n in enumerate(amounts))
            items += [";".join([*(f"{first + n}:{each}" for n in range(bins - 1)), str(first + bins - 1)])] * TIMED
        yield fact("times=" + " ".join(items))

    duration_ns = size["bins"] * WIDTH_NS
    yield "P=(HEX ID=2a N=(app) T=0.001)"
    yield fact("format=1")
    yield fact(f"process=run=1,host=node{rank % size['hosts']},pid={rank + 100},start-ns={START_NS},duration-ns={duration_ns},"
               f"mpi-rank={rank},mpi-size={size['ranks']},program=app,end=exit,max-rss={(rank + 1) << 20}")
    yield fact(f"time-axis=start-ns={START_NS},width-ns={WIDTH_NS},bins={size['bins']}")
    for number, (name, declaration) in enumerate(COUNTERS.items()):
        yield fact(f"counter=name={name},{declaration}") + f" V{number:x}=({name}):(0,0,0)"
    yield fact(f"heap-point=time-ns=9,heap={rank + 1}")
    yield fact(f"heap-peak=time-ns=5,heap={rank + 1}")
    yield fact(f"mpi-peers=block=1,sent={(rank + 1) % size['ranks']}:1:8")
    yield fact("resident-sizes=" + " ".join(f"{10 * n}:{1024 + n}" for n in range(size["bins"])))
    for number, labels in enumerate(label_sets(size)):
        yield fact("labels=" + labels)
        own = [(2, "work", APP), (3, "MPI_Wait", "/opt/none/libmpi.so.40")]
        yield from stacks(own + list(shaped_frames(size)), 1) if number == 0 else stacks(own, size["bins"] if number == 1 else 1)
    yield fact("end=")


def main(folder: str, settings: list[str]) -> None:
    size = SIZES | {name: int(value) for name, value in (setting.split("=") for setting in settings)}
    os.makedirs(folder)
    for rank in range(size["ranks"]):
        with open(f"{folder}/out.r{rank}", "w") as file:
            file.writelines(line + "\n" for line in dump(size, rank))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
