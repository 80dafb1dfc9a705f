# SPDX-License-Identifier: MIT
"""Building and installing from a release, and programs built against it."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from rig import RigError, build, manual
from rig.host import ROOT, call, install
from rig.machine import Machine
from rig.native import HOST
from rig.table import ARM, ARM64, X86

PREFIX = "/opt/counters"
CROSS = f"CROSS_COMPILE={ARM64.triple}-"

FROM_A_NEWER_LIBRARY = """
#include <pmcdirect.h>
#include <stdio.h>

int main(void)
{
    struct { struct pmcd_open_access known; long newer; } longer = {
        { sizeof(longer) } };

    printf("%d\\n", pmcd_get_open_access(&longer.known));
    printf("%d ", pmcd_disable_open_access());
    puts(pmcd_error());
}
"""

# The doctor reads the loaded module's version from this file.
PRETEND_VERSIONS = """
for version in 0.1.0 0.10.0; do
    echo $version >/tmp/version
    mount --bind /tmp/version /sys/module/pmcdirect/version
    echo "$version: $(pmcdirect doctor | grep -c 'a reload is due')"
    umount /sys/module/pmcdirect/version
done
"""

FETCHES_IT = """
cmake_minimum_required(VERSION 3.24)
project(user C)
include(FetchContent)
FetchContent_Declare(pmcdirect URL ${TARBALL})
FetchContent_MakeAvailable(pmcdirect)
add_executable(first first.c)
target_link_libraries(first PRIVATE pmcdirect::pmcdirect)
add_executable(marked marked.c)
target_link_libraries(marked PRIVATE pmcdirect::markers)
file(SIZE ${pmcdirect_FORTRAN_SOURCE} size)
"""

NOBODY = 65534


def first_program() -> str:
    """The README's, with events that need no counters."""
    return re.sub(r'(pmcd_open\(&set, )"[^"]*"', r'\1"time,time"',
                  manual.recipe("README.md", "pmcd_open"))


def listing(root):
    return {str(path.relative_to(root)) for path in root.rglob("*")}


def change(file, old, new):
    text = file.read_text()
    assert old in text, old
    file.write_text(text.replace(old, new))


class Kselftest(unittest.TestCase):
    def test_run_tests_gives_tap_and_skips_what_this_machine_cannot_run(self):
        build.selftests(X86, "power")
        self.assertRegex(
            call("make", "-C", ROOT / "selftests", "run_tests", "TESTS=power",
                 *build.compiler(X86), "LDFLAGS=-static",
                 f"OUT={build.BUILD / X86.debian}"),
            r"\n1\.\.1\n# .*timeout.* 2400\n.*\n# .*SKIP .*in a guest.*\n"
            r"ok 1 selftests: .*: power # SKIP\n")


