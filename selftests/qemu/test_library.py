# SPDX-License-Identifier: MIT
"""The headers, the libraries and the manual pages, checked on this machine."""

import ctypes
import itertools
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import build, fuzzer
from rig.debian import cross_package
from rig.host import ROOT, call, install
from rig.native import HOST
from rig.table import ARM, ARM64, RISCV, X86

ARCHES = (ARM64, ARM, RISCV, X86)

PROGRAM = """
#include <pmcdirect.h>
#include <pmcdirect_bench.h>
#include <pmcdirect_regions.h>
#include <pmcdirect_text.h>

int main(void)
{
    struct pmcd_snapshot before, after;
    uint64_t counts[PMCD_MAX_EVENTS];
    struct pmcd *set;

    if (pmcd_open(&set, "cycles", NULL))
        return 1;
    pmcd_start(set, &before);
    pmcd_stop(set, &after);
    if (pmcd_overhead(set, counts) || pmcd_overhead_n(set, 4, counts) ||
        pmcd_read_n(set, 4, counts))
        return 1;
    return pmcd_delta(set, &before, &after, counts) || pmcd_read(set, counts);
}
"""

PARSE = """
import ctypes, struct, sys
event = ctypes.create_string_buffer(24)
ctypes.CDLL(sys.argv[1]).pmcd_parse_event(sys.argv[2].encode(), event)
print("%d %#x %#x %#x" % struct.unpack("IIQQ", event))
"""

ERROR = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.pmcd_error.restype = ctypes.c_char_p
library.pmcd_parse_event(sys.argv[2].encode(), ctypes.create_string_buffer(24))
print(library.pmcd_error().decode())
"""

SPELL = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
for name in sys.argv[2:]:
    text = ctypes.create_string_buffer(40)
    print(library.pmcd_kernel_event_name(name.encode(), text,
                                         ctypes.c_size_t(40)),
          text.value.decode())
"""

LOAD = """
import ctypes, sys
print(len([ctypes.CDLL(path) for path in sys.argv[1:]]))
"""


def public_functions():
    headers = "".join(path.read_text() for pattern in ("*.h", "pmcdirect/*.h")
                      for path in (ROOT / "include").glob(pattern))
    return set(re.findall(r"^ \* (pmcd_\w+)\(\) - ", headers, re.M))


