/* One rank sends 40 bytes to itself. */
#include <mpi.h>
#include <stddef.h>

int main(void)
{
	char sent[40] = "", received[40];

	MPI_Init(NULL, NULL);
	MPI_Sendrecv(sent, 40, MPI_CHAR, 0, 0, received, 40, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	return MPI_Finalize();
}
