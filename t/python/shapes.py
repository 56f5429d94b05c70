"""Allocates at every kind of place, each time another size, and prints the stack that Python itself sees there."""
import asyncio
import ctypes
import dis
import functools
import sys
import threading

malloc = ctypes.CDLL(None).malloc
malloc.restype = ctypes.c_void_p
sizes = iter(range(1_000_000, 2_000_000))
qualified = {}


def learn_names(code):
    """Before 3.11, a function's qualified name is the constant that is loaded after its code."""
    loaded = [step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_CONST"]
    for inner, name in zip(loaded, loaded[1:]):
        if hasattr(inner, "co_code"):
            qualified[inner] = name
            learn_names(inner)


def here():
    frame, places = sys._getframe(1), []
    while frame:
        code = frame.f_code
        if code.co_filename == __file__:
            places.insert(0, f"{getattr(code, 'co_qualname', qualified.get(code, code.co_name))}:{frame.f_lineno}")
        frame = frame.f_back
    size = next(sizes)
    print(size, ";".join(places))
    return size


def probe():
    malloc(here())


if sys.version_info < (3, 11):
    learn_names(sys._getframe().f_code)


def decorated(function):
    @functools.wraps(function)
    def wrapper(*arguments):
        return function(*arguments)
    return wrapper


class Track:
    """A text that holds a false start:
def run(self):
    """
    probe()

    def __init__(self, probes=False):
        if probes:
            probe()

    def run(self):
        probe()

    @decorated
    @decorated
    def fit(self,
first=(1,
2)):
        def inner():  # def run(self): '
            probe()
        inner()

    @property
    def length(self):
        return probe()

    class Hit:
        def run(self):
            probe()


class Vertex:
	def run(self): probe()

	def __del__(self):
		probe()


def größe_λ():
    probe()


def produce():
    probe()
    yield from nested()
    probe()


def nested():
    try:
        yield probe()
    except KeyError:
        yield probe()


async def wait():
    await asyncio.sleep(0)
    probe()


async def gather():
    await asyncio.gather(wait(), wait())
    await wait()


def descend(depth):
    return descend(depth - 1) if depth else probe()


def lines():
    values = [probe(),
              0,

              probe()]
    for _ in values:
        probe()
    try:
        raise KeyError
    except KeyError:
        probe()
    finally:
        probe()


def main():
    for number in range(200):  # the interpreter specialises a call that it has made often
        Track(number > 197)
    Track().run(), Track().fit(), Track().length, Track.Hit().run(), Vertex().run()
    größe_λ()
    [probe() for _ in range(2)]
    sum(probe() or 0 for _ in range(2))
    sorted([1, 2], key=lambda _: probe() or 0)
    ctypes.CFUNCTYPE(None)(probe)()
    list(produce())
    thrown = produce()
    next(thrown), thrown.throw(KeyError)
    asyncio.run(gather())
    descend(300)
    lines()
    thread = threading.Thread(target=lines)
    thread.start()
    thread.join()


main()
