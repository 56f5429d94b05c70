! io-units.f90 - formatted, unformatted, stream and direct access, and the standard output.
program units
  implicit none
  real(8) :: field(20000) = 1
  integer :: i

  open (10, file='formatted')
  write (10, '(f10.3)') field
  rewind (10)
  read (10, *) field
  open (11, file='unformatted', form='unformatted')
  open (12, file='stream', access='stream')
  open (13, file='direct', access='direct', recl=8)
  do i = 1, 20
    write (11) field
    write (12) field(:i)
    write (13, rec=21 - i) field(i)
    print *, i
  end do
  backspace (11)
  read (11) field
  read (12, pos=9) field(:5)
  read (13, rec=3) field(1)
end program
