"""Measures ipp-analyse against zcat of the same dump: median CPU time of alternating runs, and peak memory."""
import gzip
import os
import re
import shutil
import tempfile

from measure import ANALYSE, HERE, IPP, alternate, megabytes, output, show

FORMATS = {"--text": (["--text"], 3), "--db": (["--db", "out.db"], 7)}


def write_tenfold(source: str, target: str) -> None:
    """Repeats the trees, with their labels and times, under ten different outermost frames."""
    with gzip.open(source, "rb") as dump:
        header, *lines, end = dump.readlines()
    facts, body, in_trees = [], [], set()
    for line in lines:
        depth, frame = re.match(rb"C(\w+) FN(\w+)", line).groups()
        if b" N=(ipp:times=" in line or b" N=(ipp:labels=" in line or frame in in_trees:
            in_trees.add(frame)
            body.append(line)
        elif b" N=(ipp:" in line:
            facts.append(line)
        else:
            body.append(b"<root>\n" * (depth == b"1") + b"C%x %s" % (int(depth, 16) + 1, line.split(b" ", 1)[1]))
    trees = b"".join(body)
    repeat = re.sub(rb"=\(F.*\)\)\+", b"+", trees)
    last_id = int(re.match(rb"C1 FN(\w+)", end)[1], 16)
    with gzip.open(target, "wb", compresslevel=1) as dump:
        dump.write(header + b"".join(facts))
        for copy in range(10):
            root = b"C1 FN%x" % (last_id + 1 + copy)
            text = (repeat if copy else trees).replace(b"<root>\n", root + b"=(F0+0 N=([copy %d]))+0\n" % copy, 1)
            dump.write(text.replace(b"<root>\n", root + b"+0\n"))
        dump.write(end)


def main() -> None:
    output("g++", "-E", str(HERE / "templates.cc"), "-o", "t.ii")
    output(IPP, "-q", "-mp", "-o", "one.gz", output("g++", "-print-prog-name=cc1plus"), "-quiet", "-O2",
           "-fpreprocessed", "t.ii", "-o", "/dev/null")
    write_tenfold("one.gz", "ten.gz")
    with gzip.open("one.gz", "rb") as dump:
        text = dump.read()
    print("ipp-analyse on the compiler's heap: %.1f MB of text, %d nodes" % (len(text) / 1e6, text.count(b"\n")))
    for name, (options, target) in FORMATS.items():
        one, ten = ([ANALYSE, *options, dump] for dump in ("one.gz", "ten.gz"))
        zcat_s, one_s, ten_s = alternate([["zcat", "one.gz"], one, ten])
        one_mb, ten_mb = megabytes(one), megabytes(ten)
        show(f"{name} / zcat", one_s / zcat_s, target, "", f"{one_s:.3f} s / {zcat_s:.3f} s")
        show(f"{name} memory", one_mb, 80, " MB", "")
        show(f"{name} time, 10x", ten_s / one_s, 12, "", f"{ten_s:.2f} s")
        show(f"{name} memory, 10x", ten_mb / one_mb, 12, "", f"{ten_mb:.0f} MB")
    peer = shutil.which("igprof-analyse")
    if peer and not os.path.samefile(peer, ANALYSE):
        zcat_s, peer_s = alternate([["zcat", "one.gz"], [peer, "-d", "one.gz"]])
        print(f"  igprof-analyse -d takes {peer_s / zcat_s:.1f} times zcat")


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    main()