class Staged(unittest.TestCase):
    def setUp(self):
        install("git", "pkgconf")
        build.install_compiler(ARM64)
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.clone = self.scratch / "clone"
        self.root = self.scratch / "with a blank"
        origin = build.release(self.scratch)
        for words in "init", "add .", "commit -m Release":
            call("git", "-c", "user.name=Test", "-c",
                 "user.email=test@example.org", *words.split(), cwd=origin)
        call("git", "clone", f"file://{origin}", self.clone)

    def make(self, target, *more):
        return call("make", f"-j{os.cpu_count()}", *build.compiler(ARM64),
                    f"PREFIX={PREFIX}", f"DESTDIR={self.root}", target, *more,
                    cwd=self.clone)

    def compile(self, name, source, *options):
        (self.scratch / "sysroot").unlink(missing_ok=True)
        (self.scratch / "sysroot").symlink_to(self.root)
        flags = call("env", f"PKG_CONFIG_SYSROOT_DIR={self.scratch}/sysroot",
                     f"PKG_CONFIG_LIBDIR={self.root}{PREFIX}/lib/pkgconfig",
                     "pkg-config", "--cflags", "--libs", "pmcdirect",
                     *(f"-{option}" for option in options))
        call(f"{ARM64.triple}-gcc", "-O2", *options, "-o", self.scratch / name,
             "-xc", "-", *flags.split(), stdin=source)
        return self.scratch / name

    def test_the_example_builds_against_it_and_counts(self):
        self.make("install", "CFLAGS=-O0")
        example = manual.recipe("README.md", "pmcd_open")
        files = [self.compile("static", example, "-static"),
                 self.compile("shared", example),
                 shutil.copy(self.root / PREFIX[1:] / "lib/libpmcdirect.so.1",
                             self.scratch / "libpmcdirect.so.1"),
                 *(Path(call(f"{ARM64.triple}-gcc", f"-print-file-name={name}")
                        .strip())
                   for name in ("ld-linux-aarch64.so.1", "libc.so.6"))]

        change(self.clone / "include/uapi/pmcdirect.h", "ABI_VERSION\t",
               "ABI_VERSION\t1 + ")
        change(self.clone / "lib/shim/device/open_access.c",
               "return pmcd_ask_module(PMCD_IOC_SET_OPEN",
               "return pmcd_ask_module(0xbcff")
        self.make("install", "CFLAGS=-O0")
        files.append(self.compile("newer", FROM_A_NEWER_LIBRARY, "-static"))

        output = bytearray()
        Machine("arm64", "6.1", exact=True, timeout=100).run(
            "cp /usr/local/bin/*.so.* /lib; static; shared; newer" +
            PRETEND_VERSIONS,
            files, output.extend, output.extend)
        self.assertEqual(2, len(re.findall(
            rb"measure\n[1-9]\d+ cycles, [1-9]\d+ instr", output)), output)
        self.assertRegex(output.decode(), r"\n0\n-25 .*module.* is too old")
        self.assertIn(b"0.1.0: 1\n0.10.0: 0\n", output)

    def test_an_upgrade_leaves_the_old_sonames_files(self) -> None:
        old = self.root / PREFIX[1:] / "lib/libpmcdirect.so.0"
        manifest = self.root / PREFIX[1:] / "share/pmcdirect/manifest"
        for file in old.with_suffix(".0.1.0"), old.with_name("gone"), manifest:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("old")
        old.symlink_to("libpmcdirect.so.0.1.0")
        manifest.write_text("".join(sorted(
            f"/{name}{'/' * (self.root / name).is_dir()}\n"
            for name in listing(self.root))))

        for target in "install-library", "install":
            said = self.make(target, "CFLAGS=-O0", "PACKAGES=",
                             f"LIBDIR={PREFIX}/lib64")
            self.assertEqual("old", old.read_text())
            self.assertFalse(old.with_name("gone").exists())
            self.assertRegex(said, "Left out: .*'plot'.*libcairo2-dev")
            self.assertRegex(said, "Left out: .*record'.*libdw-dev")
            self.assertEqual(target != "install", "out: the module" in said)
        self.make("uninstall")
        self.assertEqual(set(), listing(self.root))

    def test_upgrading_and_uninstalling_leave_nothing_behind(self):
        (self.root / "usr/src").mkdir(parents=True)
        before = listing(self.root)
        self.make("install-library", "CFLAGS=-O0")
        self.assertEqual([], [name for name in listing(self.root) - before
                              if not name.startswith("opt")])
        self.assertIn(f"{PREFIX[1:]}/lib/libpmcdirect.so", listing(self.root))
        self.make("uninstall-library")
        self.assertEqual(before, listing(self.root))

        self.make("install-library")
        self.make("install")
        once = listing(self.root)
        with self.assertRaisesRegex(RigError, "The module is installed"):
            self.make("uninstall-library")
        self.assertLessEqual({
            "etc/udev/rules.d/60-pmcdirect.rules",
            "etc/modules-load.d/pmcdirect.conf",
            f"{PREFIX[1:]}/bin/pmcdirect",
            f"{PREFIX[1:]}/share/man/man3/pmcd_error.3"}, once)
        self.make("install")
        self.assertEqual(once, listing(self.root))

        version = next(self.root.glob("usr/src/*")).name.split("-")[1]
        change(self.clone / "include/pmcdirect/version.h", version, "99.0.1")
        self.make("install", "CFLAGS=-O0")
        self.assertEqual({name.replace(version, "99.0.1") for name in once},
                         listing(self.root))
        for _ in range(2):
            self.make("uninstall")
            self.assertEqual(before, listing(self.root))

        for prefix in "relative", "/two words":
            done = subprocess.run(
                ["make", CROSS, "install", f"PREFIX={prefix}",
                 f"DESTDIR={self.root}"],
                cwd=self.clone, capture_output=True, text=True, check=False)
            self.assertIn(f"Cannot install to '{prefix}'", done.stderr)
            self.assertEqual(before, listing(self.root))


