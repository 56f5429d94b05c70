"""Measures what -pg, -finst and --count add to one call, in CPU time. ipp(7) gives the figures."""
import os
import shutil
import tempfile

from record import HERE, alternate, ipp, output, show

SOURCE = str(HERE / "calls.c")


def per_call(calls: int, commands: list[list[str]]) -> list[float]:
    """Nanoseconds per call of each command, less what it takes to start and end."""
    times = alternate([[*command, str(count)] for command in commands for count in (calls, 32)])
    return [(long - short) * 1e9 / calls for long, short in zip(times[::2], times[1::2])]


def main() -> None:
    for name, flags in ("plain", []), ("pg", ["-pg"]), ("finst", ["-finstrument-functions"]):
        output("cc", "-O2", "-DWHOLE", *flags, SOURCE, "-o", name)
    output("cc", "-O2", "-DLIBRARY", "-shared", "-fPIC", SOURCE, "-o", "libsteps.so")
    output("cc", "-O2", SOURCE, "./libsteps.so", "-o", "linked")
    print("Added to each call:")

    plain, glibc, ours = per_call(100_000_000, [["./plain"], ["./pg"], ipp("-pg", "./pg")])
    show("-pg", ours - plain, glibc - plain, "ns", "the target is glibc's mcount")

    alone, counted = per_call(100_000_000, [["./linked"], ipp("--count", "step*", "./linked")])
    show("--count", counted - alone, 15, "ns", f"a call alone takes {alone:.1f} ns")

    if not shutil.which("uftrace"):
        print("  -finst: skipped, as uftrace is not installed")
        return
    uftrace = ["uftrace", "record", "--no-libcall", "--no-event", "./finst"]
    alone, theirs, ours = per_call(5_000_000, [["./finst"], uftrace, ipp("-finst", "./finst")])
    show("-finst", ours - alone, (theirs - alone) / 2, "ns", f"uftrace record adds {theirs - alone:.1f} ns")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
