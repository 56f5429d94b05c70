"""Prints the checksum of a file as ipp-dump(5) defines it."""
import struct
import sys

BLOCK = 65536

with open(sys.argv[1], "rb") as file:
    data = file.read()
total = size = len(data)
if size > 4 * BLOCK:
    data = b"".join(data[at:at + BLOCK] for at in (0, (size - BLOCK) // 2, size - BLOCK))
for (word,) in struct.iter_unpack("<Q", data + bytes(-len(data) % 8)):
    total = ((total ^ total >> 32) + word) * 0x9E3779B97F4A7C15 % 2**64
print(f"{total:016x}")
