# SPDX-License-Identifier: MIT
"""pmcdirect record on this machine, with the kernel's events."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from rig import build
from rig.host import call, install
from rig.native import HOST
from test_stat import AS_USER

# Page faults have shares that are known exactly, however busy the machine is.
TOUCH = r"""
#include <sys/mman.h>
#define FUNCTION(name) __attribute__((noipa)) void name(int count) {       \
    for (int i = 0; i < count; i++) {                                      \
        char *page = (char *)mmap(0, 1, 3, MAP_PRIVATE | MAP_ANON, -1, 0); \
        *(volatile char *)page = 1;                                        \
        munmap(page, 1);                                                   \
    }                                                                      \
}
#define CALLER(name, call) __attribute__((noipa)) void name(int n) {       \
    call;                                                                  \
    __asm__ volatile("");                                                  \
}
"""
SHARES = """
FUNCTION(most) FUNCTION(rest)
int main(void) { most(3000); rest(1000); }
"""
CALLERS = """
#include <signal.h>
FUNCTION(leaf)
CALLER(often, leaf(n)) CALLER(handler, leaf(100))
CALLER(raiser, raise(SIGUSR1))
CALLER(deep, char volatile room[500] = { 1 }; n ? deep(n - 1) : leaf(100);
       room[0]++)
