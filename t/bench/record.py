"""Measures what recording costs. ipp(7) gives the method and the figures."""
import gzip
import itertools
import os
import resource
import shutil
import signal
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("IPP_BUILD", HERE.parent.parent / "build")).resolve()
IPP = str(BUILD / "bin" / "ipp")
RUNS = int(os.environ.get("RUNS", "5"))
SHARED_RUNS = (RUNS + 1) // 2
MEMORY_CAP = 8 << 30
LIMIT = ["timeout", "-k", "5", "600"]


def ipp(*options: str) -> list[str]:
    return [IPP, "-q", "-o", "ipp.gz", *options]


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def start(command: list[str], folder: str = ".") -> subprocess.Popen[bytes]:
    return subprocess.Popen(LIMIT + command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                            stderr=subprocess.DEVNULL, cwd=folder, start_new_session=True)


def finish(child: subprocess.Popen[bytes]) -> resource.struct_rusage:
    _, child.returncode, usage = os.wait4(child.pid, 0)
    if child.returncode:
        sys.exit(f"bench: failed: {child.args!r}")
    return usage


def seconds(usage: resource.struct_rusage) -> float:
    return usage.ru_utime + usage.ru_stime


def alternate(commands: list[list[str]], runs: int = RUNS) -> list[float]:
    """The median CPU time of each command, all of its processes included, over alternating runs."""
    times = [[seconds(finish(start(command))) for command in commands] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*times)]


def together(commands: list[list[str]], runs: int = SHARED_RUNS) -> list[float]:
    """The mean CPU time of each command. All are repeated at once on one core, where they meet the same noise, until
    the slowest has had its runs. Each run starts in an empty folder."""
    core = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    times: list[list[float]] = [[] for _ in commands]
    running: dict[int, tuple[int, subprocess.Popen[bytes], str]] = {}

    def begin(index: int) -> None:
        folder = tempfile.mkdtemp(dir=".")
        child = start(core + commands[index], folder)
        running[child.pid] = index, child, folder

    try:
        for index in range(len(commands)):
            begin(index)
        while min(map(len, times)) < runs:
            ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
            assert ended
            index, child, folder = running.pop(ended.si_pid)
            times[index].append(seconds(finish(child)))
            shutil.rmtree(folder)
            begin(index)
    finally:
        for _, child, _ in running.values():
            os.killpg(child.pid, signal.SIGKILL)
            child.wait()
    return list(map(statistics.mean, times))


def percent_added(commands: list[list[str]]) -> list[float]:
    """What each later command takes beyond the first. Such small differences need more runs."""
    first, *others = together(commands, RUNS)
    return [100 * (time / first - 1) for time in others]


def foreign(name: str) -> Path | None:
    """The folder with those programs from conda-forge."""
    if not shutil.which("micromamba"):
        print(f"  skipped: {name} comes from conda-forge, which needs micromamba")
        return None
    output(str(HERE.parent / "foreign.sh"), name, str(BUILD / "foreign" / name))
    return BUILD / "foreign" / name


def here(name: str) -> str:
    return str(Path(name).resolve())


def show(name: str, figure: float, target: float, unit: str, detail: str) -> None:
    verdict = "ok  " if figure <= target else "MISS"
    print(f"  {name:24}{figure:8.3f}{unit:3} {verdict} (at most {target:.3g})  {detail}", flush=True)


def make_workloads() -> dict[str, list[str]]:
    output("cc", "-O2", "-pthread", str(HERE / "churn.c"), "-o", "churn")
    output("cc", "-O2", str(HERE / "hold.c"), "-o", "hold")
    output("g++", "-E", str(HERE / "templates.cc"), "-o", "t.ii")
    workloads = {
        "churn": [here("churn"), "5000000", "32", "1"],
        "churn, two threads": [here("churn"), "5000000", "32", "2"],
        "interpreter": ["/usr/bin/python3", str(HERE / "objects.py")],
        "compiler": [output("g++", "-print-prog-name=cc1plus"), "-quiet", "-O2", "-fpreprocessed", here("t.ii"),
                     "-o", "/dev/null"],
        "Gmsh": ["gmsh", "-3", str(HERE / "holes.geo"), "-v", "0", "-format", "msh", "-o", "/dev/null"],
    }
    if pythia := foreign("pythia"):
        output("g++", "-O2", f"-I{pythia}/include", str(HERE / "pythia.cc"), f"-L{pythia}/lib",
               f"-Wl,-rpath,{pythia}/lib", "-lpythia8", "-o", "pythia")
        workloads["Pythia"] = [here("pythia"), f"{pythia}/share/Pythia8/xmldoc", "300"]
    return workloads


