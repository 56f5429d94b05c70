! Two callers share a parallel loop whose iterations allocate.
module fields
contains
  subroutine take(n)
    integer, intent(in) :: n
    integer(1), allocatable, volatile :: block(:)
    allocate(block(n))
    block(1) = 1
  end subroutine

  subroutine kernel(n)
    integer, intent(in) :: n
    integer :: i
    !$omp parallel do num_threads(3)
    do i = 1, 30
      call take(n)
    end do
  end subroutine

  subroutine cheap()
    call kernel(10)
  end subroutine

  subroutine dear()
    call kernel(1000)
  end subroutine
end module

program solver
  use fields
  call cheap()
  call dear()
end program
