"""random_job.py SEED RANK - prints the lines for `dump` of one rank of a random job; see t/dumps.sh.

properties.py imports it for the job's stacks. Totals stay below 1 KiB, so that pages show them unrounded."""
import collections
import random
import sys

RANKS = 3
BINS = 10  # of 10 ms
COUNTERS = {"PERF_TICKS": "unit=nanoseconds,period=5000000,method=sampled", "MEM_TOTAL": "unit=bytes",
            "MEM_LIVE": "unit=bytes", "MEM_PEAK": "unit=bytes", "MEM_TEMP": "unit=bytes", "CYCLES": "method=sampled",
            "INSTRUCTIONS": "method=sampled", "MPI_BYTES": "unit=bytes", "IO_TIME": "unit=nanoseconds", "IO_READ": "unit=bytes"}
LIBRARIES = {**dict.fromkeys("main alpha beta gamma delta std::fill".split(), "app"),
             **{f"axpy{i}": "libblas.so" for i in range(7)}, "PMPI_Wait": "libmpi.so.40"}
OVERHEAD = "[overhead]"

# `costs` has a count and a value for each counter.
Stack = collections.namedtuple("Stack", "frames rank thread region state costs bin path peer")


def stacks(seed):
    rng = random.Random(seed)
    for rank in range(RANKS):
        for _ in range(rng.randint(6, 14)):
            frames = ["main"] * (rng.random() < 0.9) + rng.choices(list(LIBRARIES)[1:-1], k=rng.randint(1, 5))
            costs = {name: (rng.randint(1, 5), rng.randint(1, 24)) if rng.random() < 0.7 else (0, 0) for name in COUNTERS}
            costs["PERF_TICKS"] = (costs["PERF_TICKS"][1],) * 2
            kind = rng.random()
            if kind < 0.2:
                frames.append("PMPI_Wait")
            elif kind < 0.3:
                frames.append(OVERHEAD)
                costs = {name: cost if name == "PERF_TICKS" else (0, 0) for name, cost in costs.items()}
            yield Stack(tuple(frames), rank, rng.randint(1, 2), rng.choice(["setup", "step"]),
                        rng.choice(["user", "waiting"]), costs, rng.randrange(BINS), rng.choice(["/a", "/a/b", "[pipe]"]),
                        rng.randrange(RANKS))


def standing(job):
    """Each thread stands in its last stack that is the program's."""
    return list({(s.rank, s.thread): s for s in job if s.frames[-1] != OVERHEAD}.values())


def main(seed, rank):
    own = [stack for stack in stacks(seed) if stack.rank == rank]
    print(f"!process=run=1,host=h,pid={rank + 1},start-ns={10**9},duration-ns={BINS * 10**7},mpi-rank={rank},mpi-size={RANKS}")
    print(f"!time-axis=start-ns={10**9},width-ns={10**7},bins={BINS}")
    for name, declaration in COUNTERS.items():
        print(f"!counter=name={name},{declaration}{'' if name == 'MEM_PEAK' else ',timed=1'}")
    print("!counter=name=THREAD_STACKS")
    peak = sum(stack.costs["MEM_PEAK"][1] for stack in own)
    print(f"!heap-point=time-ns=9,heap={peak}\n!heap-peak=time-ns=5,heap={peak}")
    for stack in own:
        print("!mpi-peers=block=1,sent={}:{}:{}".format(stack.peer, *stack.costs["MPI_BYTES"]))
        print(f"!labels=thread={stack.thread},thread-name=app,region={stack.region},state={stack.state},path={stack.path}")
        print(";".join(name if name == OVERHEAD else f"{name}@/opt/none/{LIBRARIES[name]}" for name in stack.frames),
              *(f"{count},{value}" for count, value in stack.costs.values()), int(stack in standing(own)))
        print(f"!times={stack.bin}*{len(COUNTERS) - 1}")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