class OrdinaryUser(unittest.TestCase):
    """One with a new home, and nothing of pmcdirect's in the environment."""

    home: Path
    source: Path
    built: str

    @classmethod
    def setUpClass(cls) -> None:
        install("python3", *build.PACKAGES)
        cls.home = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.source = build.release(cls.home)
        (cls.source / "first.c").write_text(first_program())
        if not os.geteuid():
            call("chown", "-R", f"{NOBODY}:{NOBODY}", cls.home)
        # No kernel has this release, so it has no headers here.
        cls.built = cls.shell("setarch --uname-2.6 make -j2")

    @classmethod
    def shell(cls, script: str) -> str:
        drop = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}",
                "--clear-groups") * (not os.geteuid())
        return call(*drop, "env", "-i", f"HOME={cls.home}", "CFLAGS=-O0",
                    f"PATH={os.defpath}", "sh", "-c", f"exec 2>&1\n{script}",
                    cwd=cls.source)

    def test_make_says_why_it_leaves_the_module_out(self) -> None:
        self.assertRegex(self.built, r"(?m)^  CC  tools/main\.c$")
        self.assertNotIn("-Wall", self.built)
        self.assertRegex(self.built, r"The module is left out, .*\n"
                         r"(.+\n)+The library and the command are in")
        for words in "module", "KDIR=/none":
            with self.assertRaises(RigError):
                self.shell(f"setarch --uname-2.6 make {words}")

    def test_the_users_flags_are_used_and_can_be_seen(self) -> None:
        again = "make -W lib/base/error.c build/native/lib/lib/base/error.o"
        self.assertEqual("", self.shell(f"{again} -s"))
        self.assertEqual(["-O2"], re.findall(
            r"-O\w", self.shell(f"{again} V=1 CFLAGS=-O2")))

    def test_help_lists_targets_that_exist(self) -> None:
        targets = re.findall(r"(?m)^  make (\S+)", self.shell("make help"))
        self.assertLessEqual({"demo", "install", "test"}, set(targets))
        rules = self.shell("make -pq help || :")
        for target in targets:
            self.assertRegex(rules, rf"(?m)^\.PHONY:.* {target}( |$)")

    def test_the_readmes_route_without_root_works_as_typed(self) -> None:
        said = self.shell(manual.recipe("README.md", "$HOME/.local") +
                          manual.recipe("README.md", "pkg-config"))
        self.assertNotIn("not found", said)
        self.assertRegex(said, r"Counting (works|does not work)\.")
        self.assertRegex(said, r"the code to measure\n[1-9]\d* ")

    def test_an_install_says_what_is_left_out_and_what_to_set(self) -> None:
        install_it = 'make install-library PREFIX="$HOME/other"'
        said = self.shell(install_it)
        self.assertRegex(said, "Left out: the module, since .*make install")
        exports = "".join(re.findall(r"export .*\n", said))
        self.assertRegex(self.shell(f"""set -e; {exports}
            {re.findall("cc -O2 .*", said)[0]}; ./a.out
            python3 -c 'import ctypes; ctypes.CDLL("libpmcdirect.so.1")'
            pmcdirect stat --json -r3 -e time -o s.json true
            pmcdirect plot s.json -o -"""), r"(?s)to measure.*<svg")
        self.assertNotIn("export", self.shell(exports + install_it))

    def test_without_gfortran_only_the_modules_source_is_installed(
            self) -> None:
        for compiler in "FC=", "FC=none", "FC=gcc":
            said = self.shell(f"""set -e
                make install-library PREFIX=$HOME/plain {compiler}
                find ~/plain -name '*fortran*' -o -name 'pmcdirect.[Fm]*'""")
            self.assertIn("Left out: pmcdirect.mod", said)
            self.assertEqual([f"{self.home}/plain/include/pmcdirect.F90"],
                             re.findall(r"(?m)^/.*", said))

    def test_a_gfortran_for_another_cpu_is_not_used(self) -> None:
        install("gfortran")
        build.install_compiler(ARM)
        dry_run = "make -nB fortran FC=gfortran"
        self.assertIn("pmcdirect.F90", self.shell(dry_run))
        self.assertNotIn("pmcdirect.F90",
                         self.shell(f"{dry_run} CC={ARM.triple}-gcc"))

    def test_only_plot_loads_cairo_and_only_record_elfutils(self) -> None:
        for word in "stat", "doctor", "compare", "plot", "record":
            loaded = self.shell(
                f"LD_DEBUG=files build/native/pmcdirect {word} --help")
            self.assertEqual(word == "plot", "libcairo" in loaded)
            self.assertEqual(word == "record", "libdw" in loaded)

    def test_it_says_when_a_second_program_is_missing(self) -> None:
        for word in "plot", "record":
            self.assertRegex(self.shell(
                f"cp build/native/pmcdirect ~; ~/pmcdirect {word}; echo $?"),
                rf"needs a second program.*pmcdirect-{word}: No such .*\n2\n")

    def test_the_recorder_is_installed_and_uninstalled(self) -> None:
        said = self.shell("""set -e; export PREFIX=$HOME/sampling
            make install-library
            $PREFIX/bin/pmcdirect record --help
            make uninstall-library""")
        self.assertIn("Usage: pmcdirect record", said)
        self.assertNotRegex(said, "Left out: .*record")
        self.assertEqual(set(), listing(self.home / "sampling"))


