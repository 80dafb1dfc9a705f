// SPDX-License-Identifier: MIT
// The chains under Google Benchmark. The first argument is "independent" or "dependent".
#include <benchmark/benchmark.h>
#include <cstring>

extern "C" {
#include "chains.h"
}

int main(int argc, char **argv)
{
	benchmark::Initialize(&argc, argv);
	const bool dependent = argc > 1 && !strcmp(argv[1], "dependent");

	for (const chain &one : chains) {
		auto function = dependent ? one.dependent : one.independent;

		benchmark::RegisterBenchmark(one.length, [function](benchmark::State &state) {
			for (auto _ : state)
				function(nullptr);
		});
	}
	benchmark::RunSpecifiedBenchmarks();
}
