# SPDX-License-Identifier: MIT
# The library alone, for FetchContent and add_subdirectory(). The Makefile builds everything else.
cmake_minimum_required(VERSION 3.13...3.25)
project(pmcdirect C)

if(PROJECT_SOURCE_DIR STREQUAL PROJECT_BINARY_DIR)
  message(FATAL_ERROR "That would overwrite the Makefile: use 'cmake -B build/cmake'.")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS common/*.c lib/*.c)

# A measured function may throw.
set_source_files_properties(lib/bench/run.c lib/bench/sample.c lib/bench/threads.c
  lib/bench/turns.c PROPERTIES COMPILE_OPTIONS -fexceptions)

function(pmcdirect_add_library name kind)
  add_library(${name} ${kind} EXCLUDE_FROM_ALL ${sources})
  set_target_properties(${name} PROPERTIES
    OUTPUT_NAME pmcdirect
    C_STANDARD 11
    C_EXTENSIONS ON
    C_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    # Files reuse the names of static functions, so they cannot be compiled as one.
    UNITY_BUILD OFF)
  target_include_directories(${name} PUBLIC include PRIVATE .)
  target_link_libraries(${name} PRIVATE -pthread ${CMAKE_DL_LIBS})
  # With no build type, CMake does not optimise, and the library's own work would swell the counts.
  if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O")
    target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  endif()
endfunction()

pmcdirect_add_library(pmcdirect_static STATIC)
add_library(pmcdirect::static ALIAS pmcdirect_static)

if(BUILD_SHARED_LIBS)
  pmcdirect_add_library(pmcdirect_shared SHARED)
  set_target_properties(pmcdirect_shared PROPERTIES SOVERSION 1)
  # In static TLS, a signal handler never has to allocate the library's thread-local variables.
  target_compile_options(pmcdirect_shared PRIVATE -ftls-model=initial-exec)
  target_link_options(pmcdirect_shared
    PRIVATE "LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/libpmcdirect.map"
    # Without this, the first call of a function looks it up, inside what is being counted.
    INTERFACE "LINKER:-z,now")
  add_library(pmcdirect::pmcdirect ALIAS pmcdirect_shared)
else()
  add_library(pmcdirect::pmcdirect ALIAS pmcdirect_static)
endif()

add_library(pmcdirect_markers INTERFACE)
target_include_directories(pmcdirect_markers INTERFACE include/pmcdirect/markers)
target_link_libraries(pmcdirect_markers INTERFACE pmcdirect::pmcdirect)
add_library(pmcdirect::markers ALIAS pmcdirect_markers)

# A project compiles this with its own Fortran compiler, as a .mod file suits only one.
set(pmcdirect_FORTRAN_SOURCE "${PROJECT_SOURCE_DIR}/include/pmcdirect.F90" CACHE INTERNAL "")
