# SPDX-License-Identifier: MIT
"""Regions from Fortran, and from the markers of likwid and PAPI.

The programs are built against an installation, as the manual says.
"""

import itertools
import json
import re
import tempfile
import unittest
from pathlib import Path

from rig import RigError, build, manual
from rig.host import ROOT, call, install, locked
from rig.native import HOST

STRICT = "-Wall -Wextra -Wshadow -pedantic -Werror"
MARKERS = "$(pkg-config --cflags --libs pmcdirect-markers)"
FORTRAN = "$(pkg-config --cflags --libs pmcdirect-fortran)"

# Each page that it touches is one fault.
TOUCH = r"""
#include <sys/mman.h>

void touch(int pages)
{
    char *start = mmap(0, pages << 16, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    madvise(start, pages << 16, MADV_NOHUGEPAGE);
    while (pages--)
        start[pages << 16] = 1;
}
"""

# In place of the library, this shows what each begin and end is given.
SPY = r"""
#include <stdio.h>

extern char __executable_start[], edata[];

static void show(const char *name)
{
    printf("%s %p [%s]\n", name > __executable_start && name < edata ?
           "literal" : "copy", name, name);
}

void pmcd_region_begin(const char *name) { show(name); }
void pmcd_region_end(const char *name) { show(name); }
"""

# Events take turns only on real counters, so this pretends that they did.
TURNS = """
#include <pmcdirect_regions.h>

int pmcd_region_read(const char *name, struct pmcd_region_total *totals,
                     unsigned int most)
{
    totals[0] = (struct pmcd_region_total){ "cycles", 7, .calls = 2 };
    totals[1] = (struct pmcd_region_total){ "time", 5e9, .calls = 4 };
    return 2;
}
"""

PROLOGUE = r"""
#include <stdio.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C"
#endif
void touch(int pages);
"""

LIKWID = PROLOGUE + r"""
#include HEADER

int main(void)
{
    double events[3] = { -1, -1, -1 }, seconds = -1;
    int i, nr_events = 1, calls = -1;

    LIKWID_MARKER_INIT;
    LIKWID_MARKER_THREADINIT;
    LIKWID_MARKER_REGISTER("work");
    for (i = 0; i < 4; i++) {
        LIKWID_MARKER_START("work");
        touch(100);
        usleep(10000);
        LIKWID_MARKER_STOP("work");
        LIKWID_MARKER_SWITCH;
        if (!i) {
            LIKWID_MARKER_RESET("work");
        }
    }
    LIKWID_MARKER_GET("work", &nr_events, events, &seconds, &calls);
    printf("%d %f %f %f %d\n", nr_events, events[0], events[1], seconds,
           calls);
    LIKWID_MARKER_GET("work", NULL, NULL, NULL, NULL);
    LIKWID_MARKER_GET("unknown", &nr_events, events, &seconds, &calls);
    printf("%d %f %d\n", nr_events, seconds, calls);
    LIKWID_MARKER_WRITE_FILE("markers.txt");
    LIKWID_MARKER_CLOSE;
    fflush(stdout);
    _exit(0);
}
"""

# Published programs often bring such lines with them.
OWN_MACROS = """
#include <likwid.h>
#define LIKWID_MARKER_START(regionTag) likwid_markerStartRegion(regionTag)
#define LIKWID_MARKER_CLOSE likwid_markerClose()
"""

PAPI = PROLOGUE + r"""
#include <papi.h>

static int check(int result)
{
    char *text = PAPI_strerror(result);

    if (result != PAPI_OK)
        PAPI_perror(text);
    return result;
}

int main(void)
{
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        check(PAPI_thread_init(NULL)) || check(PAPI_hl_region_begin("first")))
        return 1;
    touch(100);
    if (check(PAPI_hl_read("first")))
        return 1;
    touch(100);
    if (check(PAPI_hl_region_end("first")) || check(PAPI_hl_stop()) ||
        check(PAPI_hl_region_begin("second")))
        return 1;
    touch(300);
    if (check(PAPI_hl_region_end("second")))
        return 1;
    PAPI_shutdown();
    return 0;
}
"""

