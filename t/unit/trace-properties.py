#!/usr/bin/env python3
"""Writes random traces by ipp-trace(5) alone: both exports must hold exactly their spans, and damage must be seen."""
import importlib
import random
import subprocess
import sys

sys.dont_write_bytecode = True
tracks = importlib.import_module("trace-tracks")


def number(n):
    return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + number(n >> 7)


def fields(*values):
    return b"".join(number(v) if isinstance(v, int) else number(len(v)) + v.encode() for v in values)


def record(kind, payload):
    return number(kind) + number(len(payload)) + payload


def sealed(data):
    checksum = 2166136261
    for byte in data:
        checksum = (checksum ^ byte) * 16777619 % 2**32
    return data + record(1, number(checksum))


def random_thread(rng, thread, ticks, ids):
    """Its records, and its (begin, end, path) in ticks."""
    stack = [(region, 0) for region in rng.sample(ids, rng.randrange(3))]
    unlogged, now, records, spans = len(stack), 0, [], []

    def leave(time):
        spans.append((stack[-1][1], time, "/".join(f"r{region}" for region, _ in stack[-3:])))
        stack.pop()

    while unlogged or not spans or rng.random() < 0.7:
        block = fields(thread, 100 + thread, "t", now)
        for _ in range(rng.randrange(20)):
            step = rng.choice([0, 1, rng.randrange(ticks // 4000)])
            now += step
            if not stack or rng.random() < 0.45:
                stack.append((rng.choice(ids), now))
                block += fields(step << 2 | 1, stack[-1][0])
                continue
            block += fields(step << 2) if len(stack) > unlogged else fields(step << 2 | 2, stack[-1][0])
            leave(now)
            unlogged = min(unlogged, len(stack))
        records.append(record(4, block))
    while stack:
        leave(ticks)
    return records, spans


def random_trace(rng, rank, begin):
    ticks, duration = rng.randrange(10**4, 10**15), rng.randrange(10**3, 10**14)
    ids = rng.sample(range(1, 2**28), 4)
    queues = [[record(3, fields(i, f"r{i}", "", "", 0, "a later field")) for i in ids], [record(99, b"unknown")]]
    spans = []
    for thread in range(1, rng.randrange(2, 5)):
        records, found = random_thread(rng, thread, ticks, ids)
        queues.append(records)
        spans += [(f"rank {rank}: p|thread {thread}: t", begin + a * duration // ticks, begin + b * duration // ticks, path)
                  for a, b, path in found]
    data = b"ipp-trace\n" + number(1) + record(2, fields(
        "0" * 16, f"host{rank % 2}", 7, rank, rank + 1, 0, "p", "p", "exit", 10**18 + begin, duration, ticks, 0))
    while any(queues):
        data += rng.choice([queue for queue in queues if queue]).pop(0)
    return sealed(data), spans


def export(form, output, *inputs):
    return subprocess.run(["ipp-analyse", "--trace", form, "-o", output, *inputs], capture_output=True, text=True,
                          errors="replace", check=False)


def save(path, data):
    with open(path, "wb") as file:
        file.write(data)
    return path


for seed in range(12):
    rng = random.Random(seed)
    made = [random_trace(rng, rank, rng.randrange(10**9) if rank else 0) for rank in range(rng.randrange(1, 5))]
    paths = [save(f"{rank}.trace", data) for rank, (data, _) in enumerate(made)]
    rng.shuffle(paths)
    for form in "json", "otf2":
        run = export(form, f"{seed}.{form}", *paths)
        assert run.returncode == 0, (seed, run.stderr)
        got = sorted((tracks.title(track), *rest) for track, *rest in tracks.spans(f"{seed}.{form}"))
        assert got == sorted(span for _, spans in made for span in spans), (seed, form)
        assert ("hosts' clocks" in run.stderr) == (len(made) > 1), run.stderr

    data = made[0][0]
    for _ in range(4):
        at = rng.randrange(len(data))
        for damaged in data[:at], data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1:]:
            run = export("json", "bad.json", save("bad.trace", damaged))
            assert run.returncode == 1 and "bad.trace: " in run.stderr, (seed, at, run)
            run = export("json", "bad.json", "--salvage", "bad.trace")
            assert run.returncode in (0, 1) and "bad.trace: " in run.stderr, (seed, at, run)
            if run.returncode == 0:
                tracks.spans("bad.json")
