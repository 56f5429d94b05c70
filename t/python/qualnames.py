"""qualnames.py FILE... - prints a dump as Python 3.10 would give it, with a frame for each line of each function in
the files. Each frame's caller is named for the right answer: its co_qualname, which needs Python 3.11."""
import itertools
import sys
import types
import warnings

ids = itertools.count(1)
indices = itertools.count()


def codes(outer):
    for inner in outer.co_consts:
        if isinstance(inner, types.CodeType):
            yield inner
            yield from codes(inner)


def define(name, depth=1, values=""):
    print(f"C{depth} FN{next(ids):x}=(F0+0 N=({name}))+0{values}")


warnings.simplefilter("ignore")
print("P=(HEX ID=2a N=(python) T=0.005000)\nC1 FN0=(F0=()+0 N=(ipp:format=1))+0")
define("ipp:counter=name=LINES,unit=count,period=1,combine=sum,method=exact", values=" V0=(LINES):(0,0,0)")
for path in sys.argv[1:]:
    with open(path, "rb") as source:
        module = compile(source.read(), path, "exec")
    for code in codes(module):
        for line in {line for _, _, line in code.co_lines() if line}:
            define(f"ipp:frame=index={next(indices)},kind=marker")
            define(f"ipp:frame=index={next(indices)},kind=python,file={path},line={line}")
            define(f"[{code.co_qualname}]")
            define(code.co_name, 2, " V0:(1,1,1)")
define("ipp:end=")
