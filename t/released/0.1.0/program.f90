! A program written against the Fortran module of release 0.1.0.
program released
  use ipp
  implicit none
  type(ipp_region) :: region
  logical :: found, dumped

  call ipp_region_begin('forgotten')
  call ipp_region_end()
  call ipp_reset()
  call ipp_stop()
  call ipp_region_begin('paused')
  call ipp_region_end()
  call ipp_start()
  call ipp_region_begin('outer', 'solver')
  call ipp_region_begin_group('inner', 'io')
  call ipp_region_end()
  call ipp_region_end()
  found = ipp_region_find('inner', region)
  dumped = ipp_dump('early.gz')
  print *, ipp_is_present(), found, dumped, region%hits, index(ipp_region_report(ipp_report_tree), 'inner') > 0, &
    index(ipp_region_report(ipp_report_hits, 'inner', 0.0), 'outer') > 0, &
    index(ipp_region_report(ipp_report_groups), 'solver') > 0
end program
