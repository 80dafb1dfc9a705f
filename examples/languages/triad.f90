! SPDX-License-Identifier: MIT
! Regions in Fortran, with OpenMP. Build it with:
!
!   gfortran -O2 -fopenmp triad.f90 $(pkg-config --cflags --libs pmcdirect-fortran)
program triad
  use pmcdirect
  implicit none
  integer, parameter :: n = 1000000
  double precision, allocatable :: a(:), b(:), c(:)
  type(pmcd_region_total) :: totals(8)
  integer :: i, step, nr_events

  call pmcd_region_begin("fill")
  allocate(a(n), b(n), c(n), source=1d0)
  call pmcd_region_end("fill")

  do step = 0, 20
    call pmcd_region_begin("triad")
    !$omp parallel do
    do i = 1, n
      a(i) = b(i) + step * c(i)
    end do
    call pmcd_region_add("bytes", 24 * n)
    call pmcd_region_end("triad")
    ! The first step starts the threads, so it is left out.
    if (step == 0) call pmcd_region_reset("triad")
  end do

  nr_events = pmcd_region_read("triad", totals)
  do i = 1, min(nr_events, size(totals))
    print "(a, ': ', es9.3, ' in ', i0, ' calls')", trim(totals(i)%event), totals(i)%count, &
      totals(i)%calls
  end do
  print "('The sum is ', es9.3)", sum(a)
end program
