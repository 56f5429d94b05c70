! A module's procedure that allocates 4000 bytes.
module mesh_tools
  implicit none
  real, allocatable :: cells(:)
contains
  subroutine refine_grid()
    allocate(cells(1000))
  end subroutine
end module

program simulate
  use mesh_tools
  call refine_grid()
  print *, size(cells)
end program
