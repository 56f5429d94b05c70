! ipp.f90 - lets a Fortran program mark regions, and steer and query its own profile. See ipp(3).
! Compile it with the program, since module files belong to one compiler, and link with -lipp-stub.
!
! SPDX-License-Identifier: MIT; the text is in ipp.h.
module ipp
  use, intrinsic :: iso_c_binding, only: c_char, c_double, c_int, c_int64_t, c_null_char, c_ptr, c_size_t
  implicit none
  private
  public :: ipp_region, ipp_region_begin, ipp_region_begin_group, ipp_region_end, ipp_region_find
  public :: ipp_region_report, ipp_is_present, ipp_start, ipp_stop, ipp_reset, ipp_dump
  public :: ipp_pool_alloc, ipp_pool_free

  integer, parameter, public :: ipp_report_tree = 0, ipp_report_self = 1, ipp_report_total = 2, &
                                ipp_report_hits = 3, ipp_report_groups = 4

  type, bind(c) :: ipp_region
    integer(c_int64_t) :: hits
    real(c_double) :: self, total
  end type

  interface
    subroutine ipp_region_end() bind(c)
    end subroutine

    subroutine ipp_start() bind(c)
    end subroutine

    subroutine ipp_stop() bind(c)
    end subroutine

    subroutine ipp_reset() bind(c)
    end subroutine

    subroutine ipp_pool_alloc(piece, size) bind(c)
      import
      type(c_ptr), value :: piece
      integer(c_size_t), value :: size
    end subroutine

    subroutine ipp_pool_free(piece) bind(c)
      import
      type(c_ptr), value :: piece
    end subroutine

    subroutine c_begin(name, name_length, groups, groups_length) bind(c, name='ipp_region_begin_n')
      import
      character(kind=c_char), intent(in) :: name(*), groups(*)
      integer(c_size_t), value :: name_length, groups_length
    end subroutine

    integer(c_int) function c_is_present() bind(c, name='ipp_is_present')
      import
    end function

    integer(c_int) function c_dump(to) bind(c, name='ipp_dump')
      import
      character(kind=c_char), intent(in) :: to(*)
    end function

    integer(c_int) function c_find(name, region) bind(c, name='ipp_region_find')
      import
      character(kind=c_char), intent(in) :: name(*)
      type(ipp_region), intent(out) :: region
    end function

    integer(c_size_t) function c_report(kind, root, min_percent, buffer, size) bind(c, name='ipp_region_report')
      import
      integer(c_int), value :: kind
      character(kind=c_char), intent(in) :: root(*)
      real(c_double), value :: min_percent
      character(kind=c_char), intent(out) :: buffer(*)
      integer(c_size_t), value :: size
    end function
  end interface

contains

  subroutine ipp_region_begin(name, groups)
    character(*), intent(in) :: name
    character(*), intent(in), optional :: groups

    if (present(groups)) then
      call ipp_region_begin_group(name, groups)
    else
      call ipp_region_begin_group(name, '')
    end if
  end subroutine

  subroutine ipp_region_begin_group(name, groups)
    character(*), intent(in) :: name, groups

    call c_begin(name, len(name, c_size_t), groups, len(groups, c_size_t))
  end subroutine

  logical function ipp_is_present()
    ipp_is_present = c_is_present() /= 0
  end function

  ! Returns whether the profile was written. A blank name means the next numbered snapshot.
  logical function ipp_dump(to)
    character(*), intent(in) :: to

    ipp_dump = c_dump(trim(to) // c_null_char) == 0
  end function

  logical function ipp_region_find(name, region)
    character(*), intent(in) :: name
    type(ipp_region), intent(out) :: region

    ipp_region_find = c_find(trim(name) // c_null_char, region) /= 0
  end function

  function ipp_region_report(kind, root, min_percent) result(text)
    integer, intent(in) :: kind
    character(*), intent(in), optional :: root
    real, intent(in), optional :: min_percent
    character(:), allocatable :: text, c_root
    real(c_double) :: percent
    integer(c_size_t) :: length

    c_root = c_null_char
    if (present(root)) c_root = trim(root) // c_null_char
    percent = 0
    if (present(min_percent)) percent = min_percent

    ! The report may grow between one call and the next.
    length = 2048
    do
      allocate (character(2 * length) :: text)
      length = c_report(int(kind, c_int), c_root, percent, text, len(text, c_size_t))
      if (length < len(text, c_size_t)) exit
      deallocate (text)
    end do
    text = text(:length)
  end function

end module
