"""analyse-grammar.py - fails unless the dump on standard input keeps to what igprof's analyser can read."""
import re
import sys

NUMBER = "[0-9a-f]+"
HEADER = re.compile(r"P=\(HEX ID=%s N=\([^)\n]*\) T=\d+\.\d+\)\n" % NUMBER)
COUNTER = r" V(%s)(?:=\(([^)]*)\))?:\(%s,%s,%s\)" % ((NUMBER,) * 4)
NODE = re.compile(r"C({0}) FN({0})(?:=\(F({0})(?:=\(([^)]*)\))?\+{0} N=\([^)]*\)\))?\+{0}((?:{1})*)\n".format(NUMBER, COUNTER))

defined = {"FN": 0, "F": 0, "V": 0}


def use(space, number, defines):
    """Ids are defined once, in ascending order, before any other use."""
    assert int(number, 16) == defined[space] if defines else int(number, 16) < defined[space], (space, line)
    defined[space] += defines


lines = [line.decode("latin-1") for line in sys.stdin.buffer]
assert HEADER.fullmatch(lines[0]), lines[0]
depth, paths = 0, set()
for line in lines[1:]:
    node = NODE.fullmatch(line)
    assert node and "\r" not in line, line
    assert 1 <= int(node[1], 16) <= depth + 1, line
    depth = int(node[1], 16)
    use("FN", node[2], node[3] is not None)
    if node[3] is not None:
        use("F", node[3], node[4] is not None)
    if node[4] is not None:
        assert node[4] not in paths, "one path under two ids: " + line
        paths.add(node[4])
    for counter in re.finditer(COUNTER, node[5]):
        use("V", counter[1], counter[2] is not None)
assert defined["V"], "no counter"
