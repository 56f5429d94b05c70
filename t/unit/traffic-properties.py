"""traffic-properties.py small|paths|pairs - merges seeded random jobs with paths, sizes and pairs of ranks.

Any order, grouping and number of threads must give the same bytes, and the totals must be those that went in.
The jobs of `paths` have more files than the analyser keeps apart, and those of `pairs` more pairs."""
import collections
import os
import random
import re
import sqlite3
import subprocess
import sys

MOST_PATHS, MOST_PAIRS = 8192, 1 << 18
START_NS, WIDTH_NS, BINS = 1_600_000_000 * 10**9, 10_000_000, 4


def analyse(*words):
    return subprocess.run(["ipp-analyse", *words], check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def write_dump(name, rank, ranks, writes, peers, block):
    """`writes` has a function, a path, a bin and bytes for each request. One more path is defined and never used."""
    lines, ids = ["P=(HEX ID=2a N=(app) T=0)"], {}

    def define(text, offset=0):
        ids[text] = len(lines)
        lines.append(f"C1 FN{len(lines):x}=(F0{'=()' * (len(lines) == 1)}+{offset:x} N=({text}))+0")

    define("ipp:format=1")
    define(f"ipp:process=run=1,host=node{rank % 3},pid={rank + 1},start-ns={START_NS},duration-ns={BINS * WIDTH_NS},"
           f"mpi-rank={rank},mpi-size={ranks},end=exit")
    define(f"ipp:time-axis=start-ns={START_NS},width-ns={WIDTH_NS},bins={BINS}")
    define("ipp:counter=name=IO_WRITTEN,unit=bytes,timed=1")
    lines[-1] += " V0=(IO_WRITTEN):(0,0,0)"
    define(f"ipp:sizes=counter=IO_WRITTEN,min=1,max=1023,count={len(writes)},bytes={sum(w[3] for w in writes)}")
    define(f"ipp:mpi-peers=block={block},sent=" + " ".join(f"{peer}:1:{size}" for peer, size in peers))
    names = dict.fromkeys([*(w[0] for w in writes), *(w[1] for w in writes), f"/unused/{rank}"])
    for index, text in enumerate(names):
        define(f"ipp:frame=index={index},kind={'native' if text.isalpha() else 'path'}")
        define(text)
    for function, path, _, size in writes:
        lines += [f"C1 FN{ids[function]:x}+0", f"C2 FN{ids[path]:x}+0 V0:(1,{size:x},{size:x})"]
    define("ipp:times=" + " ".join(str(w[2]) for w in writes))
    define("ipp:end=")
    with open(name, "w") as file:
        file.write("\n".join(lines) + "\n")


def merge_in_groups(rng, files):
    files = rng.sample(files, len(files))
    while len(files) > 1:
        count = rng.randint(max(2, len(files) // 3), len(files))
        name = f"merged{len(files)}"
        analyse("--merge", "--jobs", str(rng.randint(1, 3)), "-o", name, *files[:count])
        files = files[count:]
        files.insert(rng.randint(0, len(files)), name)
    with open(files[0], "rb") as file:
        return file.read()


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def check(seed, ranks, files_each, path_of, peers_of, size=None):
    """Returns the bytes by path, and the size of the blocks of ranks."""
    rng, files, all_writes, sent = random.Random(seed), [], [], []
    for rank in range(ranks):
        writes = [(rng.choice(["save", "log"]), path_of(rng, rank, n), rng.randrange(BINS), rng.randint(1, 1023))
                  for n in range(files_each)]
        block, targets = peers_of(rng, rank)
        peers = [(peer, rng.randrange(1000)) for peer in targets]
        files.append(f"seed{seed}.r{rank}")
        write_dump(files[-1], rank, size or ranks, writes, peers, block)
        all_writes += writes
        sent += [(rank, peer, block, count) for peer, count in peers]
    whole = analyse("--merge", "--jobs", "1", *files)
    assert merge_in_groups(rng, files) == whole, f"seed {seed}: the grouping of the inputs matters"
    with open("whole", "wb") as file:
        file.write(whole)
    analyse("--db", "job.db", "whole")
    with sqlite3.connect("job.db") as db:
        by_path, timed = (dict(db.execute(f"SELECT path, sum(value) FROM {table} JOIN ipp_labels l ON l.id = labels_id GROUP BY 1"))
                          for table in ("ipp_values", "ipp_times"))
        pairs = db.execute("SELECT from_rank, to_rank, block, bytes FROM ipp_rank_pairs").fetchall()
        sizes = db.execute("SELECT sum(count), sum(bytes) FROM ipp_sizes").fetchone()
    total = sum(w[3] for w in all_writes)
    assert by_path == timed and sum(by_path.values()) == total and sizes == (len(all_writes), total), seed
    assert len(by_path) <= MOST_PATHS
    for _, path, _, _ in rng.sample(all_writes, 3):
        assert any(re.fullmatch(".*".join(map(re.escape, name.split("*"))), path) for name in by_path), path
    early = analyse("--folded", "--by", "path", "--to", "0.01", *files).splitlines()
    assert sum(int(line.split()[-1]) for line in early) == sum(w[3] for w in all_writes if w[2] == 0), seed

    block = max((item[2] for item in sent), default=1)
    while len({(a // block, b // block) for a, b, _, _ in sent}) > MOST_PAIRS:
        block *= 2
    wanted = collections.Counter()
    for a, b, _, count in sent:
        wanted[a - a % block, b - b % block, block] += count
    assert {row[:3]: row[3] for row in pairs} == wanted, f"seed {seed}: the pairs are wrong"
    for name in files:
        os.remove(name)
    return by_path, block


def no_peers(_rng, _rank):
    return 1, []


def small():
    def peers(rng, _rank):
        block = rng.choice([1] * 20 + [2, 4])
        return block, rng.choices(range(0, 70, block), k=rng.randrange(4))

    for seed, ranks in enumerate([2, 5, 9, 66]):
        by_path, _ = check(seed, ranks, 4, lambda rng, rank, n: rng.choice(["[pipe]", "/in", f"/out.{rank}"]), peers)
        assert not any("*" in path for path in by_path)


def paths():
    for seed, (ranks, path_of, wanted) in enumerate([
        (8, lambda rng, rank, n: f"/run7/out.{rank}.{n}.h5" if n else "[pipe]", {"/run7/out.*.*.h5", "[pipe]"}),
        (70, lambda rng, rank, n: f"/run/{rank}/{n}/out", {"/run/*/*/out"}),
        (3, lambda rng, rank, n: f"/tmp/{word(rank)}/x{word(n)}", {"/tmp/a/*", "/tmp/b/*", "/tmp/c/*"}),
        (2, lambda rng, rank, n: f"/tmp/{word(rank)}/{word(n)}/out", {"/tmp/a/*", "/tmp/b/*"}),
        (2, lambda rng, rank, n: f"[{rank}:{n}]", {"*"}),
    ]):
        by_path, _ = check(seed, ranks, MOST_PATHS // ranks + 20, path_of, no_peers)
        assert set(by_path) == wanted, list(by_path)[:5]
    by_path, _ = check(9, 2, MOST_PATHS // 2, lambda rng, rank, n: f"/{rank}/{n}", no_peers)
    assert len(by_path) == MOST_PATHS


def pairs():
    for seed, (ranks, each, wanted) in enumerate([(32, 8192, 1), (33, 8192, 2)]):
        _, block = check(seed, ranks, 3, lambda rng, rank, n: "/out", lambda rng, rank, each=each: (1, range(each)), each)
        assert block == wanted, block


{"small": small, "paths": paths, "pairs": pairs}[sys.argv[1]]()
