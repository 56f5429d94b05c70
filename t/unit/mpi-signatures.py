#!/usr/bin/env python3
"""mpi-signatures.py ROWS HEADER: compares lib/modes/mpi/functions.c with MPICH's mpi.h, both preprocessed.

MPICH names the parameters as the standard does. Prints the functions that its release lacks.
"""
import re
import sys

INT, COUNT = r"int ", r"(int|MPI_Count) "
ROLES = {
    "b": r"(const )?void \*(buf|buffer|sendbuf|origin_addr)", "p": INT + "partitions",
    "n": COUNT + "(count|sendcount|origin_count|recvcount)", "v": "const " + COUNT + r"(send|recv)counts\[\]",
    "t": "MPI_Datatype (datatype|sendtype|origin_datatype)", "w": r"const MPI_Datatype sendtypes\[\]",
    "N": COUNT + "(recv)?count", "V": "const " + COUNT + r"recvcounts\[\]",
    "T": "MPI_Datatype (recv|data)type", "W": r"const MPI_Datatype recvtypes\[\]",
    "d": INT + "(dest|target_rank)", "g": INT + "(send)?tag", "D": INT + "source", "G": INT + "(recv)?tag",
    "r": INT + "root", "o": "MPI_Op op", "c": "MPI_Comm comm", "y": "MPI_Win win", "x": r"MPI_Comm \*\w+",
    "z": r"MPI_(Comm|Win|Datatype|Request) \*\w+", "m": r"MPI_Message \*message",
    "q": r"MPI_Request \*request", "P": r"MPI_Request \*request", "k": INT + "(in)?count",
    "Q": r"MPI_Request (\*request|array_of_requests\[\])", "f": r"int \*flag", "i": r"int \*inde?x", "K": r"int \*outcount",
    "I": r"int array_of_indices\[\]", "s": r"MPI_Status \*status", "S": r"MPI_Status \*?array_of_statuses(\[\])?",
    "h": r"MPI_\w+_errhandler_function \*\w+", ".": r"(?!double|float).*",
}

with open(sys.argv[1], encoding="utf-8") as file:
    rows = re.findall(r'\{ "P(MPI_\w+)", "([^"]*)"', file.read().replace('" "', ""))
with open(sys.argv[2], encoding="utf-8") as file:
    prototypes = dict(re.findall(r"int (MPI_\w+)\(([^)]*)\)", " ".join(file.read().split())))
assert len(rows) == len(dict(rows)) > 300
for name, signature in rows:
    if name not in prototypes:
        print(name)
        continue
    parameters = [] if prototypes[name] == "void" else prototypes[name].split(", ")
    assert len(parameters) == len(signature), name
    for letter, parameter in zip(signature, parameters):
        assert re.fullmatch(ROLES[letter], parameter), (name, letter, parameter)
        assert letter not in "nvNV" or ("MPI_Count" in parameter) == bool(re.search("_c$|Psend", name)), name