class CMake(unittest.TestCase):
    def test_fetchcontent_gives_the_target_of_find_package(self) -> None:
        install("cmake")
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))
        build.release(scratch)
        (scratch / "CMakeLists.txt").write_text(FETCHES_IT)
        (scratch / "first.c").write_text(first_program())
        (scratch / "marked.c").write_text(
            "#include <papi.h>\n"
            'int main(void) { return PAPI_hl_region_begin("all"); }\n')
        for shared in False, True:
            call("cmake", "-B", "out", f"-DBUILD_SHARED_LIBS={shared}",
                 f"-DTARBALL={scratch}/release.tar.gz", "-DCMAKE_C_FLAGS=-O0",
                 cwd=scratch)
            call("cmake", "--build", "out", "-j2", cwd=scratch)
            self.assertRegex(call(scratch / "out/first"), r"measure\n[1-9]")
            self.assertEqual(shared, "libpmcdirect.so.1" in call(
                "ldd", scratch / "out/first"))

        def interface(library: Path) -> list[str]:
            """What it exports, and the other libraries that it needs."""
            return [*call("nm", "-Dj", "--defined-only", library).split(),
                    *re.findall(r"NEEDED.*\[((?!ld-).*)\]",
                                call("readelf", "-d", library))]

        self.assertEqual(
            interface(build.programs(HOST, "lib") / "libpmcdirect.so.1"),
            interface(next(scratch.glob("out/**/libpmcdirect.so.1"))))
