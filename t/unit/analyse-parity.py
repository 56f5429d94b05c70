"""analyse-parity.py FOLDER NAME - compares `--igprof -d` with igprof's NAME.txt and NAME.sql, which FOLDER's README
describes. Where igprof has a bug, the dump is rewritten into the one that igprof in effect saw."""
import os
import re
import sqlite3
import subprocess
import sys

folder, name = sys.argv[1:]
NEW_FORMS = re.compile(r"(?<=N=\()_Zn[wa]m(St11align_val_t|RKSt9nothrow_t)\w*")


def read(path):
    with open(os.path.join(folder, path)) as file:
        return file.read()


def add_up_maxima(text):
    """igprof adds the maxima of stacks with equal names. Gives each such line that sum."""
    base = 16 if text.startswith("P=(HEX") else 10
    lines, names, ids, stack, paths, sums = text.splitlines(), {}, set(), [], {}, {}
    for number, line in enumerate(lines[1:], 1):
        depth, frame, defined = re.match(r"C(\w+) FN(\w+)(?:=.* N=\((.*)\)\)\+)?", line).groups()
        stack[int(depth, base) - 1:] = [names.setdefault(frame, defined)]
        ids.update(re.findall(r" V(\w+)=\(MEM_MAX\)", line))
        for item in re.finditer(r" V(\w+)(?:=\(\w+\))?:\(\w+,(\w+)", line):
            if item[1] in ids:
                paths[number] = tuple(stack), item.span(2)
                sums[tuple(stack)] = sums.get(tuple(stack), 0) + int(item[2], base)
    for number, (path, (start, end)) in paths.items():
        lines[number] = lines[number][:start] + ("%x" if base == 16 else "%d") % sums[path] + lines[number][end:]
    return "\n".join(lines) + "\n"


def dump(path):
    # igprof does not fold these forms of operator new. With a mark after them, neither does ipp-analyse.
    text = NEW_FORMS.sub(r"\g<0>!", read(path))
    with open(path, "w") as copy:
        copy.write(add_up_maxima(text) if name.endswith("MEM_MAX") else text)
    return path


def arguments():
    stem, kind = name.rsplit(".", 1)
    if kind == "diff":
        return ["-D", "-b", dump(stem + ".pp"), dump(stem + "2.pp")]
    if kind == "sum":
        return [dump(stem + ".pp"), dump(stem + "2.pp")]
    if kind == "libs":
        return ["-ml", dump(stem + ".mp")]
    return ["-r", kind.split("-")[0], "--value", "peak" if kind.endswith("-peak") else "normal", dump(stem)]


def analyse(*options):
    return subprocess.run(["ipp-analyse", "--igprof", "-d", *options, *arguments()], check=True,
                          stdout=subprocess.PIPE, text=True).stdout


def tables(script):
    db = sqlite3.connect(":memory:")
    db.executescript(script)
    rows = db.execute("""SELECT m.id, replace(s.name, '!', ''), f.name, self_count, cumulative_count, kids, self_calls,
        total_calls, self_paths, total_paths, pct FROM mainrows m JOIN symbols s ON s.id = symbol_id
        JOIN files f ON f.id = filename_id ORDER BY m.id""").fetchall()
    return [db.execute("SELECT * FROM summary").fetchall(), rows] + \
        [db.execute("SELECT * FROM " + table).fetchall() for table in ("children", "parents")]


def same(ours, theirs):
    for mine, other in zip(ours, theirs):
        assert mine == other, "\n  ipp: %s\nigprof: %s" % (mine, other)
    assert len(ours) == len(theirs)


text, our_tables = analyse().replace("!", ""), tables(analyse("--sqlite"))
their_script = re.sub(r'"([^"]*)"', lambda quoted: "'%s'" % quoted[1].replace("'", "''"), read(name + ".sql"))
if name.endswith(".diff"):
    # igprof drops the sign of less than a second, and the rows whose changes cancel.
    text = re.sub(r"-(0\.\d\d)(?= )", r" \1", re.sub(r"/ -(0\.\d\d)", r"/ \1 ", text))
    cancelled = {row[0] for row in our_tables[1] if row[4] == 0}
    text = "".join(block for block in re.split(r"(?m)(?=^\n- - )", text)
                   if not any("\n[%d] " % rank in block for rank in cancelled))
    our_tables[1:] = [[row for row in table if row[column] not in cancelled]
                      for table, column in zip(our_tables[1:], (0, 1, 1))]
same(text.splitlines(), read(name + ".txt").splitlines())
for ours, theirs in zip(our_tables, tables(their_script)):
    same(ours, theirs)
