"""Does for some seconds whatever leaves the interpreter's frames in disorder, and ends with threads still running."""
import asyncio
import ctypes
import os
import sys
import threading
import time

libc = ctypes.CDLL(None)
libc.malloc.restype, libc.free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]


def optional(*names):
    for name in names:
        try:
            return __import__(name)
        except ImportError:
            pass


def calls():
    assert sum(map(lambda n: max(n, 1, key=lambda k: k), range(2000))) == 1999001


def count(depth):
    yield from count(depth - 1) if depth else range(50)


def generators():
    assert sum(count(20)) == 1225
    cut = count(10)
    next(cut), cut.close()


async def task(number):
    await asyncio.sleep(0)
    return len(bytes(number * 100))


async def tasks():
    assert sum(await asyncio.gather(*map(task, range(30)))) == 43500


def short_lived():
    for number in range(30):
        names = {}
        exec(f"def f(): return len(bytes({number}000))\nresult = f()", names)
        assert names["result"] == number * 1000


def switch_at(depth, parent):
    return sum(map(lambda d: switch_at(d, parent), [depth - 1])) if depth else parent.switch()


def greenlets(module=optional("greenlet")):
    if module:
        parent = module.getcurrent()
        children = [module.greenlet(lambda depth=depth: [switch_at(depth, parent) for _ in range(20)]) for depth in range(8)]
        for child in children:
            child.switch()
        while not children[0].dead:
            last = [child.switch(1) for child in children]
        assert last == [[1] * 20] * 8


def threads():
    started = [threading.Thread(target=calls) for _ in range(3)]
    for thread in started:
        thread.start()
    for thread in started:
        thread.join()


def forks():
    if os.fork() == 0:
        calls(), generators()
        os._exit(7)
    assert os.wait()[1] == 7 << 8


def subinterpreters(module=optional("_interpreters", "_xxsubinterpreters")):
    interpreter = module.create()
    assert not module.run_string(interpreter, "def f(n): return n and f(n - 1)\nfor _ in range(3000): f(20)")
    module.destroy(interpreter)


def repeat(*works):
    while time.monotonic() < END:
        for work in works:
            work()


def for_ever():
    while True:
        libc.free(libc.malloc(1000))


def fail(failure):
    sys.__excepthook__(*failure[:3])
    os._exit(1)


threading.excepthook = fail
for _ in range(5):
    subinterpreters(), forks()
END = time.monotonic() + float(sys.argv[1])
workers = [threading.Thread(target=repeat, args=works) for works in
           [(calls, generators), (lambda: asyncio.run(tasks()), short_lived), (greenlets, threads)]]
for worker in workers:
    worker.start()
repeat(calls, greenlets, short_lived)
for worker in workers:
    worker.join()
for _ in range(2):
    threading.Thread(target=for_ever, daemon=True).start()
print("ok")