class Library(unittest.TestCase):
    def setUp(self):
        self.out = build.programs(HOST, "lib", "command")
        self.whole = build.whole_command(HOST)

    def test_headers_compile_without_a_warning(self):
        install("clang", "g++")
        compilers = [("g++", "-xc++", "-std=c++17"),
                     (f"{ARM.triple}-gcc", "-xc", "-march=armv6+fp", "-marm")]
        for arch in ARCHES:
            build.install_compiler(arch)
            clang = ("clang", f"--target={arch.triple}")
            compilers.append((*clang, "-xc++", "-std=c++17"))
            for compiler, standard in itertools.product(
                    (clang, (f"{arch.triple}-gcc",)), ("c99", "c11")):
                compilers.append((*compiler, "-xc", f"-std={standard}"))
        for compiler, level in itertools.product(compilers, ("-O0", "-O2")):
            call(*compiler, level, "-Wall", "-Wextra", "-Wshadow", "-pedantic",
                 "-Werror", f"-I{ROOT}/include", "-c", "-o", "/dev/null", "-",
                 stdin=PROGRAM)
        self.assertEqual(22, len(compilers))

    def test_the_header_for_cpp_compiles_without_a_warning(self):
        install("clang", "g++")
        for compiler, standard in itertools.product(("g++", "clang++"),
                                                    ("c++17", "c++20")):
            for name in "languages/scoped.cpp", "latency.c":
                call(compiler, f"-std={standard}", "-Wall", "-Wextra",
                     "-Wshadow", "-pedantic", "-Werror", f"-I{ROOT}/include",
                     "-fsyntax-only", "-xc++", ROOT / "examples" / name)

    def test_a_reader_links_none_of_the_helpers(self):
        install(cross_package("binutils", HOST))
        with tempfile.TemporaryDirectory() as scratch:
            program = Path(scratch) / "reader"
            done = subprocess.run(
                ["g++", "-static", f"-I{ROOT}/include", "-o", program, "-xc++",
                 "-", "-xnone", self.out / "libpmcdirect.a"],
                input=PROGRAM, text=True, capture_output=True, check=True)
            symbols = call("nm", program)
        self.assertEqual("", done.stderr)
        self.assertIn(" pmcd_open\n", symbols)
        self.assertNotRegex(symbols, "pmcd_+(bench|region|metrics|compare)")

    def test_a_list_is_split_into_names_and_labels(self):
        library = ctypes.CDLL(str(self.out / "libpmcdirect.so.1"))
        seen = []
        visit = ctypes.CFUNCTYPE(None, *[ctypes.c_char_p] * 3)(
            lambda name, label, _: seen.append((name, label)))
        self.assertEqual(0, library.pmcd_split_events(
            b" {cycles,r11}:k, cycles/name=x/,\r\n", visit, None))
        self.assertEqual(-22, library.pmcd_split_events(b"cycles,,r1", visit,
                                                        None))
        self.assertEqual([(b"cycles:k", b"cycles:k"), (b"r11:k", b"r11:k"),
                          (b"cycles/name=x/", b"x")], seen)

    def test_names_are_spelt_so_that_the_module_knows_them(self):
        install("libpfm4")
        self.assertEqual(
            "0 Cycles:uk\n0 cpu/config=0x1b7,config1=0x10001/u\n-7 \n-22 \n",
            call("env", "LIBPFM_FORCE_PMU=skl", "python3", "-c", SPELL,
                 self.out / "libpmcdirect.so.1", "Cycles:uk",
                 "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE",
                 "RETIRED_MISPREDICTED_BRANCH_INSTRUCTIONS", "cylces"))

    def test_plugins_load_with_either_library(self):
        with tempfile.TemporaryDirectory() as scratch:
            plugins = []
            for number, library in enumerate(["a"] * 4 + ["so.1"] * 4):
                plugins.append(f"{scratch}/{number}.so")
                call("gcc", "-fPIC", "-shared", f"-I{ROOT}/include", "-o",
                     plugins[-1], "-xc", "-", "-xnone",
                     self.out / f"libpmcdirect.{library}",
                     f"-Wl,-rpath,{self.out}",
                     stdin=f"__thread char own[4096];\n{PROGRAM}")
            self.assertEqual("8\n", call("python3", "-c", LOAD, *plugins))

    def test_the_shared_library_needs_only_libc(self):
        for arch in ARCHES:
            listing = call(f"{arch.triple}-readelf", "-d",
                           build.programs(arch, "lib") / "libpmcdirect.so.1")
            self.assertEqual(["libc.so.6"], re.findall(
                r"NEEDED.*\[((?!ld-).*)\]", listing))

    def test_a_build_for_armv6_needs_no_library_for_atomics(self):
        build.install_compiler(ARM)
        self.assertNotIn("__atomic", call(
            f"{ARM.triple}-gcc", "-march=armv6+fp", "-marm", "-O2", "-S",
            "-o", "-", f"-I{ROOT}/include", f"-I{ROOT}",
            ROOT / "lib/base/clock.c"))

    def test_the_shared_library_exports_every_function_and_no_other(self):
        listing = call("nm", "-D", "--defined-only",
                       self.out / "libpmcdirect.so.1")
        self.assertEqual(public_functions(),
                         set(re.findall(r" (pmcd_[a-z]\w*)@", listing)))

    def test_another_language_can_load_it(self):
        library = ctypes.CDLL(str(self.out / "libpmcdirect.so.1"))
        library.pmcd_error.restype = ctypes.c_char_p
        self.assertEqual(-22, library.pmcd_open(
            ctypes.byref(ctypes.c_void_p()), b"cylces", None))
        self.assertIn(b"did you mean 'cycles'?", library.pmcd_error())

    def test_libpfm4_fills_in_the_second_register(self):
        install("libpfm4")
        self.assertEqual("4 0x1 0x1b7 0x10001\n", call(
            "env", "LIBPFM_FORCE_PMU=skl", "python3", "-c", PARSE,
            self.out / "libpmcdirect.so.1",
            "OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE"))

    def error_for(self, name):
        install("libpfm4")
        return call("env", "LIBPFM_FORCE_PMU=skl", "python3", "-c", ERROR,
                    self.out / "libpmcdirect.so.1", name)

    def test_a_list_without_commas_is_told_of_them(self):
        for gap in " \t\n;":
            error = self.error_for(f"cycles{gap}instructions")
            self.assertIn("put a comma", error)
            self.assertNotIn("libpfm4 knows", error)
        error = self.error_for("INST_RETIRED:NONE")
        self.assertIn("libpfm4 knows", error)
        self.assertNotIn("put a comma", error)

    def test_the_parser_and_the_wrap_arithmetic_keep_their_properties(self):
        self.assertEqual(30000, fuzzer.fuzz("-runs=30000"))

    def help_of(self, *words):
        return call(self.whole, *words, "--help")

    def test_the_manual_pages_have_every_function_and_option(self):
        pages = "".join(path.read_text() for path in ROOT.glob("man/*"))
        for function in public_functions():
            self.assertRegex(pages, rf"\.Nm {function}\b")
        commands = re.findall(r"^  (\w+) ", self.help_of(), re.M)
        self.assertEqual(11, len(commands))
        for command in commands:
            self.assertRegex(pages, rf"\.Ss .*\b{command}\b")
            for option in re.findall(r" -(-[-a-z]+)", self.help_of(command)):
                self.assertRegex(pages, rf"Fl .*{option}\b")

    def test_the_version_is_the_headers(self):
        header = (ROOT / "include/pmcdirect/version.h").read_text()
        self.assertEqual("pmcdirect " + header.split('"')[1] + "\n",
                         call(self.out / "pmcdirect", "--version"))

    def complete(self, *words):
        """With no module here, a stand-in answers for the list of events."""
        return call("bash", "-c", """
            . "$0"; real=$1; shift
            pmcdirect() {
                if [ "$*" = list ]; then printf '%s  x\\n' cycles instructions
                elif [ "$1" = list ]; then echo 'mpki branch x'
                else "$real" "$@"; fi
            }
            COMP_WORDS=(pmcdirect "$@") COMP_CWORD=$#
            _pmcdirect pmcdirect "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[@]}"
            """, ROOT / "tools/completion.bash", self.out / "pmcdirect",
                    *words).split()

    def test_bash_completes_commands_options_and_events(self):
        self.assertEqual(["doctor", "disable"], self.complete("d"))
        self.assertEqual(["--interval-print", "--interval-count"],
                         self.complete("stat", "--i"))
        self.assertEqual(["--persist"], self.complete("enable", "--p"))
        self.assertEqual(["cycles,instructions"],
                         self.complete("stat", "-e", "cycles,in"))
        self.assertIn("1", self.complete("stat", "-p", ""))
        self.assertEqual(["--per-thread"], self.complete("stat", "--pe"))
        self.assertEqual(["cache,branch"],
                         self.complete("stat", "-M", "cache,br"))
        self.assertIn("bash", self.complete("stat", "--", "bas"))
        self.assertIn("bash", self.complete("record", "-g", "bas"))
        self.assertIn("1", self.complete("record", "-p", ""))
