// SPDX-License-Identifier: MIT
// One line gives a Google Benchmark the counts of each iteration.
#include <benchmark/benchmark.h>
#include <pmcdirect.hpp>

static void hundred_nops(benchmark::State &state)
{
	pmcdirect::benchmark_counters counters(state, "cycles,instructions");

	for (auto _ : state)
		__asm__ __volatile__(".rept 100; nop; .endr");
}
BENCHMARK(hundred_nops)->Iterations(100000);

static void with_a_pause(benchmark::State &state)
{
	pmcdirect::benchmark_counters counters(state, "cycles,instructions");

	for (auto _ : state) {
		counters.PauseTiming();
		__asm__ __volatile__(".rept 1000; nop; .endr");
		counters.ResumeTiming();
		__asm__ __volatile__(".rept 100; nop; .endr");
	}
}
BENCHMARK(with_a_pause)->Iterations(1000);

BENCHMARK_MAIN();
