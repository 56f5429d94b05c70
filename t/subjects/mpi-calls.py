"""Calls of MPI through mpi4py, for two ranks."""
from mpi4py import MPI


def halo(comm):
    comm.Sendrecv(bytes(1000), 1 - comm.rank, recvbuf=bytearray(1000))


def norm(comm):
    comm.Allreduce(MPI.IN_PLACE, [bytearray(24), MPI.DOUBLE])


copy = MPI.COMM_WORLD.Dup()
for _ in range(5):
    halo(copy)
    norm(copy)