BOTH = """
#include <likwid-marker.h>
#include <papi.h>

int main(void)
{
    likwid_markerStartRegion("a");
    likwid_markerStopRegion("a");
    return PAPI_hl_region_begin("b") || PAPI_hl_region_end("b");
}
"""

IN_FORTRAN = """
use pmcdirect
use iso_c_binding
use omp_lib
implicit none
interface
  subroutine touch(pages) bind(c)
    import
    integer(c_int), value :: pages
  end subroutine
end interface
type(pmcd_region_total) :: totals(2)
character(len=40) :: name
integer :: i, n
{}
end
"""

THREADS = """
!$omp parallel num_threads(4) private(name, i, n)
n = omp_get_thread_num() + 1
write (name, "('worker ', i0)") n
do i = 1, 20000
  call pmcd_region_begin(name)
  if (i == 9) call touch(100 * n)
  call pmcd_region_end(trim(name))
end do
!$omp end parallel
"""

READS = """
do i = 1, 4
  call pmcd_region_begin("work")
  call touch(100)
  call pmcd_region_end("work")
  call pmcd_region_begin("other")
  call pmcd_region_end("other")
  if (i == 1) call pmcd_region_reset("work  ")
end do
n = pmcd_region_read("work ", totals(:1))
print *, n, totals(1)%event, totals(1)%count, totals%calls
n = pmcd_region_read("other", totals)
print *, totals(2)%event, totals(2)%calls, pmcd_region_read("none", totals)
call pmcd_region_reset()
n = pmcd_region_read("other", totals)
print *, totals(1)%calls
call pmcd_region_begin("last")
call pmcd_region_end("last")
call pmcd_region_report()
call pmcd_region_begin("too late")
call pmcd_region_end("too late")
"""

# Each amount is a bit of the sum, and the last needs more than 32 bits.
ADDS = """
use pmcdirect
use iso_fortran_env
call pmcd_region_begin("work")
call pmcd_region_add("bytes", 1_int8)
call pmcd_region_add("bytes ", 2_int16)
call pmcd_region_add("bytes", 4_int32)
call pmcd_region_add("bytes", int(8, integer_kinds(size(integer_kinds))))
call pmcd_region_add("bytes", 16._real32)
call pmcd_region_add("bytes", 32._real64)
call pmcd_region_add("bytes", real(64, real_kinds(3)))
call pmcd_region_add("bytes", real(128, real_kinds(size(real_kinds))))
call pmcd_region_add("bytes", 2_int64**40)
call pmcd_region_end("work")
end
"""

NAMES = """
call pmcd_region_begin("one" // c_null_char)
call pmcd_region_begin(" two words  ")
call pmcd_region_begin("")
call pmcd_region_begin("   ")
call pmcd_region_begin(repeat("x", 1023) // " ")
call pmcd_region_begin(repeat("x", 5000))
call pmcd_region_begin("flux x of a cell")
call pmcd_region_begin("flux y of a cell")
do i = 1, 4
  write (name, "('level ', i0)") mod(i, 2)
  call pmcd_region_begin(name)
end do
"""

CMAKE = """
cmake_minimum_required(VERSION 3.13)
project(user C Fortran)
find_package(pmcdirect REQUIRED)
{}
add_executable(both both.c)
target_link_libraries(both PRIVATE pmcdirect::markers)
"""


