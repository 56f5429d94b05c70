"""Writes dumps with a time axis whose answers are known, and checks what must hold for any of them.

analyse-times.py ranges|merging|database [ROUNDS]   checks one property on seeded random jobs
analyse-times.py scene NAME                         prints the dump of a run with known phases
analyse-times.py job FOLDER RANKS                   writes a job that hangs in a barrier, which rank 17 has not reached
"""
import collections
import json
import os
import random
import sqlite3
import subprocess
import sys

EPOCH = 1_800_000_000 * 10**9
STEP = 10**7
COUNTERS = [('PERF_TICKS', 'unit=nanoseconds,period=5000000,method=sampled,timed=1'), ('MEM_LIVE', 'unit=bytes,timed=1'),
            ('MEM_MAX', 'unit=bytes,combine=max'), ('THREAD_STACKS', 'unit=count')]


def dump(process, start, duration, width, stacks):
    """`stacks` holds (labels, frames, counter, {bin: (count, value)}); a counter without times has one bin."""
    first = start // width * width
    lines = ['P=(HEX ID=1 N=(app) T=0.005000)', 'C1 FN0=(F0=()+0 N=(ipp:format=1))+0']
    frames, items = {}, []

    def fact(text):
        lines.append(f'C1 FN{len(lines):x}=(F0+0 N=(ipp:{text}))+0')

    fact(f'process={process},host=h,program=app,start-ns={start},duration-ns={duration}')
    fact(f'time-axis=start-ns={first},width-ns={width},bins={(start + duration - first) // width + 1}')
    for index, (name, fields) in enumerate(COUNTERS):
        fact(f'counter=name={name},{fields}')
        lines[-1] += f' V{index}=({name}):(0,0,0)'
    fact(f'resident-sizes=0:1024 {duration // 2000000}:4096')
    for labels, stack, counter, parts in stacks:
        fact(f'labels={labels}')
        for depth, name in enumerate(stack, 1):
            if name in frames:
                lines.append(f'C{depth:x} FN{frames[name]:x}+0')
                continue
            offset = 1 + int.from_bytes(name.encode(), 'big') % 1000003
            file = 'F1' if frames else 'F1=(/opt/none/app)'
            frames[name] = len(lines)
            lines.append(f'C{depth:x} FN{len(lines):x}=({file}+{offset:x} N=({name}))+0')
        count, value = (sum(part[i] for part in parts.values()) for i in (0, 1))
        lines[-1] += f' V{counter}:({count:x},{value:x},{value + (counter == 1):x})'
        if counter < 2:
            *early, last = sorted(parts)
            items.append(';'.join([f'{bin}:{parts[bin][0]}:{parts[bin][1]}' for bin in early] + [str(last)]))
    fact('times=' + ' '.join(items))
    fact('end=')
    return '\n'.join(lines) + '\n'


