# SPDX-License-Identifier: MIT
"""<pmcdirect.hpp> on this machine, with AddressSanitizer and page faults."""

import json
import subprocess
import tempfile
import unittest
from multiprocessing.pool import ThreadPool
from pathlib import Path

from rig import RigError, build
from rig.host import ROOT, call, install
from rig.native import HOST

COMPILERS = [(compiler, f"-std=c++{year}") for compiler in ("g++", "clang++")
             for year in (17, 20)]
FLAGS = ("-Wall", "-Wextra", "-Wshadow", "-Wno-missing-field-initializers",
         "-pedantic", "-Werror", f"-I{ROOT}/include")

# Its argument names the function to run. A benchmark prints each case's name
# and its page faults.
PROGRAM = r"""
#include <benchmark/benchmark.h>
#include <cassert>
#include <optional>
#include <pmcdirect.hpp>
#include <sys/mman.h>
#include <unistd.h>

using pmcdirect::bench;
using pmcdirect::bench_case;
using pmcdirect::owned_case;

static pmcd_bench_options options = { sizeof(options), 0, 11, 1,
                                      "page-faults", 1 };

static void touch(long pages)
{
    static auto start = static_cast<char *>(mmap(0, 16 << 16, 3, 0x22, -1, 0));

    for (long i = 0; i < pages; i++)
        start[i << 16] = 1;
    madvise(start, 16 << 16, MADV_DONTNEED);
}

static void show(const pmcdirect::results &results)
{
    for (int i = 0; auto stats = pmcd_bench_get(results.get(), i, 0); i++)
        printf("%s=%d ", stats->name, int(stats->median));
}

static auto on_heap(int pages) { return std::make_unique<int>(pages); }
static void one(void *) { touch(1); }

struct fixed {
    fixed() = default;
    fixed(const fixed &) = delete;
    void operator()() { touch(2), calls++; }
    int calls = 0;
};

struct base { virtual void operator()() { } };
struct derived : base { void operator()() override { touch(3); } };

static auto from_locals(int pages)
{
    char name[] = "local";
    auto named = [list = std::vector<int>{ pages }] { touch(list[0]); };

    return bench_case(name, named);
}

static void owns()
{
    auto moved = bench_case(std::string("moved"),
                            [pages = on_heap(1)] { touch(*pages); });
    auto changes = bench_case(std::string_view("changes not", 7),
                              [n = 0]() mutable { touch(n++ ? 2 : 9); });
    auto local = from_locals(3);

    show(bench({ moved, changes, local }, &options));
    show(bench(std::string("alone"), [] { touch(4); }, &options));
}

static void vectors()
{
    std::vector<owned_case> cases = { pmcd_bench_case{ "plain", one } };
    fixed functor;

    for (int n = 2; n < 5; n++)
        cases.push_back(bench_case(std::to_string(n), [n] { touch(n); }));
    cases.push_back(bench_case("ref", std::ref(functor)));
    assert(cases.back().argument == &functor);
    show(bench(cases, &options));
}

static void frees()
{
    auto token = std::make_shared<int>();

    bench({ bench_case("a", [token] { }), pmcd_bench_case{ "b", one } },
          &options);
    bench(std::vector{ bench_case("a", [token] { }) }, &options);
    printf("%ld", token.use_count());
}

static void converts()
{
    std::vector<pmcd_bench_case> cases;

    cases.push_back(bench_case(std::string("temporary"),
                               [pages = on_heap(1)] { touch(*pages); }));
    {
        auto named = from_locals(2);

        cases.push_back(named);
    }
    show(bench(cases, &options));
}

static void released()
{
    static int pages;
    const pmcd_bench_case plain = { "plain", one };
    auto prepared = bench_case("setup", [] { touch(pages); });
    fixed functor;
    derived object;
    base &reference = object;
    pmcd_results *made;

    prepared.setup = [](void *) { pages = 4; };
    show(bench({ plain, prepared, bench_case("fixed", functor),
                 bench_case("virtual", reference) }, &options));
    assert(functor.calls);
    show(bench({ { "braces", one }, prepared }, &options));
    show(bench({ plain }, &options));
    pmcdirect::check(pmcd_bench(&made, &prepared, 1, &options));
    show(pmcdirect::results(made));
}

static void regions()
{
    char buffer[] = "buffer";
    pmcdirect::region literal("literal");
    pmcdirect::region pointer(std::string(40, 'p').c_str());
    pmcdirect::region string(std::string(1023, 's'));
    pmcdirect::region view(std::string_view("view not", 4));
    pmcdirect::region array(buffer);
    std::optional<pmcdirect::region> too_long(std::string(5000, 'l'));

    buffer[0] = 'x';
    too_long.reset();
    pmcdirect::region none(static_cast<const char *>(nullptr));
}

static void paused(benchmark::State &state)
{
    pmcdirect::benchmark_counters counters(state, "page-faults");

    for (auto _ : state) {
        touch(1);
        counters.PauseTiming();
        touch(7);
        usleep(2000);
        counters.ResumeTiming();
        touch(2);
    }
}
BENCHMARK(paused)->Iterations(50);

static void refused(benchmark::State &state)
{
    pmcdirect::benchmark_counters counters(state, "nonsense");

    for (auto _ : state)
        touch(1);
}
BENCHMARK(refused);

static void google()
{
    benchmark::JSONReporter reporter;

    benchmark::RunSpecifiedBenchmarks(&reporter);
}

int main(int, char **argv)
{
#define RUN(name) if (!strcmp(argv[1], #name)) name()
    RUN(owns); RUN(vectors); RUN(frees); RUN(converts); RUN(released);
    RUN(regions); RUN(google);
}
"""