def heap(workloads: dict[str, list[str]]) -> None:
    print("-mp added cost / heaptrack --raw added cost")
    peers = {"heaptrack": ["heaptrack", "--raw", "-o", "heaptrack"]}
    if shutil.which("igprof"):
        peers["igprof"] = ["igprof", "-mp", "-z", "-o", "igprof.gz"]
    targets = {"churn, two threads": 1 / 8, "interpreter": 1 / 7}
    added = {}
    for name, command in workloads.items():
        mode = ipp("-mp", "--no-python") if name == "interpreter" else ipp("-mp")  # the peers lack Python's frames too
        measure = alternate if name == "churn, two threads" else together
        native, ours, *theirs = measure([prefix + command for prefix in [[], mode, *peers.values()]])
        added[name] = ours - native
        detail = "".join(f", {peer} +{time - native:.2f} s" for peer, time in zip(peers, theirs))
        show(name, added[name] / (theirs[0] - native), targets.get(name, 1 / 4), "",
             f"native {native:.2f} s, ipp +{added[name]:.2f} s{detail}")
    print("cost per allocation with two threads, which share no journal / with one")
    native, ours = alternate([workloads["churn"], ipp("-mp", *workloads["churn"])])
    print(f"  {added['churn, two threads'] / 10e-3:.0f} ns / {(ours - native) / 5e-3:.0f} ns", flush=True)


def cpu(workloads: dict[str, list[str]]) -> None:
    print("-pp added cost")
    profiler = output("cc", "-print-file-name=libprofiler.so.0")
    gperftools = ["env", f"LD_PRELOAD={profiler}", "CPUPROFILE=cpu.prof", "CPUPROFILE_FREQUENCY=200"]
    for name in "interpreter", "compiler":
        prefixes = [[], ipp("-pp"), ipp("-pp", "--sample-heap", "512K"), gperftools]
        ours, with_heap, theirs = percent_added([prefix + workloads[name] for prefix in prefixes])
        show(name, ours, 1, " %", f"gperftools at the same rate {theirs:.2f} %")
        show("with --sample-heap 512K", with_heap, 3 if name == "compiler" else 5, " %", "")


def python(_: dict[str, list[str]]) -> None:
    """memray needs the interpreter that it was built for, so all of these run that one."""
    print("Python's frames, on the interpreter workload")
    if not (peers := foreign("python-peers")):
        return
    interpreter, script = str(peers / "bin" / "python"), str(HERE / "objects.py")
    memray = [interpreter, "-m", "memray", "run", "--native", "-q", "-f", "-o", "memray.bin"]
    plain = [interpreter, script]
    native, ours, without, theirs = together([plain, ipp("-mp", *plain), ipp("-mp", "--no-python", *plain),
                                              [*memray, script]], 1)
    show("-mp / memray --native", (ours - native) / (theirs - native), 1 / 5, "",
         f"native {native:.2f} s, ipp +{ours - native:.2f} s, with --no-python +{without - native:.2f} s, "
         f"memray +{theirs - native:.2f} s")
    pymalloc = ["env", "-u", "PYTHONMALLOC"]
    native, ours, theirs = together([pymalloc + plain, pymalloc + ipp("--python-heap", *plain),
                                     [*pymalloc, *memray, "--trace-python-allocators", script]], 1)
    show("--python-heap / memray", (ours - native) / (theirs - native), 1 / 5, "",
         f"native {native:.2f} s, ipp +{ours - native:.2f} s, memray +{theirs - native:.2f} s")
    ours, without = percent_added([plain, ipp("-pp", *plain), ipp("-pp", "--no-python", *plain)])
    show("-pp", ours, 1.5, " %", f"with --no-python {without:.2f} %")
    print("-mp on a program without Python, over the same with --no-python")
    churn = [here("churn"), "2000000", "32", "1"]
    show("churn", percent_added([ipp("-mp", "--no-python", *churn), ipp("-mp", *churn)])[0], 1, " %", "")