def random_job(rng, folder, count, has_ranks):
    """Returns the paths, each part as (time, stack, counter, value), and the job's start and duration."""
    os.mkdir(folder)
    paths, parts, spans = [], [], []
    for index in range(count):
        start, width = EPOCH + rng.randrange(10**9), STEP << rng.randrange(3)
        duration = rng.randrange(10**9, 4 * 10**9)
        first, stacks = start // width * width, []
        for _ in range(rng.randrange(1, 9)):
            stack = ['main'] + rng.choices(['a', 'b', 'c', 'MPI_Wait'], k=rng.randrange(4))
            counter, own, held = rng.randrange(3), {}, 0
            for bin in sorted(rng.sample(range((start + duration - first) // width), rng.randrange(1, 6) if counter < 2 else 1)):
                change = rng.randrange(-held, 9) if counter == 1 else rng.randrange(1, 9)
                held += change
                own[bin] = (change, change * (8 if counter else 1))
                parts.append((first + bin * width, ';'.join(stack), counter, own[bin][1]))
            stacks.append((f'thread={rng.randrange(1, 3)},state={rng.choice(["user", "kernel"])}', stack, counter, own))
        rank = f',mpi-rank={index},mpi-size={count}' if has_ranks else ''
        paths.append(f'{folder}/{index}')
        spans.append((start, start + duration))
        with open(paths[-1], 'w') as out:
            out.write(dump(f'run=1,pid={index + 1},end=exit{rank}', start, duration, width, stacks))
    origin = min(start for start, _ in spans)
    return paths, parts, origin, max(end for _, end in spans) - origin


def analyse(*arguments):
    done = subprocess.run(['ipp-analyse', *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, (arguments, done.returncode, done.stderr)
    return done.stdout


def folded(*arguments):
    return {stack: int(value) for stack, value in (line.rsplit(' ', 1) for line in analyse('--folded', *arguments).splitlines())}


def total(pairs):
    sums = collections.Counter()
    for key, value in pairs:
        sums[key] += value
    return {key: value for key, value in sums.items() if value}


def same(expected, got):
    assert expected == got, f'expected {expected}\n     got {got}'


def open_database(name, *arguments):
    analyse('--db', name, *arguments)
    return sqlite3.connect(name)


def ranges(rng, name, paths, parts, origin, duration):
    """A range has the parts between the edges that are nearest to its ends, so ranges add up to the whole."""
    start, width, bins = open_database(f'{name}.db', *paths).execute('SELECT start_ns, width_ns, bins FROM ipp_axis').fetchone()
    analyse('--merge', '-o', f'{name}.gz', *paths)
    low, high = rng.randrange(2, bins // 2), rng.randrange(bins // 2 + 1, bins - 2)
    near = [start + edge * width - origin + rng.randrange(-width // 3, width // 3) for edge in (low, high)]
    first, second = f'{near[0] / 1e6:.3f}MS', f'{100 * near[1] / duration:.6f}%'
    pieces = [(0, low, ['--to', first]), (low, high, ['--from', first, '--to', second]), (high, bins, ['--from', second])]
    for counter in (0, 1):
        for begin, end, options in pieces:
            wanted = total((stack, value) for time, stack, own, value in parts
                           if own == counter and begin <= max(0, time - start) // width < end)
            inputs = rng.choice([paths, [f'{name}.gz'], ['--jobs', 3, *paths]])
            same(wanted, folded('-r', COUNTERS[counter][0], *options, *inputs))
    analyse('--merge', '-o', f'{name}.piece', *pieces[2][2], *paths)
    same(wanted, folded('-r', 'MEM_LIVE', f'{name}.piece'))
    same(sum(wanted.values()), json.loads(analyse('--json', '-r', 'MEM_LIVE', f'{name}.piece'))['summary']['total_counts'])
    same(analyse('--merge', f'{name}.piece'), open(f'{name}.piece').read())


def merging(rng, name, paths, *_):
    """Any order and grouping gives the same dump, which has the same timeline as its inputs."""
    whole, pieces = analyse('--merge', *paths), rng.sample(paths, len(paths))
    for step in range(3):
        count = rng.randrange(1, len(pieces) + 1) if len(pieces) < 66 else 66
        analyse('--merge', '-o', f'{name}.m{step}', '--jobs', step + 1, *pieces[:count])
        pieces = rng.sample(pieces[count:] + [f'{name}.m{step}'], len(pieces) - count + 1)
    assert whole == analyse('--merge', *pieces), 'the merged dumps differ'
    analyse('--merge', '--partial', '-o', f'{name}.part', *paths[::3])
    analyse('--merge', '-o', f'{name}.more', f'{name}.part', *paths[1::3])
    assert whole == analyse('--merge', f'{name}.more', *paths[2::3]), 'a partial merge changes the result'
    same(*([line for line in analyse('--timeline', *inputs).splitlines() if line[:5] != 'Note:'] for inputs in (paths, pieces)))


def database(rng, name, paths, parts, *_):
    """The times add up to the values, a range of bins is the report's, and a summed rank has all of its time."""
    options = rng.choice([[], ['--hide', 'b'], ['--focus', 'a']]) if len(paths) <= 64 else []
    db = open_database(f'{name}.db', *options, *paths)
    same(*(db.execute(f'SELECT counter_id, node_id, labels_id, sum(count), sum(value) FROM {table} WHERE counter_id < 3 '
                      'GROUP BY 1, 2, 3 HAVING sum(value)').fetchall() for table in ('ipp_values', 'ipp_times')))
    start, width, bins, origin = db.execute('SELECT start_ns, width_ns, bins, origin_ns FROM ipp_axis').fetchone()
    stacks, edge = {None: ''}, rng.randrange(1, bins)
    for node, parent, function in db.execute('SELECT n.id, parent_id, name FROM ipp_nodes n JOIN ipp_frames f ON f.id = frame_id '
                                             'JOIN ipp_functions u ON u.id = function_id ORDER BY 1'):
        stacks[node] = f'{stacks[parent]};{function}'.lstrip(';')
    for counter in (0, 1):
        rows = db.execute('SELECT node_id, value FROM ipp_times WHERE counter_id = ? AND bin >= ?', (counter + 1, edge))
        same(total((stacks[node], value) for node, value in rows),
             folded('-r', COUNTERS[counter][0], '--from', f'{(start + edge * width - origin) / 1e9:.9f}', *options, *paths))
    if len(paths) > 64:
        assert bins <= 128
        same(db.execute('SELECT mpi_rank, cumulative, mpi_cumulative FROM ipp_rank_values WHERE counter_id = 1 AND function_id = 1').fetchall(),
             db.execute('SELECT mpi_rank, sum(value), sum(mpi_value) FROM ipp_rank_times WHERE counter_id = 1 GROUP BY 1').fetchall())


def scene(name):
    """Each phase is (bins, samples in a bin, its functions); they all end in the same leaves."""
    loop = [f'loop;step{i}' for i in range(12)]
    phases = {'steady': [(1000, 2, loop)],
              'cycle': [(4, 8, ['even']), (4, 8, ['odd'])] * 120,
              'three': [(20, 2, ['setup']), (680, 2, loop), (300, 2, ['output'])],
              'threads': [(300, 2, loop), (300, 16, loop), (100, 0, loop), (300, 2, loop)]}[name]
    rng, parts, bin = random.Random(int(os.environ.get('SEED', 1))), collections.defaultdict(collections.Counter), 0
    for bins, samples, functions in phases:
        for bin in range(bin, bin + bins):
            for function in rng.choices(functions, k=samples):
                parts[f'main;{function};{rng.choice(["spin", "spin", "copy"])}'][bin] += 1
        bin += 1
    stacks = [('thread=1', stack.split(';'), 0, {bin: (n, n) for bin, n in own.items()}) for stack, own in parts.items()]
    sys.stdout.write(dump('run=1,pid=1,end=exit', EPOCH, bin * STEP - 1, STEP, stacks))


def job(folder, ranks):
    os.mkdir(folder)
    for rank in range(ranks):
        last = ['main', 'load_table'] if rank == 17 else ['main', 'MPI_Barrier', f'poll{rank % 5}']
        stacks = [('thread=1,state=user', ['main', 'compute'], 0, {bin: (2, 2) for bin in range(100)}),
                  ('thread=1,state=user', last, 0, {bin: (2, 2) for bin in range(100, 200)}),
                  ('thread=1', last, 3, {0: (1, 1)}), ('thread=2', ['progress'], 3, {0: (1, 1)})]
        with open(f'{folder}/run.r{rank}', 'w') as out:
            out.write(dump(f'run={rank},pid={rank + 1},end=SIGTERM,mpi-rank={rank},mpi-size={ranks}', EPOCH, 200 * STEP, STEP, stacks))


if sys.argv[1] == 'scene':
    scene(sys.argv[2])
elif sys.argv[1] == 'job':
    job(sys.argv[2], int(sys.argv[3]))
else:
    for seed in range(int(sys.argv[2]) if sys.argv[2:] else 3):
        print('seed', seed, flush=True)
        generator, label = random.Random(seed), f'{sys.argv[1]}{seed}'
        size = 70 if seed % 3 == 2 else generator.randrange(1, 6)
        {'ranges': ranges, 'merging': merging, 'database': database}[sys.argv[1]](
            generator, label, *random_job(generator, label, size, seed % 3 > 0))