STORES = """
#include <pmcdirect.hpp>
void store(std::vector<pmcdirect::owned_case> &cases)
{
    auto move_only = [owned = std::make_unique<int>()] { };

    cases.emplace_back(pmcdirect::bench_case("", move_only));
}
"""

LITERAL = """
#include <pmcdirect.hpp>
void work() noexcept;
void counted() noexcept { %s }
"""


class Cpp(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        install("clang", "g++", "libclang-rt-dev", "libbenchmark-dev")
        scratch = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        library = build.programs(HOST, "lib") / "libpmcdirect.a"

        def compiled(compiler):
            program = scratch / "".join(compiler).replace("=", "")
            call(*compiler, *FLAGS, "-fsanitize=address", "-o", program,
                 "-xc++", "-", "-xnone", library, "-lbenchmark", "-pthread",
                 "-ldl", stdin=PROGRAM)
            return program

        with ThreadPool(2) as pool:
            cls.programs = pool.map(compiled, COMPILERS)

    def outputs(self, function, *settings):
        for program in self.programs:
            done = subprocess.run(
                ["env", "ASAN_OPTIONS=detect_stack_use_after_return=1",
                 *settings, program, function],
                text=True, capture_output=True, check=False)
            self.assertEqual(0, done.returncode, f"{program}\n{done.stderr}")
            yield done.stdout.strip()

    def prints(self, function, expected):
        self.assertEqual({expected}, set(self.outputs(function)))

    def test_a_case_owns_its_name_and_its_lambda(self):
        self.prints("owns", "moved=1 changes=2 local=3 alone=4")

    def test_bench_takes_a_vector(self):
        self.prints("vectors", "plain=1 2=2 3=3 4=4 ref=2")

    def test_the_last_copy_of_a_case_frees_the_lambda(self):
        self.prints("frees", "1")

    def test_a_plain_case_outlives_the_one_that_it_was_made_from(self):
        self.prints("converts", "temporary=1 local=2")

    def test_cases_as_the_last_release_had_them_still_work(self):
        self.prints("released", "plain=1 setup=4 fixed=2 virtual=3 "
                    "braces=1 setup=4 plain=1 setup=4")

    def test_a_case_that_only_refers_cannot_be_stored_as_one_that_owns(self):
        with self.assertRaisesRegex(RigError, "deleted .*owned_case"):
            call(*COMPILERS[0], *FLAGS, "-fsyntax-only", "-xc++", "-",
                 stdin=STORES)

    def test_a_region_owns_its_name(self):
        file = self.programs[0].with_name("regions.json")
        for _ in self.outputs("regions", "PMCDIRECT_EVENTS=page-faults",
                              f"PMCDIRECT_OUTPUT={file}"):
            report = json.loads(file.read_text())
            self.assertEqual([], report["mistakes"])
            self.assertEqual(
                [("literal", 1), ("p" * 40, 1), ("s" * 1023, 1), ("view", 1),
                 ("buffer", 1), ("(name missing or too long)", 2)],
                [(row["name"], row["calls"]) for row in report["regions"]])

    def test_a_region_with_a_literal_compiles_to_the_two_calls_of_c(self):
        for compiler in COMPILERS[::3]:
            in_cpp, in_c = ([
                line.split()[0] for line in call(
                    *compiler, *FLAGS, "-O2", "-S", "-o-", "-xc++", "-",
                    stdin=LITERAL % body).split("\tret")[0].splitlines()
                if line[:1] == "\t" and line[1:2].isalpha()] for body in (
                    'pmcdirect::region region("a"); work();',
                    'pmcd_region_begin("a"); work(); pmcd_region_end("a");'))
            self.assertEqual(in_c, in_cpp)

    def test_a_pause_stops_the_counts_and_the_timer(self):
        # The sanitizer's own stack frames would have page faults too.
        for output in self.outputs(
                "google", "ASAN_OPTIONS=detect_stack_use_after_return=0"):
            paused, refused = json.loads(output)["benchmarks"]
            self.assertAlmostEqual(3, paused["page-faults"], delta=0.5)
            self.assertLess(paused["real_time"], 2e6)
            self.assertIn("nonsense", refused["error_message"])