int main(int argc, char **argv)
{
    signal(SIGUSR1, handler);
    often(300);
    raiser(0);
    deep(argc > 1 ? 60 : 3);
}
"""
SPINS = """
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
__attribute__((noipa)) void *spin(void *seconds)
{
    while (clock() < atof(seconds) * CLOCKS_PER_SEC)
        for (volatile int i = 0; i < 1000000; i++)
            ;
    return NULL;
}
int main(int argc, char **argv)
{
    pthread_t thread;

    pthread_create(&thread, NULL, spin, argv[1]);
    puts("ready");
    fflush(stdout);
    pthread_join(thread, NULL);
}
"""
EVERY_FAULT = "-e", "page-faults:u", "-c", "1"


class Record(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        install("g++", "binutils")
        cls.command = build.whole_command(HOST)

    def setUp(self):
        self.scratch = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def compile(self, name, source, *options, language="c"):
        call("gcc", "-O2", "-fomit-frame-pointer", "-o", self.scratch / name,
             "-x", language, "-", *options, stdin=TOUCH + source)
        return self.scratch / name

    def call(self, *words, status=0, before=()):
        done = subprocess.run(
            [*before, self.command, "record", *map(str, words)], timeout=100,
            cwd=self.scratch, stdin=subprocess.DEVNULL, check=False,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(status, done.returncode, done.stdout)
        return done.stdout

    def saved(self):
        return json.loads((self.scratch / "profile.json").read_text())

    def record(self, *words, **more):
        self.text = self.call("-o", "profile.json", *words, **more)
        return self.saved()

    def samples(self, *words, **more):
        profile = self.record(*EVERY_FAULT, *words, **more)
        self.assertEqual(0, profile["lost"])
        return {(one["name"], one["object"]): one["samples"]
                for one in profile["functions"] if one["samples"] >= 100}

    def test_shares_are_right_however_the_program_is_linked(self):
        for options in ("-pie", "-fPIE"), ("-no-pie",), ("-static",):
            self.compile("a", SHARES, *options)
            self.assertEqual({("most", "a"): 3000, ("rest", "a"): 1000},
                             self.samples("./a"))
        self.assertRegex(self.text, r"7[45]\.\d% \+- +1\.\d +a +most\n")

    def test_a_period_and_several_events(self):
        self.compile("a", SHARES)
        most = self.record("-e", "page-faults:u,minor-faults:u", "-c", 10,
                           "./a")["functions"][0]
        for event in most["events"]:
            self.assertAlmostEqual(3000, event["count"], delta=30)
        self.assertEqual(10 * most["samples"], most["count"])

    def test_libraries_children_and_cpp(self):
        for name in "one", "two":
            self.compile(f"{name}.so", f"FUNCTION({name})", "-shared", "-fPIC")
        self.compile("a", """
            #include <dlfcn.h>
            #include <sys/wait.h>
            #include <unistd.h>
            namespace space { FUNCTION(child) }
            static void use(const char *file, const char *name, int count) {
                void *library = dlopen(file, RTLD_NOW);
                ((void (*)(int))dlsym(library, name))(count);
                dlclose(library);
            }
            int main() {
                use("./one.so", "one", 500);
                use("./two.so", "two", 600);
                if (fork())
                    wait(0);
                else
                    space::child(700);
            }""", language="c++")
        self.assertEqual({("one", "one.so"): 500, ("two", "two.so"): 600,
                          ("space::child(int)", "a"): 700},
                         self.samples("./a"))

    def test_code_with_no_symbol_goes_by_its_file(self):
        program = self.compile("a", SHARES, "-g")
        call("objcopy", "--only-keep-debug", program, f"{program}.debug")
        call("strip", "-K", "most", program)
        found = self.samples("./a")
        # The program's start has no symbols either, and takes a few faults.
        self.assertIn(found.pop(("[a]", "a")), range(1000, 1010))
        self.assertEqual({("most", "a"): 3000}, found)
        call("strip", program)
        call("objcopy", f"--add-gnu-debuglink={program}.debug", program)
        self.assertEqual({("most", "a"): 3000, ("rest", "a"): 1000},
                         self.samples("--lines", "./a"))
        line, = self.saved()["functions"][0]["lines"]
        self.assertEqual((TOUCH + SHARES).split("FUNCTION(most)")[0].count(
            "\n") + 1, line["line"])

    def test_a_program_that_is_replaced_keeps_its_names(self):
        self.compile("old", SHARES)
        self.compile("new", "FUNCTION(other) int main(void) { other(500); }")
        for replace in "rm a; cp new a", "cp new a":
            self.assertEqual(
                {("most", "a"): 3000, ("rest", "a"): 1000,
                 ("other", "a"): 500},
                {key: count for key, count in self.samples(
                    "sh", "-c", f"cp old a; ./a; sleep 1; {replace}; ./a"
                ).items() if key[1] == "a"})

    def folded(self, period, *words):
        self.call("-g", "-e", "page-faults:u", "-c", period, "--folded",
                  "stacks", *words)
        stacks = (line.rsplit(" ", 1) for line in
                  (self.scratch / "stacks").read_text().splitlines())
        return {stack: int(count) for stack, count in stacks
                if stack.endswith(";leaf")}

    def test_callers_need_no_frame_pointers(self):
        self.compile("a", CALLERS)
        stacks = self.folded(10, "./a")
        self.assertEqual(3, len(stacks), stacks)
        for pattern, count in (("often", 300), ("raiser;.*;handler", 100),
                               ("deep;deep;deep;deep", 100)):
            found, = (stack for stack in stacks if pattern[:4] in stack)
            self.assertRegex(found, f"^_start;.*;main;{pattern};leaf$")
            self.assertAlmostEqual(count, stacks[found], delta=25)

    def test_a_programs_start_lacks_no_callers(self):
        self.compile("a", "int main(void) { return 0; }")
        self.call("-g", "-e", "page-faults", "-c", 2, "--folded", "stacks",
                  "./a")
        stacks = (self.scratch / "stacks").read_text()
        self.assertRegex(stacks, r"(?m)^(\[ld-[^;]*|_start|_dl_start_user);")
        self.assertNotRegex(stacks, r"\[unknown callers\];\[(ld-|unmapped)")

    def test_a_stack_that_is_too_deep_is_flagged(self):
        self.compile("a", CALLERS)
        self.assertIn("raise --stack-size", self.call(
            "-g", "-e", "page-faults:u", "-c", 9, "./a", 1))
        for words, start in (((), "[unknown callers];deep"),
                             (("--stack-size", 40000), "_start")):
            deep, = (stack for stack in self.folded(25, *words, "./a", 1)
                     if "deep" in stack)
            self.assertTrue(deep.startswith(start), deep)

    def test_lost_samples_are_counted(self):
        self.compile("a", "FUNCTION(f) int main(void) { f(40000); }")
        profile = self.record(*EVERY_FAULT, "sh", "-c",
                              "kill -STOP $PPID; ./a; kill -CONT $PPID")
        self.assertGreater(profile["lost"], 1000)
        self.assertAlmostEqual(
            40000, profile["lost"] + profile["events"][0]["samples"],
            delta=1000)
        self.assertIn("were lost", self.text)

    def test_few_samples_are_flagged_and_the_status_is_the_commands(self):
        self.assertIn("too few samples",
                      self.call("sh", "-c", "exit 3", status=3))

    def test_the_default_works_for_a_user(self):
        self.compile("a", SPINS)
        self.scratch.chmod(0o777)
        for program in self.command.parent.glob("pmcdirect*"):
            shutil.copy(program, self.scratch)
        self.command = self.scratch / "pmcdirect"
        profile = self.record("-g", "./a", 0.3, before=AS_USER)
        self.assertEqual("spin", profile["functions"][0]["name"])
        self.assertGreater(profile["functions"][0]["self_percent"], 80)
        self.assertEqual(profile["by_time"], "are by time" in self.text)

    def test_it_attaches_and_an_interrupt_prints_what_there_is(self):
        with subprocess.Popen([self.compile("a", SPINS), "60"],
                              stdout=subprocess.PIPE) as server:
            self.addCleanup(server.kill)
            server.stdout.readline()
            (self.scratch / "a").unlink()
            (self.scratch / "profile.json").write_text("old")
            with subprocess.Popen(
                    [self.command, "record", "-o", "profile.json", "-p",
                     str(server.pid)], cwd=self.scratch, text=True,
                    stderr=subprocess.PIPE) as recorder:
                while (recorder.poll() is None
                       and (self.scratch / "profile.json").stat().st_size):
                    time.sleep(0.01)
                time.sleep(0.5)
                recorder.send_signal(signal.SIGINT)
                text = recorder.communicate(timeout=60)[1]
            server.kill()
        self.assertEqual(-signal.SIGINT, recorder.returncode)
        self.assertRegex(text, " a +spin\n")
        self.assertEqual("spin", self.saved()["functions"][0]["name"])

    @unittest.skipIf(os.geteuid(), "needs root")
    def test_the_whole_machine_and_the_kernel(self):
        self.compile("a", SPINS)
        spin, = (one for one in self.record(
            "-a", "-e", "cpu-clock", "./a", 0.3)["functions"]
            if one["name"] == "spin" and one["path"] == f"{self.scratch}/a")
        self.assertAlmostEqual(0.3e9, spin["count"], delta=0.15e9)
        names = {one["name"] for one in self.record(
            "-g", "-e", "cpu-clock", "dd", "if=/dev/zero", "of=/dev/null",
            "bs=1M", "count=3000")["functions"] if one["total_percent"] > 50}
        self.assertLessEqual({"vfs_read", "read"}, names)

    @unittest.skipIf(os.geteuid(), "needs root")
    def test_a_pattern_of_tracepoints(self):
        self.compile("a", SHARES)
        events = self.record("-e", "syscalls:sys_e*_munmap", "./a")["events"]
        self.assertEqual(
            ["syscalls:sys_enter_munmap", "syscalls:sys_exit_munmap"],
            [event["name"] for event in events])
        self.assertAlmostEqual(8000, self.saved()["lost"] + sum(
            event["samples"] for event in events), delta=10)
        self.assertIn("at most 8", self.call("-e", "syscalls:*", "true",
                                             status=129))

    def test_bad_usage_is_refused_and_loses_nothing(self):
        (self.scratch / "kept").write_text("old")
        for words, message, status in (
                ("", "name a command", 129), ("-c 1 -F 1 true", "either", 129),
                ("-e cylces true", "did you mean", 129),
                ("-e cs" + ",cs" * 8 + " true", "at most 8", 129),
                ("-F 999999999 true", "max_sample_rate", 129),
                ("-p 4194303", "no running process", 255),
                ("--folded no/such true", "cannot write", 255),
                ("./missing", "cannot run", 255)):
            self.assertIn(message, self.call("-o", "kept", *words.split(),
                                             status=status))
            self.assertEqual("old", (self.scratch / "kept").read_text())
