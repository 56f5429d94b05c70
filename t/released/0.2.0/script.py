"""Keeps one large object and 10,000 small ones."""


def large():
    return bytes(5000000)


def small():
    return [bytes(67) for _ in range(10000)]


kept = large(), small()