class Installed(unittest.TestCase):
    scratch: Path

    @classmethod
    def setUpClass(cls) -> None:
        install("gfortran", "g++", "clang", "cmake", "pkgconf")
        cls.scratch = Path(cls.enterClassContext(
            tempfile.TemporaryDirectory()))
        out = build.programs(HOST, "lib", "command")
        with locked(out):
            call("make", "-sC", ROOT, *build.compiler(HOST), "WERROR=1",
                 f"OUT={out.relative_to(ROOT)}", "LDFLAGS=-static",
                 "PACKAGES=", f"PREFIX={cls.scratch}/usr", "install-library")
        call("gcc", "-xc", "-c", "-o", cls.scratch / "touch.o", "-",
             stdin=TOUCH)
        call("gcc", "-xc", "-c", "-o", cls.scratch / "spy.o", "-", stdin=SPY)

    def shell(self, script: str, **files: str) -> str:
        """A file such as a.c is given as a_c."""
        for name, text in files.items():
            (self.scratch / name.replace("_", ".")).write_text(text)
        (self.scratch / "out.json").unlink(missing_ok=True)
        return call("env", f"PKG_CONFIG_PATH={self.scratch}/usr/lib/pkgconfig",
                    f"PREFIX={self.scratch}/usr", "PMCDIRECT_OUTPUT=out.json",
                    "PMCDIRECT_EVENTS=page-faults,time,task-clock", "sh",
                    "-ec", script, cwd=self.scratch)

    def fortran(self, statements: str, more: str = "") -> str:
        return self.shell(
            f"gfortran -fopenmp a.f90 touch.o {more} {FORTRAN}; ./a.out",
            a_f90=IN_FORTRAN.format(statements))

    def names(self) -> dict:
        report = json.loads((self.scratch / "out.json").read_text())
        return {entry["name"]: entry for entry in report["names"]}

    def assert_region(self, name: str, calls: int, faults: int) -> None:
        entry = self.names()[name]
        self.assertEqual(calls, entry["calls"])
        self.assertAlmostEqual(faults, entry["counts"]["page-faults"], delta=9)

    def test_each_openmp_thread_counts_under_its_own_name(self) -> None:
        self.fortran(THREADS)
        self.assertEqual(4, len(self.names()))
        for number in range(1, 5):
            self.assert_region(f"worker {number}", 20000, 100 * number)

    def test_fortran_reads_resets_and_reports(self) -> None:
        words = self.fortran(READS).split()
        self.assertAlmostEqual(300, float(words.pop(2)), delta=9)
        self.assertEqual("3 page-faults 3 0 time 4 -2 0", " ".join(words))
        self.assertIn("last", self.names())
        self.assertNotIn("too late", self.names())

    def test_fortran_adds_amounts_of_every_kind(self) -> None:
        self.shell(f"gfortran a.f90 {FORTRAN}; ./a.out", a_f90=ADDS)
        self.assertEqual({"bytes": 2**40 + 255},
                         self.names()["work"]["quantities"])

    def test_fortran_names_are_trimmed_and_keep_an_address_each(self) -> None:
        kinds, places, names = zip(*re.findall(
            r"(\w+) (\w+) \[(.*)\]", self.fortran(NAMES, "spy.o")))
        self.assertEqual(("one", " two words", "", "", "x" * 1023, "x" * 1024),
                         names[:6])
        self.assertEqual("literal", kinds[0])
        self.assertNotEqual(places[6], places[7])
        self.assertNotEqual(places[8], places[9])
        self.assertEqual(places[8:10], places[10:])

    def test_the_module_allocates_nothing_and_keeps_no_state(self) -> None:
        symbols = self.shell("""
            gfortran -std=f2008 -fno-automatic -c $PREFIX/include/pmcdirect.F90
            nm pmcdirect.o $PREFIX/lib/pmcdirect/gfortran/*.a
            rm pmcdirect.mod""")
        self.assertIn("MOD_pmcd_region_begin", symbols)
        self.assertNotRegex(symbols, r"alloc|string_trim|concat| b ")

    def test_the_manuals_commands_build_the_fortran_example(self) -> None:
        example = (ROOT / "examples/languages/triad.f90").read_text()
        for word in "pmcdirect-fortran", "pmcdirect.F90":
            said = self.shell(manual.recipe("docs/languages.md", word) +
                              "./a.out; rm -f a.out *.mod", triad_f90=example)
            self.assertRegex(said, r"time: [1-9].* in 20 calls")

    def test_cmake_finds_the_fortran_source_and_the_markers(self) -> None:
        self.shell(
            "cmake -B out -DCMAKE_PREFIX_PATH=$PREFIX; cmake --build out",
            both_c=BOTH,
            triad_f90=(ROOT / "examples/languages/triad.f90").read_text(),
            CMakeLists_txt=CMAKE.format(manual.recipe(
                "docs/languages.md", "pmcdirect_FORTRAN_SOURCE")))
        for program, names in ("program", "fill triad"), ("both", "a b"):
            self.shell(f"out/{program}")
            self.assertEqual(names.split(), list(self.names()))

    def likwid(self, *options: str) -> list[float]:
        return [float(word) for word in self.shell(
            f"gcc '-DHEADER=<likwid-marker.h>' a.c touch.o {' '.join(options)}"
            "; ./a.out 2>said", a_c=LIKWID).split()]

    def test_likwids_markers_count_reset_get_and_close(self) -> None:
        nr_events, faults, beyond, seconds, *rest = self.likwid(
            "-DLIKWID_PERFMON", MARKERS)
        self.assertEqual([1, -1, 3, 0, 0, 0], [nr_events, beyond, *rest])
        self.assertAlmostEqual(300, faults, delta=9)
        self.assertTrue(0.03 <= seconds < 30, seconds)
        self.assert_region("work", 3, 300)
        self.assertRegex((self.scratch / "said").read_text(),
                         "'markers.txt' is not written.*PMCDIRECT_OUTPUT")

    def test_likwid_gets_no_seconds_where_time_is_not_counted(self) -> None:
        self.likwid("-DLIKWID_PERFMON", MARKERS)
        self.assertEqual("nan", self.shell(
            "PMCDIRECT_EVENTS=page-faults ./a.out").split()[3])

    def test_likwid_gets_no_count_that_lacks_some_calls(self) -> None:
        (self.scratch / "turns.c").write_text(TURNS)
        self.assertEqual("[1.0, nan, -1.0, 5.0, 4.0]", str(self.likwid(
            "-DLIKWID_PERFMON", "turns.c", MARKERS)[:5]))

    def test_without_likwid_perfmon_the_markers_need_no_library(self) -> None:
        self.assertEqual([1, -1, -1, -1, -1, 1, -1, -1], self.likwid(
            "$(pkg-config --cflags pmcdirect-markers)"))

    def test_papis_regions_count_and_go_on_after_a_stop(self) -> None:
        self.shell(f"gcc a.c touch.o {MARKERS}; ./a.out", a_c=PAPI)
        self.assert_region("first", 1, 200)
        self.assert_region("second", 1, 300)

    def test_markers_compile_without_a_warning(self) -> None:
        for compiler, options in itertools.product(
                ("gcc -std=gnu99", "clang -std=gnu11", "g++ -xc++ -std=c++11",
                 "clang++ -xc++ -std=c++20"),
                ("'-DHEADER=<likwid-marker.h>' likwid.c papi.c",
                 "-DLIKWID_PERFMON '-DHEADER=<likwid.h>' likwid.c own.c")):
            self.shell(f"{compiler} -O2 {STRICT} -S {options} "
                       "$(pkg-config --cflags pmcdirect-markers)",
                       likwid_c=LIKWID, papi_c=PAPI, own_c=OWN_MACROS)

    def test_a_markers_literal_reaches_the_library_as_it_is(self) -> None:
        self.assertEqual(["literal"] * 4, self.shell(
            f"gcc a.c spy.o {MARKERS}; ./a.out", a_c=BOTH).split()[::3])

    def test_a_makefile_may_still_ask_for_their_libraries(self) -> None:
        for library in "-llikwid", "-lpapi -static":
            self.shell(f"gcc {MARKERS} a.c {library}; ./a.out", a_c=BOTH)
            self.assertEqual({"a", "b"}, set(self.names()))

    def test_other_programs_do_not_see_the_markers(self) -> None:
        for header in "likwid.h", "likwid-marker.h", "papi.h":
            with self.assertRaisesRegex(RigError, f"{header}: No such file"):
                self.shell("gcc -nostdinc -E a.c "
                           "$(pkg-config --cflags pmcdirect)",
                           a_c=f"#include <{header}>\n")
        self.assertNotRegex(self.shell("ls $PREFIX/lib"), "likwid|papi")