def modes(workloads: dict[str, list[str]]) -> None:
    print("added cost of the other modes on the compiler, which gives them little to record")
    names = ["--mmap", "-fd", "--io", "--throws", "--regions"]
    native, *ours = together([prefix + workloads["compiler"] for prefix in [[], *map(ipp, names)]], 1)
    for name, time in zip(names, ours):
        show(name, 100 * (time / native - 1), 3, " %", "")
    # -pr samples by elapsed time, so each program that shares the core adds to its samples.
    native, time = together([workloads["compiler"], ipp("-pr", *workloads["compiler"])])
    show("-pr", 100 * (time / native - 1), 3, " %", "with twice its usual samples")


def time_axis(workloads: dict[str, list[str]]) -> None:
    print("share of the run that the library spends on the time axis, and on checkpoints")
    library = BUILD / "t" / "stopwatch" / "libipp.so"
    for name, mode in itertools.product(("churn", "interpreter", "compiler"), ("-pp", "-mp")):
        shares = []
        for _ in range(RUNS):
            Path("ipp.gz").unlink(missing_ok=True)
            finish(start(["env", f"LD_PRELOAD={library}", f"IPP_OPTIONS={mode} -q -o ipp.gz", *workloads[name]]))
            *parts, whole = map(int, Path("stopwatch").read_text().split())
            shares.append([100 * part / whole for part in parts])
        axis, checkpoints = map(statistics.median, zip(*shares))
        show(f"axis, {name} {mode}", axis, 0.1, " %", "")
        show("checkpoints", checkpoints, 0.5, " %", "with the readings of the resident size")


def added_bytes(command: list[str]) -> int:
    """GNU time is small; a child of this script would start from the script's own resident size."""
    peaks = []
    for prefix in [], ipp("-mp"):
        finish(start(["time", "-f", "%M", "-o", "peak", *prefix, *command]))
        peaks.append(int(Path("peak").read_text()))
    return 1024 * (peaks[1] - peaks[0])


def memory(workloads: dict[str, list[str]]) -> None:
    print("-mp added memory / (32 bytes per block at the peak + 96 per node + 8 MB)")
    for name, command in {**workloads, "3 M live blocks": ["./hold", "3000000"]}.items():
        added = added_bytes(command)
        with gzip.open("ipp.gz", "rt", errors="replace") as dump:
            lines = dump.readlines()
        blocks = sum(int(line.partition(" V3:(")[2].partition(",")[0] or "0", 16) for line in lines)
        show(name, added / (32 * blocks + 96 * len(lines) + 8e6), 1, "",
             f"+{added / 1e6:.1f} MB, {blocks} blocks, {len(lines)} nodes")
    short, long = (added_bytes(["./churn", count, "32", "1"]) for count in ("2000000", "20000000"))
    print(f"  ten times as long a run: +{short / 1e6:.1f} MB, then +{long / 1e6:.1f} MB")


def startup(_: dict[str, list[str]]) -> None:
    print("start and exit on /bin/true, added")
    native, *ours = alternate([["/bin/true"], ipp("-pp", "/bin/true"), ipp("-mp", "/bin/true")], 40 * RUNS)
    for mode, time in zip(("-pp", "-mp"), ours):
        show(mode, 1000 * (time - native), 3, " ms", "")


def scaling(_: dict[str, list[str]]) -> None:
    print("-mp added cost at ten times the work / before")
    pairs = {"allocations": [[here("churn"), count, "32", "1"] for count in ("1000000", "10000000")],
             "live blocks": [[here("hold"), count] for count in ("2000000", "20000000")]}
    for name, (small, large) in pairs.items():
        times = together([small, ipp("-mp") + small, large, ipp("-mp") + large])
        before, after = times[1] - times[0], times[3] - times[2]
        show(name, after / before, 12, "", f"+{before:.2f} s, then +{after:.2f} s")


def main() -> None:
    figures = {figure.__name__: figure for figure in (heap, cpu, python, modes, time_axis, memory, startup, scaling)}
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    os.environ.update(PYTHONMALLOC="malloc", PYTHONHASHSEED="0", OMP_NUM_THREADS="1")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        workloads = make_workloads()
        for name in os.environ.get("FIGURES", " ".join(figures)).split():
            figures[name](workloads)


if __name__ == "__main__":
    main()
