! Allocates in a module procedure, works in an OpenMP loop, and with an argument overflows its stack.
module grid
contains
  subroutine make_field(field)
    real(8), allocatable, intent(out) :: field(:)
    allocate(field(100000))
    field = 1
  end subroutine

  recursive subroutine descend(depth)
    integer, intent(in) :: depth
    integer, volatile :: room(1000)
    room = depth
    call descend(depth + 1)
    room(1) = 0
  end subroutine
end module

program loops
  use grid
  real(8), allocatable :: field(:)
  integer :: i, pass
  call make_field(field)
  if (command_argument_count() > 0) call descend(0)
  do pass = 1, 200
    !$omp parallel do
    do i = 1, size(field)
      field(i) = cos(field(i))
    end do
  end do
  print '(f8.6)', field(1)
end program
