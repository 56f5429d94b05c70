"""Small jobs whose answers are known. The first argument names one."""
import ctypes
import gc
import os
import sys
import threading
import time

malloc, free = ctypes.CDLL(None).malloc, ctypes.CDLL(None).free
malloc.restype, free.argtypes = ctypes.c_void_p, [ctypes.c_void_p]


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        sum(range(20000))


def cheap():
    spin(0.1)


def dear():
    spin(0.3)


def collects():
    junk = [[] for _ in range(50000)]
    end = time.thread_time() + 0.2
    while time.thread_time() < end and junk:
        gc.collect()


def computes():
    cheap()
    dear()
    collects()


def sleeps():
    time.sleep(0.4)


def competes():
    spin(0.2)


def waits():
    threads = [threading.Thread(target=work) for work in (sleeps, competes, competes)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def opens():
    return os.open("/dev/null", os.O_RDONLY)


def maps():
    import mmap
    return mmap.mmap(-1, 1 << 20)


def in_child():
    malloc(222222)


def resources():
    opens(), maps()
    if os.fork() == 0:
        in_child()
        os._exit(0)
    os.wait()


def floats():
    return [float(i) for i in range(200000)]


def pairs():
    chain = None
    for _ in range(200000):
        chain = (chain, None)
    return chain


def large():
    return bytearray(3000000)


def objects():
    gc.disable()
    kept = floats(), pairs(), large()
    assert kept


def reuses():
    """Each function takes the addresses of the one before, and allocates 100,000 bytes plus its number."""
    for number in range(1000, 1000 + int(sys.argv[2])):
        names = {"malloc": malloc, "free": free}
        exec(f"def f{number}(): free(malloc(10{number}))", names)
        names.pop(f"f{number}")()


def repeats():
    for _ in range(int(sys.argv[2])):
        exec("def again(): free(malloc(1000))\nagain()", {"malloc": malloc, "free": free})
    print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])


def descend(depth):
    return descend(depth - 1) if depth else malloc(333333)


def deep():
    sys.setrecursionlimit(10000)
    descend(5000)


def long():
    """Lines that are far apart, in a table of lines that is long."""
    with open("long.py", "w") as file:
        file.write("".join("\n" * (number % 300) + f"malloc({500000 + number})\n" for number in range(1500)))
    exec(compile(open("long.py").read(), "long.py", "exec"))


globals()[sys.argv[1]]()
