"""What the analyser's benchmarks share."""
import os
import resource
import statistics
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
IPP = os.environ.get("IPP_BUILD", str(HERE / "../../build")) + "/bin/ipp"
ANALYSE = IPP + "-analyse"


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def cpu_seconds(command: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True, timeout=600)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def alternate(commands: list[list[str]], runs: int = 5) -> list[float]:
    rounds = [list(map(cpu_seconds, commands)) for _ in range(int(os.environ.get("RUNS", runs)))]
    return list(map(statistics.median, zip(*rounds)))


def show(name: str, figure: float, limit: int, unit: str, detail: str) -> None:
    print(f"  {name:24}{figure:8.1f}{unit:3} {'MISS' if figure > limit else 'ok  '} (at most {limit})  {detail}", flush=True)


def cost(command: list[str]) -> tuple[float, float]:
    """Returns the CPU seconds and the peak megabytes of one run.

    It goes through time(1), since a child of this process would start out with this process's own peak.
    """
    seconds = cpu_seconds(["time", "-f", "%M", "-o", "peak", *command])
    with open("peak") as peak:
        return seconds, int(peak.read()) * 1024 / 1e6


def megabytes(command: list[str]) -> float:
    return cost(command)[1]
