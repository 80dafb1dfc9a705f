! SPDX-License-Identifier: MIT
!
! Part of libpmcdirect: the regions of <pmcdirect_regions.h>, for Fortran 2008. That header says
! what each call does. A .mod file suits only the compiler that made it, so with any other compiler,
! compile this file as a part of your program.
!
! Every procedure is recursive, which keeps its variables on the stack of the calling thread
! whatever the compiler's options are.
module pmcdirect
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  implicit none
  private

  public :: pmcd_region_begin, pmcd_region_end, pmcd_region_add
  public :: pmcd_region_read, pmcd_region_reset, pmcd_region_report

  ! What a region has counted of one event, as in struct pmcd_region_total.
  type, public :: pmcd_region_total
    character(len=128) :: event = ""
    real(real64) :: count = 0
    real(real64) :: others = 0
    integer(int64) :: calls = 0
    logical :: is_rough = .false.
  end type

  type, bind(c) :: c_total
    type(c_ptr) :: event
    real(c_double) :: count, others
    integer(c_int64_t) :: calls
    integer(c_int32_t) :: is_rough, reserved
  end type

  ! This is one more than a name may have, so that the library sees that a longer one is too long.
  integer, parameter :: most_copied = 1024
  ! A copy of a name starts at one of this many places in its buffer. It is a power of two.
  integer(c_intptr_t), parameter :: nr_places = 512
  integer, parameter :: buffer_size = nr_places + most_copied
  ! The library takes no more events than this.
  integer, parameter :: most_events = 256

  ! Fortran cannot be generic over kinds, and only gfortran says which further kinds it has.
  interface pmcd_region_add
    module procedure add_int8, add_int16, add_int32, add_int64, add_real32, add_real64
#ifdef __GFC_INT_16__
    module procedure add_int128
#endif
#ifdef __GFC_REAL_10__
    module procedure add_real80
#endif
#ifdef __GFC_REAL_16__
    module procedure add_real128
#endif
  end interface

  interface
    subroutine c_begin(name) bind(c, name="pmcd_region_begin")
      import
      type(c_ptr), value :: name
    end subroutine

    subroutine c_end(name) bind(c, name="pmcd_region_end")
      import
      type(c_ptr), value :: name
    end subroutine

    subroutine c_add(quantity, amount) bind(c, name="pmcd_region_add")
      import
      type(c_ptr), value :: quantity
      real(c_double), value :: amount
    end subroutine

    integer(c_int) function c_read(name, totals, most) bind(c, name="pmcd_region_read")
      import
      type(c_ptr), value :: name
      type(c_total), intent(out) :: totals(*)
      integer(c_int), value :: most
    end function

    subroutine c_reset(name) bind(c, name="pmcd_region_reset")
      import
      type(c_ptr), value :: name
    end subroutine

    subroutine pmcd_region_report() bind(c, name="pmcd_region_report")
    end subroutine
  end interface

contains

  ! Returns the name as C wants it. One that ends in c_null_char is passed as it is, so that the
  ! library can recognise a literal. Any other is copied into the buffer, less its trailing blanks.
  recursive type(c_ptr) function c_string(name, buffer)
    character(len=*), intent(in), target :: name
    character(len=buffer_size), intent(out), target :: buffer
    integer(c_intptr_t) :: length, place

    length = len(name, c_intptr_t)
    place = 0
    if (length > 0) then
      if (ichar(name(length:length)) == 0) then
        c_string = c_loc(name(1:1))
        return
      end if
      if (ichar(name(length:length)) == ichar(" ")) length = len_trim(name, c_intptr_t)
    end if

    ! The library finds a region by the address of its name, and is slow if one address has several
    ! names in turn. So the place of the copy depends on where the name lies, which tells literals
    ! apart, and on its last character, which is what usually changes in a variable.
    if (length > 0) then
#ifdef __flang__
      ! With this compiler, transfer() allocates its result.
      place = loc(name)
