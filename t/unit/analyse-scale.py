"""analyse-scale.py write SHAPE SIZE FOLDER: writes dumps that are large in one dimension.
analyse-scale.py compare [SHAPE...]: runs every command on each shape at its usual size and at ten times that, and fails
if the CPU time grows more than 30 times. A cost that is quadratic grows a hundred times."""
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable

EPOCH_NS, BIN_NS = 1_800_000_000 * 10**9, 10**7
APP = "/opt/none/app"


class Dump:
    def __init__(self, process: str = "run=1,pid=1", counters: Iterable[str] = ("PERF_TICKS",), bins: int = 10) -> None:
        self.lines = ["P=(HEX ID=1 N=(app) T=0.005000)"]
        self.files: dict[str, int] = {}
        self.frames: dict[tuple[str, str], int] = {}
        self.bins, self.amounts, self.counters = bins, 0, list(counters)
        self.fact("format=1")
        self.fact(f"process=host=h,program=app,end=exit,start-ns={EPOCH_NS},duration-ns={bins * BIN_NS - 1},{process}")
        self.fact(f"time-axis=start-ns={EPOCH_NS},width-ns={BIN_NS},bins={bins}")
        for index, name in enumerate(self.counters):
            self.fact(f"counter=name={name},timed=1" + ",unit=nanoseconds,period=5000000,method=sampled" * (name == "PERF_TICKS"))
            self.lines[-1] += f" V{index:x}=({name}):(0,0,0)"

    def file(self, path: str) -> str:
        definition = "" if path in self.files else f"=({path})"
        return f"F{self.files.setdefault(path, len(self.files)):x}{definition}"

    def fact(self, text: str, path: str = "") -> None:
        self.lines.append(f"C1 FN{len(self.lines):x}=({self.file(path)}+0 N=(ipp:{text}))+0")

    def node(self, depth: int, name: str, has_value: bool = True, path: str = APP) -> None:
        number = self.frames.setdefault((name, path), len(self.lines))
        definition = f"=({self.file(path)}+{4096 + 16 * number:x} N=({name}))" if number == len(self.lines) else ""
        values = "".join(f" V{index:x}:({self.bins:x},{self.bins:x},0)" for index in range(len(self.counters) * has_value))
        self.amounts += len(self.counters) * has_value
        self.lines.append(f"C{depth:x} FN{number:x}{definition}+0{values}")

    def leaves(self, count: int) -> "Dump":
        self.node(1, "main")
        for index in range(count):
            self.node(2, f"f{index}")
        return self

    def text(self) -> str:
        spread = "".join(f"{index}:1;" for index in range(self.bins - 1)) + str(self.bins - 1)
        for start in range(0, self.amounts, 100):
            self.fact("times=" + " ".join([spread] * min(100, self.amounts - start)))
        self.fact("end=")
        return "\n".join(self.lines) + "\n"


def each(step: Callable[[Dump, int], object], counters: Iterable[str] = ("PERF_TICKS",)) -> Callable[[int], list[Dump]]:
    """Returns the shape of one dump in which main is followed by so many steps."""
    def shape(size: int) -> list[Dump]:
        dump = Dump(counters=counters, bins=2).leaves(1)
        for index in range(size):
            step(dump, index)
        return [dump]
    return shape


def chain(name: Callable[[int], str]) -> Callable[[int], list[Dump]]:
    def shape(size: int) -> list[Dump]:
        dump = Dump()
        for index in range(size):
            dump.node(index + 1, name(index), index + 1 == size)
        return [dump]
    return shape


def bushy(dump: Dump, index: int) -> None:
    """Each step is one more stack of a tree with eight children to a node."""
    digits = f"{index:07o}"
    for depth in range(len(digits.rstrip("0") or "0") - 1, len(digits)):
        dump.node(depth + 2, f"f{depth}_{digits[depth]}", depth + 1 == len(digits))


def labelled(labels: Callable[[int], str]) -> Callable[[int], list[Dump]]:
    return each(lambda dump, i: (dump.fact(f"labels={labels(i)}"), dump.leaves(2)))


def in_object(name: Callable[[int], str], path: Callable[[int], str], build: Callable[[int], int]) -> Callable[[int], list[Dump]]:
    def step(dump: Dump, index: int) -> None:
        dump.fact(f"object=build-id={build(index):040x},vaddr=0", path(index))
        for start in range(4):
            dump.fact(f"function=start={4 * index + start},size=1,name=stored{index}_{start}", path(index))
        dump.node(1, name(index), path=path(index))
    return each(step)


def processes(fields: Callable[[int], str]) -> Callable[[int], list[Dump]]:
    return lambda size: [Dump(f"pid={i + 1},{fields(i)}").leaves(3) for i in range(size)]


