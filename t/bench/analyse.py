"""Measures ipp-analyse against zcat of the same dump: median CPU time of alternating runs, and peak memory."""
import gzip
import os
import re
import shutil
import tempfile

from measure import ANALYSE, HERE, IPP, alternate, megabytes, output, show

FORMATS = {"--text": (["--text"], 3), "--db": (["--db", "out.db"], 7)}


def write_tenfold(source: str, target: str) -> None:
    """Repeats the trees under ten different outermost frames."""
    with gzip.open(source, "rb") as dump:
        header, *lines = dump.readlines()
    facts = b"".join(line for line in lines[:-1] if b" N=(ipp:" in line)
    nodes = b"".join(b"C%x %s" % (int(depth[1:], 16) + 1, rest)
                     for depth, rest in (line.split(b" ", 1) for line in lines if b" N=(ipp:" not in line))
    repeat = re.sub(rb"=\(F.*\)\)\+", b"+", nodes)
    last_id = int(re.match(rb"C1 FN(\w+)", lines[-1])[1], 16)
    with gzip.open(target, "wb", compresslevel=1) as dump:
        dump.write(header + facts)
        for copy in range(10):
            dump.write(b"C1 FN%x=(F0+0 N=([copy %d]))+0\n" % (last_id + 1 + copy, copy) + (repeat if copy else nodes))
        dump.write(lines[-1])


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