#else
      place = transfer(c_loc(name(1:1)), place)
#endif
      place = iand(ieor(place, 37 * ichar(name(length:length), c_intptr_t)), nr_places - 1)
      length = min(length, int(most_copied, c_intptr_t))
      buffer(place + 1:place + length) = name(:length)
    end if
    buffer(place + length + 1:place + length + 1) = c_null_char
    c_string = c_loc(buffer(place + 1:place + 1))
  end function

  recursive subroutine copy_from_c(text, string)
    type(c_ptr), intent(in) :: text
    character(len=*), intent(out) :: string
    character(kind=c_char), pointer :: characters(:)
    integer :: i, extent(1)

    extent = len(string)
    call c_f_pointer(text, characters, extent)
    string = ""
    do i = 1, len(string)
      if (characters(i) == c_null_char) exit
      string(i:i) = characters(i)
    end do
  end subroutine

  recursive subroutine pmcd_region_begin(name)
    character(len=*), intent(in), target :: name
    character(len=buffer_size), target :: buffer

    call c_begin(c_string(name, buffer))
  end subroutine

  recursive subroutine pmcd_region_end(name)
    character(len=*), intent(in), target :: name
    character(len=buffer_size), target :: buffer

    call c_end(c_string(name, buffer))
  end subroutine

  ! Returns the number of events, which may exceed size(totals), or a negative errno.
  recursive integer(c_int) function pmcd_region_read(name, totals) result(nr_events)
    character(len=*), intent(in), target :: name
    type(pmcd_region_total), intent(out) :: totals(:)
    character(len=buffer_size), target :: buffer
    type(c_total) :: found(most_events)
    integer :: i

    nr_events = c_read(c_string(name, buffer), found, int(most_events, c_int))
    do i = 1, min(int(nr_events), size(totals), most_events)
      call copy_from_c(found(i)%event, totals(i)%event)
      totals(i)%count = found(i)%count
      totals(i)%others = found(i)%others
      totals(i)%calls = found(i)%calls
      totals(i)%is_rough = found(i)%is_rough /= 0
    end do
  end function

  ! With no name, it resets all of this thread's regions.
  recursive subroutine pmcd_region_reset(name)
    character(len=*), intent(in), target, optional :: name
    character(len=buffer_size), target :: buffer

    if (present(name)) then
      call c_reset(c_string(name, buffer))
    else
      call c_reset(c_null_ptr)
    end if
  end subroutine

  recursive subroutine add_real64(quantity, amount)
    character(len=*), intent(in), target :: quantity
    real(real64), intent(in) :: amount
    character(len=buffer_size), target :: buffer

    call c_add(c_string(quantity, buffer), amount)
  end subroutine

  recursive subroutine add_real32(quantity, amount)
    character(len=*), intent(in), target :: quantity
    real(real32), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine

  recursive subroutine add_int8(quantity, amount)
    character(len=*), intent(in), target :: quantity
    integer(int8), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine

  recursive subroutine add_int16(quantity, amount)
    character(len=*), intent(in), target :: quantity
    integer(int16), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine

  recursive subroutine add_int32(quantity, amount)
    character(len=*), intent(in), target :: quantity
    integer(int32), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine

  recursive subroutine add_int64(quantity, amount)
    character(len=*), intent(in), target :: quantity
    integer(int64), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine

#ifdef __GFC_INT_16__
  recursive subroutine add_int128(quantity, amount)
    character(len=*), intent(in), target :: quantity
    integer(16), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine
#endif

#ifdef __GFC_REAL_10__
  recursive subroutine add_real80(quantity, amount)
    character(len=*), intent(in), target :: quantity
    real(10), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine
#endif

#ifdef __GFC_REAL_16__
  recursive subroutine add_real128(quantity, amount)
    character(len=*), intent(in), target :: quantity
    real(16), intent(in) :: amount

    call add_real64(quantity, real(amount, real64))
  end subroutine
#endif
end module
