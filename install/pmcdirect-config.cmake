# SPDX-License-Identifier: MIT
# For find_package(pmcdirect). Its paths are relative, so that a staged tree works too.
if(NOT TARGET pmcdirect::pmcdirect)
  get_filename_component(_pmcdirect_lib "${CMAKE_CURRENT_LIST_DIR}/../.." REALPATH)
  get_filename_component(_pmcdirect_include "${_pmcdirect_lib}/@INCLUDE@" ABSOLUTE)

  add_library(pmcdirect::pmcdirect SHARED IMPORTED)
  set_target_properties(pmcdirect::pmcdirect PROPERTIES
    IMPORTED_LOCATION "${_pmcdirect_lib}/libpmcdirect.so.1"
    IMPORTED_SONAME libpmcdirect.so.1
    # Without this, the first call of a function looks it up, inside what is being counted.
    INTERFACE_LINK_OPTIONS "LINKER:-z,now"
    INTERFACE_INCLUDE_DIRECTORIES "${_pmcdirect_include}")

  add_library(pmcdirect::static STATIC IMPORTED)
  set_target_properties(pmcdirect::static PROPERTIES
    IMPORTED_LOCATION "${_pmcdirect_lib}/libpmcdirect.a"
    INTERFACE_INCLUDE_DIRECTORIES "${_pmcdirect_include}"
    INTERFACE_LINK_LIBRARIES "-pthread;${CMAKE_DL_LIBS}")

  add_library(pmcdirect::markers INTERFACE IMPORTED)
  set_target_properties(pmcdirect::markers PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${_pmcdirect_include}/pmcdirect/markers"
    INTERFACE_LINK_LIBRARIES pmcdirect::pmcdirect)

  # A project compiles this with its own Fortran compiler, as a .mod file suits only one.
  set(pmcdirect_FORTRAN_SOURCE "${_pmcdirect_include}/pmcdirect.F90" CACHE INTERNAL "")
endif()
