! mpi-calls.F90 - the same calls through mpif.h (-DSTYLE=77), the module mpi (90) or mpi_f08 (8), for two ranks.
subroutine exchange()
#if STYLE == 8
  use mpi_f08
#elif STYLE == 90
  use mpi
#endif
  implicit none
#if STYLE == 77
  include 'mpif.h'
#endif
#if STYLE == 8
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer :: rank, error, step
  double precision :: sent(100), received(100)

  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  sent = rank
  do step = 1, 3
    call MPI_Irecv(received, 100, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
    call MPI_Isend(sent, 100, MPI_DOUBLE_PRECISION, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
    call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
    call MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, sent, 2, MPI_DOUBLE_PRECISION, MPI_COMM_WORLD, error)
    call MPI_Barrier(MPI_COMM_WORLD, error)
  end do
  if (nint(received(100)) /= 1 - rank) stop 1
end subroutine

program calls
#if STYLE == 8
  use mpi_f08
#endif
  integer :: error

  call MPI_Init(error)
  call exchange()
  call MPI_Finalize(error)
end program
