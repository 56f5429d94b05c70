! A program written against the Fortran module of release 0.2.0.
program released
  use ipp
  use, intrinsic :: iso_c_binding, only: c_double, c_loc, c_sizeof
  implicit none
  real(c_double), target, save :: kept(11), freed(3)

  call ipp_pool_alloc(c_loc(kept), c_sizeof(kept))
  call ipp_pool_alloc(c_loc(freed), c_sizeof(freed))
  call ipp_pool_free(c_loc(freed))
end program
