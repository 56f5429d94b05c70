! Regions and queries through the module, and regions without it.
program regions
  use ipp
  implicit none
  character(20) :: name
  type(ipp_region) :: region
  logical :: found
  integer :: i

  call ipp_region_begin('steps')
  do i = 1, 300
    write (name, '(a, i0)') 'level ', mod(i, 100)
    call ipp_region_begin(name, 'amg  io')
    call legacy()
    call ipp_region_end()
  end do
  call ipp_region_end()
  found = ipp_region_find(name, region)
  print '(l1, 1x, l1, 1x, i0)', ipp_is_present(), found, region%hits
  write (*, '(a)', advance='no') ipp_region_report(ipp_report_hits, root='steps')
  if (.not. ipp_dump('')) stop 1
end program

subroutine legacy()
  implicit none

  call ipp_region_begin('old   ')
  call ipp_region_begin_group('older', 'f77')
  call ipp_region_end()
  call ipp_region_end()
end subroutine
