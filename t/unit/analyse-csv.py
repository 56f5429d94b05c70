"""analyse-csv.py SEED: random names and costs must survive --csv, as Python's reader and SQLite's see it."""
import csv
import io
import random
import re
import subprocess
import sys

PIECES = ["=", "+", "-", "@", "'", '"', ",", " ", "\t", "\r", "\x1b", "\\", "\u00e9", "\udcff", "x", "SUM(A1)", "1"]


def run(*words):
    return subprocess.run(words, check=True, stdout=subprocess.PIPE).stdout.decode()


def spelled(name):
    return name.replace("\x1b", "\\x1b").replace("\udcff", "\\xff")


def write_profile(path, costs):
    with open(path, "w", encoding="utf-8", errors="surrogateescape", newline="") as out:
        out.write("main 1\n")
        out.writelines(f"main;{name} {cost}\n" for name, cost in costs.items())


rng = random.Random(int(sys.argv[1]))
names = ["".join(rng.choices(PIECES, k=rng.randrange(5))) + f"f{i}" for i in range(400)]
new, old = ({name: rng.randrange(1, 10 ** rng.randrange(1, 13)) for name in names} for _ in range(2))
write_profile("new.folded", new)
write_profile("old.folded", old)

text = run("ipp-analyse", "--csv", "-b", "old.folded", "new.folded")
header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
assert text.endswith("\r\n") and all(len(row) == len(header) for row in rows)
for row in rows:
    assert not re.match(r"\s*[-=+@]|[\t\r]", row[0]), row
    assert all(re.fullmatch(r"-?\d+(\.\d+)?", cell) for cell in row[1:-1]), row
found = {re.sub("^'", "", row[0]): [int(cell) for cell in row[1:4]] for row in rows if row[0] != "main"}
wanted = {spelled(name): [new[name], old[name], new[name] - old[name]] for name in names if new[name] != old[name]}
assert found == wanted, found.keys() ^ wanted.keys()

terminal = re.findall(r"^ *([-+]?[\d']+)~? +(\S+)% ", run("ipp-analyse", "--flat", "-b", "old.folded", "new.folded"), re.M)
assert [int(change.replace("'", "")) for change, _ in terminal] == [int(row[3]) for row in rows]
assert all(abs(float(percent) - float(row[4])) < 0.0051 for (_, percent), row in zip(terminal, rows))

with open("table.csv", "w", encoding="utf-8", newline="") as out:
    out.write(text)
imported = run("sqlite3", ":memory:", ".import --csv table.csv t", "SELECT hex(function), self_change_count FROM t")
assert imported.split() == [f"{row[0].encode().hex().upper()}|{row[3]}" for row in rows]
