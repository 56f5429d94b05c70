#!/bin/sh
# ipp --mpi against the counts of PETSc's -log_view, in PETSc's example of a Laplacian on a grid.
. "$(dirname "$0")/record.sh"
. "$T/mpi.sh"

# logged PATTERN: the sum over the ranks of the figure that follows it in the log.
logged() {
	echo $(($(sed -n "s/^$1 *[=:] \([0-9]*\)\..*/\1/p" log.py | paste -sd +)))
}

# solving FIELD: the same for one field of the event KSPSolve.
solving() {
	logged "Stages.*\"KSPSolve\".*\"$1\""
}

# calls OPTION...: how many calls the analyser's filters leave.
calls() {
	rm -f calls.db && ipp-analyse -r MPI_TIME "$@" --db calls.db job && sqlite3 calls.db "SELECT total_freq FROM summary"
}

# PETSc counts a message at both its ends. It does not count those of PetscFinalize(), which writes the log.
agrees() {
	petsc=$BUILD/foreign/petsc-$1
	"$T/foreign.sh" "petsc-$1" "$petsc" && fresh && mpi_cc "$petsc" -w -o ex2 "$petsc/ex2.c" -lpetsc -lm &&
		must mpi_run "$petsc" 4 ipp -q --mpi -o job/p.gz ./ex2 -m 40 -n 40 -log_view :log.py:ascii_info_detail &&
		messages=$(($(zcat job/*.gz | grep -o "mpi-peers=[^)]*" | grep -o ":[0-9]*:" | tr -d : | paste -sd +) - $(calls --focus "^MPI_Send$"))) &&
		between 100 1000 "$messages" && same "$(logged "LocalMessages....")" $((2 * messages)) &&
		same "$(logged "LocalMessageLens....")" $((2 * $(sum job MPI_BYTES "MPI_(Isend|Start)"))) &&
		same "$(solving messageLength)" $((2 * $(sum job MPI_BYTES "KSPSolve;.*MPI_(Isend|Start)")))
}

if mpi_can_fetch; then
	# Nor does it count the reductions within one process, which the preconditioner makes.
	check_full 'messages, bytes and reductions under Open MPI' '
		agrees openmpi && same "$(solving numReductions)" "$(calls --focus "^KSPSolve_GMRES$" --ignore "^(MatMult|PCApply)$")"
	'
	check_full 'messages and bytes under MPICH, where PETSc does not count MPI_Allreduce_c' 'agrees mpich'
else
	skip 'PETSc' 'it needs micromamba and network namespaces'
fi
finish