def long_names(size: int) -> list[Dump]:
    dump = Dump()
    for index in range(10):
        for name in (f"_ZN1n1fI{'1a' * (size // 20)}EEv{index + 1}", f"f{index}{'.x_' * (size // 3)}", f"g{index}{'.part.1' * (size // 7)}x",
                     f"h{index}{'a<' * (size // 4)}{'>' * (size // 4)}"):
            dump.node(1, name)
    return [dump]


SHAPES: dict[str, tuple[int, Callable[[int], list[Dump]]]] = {
    "nodes": (20000, each(bushy)),
    "depth": (9000, chain(lambda i: f"f{i}")),
    "recursion": (9000, chain(lambda i: f"f{i % 3}")),
    "fan-out": (5000, each(lambda dump, i: dump.node(2, f"f{i}"))),
    "fan-in": (5000, each(lambda dump, i: (dump.node(1, f"f{i}"), dump.node(2, "callee")))),
    "parts": (5000, each(lambda dump, i: dump.node(2, f"f{i}.part.0"), ["CALLS"])),
    "objects": (3000, in_object(lambda i: f"f{i}", lambda i: f"/opt/none/lib{i}.so", lambda i: i)),
    "namesakes": (3000, in_object(lambda i: "f", lambda i: f"/opt/none/{i}/lib.so", lambda i: i)),
    "copies": (3000, in_object(lambda i: f"f{i}", lambda i: f"/opt/none/{i}/lib.so", lambda i: 1)),
    "threads": (4000, labelled(lambda i: f"thread={i + 1},tid={i + 1},thread-name=t{i}")),
    "thread-names": (4000, labelled(lambda i: f"thread-name=t{i}")),
    "regions": (4000, labelled(lambda i: f"thread=1,region=r{i}")),
    "paths": (4000, labelled(lambda i: f"thread=1,path=/data/{i % 50}/out.{i}")),
    "warnings": (4000, each(lambda dump, i: dump.fact(f"warning=Number {i}."))),
    "losses": (4000, each(lambda dump, i: dump.fact(f"loss=counter=PERF_TICKS,cause=c{i},count=1"))),
    "counters": (25, lambda size: [Dump(counters=[f"C{i}" for i in range(size)], bins=2).leaves(1000)]),
    "bins": (100, lambda size: [Dump(bins=size).leaves(1000)]),
    "name-length": (20000, long_names),
    "children": (500, processes(lambda i: f"run=1,ppid={i}")),
    "runs": (500, processes(lambda i: f"run={i}")),
    "ranks": (500, processes(lambda i: f"run={i},mpi-rank={2 * i},host=h{i // 2}")),
}

COMMANDS = ["--text", "--folded", "--pprof -o out", "--callgrind", "--json", "--db out", "--sqlite", "--merge", "--merge --jobs 2",
            "--text -b {}", "--folded -b {} --fail-above 1000%", "--json --split-recursion", "--json --fold-templates",
            "--json --focus . --hide f1$ --ignore f2$", "--json -ml", "--json -mr s/f/g/", "--json -ma main>f.*/new", "--json --igprof",
            "--json --from 50%", "--flat --by thread", "--flat --by process", "--flat --by region", "--flat --by path",
            "--flat --by host", "--flat --by line"]


def write(shape: str, size: int, folder: str) -> None:
    os.mkdir(folder)
    for index, dump in enumerate(SHAPES[shape][1](size)):
        with open(f"{folder}/run.p{index + 1}", "w") as out:
            out.write(dump.text())


def cpu_seconds(command: str, folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(["ipp-analyse", *command.format(folder).split(), "--", folder], stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE, text=True, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (20, 20)))
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0, (command, folder, done.returncode, done.stderr[-500:])
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(shape: str) -> bool:
    small, large = f"{shape}.1", f"{shape}.10"
    write(shape, SHAPES[shape][0], small)
    write(shape, 10 * SHAPES[shape][0], large)
    is_linear = True
    for command in COMMANDS + ["--imbalance --by thread"] * shape.startswith("thread") + ["--imbalance"] * (shape == "ranks"):
        for _ in range(3):  # a busy machine can slow one run
            usual, tenfold = cpu_seconds(command, small), cpu_seconds(command, large)
            if tenfold <= 30 * usual:
                break
        else:
            print(f"{shape}: {command} takes {usual:.3f} s, and {tenfold:.3f} s at ten times the size", flush=True)
            is_linear = False
    shutil.rmtree(small)
    shutil.rmtree(large)
    return is_linear


if sys.argv[1] == "write":
    write(sys.argv[2], int(sys.argv[3]), sys.argv[4])
else:
    sys.exit(not all([compare(shape) for shape in sys.argv[2:] or SHAPES]))
